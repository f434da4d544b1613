"""Compare two captures: each statement's time per run, and the workload's at the same mix of statements."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum, auto
from math import sqrt
from typing import NamedTuple

from explainer import sql
from explainer.ir import Metrics
from explainer.workload import CheckedPlan
from explainer.workload.comparison import Diff, PlanDiff
from explainer.workload.measurements import added_up

_MIN_RUNS = 5  # Fewer can all have met a cold buffer pool or a busy minute.
_MIN_RATIO = 1.2  # Between the times for a run. Less is the usual drift from one day to the next.
# Single runs differ by up to this many times their mean, and a mean of n runs by 1/sqrt(n) of that.
_RUN_TIME_VARIATION = 2
_MIN_SECONDS = 0.1  # Db2 counts whole milliseconds, so less than this over all the runs is rounding.
_MIN_WORKLOAD_CHANGE = 0.05
# A dynamic section's id ends in its kind and the time of compiling, so it never comes back with new counters.
_DYNAMIC_ID = re.compile(r"[0-9A-F]{40}(?:0200|0002)\d{20}")

Sections = Mapping[str, Metrics]  # By executable id, which is empty where the metrics have none.


class WrongOrderError(Exception):
    """The second capture was taken before the first."""


class Pace(StrEnum):
    """In the order in which they are listed."""

    SLOWER = auto()
    FASTER = auto()
    TOO_FEW_RUNS = auto()
    SAME = auto()
    NOT_RUN_SINCE = auto()
    ONLY_BEFORE = auto()
    ONLY_AFTER = auto()


class StatementTime(NamedTuple):
    number: int  # The same for all of a statement's sections.
    before: Metrics | None
    after: Metrics | None  # Only the runs since the first capture, where those can be separated.
    is_subtracted: bool
    pace: Pace
    may_overlap: bool = False  # No id tells whether `after` includes the runs of `before`.

    @property
    def lacks_a_time(self) -> bool:
        """It is in both captures, but one has no time for it, as when Db2 collects no metrics."""
        return self.pace is Pace.TOO_FEW_RUNS and self.seconds_after is None

    @property
    def seconds_before(self) -> float:
        return (self.before and self.before.seconds) or 0

    @property
    def seconds_after(self) -> float | None:
        """For as many runs as it had before. None unless it was timed on both sides."""
        old, new = per_run(self.before), per_run(self.after)
        return new * (self.before.executions or 0) if self.before and old and new else None

    @property
    def added_seconds(self) -> float:
        return 0 if self.seconds_after is None else self.seconds_after - self.seconds_before


class Timing(NamedTuple):
    statements: list[tuple[PlanDiff, StatementTime]]  # Each with the gravest change among its sections.

    @property
    def times(self) -> list[StatementTime]:
        return [time for _, time in self.statements]

    @property
    def compared(self) -> list[StatementTime]:
        return [item for item in self.times if item.seconds_after is not None]

    @property
    def seconds_before(self) -> float:
        return sum(item.seconds_before for item in self.compared)

    @property
    def seconds_after(self) -> float:
        return sum(item.seconds_after or 0 for item in self.compared)

    @property
    def pace(self) -> Pace | None:
        """None if the statements that could not be compared outweigh the others, and could overturn their verdict."""
        if not self.compared:
            return None
        pace, rest = self._pace_of_compared(), [item for item in self.times if item.seconds_after is None]
        only_before = sum(item.seconds_before for item in rest) if pace is not Pace.FASTER else 0
        only_after = sum((item.after and item.after.seconds) or 0 for item in rest) if pace is not Pace.SLOWER else 0
        return None if max(only_before, only_after) > max(self.seconds_before, self.seconds_after) else pace

    def _pace_of_compared(self) -> Pace:
        """Only statements with a verdict of their own can decide it, so that one odd run does not."""
        least, added = _MIN_WORKLOAD_CHANGE * self.seconds_before, self.seconds_after - self.seconds_before
        judged, unjudged = (
            sum(item.added_seconds for item in self.compared if item.pace in paces)
            for paces in ((Pace.SLOWER, Pace.FASTER), (Pace.TOO_FEW_RUNS,))
        )
        if min(abs(judged), abs(added)) > least and (judged > 0) == (added > 0):
            return Pace.SLOWER if added > 0 else Pace.FASTER
        has_few_runs = abs(unjudged) > least or all(item.pace is Pace.TOO_FEW_RUNS for item in self.compared)
        return Pace.TOO_FEW_RUNS if has_few_runs else Pace.SAME


def per_run(metrics: Metrics | None) -> float | None:
    """A time of 0 was not measured."""
    return metrics.seconds / metrics.executions if metrics and metrics.executions and metrics.seconds else None


def timed(
    changes: Sequence[PlanDiff],
    old: Callable[[CheckedPlan], Sections],
    new: Callable[[CheckedPlan], Sections],
    crosses_captures: Callable[[PlanDiff], bool],
) -> list[PlanDiff]:
    """Each change with its statement's times, if both sides have any. `old` and `new` give a plan's metrics.

    Raises WrongOrderError.
    """
    statements = []
    for positions in _by_statement(changes, crosses_captures):
        before = _sections(old(side) for at in positions if (side := changes[at].before))
        after = _sections(new(side) for at in positions if (side := changes[at].after))
        if before or after:
            statements.append((positions, before, after))
    gains = [gain for _, before, after in statements for gain in _runs_gained(before, after) if gain]
    if gains and max(gains) < 0:
        raise WrongOrderError
    # Counts that rise here and fall there are each of an interval, as db2mon's are.
    are_running = min(gains, default=0) >= 0
    times: dict[int, StatementTime] = {}
    for number, (positions, before, after) in enumerate(statements):
        times |= dict.fromkeys(positions, _statement_time(number, before, after, are_running))
    was_timed = any(time.seconds_before for time in times.values())
    is_timed = any(time.is_subtracted or (time.after and time.after.seconds) for time in times.values())
    if not (was_timed and is_timed):
        return [*changes]
    return [_with_time(change, times[at]) if at in times else change for at, change in enumerate(changes)]


def _with_time(change: PlanDiff, time: StatementTime) -> PlanDiff:
    change = replace(change, time=time)
    if change.crosses_the_top:
        place = "new among" if change.after else "no longer among"
        return replace(change, sentences=(f"This statement is {place} the top statements of the package cache.",))
    return change


def timing_of(diff: Diff) -> Timing | None:
    plans = reversed(diff.worst_first().plans)
    statements = {change.time.number: (change, change.time) for change in plans if change.time}
    return Timing(sorted(statements.values(), key=lambda pair: _rank(pair[1]))) if statements else None


def _rank(item: StatementTime) -> tuple[int, float, int]:
    size = abs(item.added_seconds) or item.seconds_before or (item.after and item.after.seconds) or 0
    return [*Pace].index(item.pace), -size, item.number


def _by_statement(changes: Sequence[PlanDiff], crosses_captures: Callable[[PlanDiff], bool]) -> Iterable[list[int]]:
    """A statement's runs can move from one of its sections to another, so these are timed together."""

    def text(side: CheckedPlan, at: int) -> tuple[str, str]:
        return side.plan.database, sql.fingerprint(side.plan.statement) if side.plan.statement else str(at)

    def folder(side: CheckedPlan) -> str:
        return os.path.dirname(side.file or "")

    was = {
        (folder(change.after), text(change.after, at)): (folder(change.before), text(change.before, at))
        for at, change in enumerate(changes)
        if change.before and change.after
    }
    groups: dict[tuple[str, tuple[str, str]], list[int]] = {}
    for at, change in enumerate(changes):
        if (side := change.before or change.after) and not change.is_unrelated and not crosses_captures(change):
            key = folder(side), text(side, at)
            groups.setdefault(key if change.before else was.get(key, key), []).append(at)
    return groups.values()


def _sections(of_plans: Iterable[Sections]) -> list[tuple[str, Metrics]]:
    """Those with a time and a count of runs, if any has. Each once: copies of a plan have the same rows."""
    sections = [*dict.fromkeys(item for sections in of_plans for item in sections.items())]
    return [item for item in sections if None not in (item[1].seconds, item[1].executions)] or sections


def _runs_gained(old: list[tuple[str, Metrics]], new: list[tuple[str, Metrics]]) -> Iterable[float]:
    """By each dynamic section that both captures have."""
    earlier = {id: metrics.executions for id, metrics in old if _DYNAMIC_ID.fullmatch(id)}
    return [now.executions - then for id, now in new if now.executions and (then := earlier.get(id))]


def _statement_time(
    number: int, old: list[tuple[str, Metrics]], new: list[tuple[str, Metrics]], are_running: bool
) -> StatementTime:
    earlier = {id: metrics for id, metrics in old if id and are_running}
    # Even without an id, the very same figures are those of the same runs.
    unmoved = {metrics[1:]: metrics for id, metrics in old if not id}
    since = [_since(earlier.get(id) or (None if id else unmoved.get(metrics[1:])), metrics) for id, metrics in new]
    if new and all(since) and all(id for id, _ in new):
        # Nothing replaced the other sections, and how they ran since is unknown.
        old = [item for item in old if item[0] in dict(new)]
    before = added_up([metrics for _, metrics in old]) if old else None
    after = added_up([part or whole for part, (_, whole) in zip(since, new, strict=True)]) if new else None
    pace, lacks_ids = _pace(before, after), not all(id for id, _ in (*old, *new))
    has_grown = bool(before and after and 0 < (before.executions or 0) < (after.executions or 0))
    return StatementTime(number, before, after, any(since), pace, lacks_ids and has_grown and not any(since))


def _since(earlier: Metrics | None, later: Metrics) -> Metrics | None:
    """A section's counters go on for as long as it is cached. None if these did not go on from the earlier ones."""
    if earlier is None:
        return None
    pairs = zip(earlier[1:], later[1:], strict=True)
    since = Metrics(later.lines, *(None if old is None or new is None else new - old for old, new in pairs))
    return since if all(gain is None or gain >= 0 for gain in since[1:]) else None


def _pace(before: Metrics | None, after: Metrics | None) -> Pace:
    if not before or not after:
        return Pace.ONLY_BEFORE if before else Pace.ONLY_AFTER
    old, new = per_run(before), per_run(after)
    if old is None or new is None:
        return Pace.NOT_RUN_SINCE if after.executions == 0 else Pace.TOO_FEW_RUNS
    runs, low, high = min(before.executions or 0, after.executions or 0), min(old, new), max(old, new)
    if runs < _MIN_RUNS:
        return Pace.TOO_FEW_RUNS
    if high < low * _MIN_RATIO:
        return Pace.SAME
    if high < low * (1 + _RUN_TIME_VARIATION / sqrt(runs)) or (high - low) * runs < _MIN_SECONDS:
        return Pace.TOO_FEW_RUNS
    return Pace.SLOWER if new > old else Pace.FASTER
