"""Write a workload from a seed: python -m benchmarks.lab.generate SEED FOLDER.

The tables form a chain of parents and children with a second parent here and there. Their sizes, widths, indexes and
filters are drawn at random. Each statement names the indexes that a DBA would try, and the clock says if they help.
"""

import random
import sys
from pathlib import Path
from typing import NamedTuple

DAYS = 1500
LINKS = {
    "site": [],
    "maker": [],
    "owner": ["site"],
    "part": ["maker"],
    "job": ["owner", "site"],
    "step": ["job", "part"],
    "bill": ["job"],
}
SIZES = {
    "site": (30, 300),
    "maker": (500, 9000),
    "owner": (40_000, 200_000),
    "part": (8000, 90_000),
    "job": (200_000, 600_000),
    "step": (500_000, 1_200_000),
    "bill": (150_000, 500_000),
}
LARGE = ["owner", "job", "step", "bill"]


class Filter(NamedTuple):
    sql: str  # With {} for the alias.
    keys: str | None  # None if it keeps too much for an index.
    is_range: bool = False


def schema(name, sizes, chance):
    yield f"CREATE SCHEMA {name}; SELECT setseed(0.5)"
    yield "CREATE FUNCTION pick(n int) RETURNS int LANGUAGE sql AS 'SELECT 1 + floor(random() * n)::int'"
    for table, size in sizes.items():
        day = chance.choice([f"pick({DAYS})", f"(k::bigint * {DAYS} / {size})::int"])
        parents = "".join(f"pick({sizes[parent]}) AS {parent}_id, " for parent in LINKS[table])
        yield (
            f"CREATE TABLE {name}.{table} AS SELECT k AS id, {parents}'C' || k AS code, 'n' || pick({size // 6 + 1}) "
            f"AS label, pick(5) AS kind, pick(80) AS zone, pick(1200) AS team, pick(50000) AS amount, "
            f"DATE '2021-01-01' + {day} AS made, CASE WHEN random() < 0.003 THEN 'NEW' ELSE 'OLD' END AS state, "
            f"repeat('x', {chance.choice([10, 60, 200])}) AS note FROM generate_series(1, {size}) k"
        )
        yield f"ALTER TABLE {name}.{table} ADD PRIMARY KEY (id)"
        extras = ["zone", "made", "made, team", "kind, amount", *(f"{parent}_id" for parent in LINKS[table])]
        for columns in chance.sample(extras, chance.choice([0, 1, 1, 2])) if table in LARGE else ():
            yield f"CREATE INDEX ON {name}.{table} ({columns})"


def filters(chance):
    month, low = f"2023-{chance.randint(1, 9):02}", chance.randint(1, 40_000)
    return [
        Filter(f"{{}}.code = 'C{chance.randint(1, 400)}'", "code"),
        Filter(f"{{}}.label = 'n{chance.randint(1, 60)}'", "label"),
        Filter(f"{{}}.team = {chance.randint(1, 1200)}", "team"),
        Filter("{}.team IN (4, 90, 311)", "team"),
        Filter("{}.state = 'NEW'", "state"),
        Filter(f"{{}}.zone = {chance.randint(1, 80)}", "zone"),
        Filter(f"{{}}.code LIKE 'C{chance.randint(1000, 3000)}%'", "code", True),
        Filter(f"{{0}}.made BETWEEN '{month}-03' AND '{month}-{chance.choice([4, 9, 25]):02}'", "made", True),
        Filter(f"{{0}}.amount > {low} AND {{0}}.amount < {low + chance.choice([20, 300, 1500])}", "amount", True),
        Filter(f"{{}}.kind = {chance.randint(1, 5)}", None),
        Filter("{}.state = 'OLD'", None),
        Filter("{}.made >= '2022-01-01'", None, True),
    ]


def index_for(table, chosen, *last):
    keys = [item.keys for item in sorted(chosen, key=lambda item: item.is_range) if item.keys]
    keys = list(dict.fromkeys([*keys, *last]))
    return [f"{table}({', '.join(keys)})"] if keys else []


def where(chosen, alias):
    return " AND ".join(item.sql.format(alias) for item in chosen) or "1 = 1"


def lookup(name, chance):
    table, chosen = chance.choice([*LARGE, "part", "maker"]), chance.sample(filters(chance), chance.choice([1, 1, 2]))
    wanted = chance.choice(["a.id, a.note, a.amount, a.made", "SUM(a.amount)", "COUNT(*)"])
    return f"SELECT {wanted} FROM {name}.{table} a WHERE {where(chosen, 'a')}", index_for(table, chosen)


def first_rows(name, chance):
    table, column = chance.choice(LARGE), chance.choice(["made", "amount", "id"])
    chosen = chance.sample([item for item in filters(chance) if not item.is_range], chance.choice([0, 1, 1]))
    rows, known = f"{name}.{table} a WHERE {where(chosen, 'a')}", index_for(table, chosen, column)
    if chance.random() < 0.3:
        return f"SELECT {chance.choice(['MIN', 'MAX'])}(a.{column}) FROM {rows}", known
    order = f"a.{column}{chance.choice(['', ' DESC'])}"
    return f"SELECT a.id, a.note FROM {rows} ORDER BY {order} FETCH FIRST {chance.choice([1, 10, 50])} ROWS ONLY", known


def joined(name, chance):
    """From a filtered table, along one to three links in either direction."""
    path, chosen = [chance.choice(list(LINKS))], chance.sample(filters(chance), 1)
    tables, known = f"{name}.{path[0]} t0", index_for(path[0], chosen)
    for at in range(1, chance.choice([2, 2, 3, 4])):
        children = [table for table, parents in LINKS.items() if path[-1] in parents and table not in path]
        parents = [table for table in LINKS[path[-1]] if table not in path]
        if not children + parents:
            break
        table = chance.choice(children * 2 + parents)
        on = f"t{at}.{path[-1]}_id = t{at - 1}.id" if table in children else f"t{at}.id = t{at - 1}.{table}_id"
        known += [f"{table}({path[-1]}_id)"] * (table in children)
        tables += f" {chance.choice(['JOIN'] * 5 + ['LEFT JOIN'])} {name}.{table} t{at} ON {on}"
        path.append(table)
    last, test = f"t{len(path) - 1}", where(chosen, "t0")
    return chance.choice([
        f"SELECT t0.code, {last}.note, {last}.made FROM {tables} WHERE {test}",
        f"SELECT t0.id, SUM({last}.amount) FROM {tables} WHERE {test} GROUP BY t0.id",
        f"SELECT t0.code, {last}.note FROM {tables} WHERE {test} ORDER BY {last}.made DESC FETCH FIRST 10 ROWS ONLY",
    ]), known  # fmt: skip


def exists(name, chance):
    child = chance.choice(["job", "step", "bill"])
    parent, chosen = LINKS[child][0], chance.sample(filters(chance), 1)
    test = f"{chance.choice(['', 'NOT '])}EXISTS (SELECT 1 FROM {name}.{child} b WHERE b.{parent}_id = a.id)"
    sql = f"SELECT a.id, a.note FROM {name}.{parent} a WHERE {where(chosen, 'a')} AND {test}"
    return sql, [*index_for(parent, chosen), f"{child}({parent}_id)"]


def main(seed, folder):
    chance, name = random.Random(seed), folder.name
    sizes = {table: chance.randint(*limits) for table, limits in SIZES.items()}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "schema.sql").write_text(";\n".join(schema(name, sizes, chance)))
    kinds = [lookup] * 16 + [first_rows] * 10 + [joined] * 20 + [exists] * 4
    made = ((f"{kind.__name__}-{number}", *kind(name, chance)) for number, kind in enumerate(kinds, 1))
    (folder / "queries.sql").write_text("".join(f"-- {id}: {'; '.join(known)}\n{sql};\n" for id, sql, known in made))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
