"""What the text says about each kind of operator. None always means that it does not show it."""

from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from explainer.ir.values import Keys, Keyword, Name, Sql


class Scheme(StrEnum):
    """How rows are distributed over processes."""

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


class Skew(StrEnum):
    """What a hash function does with the most frequent values. A join needs one side of each."""

    SCATTERED = auto()
    BROADCAST = auto()


class Partitioning(NamedTuple):
    scheme: Scheme = Scheme.UNKNOWN
    tag: Keyword = ""  # The database's own word, such as hash2.
    keys: Keys = ()
    ways: int | None = None
    function: Keyword = ""  # Equal keys meet only under the same function.
    skew: Skew | None = None


class Side(NamedTuple):
    """The producers or the consumers of an exchange."""

    processes: int | None = None
    many: bool | None = None
    partitioning: Partitioning = Partitioning()


class Route(StrEnum):
    """What an exchange moves rows between."""

    PROCESSES = auto()  # ESPs and the master, or database partitions.
    FAN_IN = auto()  # Several storage partitions and the process that reads them.
    ROUND_TRIP = auto()  # Items go out to the partitions that hold them, and the results come back.
    AGENTS = auto()  # Agents inside one partition.
    FROM_COLUMNS = auto()
    TO_COLUMNS = auto()
    LOCAL = auto()  # Nothing: the rows stay where they are.
    UNKNOWN = auto()


PARALLEL_ROUTES = frozenset({Route.PROCESSES, Route.FAN_IN, Route.AGENTS})


class NodeMap(NamedTuple):
    text: Keyword
    size: int | None = None
    pinned: tuple[tuple[Keyword, int], ...] = ()  # Each named CPU with its number of processes.


class Exchange(NamedTuple):
    route: Route
    producers: Side
    consumers: Side
    merges: bool | None
    many_senders: bool | None  # Whether one consumer receives rows from several producers.
    merge_keys: Keys = ()
    listens: bool = False
    node_map: NodeMap | None = None
    unique: bool = False  # It drops duplicates.


class JoinType(StrEnum):
    INNER = auto()
    LEFT = auto()
    RIGHT = auto()
    FULL = auto()
    SEMI = auto()
    ANTI = auto()
    RIGHT_ANTI = auto()
    UNKNOWN = auto()

    @property
    def kept_sides(self) -> tuple[int, ...]:
        """The inputs whose rows are known to be returned or dropped by whether they have any match."""
        if self in (JoinType.INNER, JoinType.UNKNOWN):
            return ()
        if self is JoinType.FULL:
            return (0, 1)
        return (1,) if self in (JoinType.RIGHT, JoinType.RIGHT_ANTI) else (0,)


class Join(NamedTuple):
    type: JoinType
    # What a merge join reads its left and its right input in order of. Where the text does not say which
    # column of a pair is whose, they stand as printed.
    merge_keys: tuple[Keys, Keys] = ((), ())
    stops_at_match: bool = False  # For each left row, the first match is enough.


class Group(NamedTuple):
    final: bool | None  # False for a partial step, whose groups are finished higher up.
    keys: Keys = ()
    scalar: bool = False  # It has no grouping columns.
    hashed: bool = False
    hides_keys: bool = False  # It has grouping columns, which the text does not name.
    needs_one_row: bool = False  # MIN or MAX, from one end of an index.


class Sort(NamedTuple):
    keys: Keys = ()  # The whole order of its output.
    presorted: Keys = ()  # The order that a partial sort relies on in its input.
    unique: bool = False
    bytes: float | None = None
    spilled_bytes: float | None = None
    keeps_first_rows: bool = False


class Window(NamedTuple):
    partition_by: Keys = ()
    order_by: Keys = ()


class Union(NamedTuple):
    merge_keys: Keys = ()  # Empty where it appends its inputs.


class Isolation(IntEnum):
    """From the loosest."""

    UNCOMMITTED_READ = auto()
    CURSOR_STABILITY = auto()
    READ_STABILITY = auto()
    REPEATABLE_READ = auto()

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")

    @classmethod
    def named(cls, text: str | None) -> "Isolation | None":
        return cls.__members__.get("_".join((text or "").upper().split()))


class Scan(NamedTuple):
    """How a table or an index is read, by a scan or a fetch. Its start and stop keys are among the predicates."""

    key_columns: Keys = ()  # The clustering key, where the operator itself names it.
    reverse: bool | None = None
    skips_through_key: bool = False  # MDAM, or a jump scan.
    data_partitions_read: int | None = None
    eliminates_partitions: bool | None = None
    guesses_partitions: bool = False  # Which are read is settled only when it runs.
    finds_nearest: bool = False  # A search of a vector index.
    locks_table: Keyword | None = None  # A lock on the whole table, such as SHARE. None for an intent lock.
    whole: bool | None = None  # Where the text itself says whether all of the table is read.
    rows_accessed: float | None = None
    hides_predicates: bool = False  # It applies some that the text does not print.
    salt_values: int | None = None
    key_subset: bool = False  # Plain key access, which only the oldest summary tables mark.
    volatile: bool = False  # Its table's size varies widely, so the optimizer does not trust the statistics.
    isolation: Isolation | None = None
    keyed_columns: Keys | None = None  # Those with a start or a stop key, where no predicate shows the keys.


class Ship(NamedTuple):
    server: Name | None = None
    statement: Sql | None = None
    sends: bool = False  # Rows or a change go out, so it is no fetch.
