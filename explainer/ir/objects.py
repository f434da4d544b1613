"""Tables and indexes, and what a report says about them. Data values are never kept."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum, auto
from typing import Any, NamedTuple

from explainer.ir.values import Keys, Keyword, Name

_CATALOG_SCHEMAS = ("SYSCAT", "SYSIBM", "SYSIBMADM", "SYSIBMINTERNAL", "SYSIBMTS", "SYSSTAT")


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
    def bare(self) -> "DataObject":
        """The same in every plan, whatever else that shows of it."""
        kind = ObjectKind.TABLE if self.kind is ObjectKind.COLUMN_TABLE else self.kind
        return DataObject(self.schema, self.name, kind)

    @property
    def is_catalog(self) -> bool:
        return self.schema in _CATALOG_SCHEMAS

    @property
    def is_temporary(self) -> bool:
        """Declared by one connection, and unknown to any other."""
        return self.schema == "SESSION"

    @property
    def is_index(self) -> bool:
        return self.kind in (ObjectKind.INDEX, ObjectKind.VECTOR_INDEX)


class IndexOptions(NamedTuple):
    """What its CREATE says after the columns."""

    clauses: tuple[Keyword, ...] = ()
    table_space: Name | None = None


class Index(NamedTuple):
    table: DataObject | None = None
    columns: Keys = ()  # Without qualifiers.
    unique: bool | None = None
    clustering: float | None = None  # From 0 to 1, on whichever scale it was printed.
    entries: float | None = None
    deleted_entries: float | None = None
    is_clustering: bool = False  # The database tries to keep the table in its order.
    is_key: bool = False  # Known only as a key or an MDC dimension, so that its name is made up.
    forward_only: bool = False
    is_random: bool = False
    redefined: Keys = ()  # Its columns in the catalog, where the plan is older and shows others.
    # All that Extended Statistics say of an index's columns.
    column_count: int | None = None
    first_key_values: float | None = None
    options: IndexOptions | None = None  # Where a catalog shows all that it takes to create it again.

    @property
    def key_columns(self) -> Keys:
        """Without its INCLUDE columns, which have no direction."""
        return tuple(key for key in self.columns if key.descending is not None)

    @property
    def current(self) -> "Index":
        return self._replace(columns=self.redefined) if self.redefined else self


class ColumnStatistics(NamedTuple):
    name: Name
    distinct_values: float | None = None
    most_frequent_rows: float | None = None  # Those that have its commonest value.


class ColumnDefinition(NamedTuple):
    name: Name
    type: Keyword = ""  # Under one name for all its synonyms. Empty if it is not known.
    length: int | None = None  # A string's bytes, a number's digits, or those of a timestamp's fraction.
    nullable: bool = True


class TableDistribution(NamedTuple):
    """As the catalog defines it."""

    key: tuple[Name, ...] = ()  # Empty where it is random or replicated.
    is_replicated: bool = False
    group: Name | None = None  # The database partition group of its table space.
    partitions: int | None = None


class Replica(NamedTuple):
    object: DataObject
    is_deferred: bool


class RowsRead(NamedTuple):
    """A counter of the run, for one database partition."""

    member: int
    rows: float


class Period(NamedTuple):
    start: datetime
    end: datetime

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


class TableActivity(NamedTuple):
    """What the database has counted for a table since it was activated, in rows."""

    inserted: float = 0
    updated: float = 0
    deleted: float = 0
    read: float | None = None
    period: Period | None = None

    @property
    def writes(self) -> dict[str, float]:
        return {"insert": self.inserted, "update": self.updated, "delete": self.deleted}


class IndexActivity(NamedTuple):
    """What the database has counted for an index since it was activated."""

    scans: float | None = None
    last_used: datetime | None = None  # A day. None where it has never been used, or that is not known.
    period: Period | None = None  # Over which the scans were counted.
    as_of: datetime | None = None  # The figures are no older than this.
    is_never_used: bool = False  # By LASTUSED.
    created: datetime | None = None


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
    volatile: bool = False
    clustered_by_blocks: bool = False  # MDC, or insert-time clustering.
    appends: bool = False
    column_groups: int | None = None
    columns: tuple[ColumnStatistics, ...] = ()
    large_columns: tuple[Name, ...] = ()  # LOB, XML and long strings, which no index can hold.
    lists_indexes: bool = False  # All that it has are known.
    definitions: tuple[ColumnDefinition, ...] = ()
    table_space: Name | None = None  # The first, if it has several.
    index_space: Name | None = None  # Where its indexes have one of their own.
    page_size: int | None = None  # Bytes.
    index_page_size: int | None = None
    distribution: TableDistribution | None = None
    replicas: tuple[Replica, ...] = ()
    is_summary: bool = False  # A materialized query table.
    has_unenforced_key: bool = False
    foreign_keys: tuple[tuple[Name, ...], ...] = ()  # The columns of each.
    activity: TableActivity | None = None


class Catalog:
    """What is known of tables and indexes. Of two entries for one object, the first to know a fact counts."""

    def __init__(self, entries: Iterable[CatalogEntry]) -> None:
        self.tables: dict[str, CatalogEntry] = {}
        self.indexes: dict[str, CatalogEntry] = {}
        for entry in entries:
            known, name = self.indexes if entry.object.is_index else self.tables, str(entry.object)
            known[name] = completed(known[name], entry) if name in known else entry
        self._by_table: dict[str, list[CatalogEntry]] = {}
        for entry in self.indexes.values():
            if entry.index_facts and entry.index_facts.table:
                self._by_table.setdefault(str(entry.index_facts.table), []).append(entry)

    def entry(self, item: DataObject) -> CatalogEntry | None:
        return (self.indexes if item.is_index else self.tables).get(str(item))

    def table(self, table: DataObject) -> CatalogEntry:
        return self.tables.get(str(table)) or CatalogEntry(table)

    def indexes_of(self, table: DataObject) -> list[CatalogEntry]:
        return self._by_table.get(str(table), [])


def completed(entry: CatalogEntry, other: CatalogEntry) -> CatalogEntry:
    """With the other's facts where it has none."""

    def facts(own: Iterable[Any], others: Iterable[Any]) -> Iterator[Any]:
        return (
            theirs if fact is None or fact is False or fact == () else fact
            for fact, theirs in zip(own, others, strict=True)
        )

    index, other_index = entry.index_facts, other.index_facts
    says_more = other.object.kind is ObjectKind.COLUMN_TABLE or other.object.range_partitioned
    return CatalogEntry(*facts(entry, other))._replace(
        object=other.object if says_more else entry.object,
        column_groups=max(entry.column_groups, other.column_groups, key=lambda count: -1 if count is None else count),
        index_facts=Index(*facts(index, other_index)) if index and other_index else index or other_index,
    )
