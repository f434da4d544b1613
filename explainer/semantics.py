"""The vocabulary in which a dialect says what its operators need and give."""

from collections.abc import Callable, Mapping
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from explainer.findings import Level
from explainer.plan import Kind, Operator, Route


class Place(StrEnum):
    MASTER = auto()  # The master executor, or the coordinator partition.
    WORKERS = auto()  # ESPs, or database partitions.
    AGENTS = auto()  # Agents inside one partition.
    STORAGE = auto()  # DAMs.


ANYWHERE = frozenset(Place)
IN_STORAGE = frozenset({Place.STORAGE})
OUTSIDE_STORAGE = ANYWHERE - IN_STORAGE


class Needs(Enum):
    """The order that an operator needs of its input."""

    NOTHING = auto()
    KEYS = auto()  # Its own keys, in sequence and direction.
    GROUPS = auto()  # Its own keys, in any arrangement.
    JOIN_KEYS = auto()  # On both inputs, the join's keys in sequence and direction.
    JOIN_GROUPS = auto()  # On both inputs, the join's keys in any arrangement.


class Gives(Enum):
    """The order of an operator's output."""

    UNKNOWN = auto()
    NO_ORDER = auto()
    INPUT = auto()
    INPUT_IF_ORDERED = auto()
    OUTER = auto()  # The left input's, perhaps extended by the right input's keys.
    OWN_KEYS = auto()
    KEYS_AT_BEST = auto()  # Its own keys can confirm a need, but never refute one.
    ONE_ROW = auto()
    INTERLEAVED = auto()  # Its input's with one sender, and none with several.


class Meets(Enum):
    """Which rows must be in the same process for an operator to be right."""

    NONE = auto()
    GROUPS = auto()
    MATCHES = auto()


class Semantics(NamedTuple):
    kind: Kind
    what: str  # In plain words.
    needs: Needs = Needs.NOTHING
    gives: Gives = Gives.UNKNOWN
    meets: Meets = Meets.NONE
    runs_in: frozenset[Place] = ANYWHERE
    least_inputs: int = 0
    route: Route | None = None
    broadcasts: bool = False  # Where the name alone says so.
    builds_hash_table: bool = False
    repeats_inner: bool = False
    cross_product: bool = False


UNKNOWN_OPERATOR = Semantics(Kind.OTHER, "unknown operator")


class Fault(Enum):
    """Faults that one database's text can prove and another's can only suggest."""

    KEYS_END_EARLY = auto()
    BOTH_SIDES_COPIED = auto()
    KEPT_SIDE_COPIED = auto()
    RANDOM_INPUT = auto()
    FUNCTIONS_DIFFER = auto()


class Dialect(NamedTuple):
    name: str
    title: str
    lookup: Callable[[str], Semantics]  # By printed name alone.
    refine: Callable[[Operator, Semantics], Semantics]  # By what else the text says of the operator.
    places: Mapping[Place, str]  # The singular noun for a process of each place.
    fuller_form: str  # How to get a text that shows keys and processes.
    remedies: Mapping[str, str]  # By rule. A rule without a remedy does not apply to the dialect.
    levels: Mapping[Fault, Level]  # A fault that is not listed is a note.
    # Whether an exchange that mixes streams is at fault even where merging could not have helped.
    blames_any_mixing: bool
    drops_sorts_of_one_row: bool
    rows_per_partition: bool
    unordered_columns: frozenset[str]  # Key columns that say nothing about order.
    floors_missing_statistics: bool  # Whether costs still tell a small plan when statistics are missing.
    # For redaction: fields that never hold data, and fields whose data stands in SQL literals.
    plain_fields: frozenset[str]
    sql_fields: frozenset[str]

    def semantics(self, operator: Operator) -> Semantics:
        return self.refine(operator, self.lookup(operator.name))
