"""The uses of tables in a plan, and what a key or an operand means once its columns are traced to them."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from explainer.dialects.vocabulary import Dialect
from explainer.ir import DataObject, Kind, Plan
from explainer.properties.structure import Structure
from explainer.sql.parser import name_parts

Path = tuple[str, ...]


class TableSource(NamedTuple):
    """One use of a table."""

    readers: list[int]  # Operator ids: an index scan and its fetch share a source.
    alias: str
    table: Path  # Empty where only an index is named.
    index_name: Path
    columns: set[str]  # Those that the text says are read.


def _path(item: DataObject) -> Path:
    return tuple(part.strip('"') for part in (*(name_parts(item.schema) if item.schema else ()), item.name))


def same_table(one: Path, other: Path) -> bool:
    """Either name can lack its catalog or schema."""
    return bool(one and other) and all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))


class Sources:
    """A source is known by its position in `all`, which goes depth first."""

    def __init__(self, plan: Plan, structure: Structure, dialect: Dialect) -> None:
        self.all: list[TableSource] = []
        self.read_by: dict[int, int] = {}
        self.by_alias: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        tables = {str(entry.object): entry.index_facts.table for entry in plan.catalog if entry.index_facts}
        for operator in structure.operators:
            for stream in operator.inputs if operator.kind is not Kind.WRITE else ():
                if isinstance(item := stream.source, DataObject):
                    known = self.by_alias.get(item.alias) if dialect.numbered_alias else None
                    number = known[0] if known else self._add(item, tables.get(str(item)) if item.is_index else item)
                    self.all[number].readers.append(operator.id)
                    self.all[number].columns.update(key.column.name for key in stream.columns if key.column)
                    self.read_by[operator.id] = number
        self.has_index_joins = not dialect.numbered_alias and any(source.index_name for source in self.all)

    def _add(self, item: DataObject, table: DataObject | None) -> int:
        source = TableSource([], item.alias, _path(table) if table else (), _path(item) if item.is_index else (), set())
        for name in {*source.table[-1:], *source.index_name[-1:]}:
            self._by_name[name].append(len(self.all))
        if item.alias:
            self.by_alias[item.alias].append(len(self.all))
        self.all.append(source)
        return len(self.all) - 1

    def named(self, path: Path) -> list[int]:
        """The sources that are this table or index."""
        found = ((number, self.all[number]) for number in self._by_name.get(path[-1], ()))
        return [
            number for number, source in found if same_table(path, source.table) or same_table(path, source.index_name)
        ]

    def may_be_one_use(self, one: int, other: int) -> bool:
        """An index and its table are scanned separately in an index join, yet hold the same columns."""
        first, second = self.all[one], self.all[other]
        if not (first.index_name or second.index_name) or (
            first.alias and second.alias and first.alias != second.alias
        ):
            return False
        return not first.table or not second.table or same_table(first.table, second.table)


class Naming(Enum):
    """How precisely a column's name identifies its table."""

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


def is_ambiguous(term: Term) -> bool:
    return any(column.naming is Naming.SHARED for column in columns_in(term))


def involves_expression(one: Term, other: Term) -> bool:
    """Two different terms of which one is computed cannot be compared."""
    return one != other and (isinstance(one, Computed) or isinstance(other, Computed))
