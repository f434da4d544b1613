"""The operators of a plan, and what follows from them without running it.

Every table has the columns A, B and C. A column is called by its source and name, as in "Q1.A", and a key is a column
with a minus before it if descending. Every constant predicate reads `column = CONSTANT`.
"""

from typing import NamedTuple

TABLES, NAMES, CONSTANT = "TUV", "ABC", 1
COPYING = ("broadcast", "replicate")


class Scan(NamedTuple):
    table: str
    source: str
    stored_on: str | None = "C"  # The column that the table is hashed on; None for a random spread.
    fixed: tuple = ()


class Sort(NamedTuple):
    child: tuple
    keys: tuple


class Storage(NamedTuple):
    """Runs its input once for each of two storage partitions, and appends the results."""

    child: tuple


class Move(NamedTuple):
    child: tuple
    producers: int
    consumers: int
    how: str = "round"  # Or hash2, hash1, broadcast, replicate, hash2-br (which broadcasts NULL).
    on: str | None = None
    merge: tuple = ()


class Join(NamedTuple):
    left: tuple
    right: tuple
    on: tuple  # A column of each input.
    method: str = "hash"  # Or merge, nested.
    type: str = "inner"  # Or left, right, anti, not-in.
    fixed: tuple = ()  # In the ON clause.


class Group(NamedTuple):
    """Counts rows into the column N. Without keys it is a whole aggregate."""

    child: tuple
    source: str
    keys: tuple
    method: str = "hash"  # Or sort.
    step: str = "whole"  # Or partial, final; "omitted" is a final step that the query needs and the plan lacks.
    rollup: bool = False  # Also counts each leading part of the keys, down to none.


class Union(NamedTuple):
    """UNION ALL of two columns of each input, which become A and B."""

    left: tuple
    right: tuple
    source: str
    pairs: tuple
    merge: tuple = ()


class Window(NamedTuple):
    """Ranks rows into the column R, trusting that they come in order."""

    child: tuple
    source: str
    partition: tuple
    keys: tuple


class Query(NamedTuple):
    child: tuple
    keys: tuple = ()


class Spread(NamedTuple):
    how: str
    on: str | None = None


def column_of(key):
    return key.lstrip("-")


def with_column(key, column):
    return "-" * key.startswith("-") + column


def inputs(node):
    return {side: getattr(node, side) for side in ("child", "left", "right") if side in node._fields}


def walk(node):
    yield node
    for child in inputs(node).values():
        yield from walk(child)


def union_columns(node):
    return {f"{node.source}.{name}": pair for name, pair in zip(NAMES, node.pairs, strict=False)}


def outputs(node):
    match node:
        case Scan():
            return [f"{node.source}.{name}" for name in NAMES]
        case Join():
            return outputs(node.left) + ([] if node.type in ("anti", "not-in") else outputs(node.right))
        case Group():
            return [*node.keys, f"{node.source}.N"]
        case Union():
            return list(union_columns(node))
        case Window():
            return [*outputs(node.child), f"{node.source}.R"]
    return outputs(node.child)


def plain_columns(node):
    """The outputs that are neither a count nor a rank."""
    return [column for column in outputs(node) if column[-1] in NAMES]


def spread(node):
    """How the rows really lie, if there are several processes. "round" stands for every spread that has no key."""
    match node:
        case Scan():
            return Spread("hash2", f"{node.source}.{node.stored_on}") if node.stored_on else Spread("round")
        case Move():
            return Spread(node.how, node.on if node.how.startswith("hash") else None)
        case Join():
            kept, other = map(spread, (node.right, node.left) if node.type == "right" else (node.left, node.right))
            if kept.how not in COPYING or other.how in COPYING:
                return kept
            return other if node.type == "inner" else Spread("round")
        case Union():
            left, right = spread(node.left), spread(node.right)
            shared = [column for column, pair in union_columns(node).items() if pair == (left.on, right.on)]
            if left.how == right.how and (shared or not left.on):
                return Spread(left.how, *shared[:1])
            return Spread("round")
    return spread(node.child)
