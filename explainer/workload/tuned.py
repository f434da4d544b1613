"""What tuning gives: actions with their savings and prices, and what it leaves out."""

from collections.abc import Sequence
from typing import NamedTuple

from explainer.advisor.distribution import DistributionChange
from explainer.advisor.selection import Verdict
from explainer.advisor.traffic import Traffic
from explainer.findings import Finding, Level
from explainer.ir.actions import Command, CreateIndex, Fix, Impact
from explainer.workload.databases import Database
from explainer.workload.digest import Digest, Weights
from explainer.workload.drops import Drop

COSTLY_FRACTION = 0.01  # Of the workload. Such a plan or action is always named.


class ServedNote(NamedTuple):
    """A plan that an action helps, with the note that asks for the action."""

    plan: int  # Its position in `Tuning.plans`.
    finding: Finding | None  # None where the advice comes from the workload, and no note of this plan has it.

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return self.finding.fixes if self.finding else ()

    @property
    def message(self) -> str:
        return self.finding.message if self.finding else ""


class Writer(NamedTuple):
    """A statement that a new index would slow."""

    plan: int | None  # None for all those that only the table's counters show.
    kind: str
    rows: float  # Over all its executions. 0 where those are not known.


class Price(NamedTuple):
    bytes: int | None
    upkeep: float = 0  # The fraction of the workload that it adds to writes.
    writers: tuple[Writer, ...] = ()  # The largest workload fraction first.
    is_counted: bool = False  # The database has counted the table's writes, if only to find none.


class Action(NamedTuple):
    command: str  # Without a terminator.
    impact: Impact
    undo: str | None
    files: tuple[str, ...]  # Of the plans that it serves, the largest workload fraction first.
    share: float  # The fraction of the workload that it addresses.
    saves: float  # The fraction that it would save, less its upkeep. 0 where that cannot be estimated.
    price: Price | None
    waits: bool  # For an in-place REORG before it, which goes on in the background.
    database: Database
    fix: Fix
    spelling: Command
    uses: tuple[ServedNote, ...]
    change: DistributionChange | None = None  # For a new distribution key or a replica.
    drop: Drop | None = None

    @property
    def dialect(self) -> str:
        return self.database.dialect

    @property
    def bytes(self) -> int | None:
        return self.price.bytes if self.price else None


class LeftOut(NamedTuple):
    """An index that a note calls for, and that is not worth its price or does not fit the budget."""

    fix: CreateIndex
    database: Database
    verdict: Verdict
    saves: float
    price: Price
    plans: tuple[int, ...]


class Unhelped(NamedTuple):
    plan: int
    workload_fraction: float
    reason: str


class Tuning(NamedTuple):
    plans: Sequence[Digest]  # By name, so that the order of the files does not matter.
    positions: Sequence[int]  # Where each stood among those that were given.
    weights: Weights
    databases: dict[Database, str]  # With their titles.
    actions: list[Action]  # In running order.
    left_out: list[LeftOut]
    unhelped: list[Unhelped]  # The costly plans that no safe command helps, the costliest first.
    workload_fraction: float  # The part of the workload that the actions address together.
    traffic: dict[Database, Traffic]  # Of the partitioned ones.
    in_words: list[tuple[DistributionChange, str]]  # Those without a command, each with its obstacle, if any.
    undecided: list[Drop]  # Indexes with no scans, but counted over too short or an unknown period.

    @property
    def ranked(self) -> list[list[Action]]:
        """The commands of each fix, the fix that would save most first. Drops serve no plan, and stand apart."""
        by_fix: dict[tuple[Database, Fix], list[Action]] = {}
        for action in self.actions:
            if not action.drop:
                by_fix.setdefault((action.database, action.fix), []).append(action)
        return sorted(by_fix.values(), key=lambda own: (-own[0].saves, -own[0].share, own[0].command))

    @property
    def drops(self) -> list[Action]:
        return [action for action in self.actions if action.drop]

    @property
    def saves(self) -> float:
        return min(1.0, sum(action.saves for action in self.actions))

    @property
    def failing(self) -> list[int]:
        return [at for at, plan in enumerate(self.plans) if any(item.level is not Level.NOTE for item in plan.findings)]
