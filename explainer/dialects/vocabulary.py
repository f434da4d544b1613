"""The vocabulary in which a dialect says what its operators require and produce."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from explainer.findings import Level
from explainer.ir import Kind, Operator, Route
from explainer.ir.actions import Command, Fix


class Place(StrEnum):
    MASTER = auto()  # The master executor, or the coordinator partition.
    WORKERS = auto()  # ESPs, or database partitions.
    AGENTS = auto()  # Agents inside one partition.
    STORAGE = auto()  # DAMs.


ANYWHERE = frozenset(Place)
IN_STORAGE = frozenset({Place.STORAGE})
OUTSIDE_STORAGE = ANYWHERE - IN_STORAGE


class RequiredOrder(Enum):
    """The order that an operator requires of its input."""

    NOTHING = auto()
    MERGE_KEYS = auto()  # An exchange's, in sequence and direction.
    PRESORTED = auto()  # What a partial sort starts from.
    GROUPS = auto()  # The grouping columns, in any arrangement.
    GROUPS_IN_SEQUENCE = auto()
    WINDOW = auto()  # The partitioning columns in any arrangement, then the window's order.
    JOIN_KEYS = auto()  # On both inputs, the join's keys in sequence and direction.
    JOIN_GROUPS = auto()  # On both inputs, the join's keys in any one arrangement.
    UNION_KEYS = auto()  # On every input, the union's keys under that input's names.

    @property
    def is_of_merge_join(self) -> bool:
        return self in (RequiredOrder.JOIN_KEYS, RequiredOrder.JOIN_GROUPS)


class OutputOrder(Enum):
    UNKNOWN = auto()
    NO_ORDER = auto()
    INPUT = auto()
    INPUT_IF_ORDERED = auto()
    OUTER = auto()  # The left input's, perhaps extended by the right input's keys.
    OWN_KEYS = auto()  # What it sorts or merges on.
    INDEX_KEYS = auto()
    KEYS_AT_BEST = auto()  # Its own keys can confirm a requirement, but never refute one.
    ONE_ROW = auto()
    INTERLEAVED = auto()  # Its input's with one sender, and none with several.


class RequiredDistribution(Enum):
    """Which rows must be in the same process for an operator to be right."""

    NONE = auto()
    GROUPS = auto()
    MATCHES = auto()
    ALL_ROWS = auto()
    PROBES = auto()  # Each outer row must find all its matches on the inner side.


class Semantics(NamedTuple):
    kind: Kind
    what: str  # In plain words.
    required_order: RequiredOrder = RequiredOrder.NOTHING
    output_order: OutputOrder = OutputOrder.UNKNOWN
    required_distribution: RequiredDistribution = RequiredDistribution.NONE
    runs_in: frozenset[Place] = ANYWHERE
    least_inputs: int = 0
    route: Route | None = None  # Of an exchange. A stored shape has only its name to tell it by.
    broadcasts: bool = False  # Where the name alone says so.
    builds_hash_table: bool = False
    repeats_inner: bool = False
    cross_product: bool = False
    reads_index: bool = False
    reads_whole_table: bool = False
    reads_row_ids: bool = False
    reads_source: bool = False  # It does the reading for the SHIP above it.
    limits_rows: bool = False
    deletes: bool = False
    adds_subtotals: bool = False  # With nulls in columns that were constant or equal below.
    may_add_subtotals: bool = False  # Its name is the same with and without them.


UNKNOWN_OPERATOR = Semantics(Kind.OTHER, "unknown operator")


class Fault(Enum):
    """Faults that one database's text can prove and another's can only suggest."""

    KEYS_END_EARLY = auto()
    SORT_GATHERED_UNMERGED = auto()  # Where the statement is not shown.
    PARTIAL_GROUPS_UNFINISHED = auto()
    BOTH_SIDES_COPIED = auto()
    KEPT_SIDE_COPIED = auto()
    COPIES_COLLECTED = auto()
    RANDOM_INPUT = auto()
    SKEW_UNPAIRED = auto()
    FUNCTIONS_DIFFER = auto()
    KEYS_DIFFER = auto()
    KEYS_UNPAIRED = auto()  # No condition of a join could set them equal.
    TOTAL_UNFINISHED = auto()
    DUPLICATES_SPREAD = auto()
    ROWS_SPREAD = auto()  # Under an operator that must see them all.
    GRAND_TOTAL_SPLIT = auto()
    PLACES_DIFFER = auto()
    RESULT_NOT_GATHERED = auto()


class OwnWord(Enum):
    """The database's own words that rules use."""

    CROSSING_EXCHANGE = auto()
    STORAGE_ACCESS = auto()
    REMOTE_ACCESS = auto()
    COLUMN_QUEUE = auto()
    FORCED_SORT = auto()  # A root's mark of self-reference protection.


_PLAIN_PLACES = {
    Place.MASTER: "coordinator",
    Place.WORKERS: "worker",
    Place.AGENTS: "thread",
    Place.STORAGE: "storage server",
}
_NOTHING = re.compile("((?!))")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dialect:
    """A database. Three fields are enough to start with: the defaults prove the least and mask the most."""

    name: str  # In stored shapes and JSON, so it never changes.
    title: str
    lookup: Callable[[str], Semantics]  # By printed name alone.
    # By what else the text says of the operator.
    refine: Callable[[Operator, Semantics], Semantics] = lambda operator, semantics: semantics
    plain_name: Callable[[str], str] = str  # One spelling of an operator's name for all forms.
    # The singular noun for a process of each place that its plans can have.
    places: Mapping[Place, str] = field(default_factory=_PLAIN_PLACES.copy)
    terms: Mapping[OwnWord, str] = field(default_factory=dict)  # Nothing is blamed for lacking what is not listed.
    fuller_form: str | None = None  # How to get a text that shows keys and processes.
    levels: Mapping[Fault, Level] = field(default_factory=dict)  # A fault that is not listed is a check not made.
    # For redaction. Fields hold the database's own words, or SQL, or names among such words; any other is masked.
    plain_fields: frozenset[str] = frozenset()
    sql_fields: frozenset[str] = frozenset()
    key_fields: frozenset[str] = frozenset()
    own_name: re.Pattern[str] = _NOTHING  # What the engine calls its own columns, variables and functions.
    own_marks: str = "(?!)"  # A pattern for the parts of its key fields that are not SQL, as one group.
    own_words: frozenset[str] = frozenset()  # Those of its key fields, in capitals.
    statistics_words: frozenset[str] = frozenset()  # Those of its warnings about missing statistics.
    harmless_diagnostics: frozenset[str] = frozenset()  # The codes that are only informational.
    # Whether an exchange that mixes streams is at fault even where merging could not have helped.
    blames_any_mixing: bool = True
    drops_sorts_of_one_row: bool = False
    rows_per_partition: bool = False
    writes_without_gather: bool = False  # A change can end on the partitions, with no exchange above it.
    cost_unit: str = ""  # In the plural. Empty where the cost has no named unit.
    trivial_cost: float = 0  # In its own unit. Among cheaper plans, a ratio of costs means nothing.
    costs_add_up: bool = False  # An operator costs at least as much as the part of its inputs that it takes.
    row_count_marker: str = ""  # What a predicate has in place of a row limit's count.
    costs_without_statistics: bool = False  # Whether costs still tell a small plan when statistics are missing.
    has_replicas: bool = False  # A table can have a copy on every partition.
    master_without_workers: str | None = None  # Its name in a database that has none.
    notable_fields: frozenset[str] = frozenset()  # Those that say most about an operator's work.
    bare_name: Callable[[str], str] = str  # An operator's name without the marks of its variant.
    draws_graph: bool = False  # Its own tool prints the top-down graph.
    # The aliases that the optimizer gives, each to one table or query block of the whole statement.
    numbered_alias: re.Pattern[str] | None = None
    computed_column: re.Pattern[str] | None = None
    generated_name: re.Pattern[str] | None = None  # Of an index that the database made itself.
    words_before_counts: frozenset[str] = frozenset()  # In a predicate: the number that follows is no data.
    salt_column: str | None = None  # Leads a table's key, and has one value in each of its partitions.
    partition_bound: re.Pattern[str] | None = None  # A key's value that only keeps each process to its own partitions.
    name_width: int | None = None  # What a form without full names cuts them to.
    spell: Callable[[Fix], Iterable[Command]] = lambda fix: ()  # Nothing for a fix that it has no command for.
    script_head: tuple[str, ...] = ()  # How to run a script of its commands.
    in_script: Callable[[Fix, Command], Iterable[str]] = lambda fix, command: [f"{command.text};"]
    index_copy_mark: str = ""  # Ends the name of an index's copy of a column.
    groups_by_position: bool = False  # Whether a number in GROUP BY stands for an item of the select list.

    def semantics(self, operator: Operator) -> Semantics:
        return self.refine(operator, self.lookup(operator.name))
