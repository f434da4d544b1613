"""Operators, and the streams of rows between them."""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from explainer.ir.facts import Exchange, Group, Join, Partitioning, Route, Scan, Ship, Sort, Union, Window
from explainer.ir.objects import DataObject, RowsRead
from explainer.ir.values import NO_FIGURE, Figure, Keys, Keyword, Predicate


class Kind(StrEnum):
    ROOT = auto()
    EXCHANGE = auto()
    STORAGE_ACCESS = auto()
    SCAN = auto()
    FETCH = auto()
    SHIP = auto()
    VALUES = auto()
    JOIN = auto()
    UNION = auto()
    GROUP = auto()
    SORT = auto()
    WINDOW = auto()
    TEMP = auto()
    ROW_BY_ROW = auto()
    WRITE = auto()
    OTHER = auto()


class Location(StrEnum):
    MANY = auto()
    COORDINATOR = auto()
    ONE = auto()


class Option(StrEnum):
    """A way of running that the engine chose for an operator."""

    OLT = auto()  # The short path for tiny transactions.
    LEAN_OLT = auto()
    FAST_SCAN = auto()
    FAST_REPLY = auto()
    MV_REWRITE = auto()
    UNIQUE_HASH = auto()
    SEAMONSTER = auto()
    REGION_TRANSACTION = auto()
    HBASE_TRANSACTION = auto()
    DAM_TRANSACTION = auto()


class OnError(StrEnum):
    """What becomes of a statement's changes when it fails."""

    RETURN = auto()
    ROLLBACK = auto()
    SAVEPOINT = auto()
    PARTIAL_UPDATE = auto()


class Stream(NamedTuple):
    """Rows that reach an operator, from another operator's id or from an object."""

    source: int | DataObject
    rows: Figure = NO_FIGURE
    columns: Keys = ()
    order: Keys = ()
    location: Location | None = None
    partitioning: Partitioning | None = None


class Field(NamedTuple):
    """An argument or a setting as printed, for display. No rule reads these."""

    name: Keyword
    value: str


Fields = tuple[Field, ...]


@dataclass(frozen=True)
class Operator:
    """One step of a plan, with the facts of its kind."""

    id: int
    name: Keyword
    kind: Kind
    line: int
    inputs: tuple[Stream, ...] = ()
    rows: Figure = NO_FIGURE
    actual_rows: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE  # Inputs included.
    own_cost: Figure = NO_FIGURE
    io_cost: Figure = NO_FIGURE
    first_row_cost: float | None = None
    requests: float | None = None  # How often it is asked for its rows, where the text says so.
    predicates: tuple[Predicate, ...] = ()
    exchange: Exchange | None = None
    join: Join | None = None
    group: Group | None = None
    sort: Sort | None = None
    window: Window | None = None
    union: Union | None = None
    scan: Scan | None = None
    ship: Ship | None = None  # Also on a root whose whole statement runs at the source.
    one_row: bool = False
    options: tuple[Option, ...] = ()
    on_error: OnError | None = None  # On a root.
    protection: Keyword | None = None  # Against the Halloween problem: a write that reads its own changes.
    described: bool = True  # False where its details are absent or cut short, so that a missing fact proves nothing.
    fields: Fields = ()
    shows_variant: bool = True  # False where even the kind of queue or join is not shown, and its name is bare.
    cpu_seconds: float | None = None  # Measured in the run, over all its processes.
    spilled: bool | None = None  # Whether it really wrote to disk in the run.
    actual_rows_by_partition: tuple[RowsRead, ...] = ()

    @cached_property
    def input_ids(self) -> list[int]:
        return [stream.source for stream in self.inputs if isinstance(stream.source, int)]

    @cached_property
    def objects(self) -> list[DataObject]:
        return [stream.source for stream in self.inputs if not isinstance(stream.source, int)]

    @property
    def merges(self) -> bool:
        return bool(self.exchange and self.exchange.merges)

    @property
    def route(self) -> Route | None:
        return self.exchange.route if self.exchange else None
