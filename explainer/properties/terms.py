"""What a key or a predicate's operand means, once each of its columns has been traced to a source."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class Naming(Enum):
    """How much a column's name settles."""

    SOURCE = auto()  # It belongs to one known use of a table.
    ALIAS = auto()  # To one use of a table, but the text does not say which scan reads it.
    SHARED = auto()  # Several sources could have it, so two mentions need not be the same column.
    BLOCK = auto()  # To a query block or a view: it may be another name for anything below.


class ColumnTerm(NamedTuple):
    name: str
    naming: Naming
    source: int | None = None
    qualifier: tuple[str, ...] = ()  # Only where the source is not known.


class Value(NamedTuple):
    """A literal or a parameter."""

    text: str
    origin: int = 0  # Tells one ? from another.


class Computed(NamedTuple):
    name: str
    operands: "tuple[Term, ...]"
    follows_operands: bool  # False for an aggregate, a random number, or what was not understood.


class UnionTerm(NamedTuple):
    legs: "tuple[Term, ...]"


Term = ColumnTerm | Value | Computed | UnionTerm


def columns_in(term: Term) -> Iterator[ColumnTerm]:
    pending = [term]
    while pending:
        match pending.pop():
            case ColumnTerm() as column:
                yield column
            case Computed(_, operands) | UnionTerm(operands):
                pending.extend(operands)
