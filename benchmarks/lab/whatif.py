"""The peer: a greedy search that asks the optimizer what each index would save, as db2advis does."""

import json
import re

LEAST_SAVED = 0.1  # Of the estimated cost, by each index or column that is added.
MOST_INDEXES, MOST_KEYS = 5, 3


def columns_tested(plan, tables):
    """By table, those in any condition or key of the plan."""
    aliases, texts, pending = {}, [], [plan]
    while pending:
        node = pending.pop()
        pending += node.get("Plans", [])
        if node.get("Relation Name") in tables:
            aliases[node["Alias"]] = node["Relation Name"]
        texts += [
            json.dumps(value)
            for key, value in node.items()
            if re.search("Cond|Filter|Key", key) or (node["Node Type"] == "Aggregate" and key == "Output")
        ]
    return sorted(
        {
            (aliases[alias], column)
            for alias, column in re.findall(r"\b(q\w+)\.(\w+)", " ".join(texts))
            if alias in aliases
        }
    )


def spelt(index):
    return f"{index[0]}({', '.join(index[1:])})"


def search(server, sql):
    server.run("CREATE EXTENSION IF NOT EXISTS hypopg SCHEMA public")
    large = {
        row["relname"] for row in server.rows("SELECT relname FROM pg_class WHERE relkind = 'r' AND reltuples >= 1000")
    }
    columns = columns_tested(server.plan(sql), large)

    def cost(indexes):
        for index in indexes:
            server.run(f"SELECT hypopg_create_index('CREATE INDEX ON {spelt(index)}')")
        found = server.run(f"EXPLAIN (FORMAT JSON) {sql}").fetchone()[0][0]["Plan"]["Total Cost"]
        server.run("SELECT hypopg_reset()")
        return found

    chosen, least = [], cost([])
    while True:
        options = [[*chosen, column] for column in columns if column not in chosen and len(chosen) < MOST_INDEXES]
        options += [
            [*chosen[:at], wider, *chosen[at + 1 :]]
            for at, index in enumerate(chosen)
            for table, column in columns
            if table == index[0] and column not in index[1:] and len(index) <= MOST_KEYS
            for wider in ((*index, column), (table, column, *index[1:]))
        ]
        best, option = min(((cost(option), option) for option in options), default=(least, chosen))
        if best > least * (1 - LEAST_SAVED):
            return [
                spelt(index) for index in chosen if cost([other for other in chosen if other != index]) > least * 1.01
            ]
        chosen, least = option, best
