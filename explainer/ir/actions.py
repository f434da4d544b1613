"""What a rule can propose. Each fix knows its impact and how it merges; its dialect spells it, and its undo."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from explainer.ir.keys import KEYS_IN_A_PAGE, LOB_TYPES, PAGE_SIZES, key_bytes
from explainer.ir.objects import Catalog, CatalogEntry, DataObject, Index, ObjectKind
from explainer.sql.lexer import mask_literals

_LONGEST_NAME = 128  # Bytes.
_TELLING_COUNT = 10
_WIDEST = 5  # Columns of an index that is made of two.


class Impact(StrEnum):
    ONLINE = auto()  # Readers and writers go on.
    SESSION = auto()  # Only this connection or statement.
    BLOCKING = auto()  # Takes a table away for a while.
    DATABASE = auto()  # Changes every statement's plan or memory, or needs a restart.

    @property
    def is_safe(self) -> bool:
        return self in (Impact.ONLINE, Impact.SESSION)


class Stage(IntEnum):
    """A fix's place in a script. An in-place REORG goes on in the background, so nothing may follow it at once."""

    LOOK_UP = auto()
    CLEAN_UP = auto()
    CREATE = auto()
    COLLECT = auto()
    REORGANIZE = auto()
    LATER = auto()
    SET = auto()


class Command(NamedTuple):
    """One statement of a fix, without a terminator."""

    text: str
    undo: str | None = None
    caution: str = ""  # For an unsafe fix, what it does to others, starting with a verb.
    is_utility: bool = False  # No SQL, so that a driver needs a wrapper for it.
    condition: str = ""  # What must hold for it to be right, which no text shows.


class Fix:
    table: DataObject | None

    @property
    def impact(self) -> Impact:
        return Impact.SESSION if self.table and self.table.is_temporary else Impact.ONLINE

    @property
    def stage(self) -> Stage:
        return Stage.CREATE

    def merged(self, other: "Fix") -> "Fix | None":
        """One fix that does for both, which are on one table."""
        return self if self == other else None

    def narrowed(self) -> "Fix":
        """A lesser fix that does nearly as well, and may merge where this one does not."""
        return self

    def given(self, catalog: Catalog) -> "Fix | str":
        """Fitted to what is known of its table, or else why it is needless or would be refused."""
        return self


class IndexKey(NamedTuple):
    column: str
    descending: bool = False
    expression: str = ""  # As SQL, where the key is one over the column.


Parts = tuple[tuple[IndexKey, ...], ...]


@dataclass(frozen=True)
class CreateIndex(Fix):
    table: DataObject
    parts: Parts  # The keys within a part, such as those of equalities, may come in any order.
    covered: tuple[str, ...] = ()  # Columns that only have to be in it, so that no row is fetched.
    needed: int | None = None  # How many of its keys give nearly all of the gain, if not all.
    widens: DataObject | None = None  # An index that starts alike, and that it makes needless.
    serial: int = 1  # Tells it from another index that would have its name.
    after_reorganizing: bool = False
    order: tuple[IndexKey, ...] = ()  # That in which it is to give rows, read forwards or backwards.
    known: CatalogEntry | None = field(default=None, compare=False, repr=False)  # Its table, once it is fitted.

    @property
    def stage(self) -> Stage:
        return Stage.LATER if self.after_reorganizing else Stage.CREATE

    @property
    def keys(self) -> tuple[IndexKey, ...]:
        keys = tuple(key for part in self.parts for key in part)
        plain = {key.column for key in keys if not key.expression}
        return (*keys, *(IndexKey(column) for column in self.covered if column not in plain))

    @property
    def name(self) -> DataObject:
        """It follows from the keys, so that the same advice on two plans is the same command.

        It holds no literal, since a name is not masked in the plans that will use the index.
        """
        words = ["_".join(re.findall(r"\w+", mask_literals(key.expression))) or key.column for key in self.keys]
        return named_after(self.table, words, f"_IX{self.serial if self.serial > 1 else ''}")

    @property
    def page_size_needed(self) -> int | None:
        """Where the smallest page is too small, and the table's is not known."""
        if not self.known or self.known.index_page_size:
            return None
        least = self._bytes(self.known) * KEYS_IN_A_PAGE
        return next((size for size in PAGE_SIZES if size >= least), None) if least > PAGE_SIZES[0] else None

    def _bytes(self, table: CatalogEntry) -> int:
        return key_bytes(table, ((key.column, key.expression) for key in self.keys))

    def refusal(self, table: CatalogEntry) -> str | None:
        """Why the database would not take these keys."""
        lobs = {column.name for column in table.definitions if column.type in LOB_TYPES}
        for key in self.keys:
            if key.expression and key.column in lobs:
                return f"no index can hold an expression over {key.column}, which is a LOB"
            if not key.expression and key.column in table.large_columns:
                return f"no index can hold {key.column}, which is a LOB or too long for a key"
        page, size = table.index_page_size or PAGE_SIZES[-1], self._bytes(table)
        if size <= page // KEYS_IN_A_PAGE:
            return None
        return (
            f"an index on {', '.join(key.expression or key.column for key in self.keys)} would have a key of "
            f"{size:,} bytes, and pages of {page // 1024} KB allow {page // KEYS_IN_A_PAGE:,}"
        )

    def _fits_as_well_as(self, *others: "CreateIndex") -> bool:
        """Whether it is as sure to be taken as the narrower ones that it stands for."""
        needed = max(other.page_size_needed or 0 for other in others)
        return not self.known or (not self.refusal(self.known) and (self.page_size_needed or 0) <= needed)

    def merged(self, other: Fix) -> "CreateIndex | None":
        if not isinstance(other, CreateIndex) or not (parts := _serving_both(self.parts, other.parts)):
            return None
        both = replace(self, parts=parts, covered=tuple(dict.fromkeys(self.covered + other.covered)), needed=None)
        both = replace(both, widens=self.widens or other.widens, order=max(self.order, other.order, key=len))
        if not both._fits_as_well_as(self, other):
            return None
        return both if len(both.keys) <= max(_WIDEST, len(self.keys), len(other.keys)) else None

    def narrowed(self) -> "CreateIndex":
        keys = self.keys[: self.needed] if self.needed else self.keys
        parts = (tuple(key for key in part if key in keys) for part in self.parts)
        return CreateIndex(self.table, tuple(filter(None, parts)), known=self.known) if self.needed else self

    def is_met_by(self, index: Index) -> bool:
        columns = [IndexKey(key.column.name) if key.column else IndexKey("", False, key.text) for key in index.columns]
        held = {key.column for key in columns}
        # A column that is only included bounds nothing.
        columns = [column for column, key in zip(columns, index.columns, strict=True) if key.descending is not None]
        wanted = tuple(tuple(map(_without_direction, part)) for part in self.parts)
        both = _serving_both(tuple((_without_direction(key),) for key in columns), wanted)
        has_keys = both is not None and sum(map(len, both)) == len(columns) and self._fits_directions(index)
        return has_keys and set(self.covered) <= held

    def _fits_directions(self, index: Index) -> bool:
        """An index can be read backwards, but not half of it."""
        if not self.order:
            return True
        present = {key.column.name: bool(key.descending) for key in index.columns if key.column}
        agrees = {present.get(key.column) == key.descending for key in self.order}
        return not index.is_random and (agrees == {True} or (agrees == {False} and not index.forward_only))

    def given(self, catalog: Catalog) -> "CreateIndex | str":
        table = catalog.table(self.table)
        for entry in catalog.indexes_of(self.table):
            if entry.index_facts and self.is_met_by(index := entry.index_facts.current):
                made_up = f"a {'key' if index.unique else 'dimension'} of {self.table}"
                order = ", in RANDOM order, which serves only equalities" * index.is_random
                name = made_up if index.is_key else f"the index {entry.object}"
                return f"{name} has these columns already{order}, and the plan does not use it for this"
            if entry.index_facts and self._seems_met_by(entry.index_facts, table):
                clustering = entry.index_facts.clustering
                cause = "" if clustering is None or clustering > 0.8 else f", whose clustering is {clustering:.0%},"
                return f"the index {entry.object}{cause} seems to be on this column already, and was passed over"
        if table.object.kind is ObjectKind.COLUMN_TABLE:
            return f"{self.table} is organized by column"
        if refusal := self.refusal(table):
            return refusal
        fitted = replace(self, known=table)
        twins = (fitted._widening(entry) for entry in catalog.indexes_of(self.table))
        return next((twin for twin in twins if twin and twin._fits_as_well_as(fitted)), fitted)

    def _widening(self, entry: CatalogEntry) -> "CreateIndex | None":
        """With that index's columns in front. One that is unique or clusters the table has another job too."""
        index = entry.index_facts and entry.index_facts.current
        if (
            not index
            or index.unique is not False
            or index.is_clustering
            or index.is_random
            or index.is_key
            or not all(key.column for key in index.columns)
        ):
            return None
        present = tuple((IndexKey(key.column.name, bool(key.descending)),) for key in index.columns if key.column)
        both = _serving_both(present, self.parts)
        return replace(self, parts=both, widens=entry.object.bare, needed=None) if both and present else None

    def _seems_met_by(self, index: Index, table: CatalogEntry) -> bool:
        """Extended Statistics do not name an unused index's columns, but its first has that column's values."""
        values = index.first_key_values or 0
        # Many columns have two or three values, and any unique one has as many as a primary key.
        is_telling = values >= _TELLING_COUNT and not (index.unique and values >= (table.rows or 0) * 0.9)
        alike = [IndexKey(column.name) for column in table.columns if column.distinct_values == values]
        return is_telling and not index.columns and alike == list(self.keys)


def named_after(table: DataObject, words: Iterable[str], ending: str) -> DataObject:
    stem = "_".join(re.sub(r"\W", "", word.upper()) for word in (table.name, *words)).encode()
    return table._replace(name=stem[: _LONGEST_NAME - len(ending)].decode(errors="ignore") + ending)


def _without_direction(key: IndexKey) -> IndexKey:
    spelling = "".join(key.expression.replace('"', "").split())
    return IndexKey("", False, spelling) if spelling else IndexKey(key.column)


def _serving_both(one: Parts, other: Parts) -> Parts | None:
    """The loosest order that starts with the keys of either, if there is one."""
    left, right, both = list(one), list(other), []
    while left and right:
        common = tuple(key for key in left[0] if key in right[0])
        if len(common) not in (len(left[0]), len(right[0])):
            return None
        both.append(common)
        for side in (left, right):
            side[:1] = filter(None, [tuple(key for key in side[0] if key not in common)])
    return (*both, *left, *right)


@dataclass(frozen=True)
class CollectStatistics(Fix):
    table: DataObject
    groups: tuple[tuple[str, ...], ...] = ()  # Of columns that are to be measured together.
    every_column: bool = True
    has_groups: bool = False  # The table has some already, which no text names.
    after_reorganizing: bool = False

    @property
    def stage(self) -> Stage:
        return Stage.LATER if self.after_reorganizing else Stage.COLLECT

    def merged(self, other: Fix) -> "CollectStatistics | None":
        """A second run on a table would drop the groups of the first."""
        if not isinstance(other, CollectStatistics):
            return None
        groups = {frozenset(group): group for group in (*self.groups, *other.groups)}
        return CollectStatistics(
            self.table,
            tuple(groups.values()),
            self.every_column or other.every_column,
            self.has_groups or other.has_groups,
            self.after_reorganizing or other.after_reorganizing,
        )

    def given(self, catalog: Catalog) -> "CollectStatistics | str":
        entry = catalog.table(self.table)
        if entry.volatile:
            return f"{self.table} is VOLATILE, so its statistics are left as they are"
        return replace(self, has_groups=self.has_groups or bool(entry.column_groups))


class Wear(IntEnum):
    """Each reorganization of a table also does the work of those before it here."""

    DELETED_ENTRIES = auto()  # Of its indexes, and so apart from the others.
    OVERFLOWS = auto()
    EMPTY_PAGES = auto()
    DISORDER = auto()


@dataclass(frozen=True)
class Reorganize(Fix):
    table: DataObject
    wear: Wear
    by_index: DataObject | None = None
    offline_because: str = ""

    @property
    def impact(self) -> Impact:
        return Impact.BLOCKING if self.offline_because else Impact.ONLINE

    @property
    def stage(self) -> Stage:
        return Stage.CLEAN_UP if self.wear is Wear.DELETED_ENTRIES else Stage.REORGANIZE

    def merged(self, other: Fix) -> "Reorganize | None":
        if not isinstance(other, Reorganize) or self.stage != other.stage:
            return None
        if self.by_index and other.by_index and self.by_index != other.by_index:
            return None
        return max(self, other, key=lambda fix: fix.wear)

    def given(self, catalog: Catalog) -> "Reorganize | str":
        entry = catalog.table(self.table)
        indexes = [(item.object, item.index_facts) for item in catalog.indexes_of(self.table) if item.index_facts]
        if self.table.is_temporary:
            return f"{self.table} is a temporary table, which takes no REORG"
        if self.wear is Wear.DELETED_ENTRIES:
            return self
        if entry.object.kind is ObjectKind.COLUMN_TABLE:
            return f"{self.table} is organized by column, which takes no such REORG"
        if self.by_index and entry.clustered_by_blocks:
            return f"{self.table} is clustered by blocks (MDC or insert time), and cannot be put in an index's order"
        for index, facts in indexes if self.by_index else ():
            if facts.is_clustering and str(index) != str(self.by_index):
                return f"{self.table} is kept in the order of {index}"
        obstacles = {
            "is in the catalog": self.table.is_catalog,
            "is clustered by blocks": entry.clustered_by_blocks,
            "is partitioned by range": entry.object.range_partitioned or (entry.data_partitions or 1) > 1,
            "is in append mode": entry.appends,
            "has an index on an expression": any(not key.column for _, facts in indexes for key in facts.columns),
        }
        return replace(self, offline_because=next((text for text, holds in obstacles.items() if holds), ""))


class Knob(StrEnum):
    """What can be set. The first two hold for one connection."""

    INTRA_PARALLEL = auto()
    OPTIMIZATION_LEVEL = auto()
    ROW_LOCKS = auto()
    SORT_HEAP = auto()
    STATEMENT_HEAP = auto()
    SAME_COLLATION = auto()


@dataclass(frozen=True)
class Set(Fix):
    knob: Knob
    value: int = 0
    table: DataObject | None = None
    server: str = ""

    @property
    def impact(self) -> Impact:
        if self.knob in (Knob.INTRA_PARALLEL, Knob.OPTIMIZATION_LEVEL):
            return Impact.SESSION
        return Impact.BLOCKING if self.table else Impact.DATABASE

    stage = Stage.SET

    def merged(self, other: Fix) -> "Set | None":
        if not isinstance(other, Set) or (self.knob, self.server) != (other.knob, other.server):
            return None
        return replace(self, value=max(self.value, other.value))


@dataclass(frozen=True)
class CopyTable(Fix):
    """A copy that the database keeps up, on every partition or distributed on other columns."""

    table: DataObject
    hashed_on: tuple[str, ...] = ()

    impact = Impact.BLOCKING

    def merged(self, other: Fix) -> "CopyTable | None":
        return self if isinstance(other, CopyTable) and set(self.hashed_on) == set(other.hashed_on) else None

    def given(self, catalog: Catalog) -> "CopyTable | str":
        entry = catalog.table(self.table)
        if entry.object.kind is ObjectKind.COLUMN_TABLE:
            return f"no copy can be kept up of {self.table}, which is organized by column"
        return f"no copy can be kept up of {self.table}, which has LOB or XML columns" if entry.large_columns else self


@dataclass(frozen=True)
class FindWrapper(Fix):
    """No plan names a wrapper, but the catalog does."""

    server: str
    table: DataObject | None = None  # A nickname, where the server is not known.

    stage = Stage.LOOK_UP
