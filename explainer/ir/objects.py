"""Tables and indexes, and what a report says about them. Data values are never kept."""

from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from explainer.ir.values import Keys, Keyword, Name


class ObjectKind(StrEnum):
    TABLE = auto()
    COLUMN_TABLE = auto()
    INDEX = auto()
    VECTOR_INDEX = auto()
    NICKNAME = auto()
    OTHER = auto()


class DataObject(NamedTuple):
    """One use of a table, index, nickname or function."""

    schema: Name
    name: Name
    kind: ObjectKind = ObjectKind.TABLE
    label: Keyword = "TABLE"  # The kind as printed.
    alias: Name = ""  # A correlation name, or Db2's Q number, which an index shares with its table.
    range_partitioned: bool = False  # Split into data partitions, which is storage and not parallelism.

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name

    @property
    def is_index(self) -> bool:
        return self.kind in (ObjectKind.INDEX, ObjectKind.VECTOR_INDEX)


class Index(NamedTuple):
    table: DataObject | None = None
    columns: Keys = ()  # Without qualifiers.
    unique: bool | None = None
    clustering: float | None = None  # From 0 to 1, on whichever scale it was printed.
    entries: float | None = None
    deleted_entries: float | None = None


class RowsRead(NamedTuple):
    """A counter of the run, for one database partition."""

    member: int
    rows: float


class CatalogEntry(NamedTuple):
    """A table or an index, once for each plan however often the plan reads it."""

    object: DataObject  # Without an alias.
    rows: float | None = None
    pages: float | None = None
    statistics_time: datetime | None = None
    overflow_rows: float | None = None
    data_partitions: int | None = None
    index_facts: Index | None = None
    rows_read: tuple[RowsRead, ...] = ()  # A member that lists no counter has read nothing.
    hides_age: bool = False  # It has statistics, but their date or the plan's cannot be read.
