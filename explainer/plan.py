"""The typed IR that every reader produces. None always means "the text does not show it"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

Fields = tuple[tuple[str, str], ...]


class Form(StrEnum):
    """The form of explain text that a plan was read from."""

    GRAPH = auto()
    REPORT = auto()
    DETAILS = auto()
    TABLE = auto()
    LISTING = auto()
    ROWS = auto()

    @property
    def is_outline(self) -> bool:
        """Outlines name the operators, but show no keys, predicates or arguments."""
        return self in (Form.GRAPH, Form.TABLE)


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


class Figure(NamedTuple):
    """A number with its printed text. A masked or unavailable one has no value."""

    value: float | None = None
    text: str = ""


NO_FIGURE = Figure()


class Key(NamedTuple):
    """A column or an expression in a key list."""

    text: str
    column: str | None = None  # The last part of the name; None for an expression.
    block: str | None = None  # Db2's Q number. Columns are renamed between query blocks.
    descending: bool | None = False
    computed: bool = False  # May be another name for any column.


Keys = tuple[Key, ...]


class Predicate(NamedTuple):
    text: str
    role: str
    equal: tuple[tuple[Key, Key], ...] = ()
    fixed: Keys = ()  # Columns set equal to a constant or a parameter.
    blocks: frozenset[str] = frozenset()


class Scheme(StrEnum):
    """How rows are dealt to processes."""

    SINGLE = auto()
    HASHED = auto()
    RANGED = auto()
    RANDOM = auto()
    BROADCAST = auto()
    REPLICATED = auto()
    UNKNOWN = auto()

    @property
    def copies(self) -> bool:
        return self in (Scheme.BROADCAST, Scheme.REPLICATED)


class Partitioning(NamedTuple):
    scheme: Scheme = Scheme.UNKNOWN
    tag: str = ""  # The database's own word, such as hash2.
    keys: Keys = ()
    ways: int | None = None
    function: str = ""  # Equal keys meet only under the same function.


class Side(NamedTuple):
    """The producers or the consumers of an exchange."""

    processes: int | None = None
    many: bool | None = None
    partitioning: Partitioning = Partitioning()


class Route(StrEnum):
    """What an exchange moves rows between."""

    PROCESSES = auto()  # ESPs and the master, or database partitions.
    FAN_IN = auto()  # Several storage partitions and the process that reads them.
    AGENTS = auto()  # Agents inside one partition.
    FROM_COLUMNS = auto()
    TO_COLUMNS = auto()
    LOCAL = auto()  # Nothing: the rows stay where they are.
    UNKNOWN = auto()


PARALLEL_ROUTES = frozenset({Route.PROCESSES, Route.FAN_IN, Route.AGENTS})


class NodeMap(NamedTuple):
    text: str
    size: int | None = None
    pinned: tuple[tuple[str, int], ...] = ()  # Each named CPU with its number of processes.


@dataclass(frozen=True, slots=True)
class Exchange:
    """Its merge keys are the operator's `keys`."""

    route: Route
    producers: Side
    consumers: Side
    merges: bool | None
    many_senders: bool | None  # Whether one consumer hears from several producers.
    listens: bool = False
    node_map: NodeMap | None = None


class JoinType(StrEnum):
    INNER = auto()
    LEFT = auto()
    RIGHT = auto()
    FULL = auto()
    SEMI = auto()
    ANTI = auto()
    RIGHT_ANTI = auto()

    @property
    def kept_sides(self) -> tuple[int, ...]:
        """The inputs whose rows are returned or dropped by whether they have any match."""
        if self is JoinType.INNER:
            return ()
        if self is JoinType.FULL:
            return (0, 1)
        return (1,) if self in (JoinType.RIGHT, JoinType.RIGHT_ANTI) else (0,)


class Join(NamedTuple):
    type: JoinType
    keys: tuple[Keys, Keys] = ((), ())  # What a merge join reads each input in order of.


class Group(NamedTuple):
    """Its grouping columns are the operator's `keys`."""

    final: bool | None  # False for a partial step, whose groups are finished higher up.
    scalar: bool = False
    hashed: bool = False


class Sort(NamedTuple):
    """Its sort keys are the operator's `keys`."""

    bytes: float | None = None
    spilled_bytes: float | None = None


class Ship(NamedTuple):
    server: str | None = None
    statement: str | None = None
    sends: bool = False


class ObjectKind(StrEnum):
    TABLE = auto()
    COLUMN_TABLE = auto()
    INDEX = auto()
    NICKNAME = auto()
    OTHER = auto()


class DataObject(NamedTuple):
    """A table, index, nickname or function that an operator reads or changes."""

    schema: str
    name: str
    kind: ObjectKind = ObjectKind.TABLE
    label: str = "TABLE"  # The kind as printed.
    alias: str = ""

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


class Location(StrEnum):
    MANY = auto()
    COORDINATOR = auto()
    ONE = auto()


@dataclass(frozen=True, slots=True)
class Stream:
    """Rows that reach an operator, from another operator's id or from an object."""

    source: int | DataObject
    rows: Figure = NO_FIGURE
    columns: Keys = ()
    order: Keys = ()
    location: Location | None = None
    partitioning: Partitioning | None = None


@dataclass(frozen=True, slots=True)
class Operator:
    id: int
    name: str
    kind: Kind
    line: int
    inputs: tuple[Stream, ...] = ()
    rows: Figure = NO_FIGURE
    actual_rows: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE  # Inputs included.
    own_cost: Figure = NO_FIGURE
    io_cost: Figure = NO_FIGURE
    keys: Keys = ()  # What it sorts, merges, groups or orders on; a scan's clustering key.
    predicates: tuple[Predicate, ...] = ()
    exchange: Exchange | None = None
    join: Join | None = None
    group: Group | None = None
    sort: Sort | None = None
    ship: Ship | None = None
    one_row: bool = False
    protection: str | None = None  # Against a write meeting its own changes.
    drawn_only: bool = False  # In a graph, without the details that would prove a fault.
    fields: Fields = ()

    @property
    def input_ids(self) -> list[int]:
        return [stream.source for stream in self.inputs if isinstance(stream.source, int)]

    @property
    def objects(self) -> list[DataObject]:
        return [stream.source for stream in self.inputs if not isinstance(stream.source, int)]

    @property
    def merges(self) -> bool:
        return bool(self.exchange and self.exchange.merges)

    @property
    def route(self) -> Route | None:
        return self.exchange.route if self.exchange else None


class Diagnostic(NamedTuple):
    """A warning from the database itself."""

    code: str
    text: str
    line: int
    missing_statistics: bool = False


class Caveat(NamedTuple):
    """What a reader must say about a text that it could still read."""

    message: str
    line: int


class Visit(NamedTuple):
    operator: Operator
    depth: int
    parent: Operator | None
    repeat: bool  # A shared or recursive operator, met again. Its inputs are not visited again.


@dataclass(frozen=True, slots=True)
class Plan:
    """Operators by id. They form a graph: one can have two readers, and recursion is a cycle."""

    dialect: str
    form: Form
    root: int
    operators: Mapping[int, Operator]
    statement: str | None = None
    rewritten_statement: str | None = None
    is_query: bool | None = None
    ordered: bool | None = False  # Whether the result must be in order, of the root's keys if it has any.
    degree: int | None = None
    sort_heap_bytes: float | None = None
    context: Fields = ()  # Version, settings and statistics dates: what can make a plan change.
    diagnostics: tuple[Diagnostic, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    partial: bool = False  # Some operators' details are cut off, so predicates may be missing.

    @property
    def line(self) -> int:
        return self.operators[self.root].line

    def walk(self) -> Iterator[Visit]:
        """Depth first, left first."""
        seen: set[int] = set()
        pending: list[tuple[int, int, Operator | None]] = [(self.root, 0, None)]
        while pending:
            id, depth, parent = pending.pop()
            operator = self.operators[id]
            yield Visit(operator, depth, parent, id in seen)
            if id not in seen:
                seen.add(id)
                pending.extend((child, depth + 1, operator) for child in reversed(operator.input_ids))

    def bottom_up(self) -> list[Operator]:
        """Each operator once, after all its inputs but the one that closes a cycle."""
        done: list[Operator] = []
        path: list[Operator] = []
        for visit in self.walk():
            while len(path) > visit.depth:
                done.append(path.pop())
            if not visit.repeat:
                path.append(visit.operator)
        return done + path[::-1]
