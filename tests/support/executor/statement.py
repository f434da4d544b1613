"""Writes the SQL that a plan answers."""

from collections import Counter
from typing import NamedTuple

from .nodes import CONSTANT, Group, Join, Scan, Union, Window, column_of, inputs, outputs, walk


class Clauses(NamedTuple):
    tables: str
    where: list


def aliases(query):
    """As a user would write them: an alias for each derived table, and for a table only if it is read twice."""
    uses = Counter(node.table for node in walk(query) if isinstance(node, Scan))
    return {
        node.source: node.table if isinstance(node, Scan) and uses[node.table] == 1 else node.source.replace("Q", "X")
        for node in walk(query)
        if "source" in node._fields
    }


def _is_block(node):
    return isinstance(node, Union | Window) or (isinstance(node, Group) and node.step != "partial")


def _labels(columns):
    """A name for each column of a select list, no two alike."""
    seen, labels = Counter(), {}
    for column in columns:
        seen[column[-1]] += 1
        labels[column] = column[-1] + (str(seen[column[-1]]) if seen[column[-1]] > 1 else "")
    return labels


def names(node):
    """What each column is called above this node: a derived table gives its outputs new names."""
    known = {column: name for child in inputs(node).values() for column, name in names(child).items()}
    if _is_block(node):
        return known | {column: f"{node.source}.{label}" for column, label in _labels(outputs(node)).items()}
    return {column: column for column in outputs(node)} | known


class Statement:
    """Without aliases it is written as Db2's Optimized Statement: with Q numbers, and inner joins in WHERE."""

    def __init__(self, schema, aliases=None):
        self.schema, self.aliases = schema, aliases or {}

    def alias(self, source):
        return self.aliases.get(source, source)

    def name(self, node, column):
        source, label = names(node)[column].split(".")
        return f"{self.alias(source)}.{label}"

    def keys(self, node, keys):
        return ", ".join(self.name(node, column_of(key)) + " DESC" * key.startswith("-") for key in keys)

    def select(self, node, labels, computed=None):
        """`computed` is the expression behind the last label."""
        tables, where = self.clauses(node, commas=not self.aliases)
        values = [self.name(node, column) for column in list(labels)[: -1 if computed else None]]
        items = (f'{value} AS "{label}"' for value, label in zip([*values, computed], labels.values(), strict=False))
        return f"SELECT {', '.join(items)}\nFROM {tables}" + (f"\nWHERE {' AND '.join(where)}" if where else "")

    def block(self, node):
        labels = _labels(outputs(node))
        if isinstance(node, Union):
            legs = zip((node.left, node.right), zip(*node.pairs, strict=True), strict=True)
            selects = (self.select(leg, dict(zip(columns, labels.values(), strict=True))) for leg, columns in legs)
            return "\nUNION ALL\n".join(f"({select})" for select in selects)
        keys = self.keys(node.child, node.keys)
        if isinstance(node, Group):
            keys = f"ROLLUP ({keys})" if node.rollup else keys
            return self.select(node.child, labels, "COUNT(*)") + (f"\nGROUP BY {keys}" if keys else "")
        partition = f"PARTITION BY {self.keys(node.child, node.partition)} " if node.partition else ""
        return self.select(node.child, labels, f"RANK() OVER ({partition}ORDER BY {keys})")

    def join(self, node, commas):
        commas = commas and node.type in ("inner", "anti")
        left, right = self.clauses(node.left, commas), self.clauses(node.right, commas)
        on = [f"({self.name(node, node.on[0])} = {self.name(node, node.on[1])})", *self.fixed(node)]
        if node.type == "not-in":
            tested, listed = (self.name(node, column) for column in node.on)
            absent = f"{tested} NOT IN (SELECT {listed} FROM {right.tables})"
            return Clauses(left.tables, [*left.where, f"{tested} IS NOT NULL", absent])
        if node.type == "anti":
            absent = f"NOT EXISTS (SELECT 1 FROM {right.tables} WHERE {' AND '.join(on + right.where)})"
            return Clauses(left.tables, [*left.where, absent])
        if commas:
            return Clauses(f"{left.tables}, {right.tables}", on + left.where + right.where)
        # A filter on the side that supplies NULLs belongs in ON.
        early, late = {"left": (right.where, left.where), "right": (left.where, right.where)}.get(
            node.type, ([], left.where + right.where)
        )
        words = "INNER JOIN" if node.type == "inner" else f"{node.type.upper()} OUTER JOIN"
        inner = f"({right.tables})" if " JOIN " in right.tables and not right.tables.startswith("(") else right.tables
        return Clauses(f"{left.tables} {words} {inner} ON {' AND '.join(on + early)}", late)

    def fixed(self, node):
        return [f"({self.name(node, column)} = {CONSTANT})" for column in node.fixed]

    def clauses(self, node, commas):
        if isinstance(node, Scan):
            alias = self.alias(node.source)
            return Clauses(f"{self.schema}.{node.table}" + f" AS {alias}" * (alias != node.table), self.fixed(node))
        if isinstance(node, Join):
            return self.join(node, commas)
        if _is_block(node):
            return Clauses(f"({self.block(node)}) AS {self.alias(node.source)}", [])
        return self.clauses(node.child, commas)

    def text(self, query):
        order = f"\nORDER BY {self.keys(query, query.keys)}" if query.keys else ""
        return self.select(query.child, _labels(outputs(query))) + order
