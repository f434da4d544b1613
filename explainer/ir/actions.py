"""What a rule can propose. The advisor fits and merges fixes, and a dialect writes their commands and undo."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from explainer.ir.objects import DataObject, Index
from explainer.sql.lexer import mask_literals

_LONGEST_NAME = 128  # Bytes.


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
    DROP = auto()


class Command(NamedTuple):
    """One statement of a fix, without a terminator."""

    text: str
    undo: str | None = None
    caution: str = ""  # For an unsafe fix, what it does to others, starting with a verb.
    is_utility: bool = False  # A CLP command and not SQL, so a driver must send it through ADMIN_CMD.
    condition: str = ""  # What must hold for it to be right, which no text shows.


class Fix:
    table: DataObject | None

    @property
    def impact(self) -> Impact:
        return Impact.SESSION if self.table and self.table.is_temporary else Impact.ONLINE

    @property
    def stage(self) -> Stage:
        return Stage.CREATE


class IndexKey(NamedTuple):
    column: str
    descending: bool = False
    expression: str = ""  # As SQL, where the key is one over the column.


Parts = tuple[tuple[IndexKey, ...], ...]


@dataclass(frozen=True)
class CreateIndex(Fix):
    """A new index, which may replace a narrower one."""

    table: DataObject
    parts: Parts  # The keys within a part, such as those of equalities, may come in any order.
    covered: tuple[str, ...] = ()  # Columns that only have to be in it, so that no row is fetched.
    widens: DataObject | None = None  # An index with the same leading columns, which it makes redundant.
    serial: int = 1  # Tells it from another index that would have its name.
    after_reorganizing: bool = False
    order: tuple[IndexKey, ...] = ()  # The order in which it must return rows, read forwards or backwards.
    page_size_needed: int | None = None  # Where the smallest page is too small, and the table's is not known.

    @property
    def stage(self) -> Stage:
        return Stage.LATER if self.after_reorganizing else Stage.CREATE

    @cached_property
    def columns(self) -> tuple[IndexKey, ...]:
        """Its keys without their directions."""
        return tuple(key._replace(descending=False) for key in self.keys)

    @cached_property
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


def named_after(table: DataObject, words: Iterable[str], ending: str) -> DataObject:
    stem = "_".join(re.sub(r"\W", "", word.upper()) for word in (table.name, *words)).encode()
    return table._replace(name=stem[: _LONGEST_NAME - len(ending)].decode(errors="ignore") + ending)


@dataclass(frozen=True)
class DropIndex(Fix):
    """An index to drop, with its definition for the undo."""

    table: DataObject
    index: DataObject
    definition: Index

    impact = Impact.BLOCKING
    stage = Stage.DROP


@dataclass(frozen=True)
class CollectStatistics(Fix):
    """RUNSTATS, or UPDATE STATISTICS."""

    table: DataObject
    groups: tuple[tuple[str, ...], ...] = ()  # Column groups.
    every_column: bool = True
    has_groups: bool = False  # The table has some already, which no text names.
    after_reorganizing: bool = False

    @property
    def stage(self) -> Stage:
        return Stage.LATER if self.after_reorganizing else Stage.COLLECT


class Wear(IntEnum):
    """Each reorganization of a table also does the work of those before it here."""

    DELETED_ENTRIES = auto()  # Of its indexes, and so apart from the others.
    OVERFLOWS = auto()
    EMPTY_PAGES = auto()
    DISORDER = auto()


@dataclass(frozen=True)
class Reorganize(Fix):
    """A REORG of a table or of its indexes."""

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
    """A new value for a setting of the connection, a table, a server or the database."""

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


@dataclass(frozen=True)
class MoveTable(Fix):
    """Distribute a table on another key."""

    table: DataObject
    key: tuple[str, ...]
    old_key: tuple[str, ...]  # Empty where it is random or not known.
    table_space: str  # Empty where it stays in its partition group.
    old_table_space: str
    partitions: int  # Those that it will be on.
    is_columnar: bool
    old_index_space: str = ""  # The table space that its indexes leave, if they have one of their own.

    impact = Impact.BLOCKING


@dataclass(frozen=True)
class Replicate(Fix):
    """A copy of a table on every partition, which the database maintains."""

    table: DataObject
    beside: DataObject | None  # The large table whose partition group it belongs in.
    table_space: str  # One in that group, if any is known that holds its rows.
    is_columnar: bool
    is_key_known: bool  # Otherwise no catalog shows whether the table has the unique key that it needs.
    serial: int = 1  # Above 1 where other tables have the names before it.
    page_size_needed: int | None = None  # Where that of the large table is too small for its rows.

    impact = Impact.BLOCKING

    @property
    def name(self) -> DataObject:
        return named_after(self.table, (), f"_REPL{self.serial if self.serial > 1 else ''}")


@dataclass(frozen=True)
class FindWrapper(Fix):
    """No plan names a wrapper, but the catalog does."""

    server: str
    table: DataObject | None = None  # A nickname, where the server is not known.

    stage = Stage.LOOK_UP
