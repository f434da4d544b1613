"""A plan: its operators, its statement, and what the text says around them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Flag, StrEnum, auto
from typing import NamedTuple

from explainer.ir.facts import Isolation
from explainer.ir.objects import CatalogEntry, DataObject
from explainer.ir.operator import Fields, Operator
from explainer.ir.values import Keys, Keyword, Name, Sql


class ForcedBy(StrEnum):
    """What made the plan other than the optimizer's free choice."""

    GUIDELINE = auto()
    SHAPE = auto()


class CompileWarning(NamedTuple):
    """Db2's SQLCA from the compile."""

    code: int
    reason: int | None = None
    refuses_guideline: bool = False


class Profile(NamedTuple):
    """What became of an optimization profile or an embedded guideline."""

    in_effect: bool = False
    matched: bool = False  # A part of it is for this statement.
    has_error: bool = False


NO_PROFILE = Profile()


class Unmeasured(NamedTuple):
    """A table, some of its columns, or an index, that has no statistics."""

    object: DataObject
    columns: tuple[Name, ...] = ()


TIMESTAMP = "%Y-%m-%d-%H.%M.%S.%f"


class Form(StrEnum):
    """The form of explain text that a plan was read from. It is for display: ask `Plan.shows` what is known."""

    GRAPH = auto()
    REPORT = auto()
    DETAILS = auto()
    DB2EXPLN = auto()
    TABLE = auto()
    LISTING = auto()
    ROWS = auto()
    TABLES = auto()  # Db2's explain tables.


class Shows(Flag):
    """What a plan's text tells about its operators, so that a fact's absence means something."""

    NOTHING = 0
    KEYS = auto()  # Of sorts, merges, groups and partitioning functions.
    PREDICATES = auto()
    PLACES = auto()  # Each stream's database partitions.
    PROCESS_COUNTS = auto()
    COSTS = auto()
    ACTUAL_ROWS = auto()
    STATISTICS = auto()  # Of tables and indexes, in `Plan.catalog`.
    FULL_NAMES = auto()  # Of operators and objects: not cut, and with their schemas.
    PROTECTION = auto()
    SETTINGS = auto()  # Every setting that is not at its default.

    @classmethod
    def by(cls, evidence: Mapping["Shows", bool]) -> "Shows":
        return cls(sum(flag.value for flag, shown in evidence.items() if shown))


class Diagnostic(NamedTuple):
    """A warning from the database itself."""

    code: Keyword
    text: str
    line: int
    missing_statistics: bool = False
    unmeasured: tuple[Unmeasured, ...] = ()
    refuses_guideline: bool = False


class Caveat(NamedTuple):
    """What a reader must say about a text that it could still read."""

    message: Keyword
    line: int


class Metrics(NamedTuple):
    """What the database has counted over all the statement's executions."""

    lines: tuple[int, ...]  # Of the rows that they come from.
    executions: float | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    rows_read: float | None = None
    rows_returned: float | None = None
    # Waits add up over parallel agents, and so can exceed `seconds`.
    wait_seconds: float | None = None  # Of every kind.
    lock_wait_seconds: float | None = None
    log_wait_seconds: float | None = None
    read_wait_seconds: float | None = None
    queue_wait_seconds: float | None = None
    remote_wait_seconds: float | None = None


class Visit(NamedTuple):
    operator: Operator
    depth: int
    parent: Operator | None
    repeat: bool  # A shared or recursive operator, met again. Its inputs are not visited again.


@dataclass(frozen=True, slots=True)
class Plan:
    """Operators by id. They form a graph: one can have two readers, and recursion is a cycle."""

    dialect: Keyword
    form: Form
    shows: Shows
    root: int
    operators: Mapping[int, Operator]
    statement: Sql | None = None
    statement_rewrapped: bool = False  # The printer broke its lines anew.
    rewritten_statement: Sql | None = None
    # The order of the result, where the plan itself says it: empty for none. None leaves it to the statement.
    order_by: Keys | None = None
    catalog: tuple[CatalogEntry, ...] = ()
    database: Name = ""  # Empty where the text does not name it.
    explained_at: datetime | None = None
    partitioned_database: bool | None = None
    degree: int | None = None
    optimization_level: int | None = None
    sort_heap_bytes: float | None = None
    environment: Fields = ()  # The server's version and configuration, as printed.
    settings: Fields = ()  # Registry variables and CQDs, under the database's own names.
    diagnostics: tuple[Diagnostic, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    forced_by: ForcedBy | None = None  # None too where the database says that it refused the guideline.
    profile: Profile = NO_PROFILE
    compile_warning: CompileWarning | None = None
    reoptimized: bool | None = None  # Whether it was compiled with its parameters' values.
    parallel_agents: bool | None = None  # Whether the instance allows parallelism inside a partition.
    metrics: Metrics | None = None
    is_left_over: bool = False  # From an earlier capture, and so older than the catalog and the metrics beside it.

    @property
    def line(self) -> int:
        return self.operators[self.root].line

    @property
    def isolation(self) -> Isolation | None:
        """The package's. A statement can ask for another."""
        return Isolation.named(dict(self.environment).get("isolation level"))

    @property
    def context(self) -> dict[str, str]:
        """All that can make a plan change, by name, for display."""
        dated = ((entry.object, entry.statistics_time) for entry in self.catalog)
        return {
            **dict(self.environment),
            **{f"setting {name}": value for name, value in self.settings},
            **{f"statistics date of {item}": f"{time:{TIMESTAMP}}" for item, time in dated if time},
        }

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
