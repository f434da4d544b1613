"""The measured run times of two captures: the wording for the text and the page, and the JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tabulate import tabulate

from explainer.ascii import paint, paragraph, wrap
from explainer.ir import Metrics
from explainer.output.json import Json
from explainer.output.style import Style
from explainer.properties.waits import fraction_beyond_the_plan
from explainer.wording.metrics import part_of_time, time_division
from explainer.wording.text import counted, growth, short_number, span, telling_names
from explainer.workload import CheckedPlan
from explainer.workload.comparison import PlanDiff
from explainer.workload.measurements import has_captured_name
from explainer.workload.timing import Pace, StatementTime, Timing, per_run

PACES = {
    Pace.SLOWER: "slower",
    Pace.FASTER: "faster",
    Pace.TOO_FEW_RUNS: "too few runs",
    Pace.SAME: "about the same",
    Pace.NOT_RUN_SINCE: "not run since",
    Pace.ONLY_BEFORE: "no longer captured",
    Pace.ONLY_AFTER: "newly captured",
}
_HEADLINES = {
    Pace.SLOWER: "the workload got slower",
    Pace.FASTER: "the workload got faster",
    Pace.TOO_FEW_RUNS: "there are too few runs for a verdict on the workload",
    Pace.SAME: "the workload takes about as long as before",
}
_NO_CHANGE_SHOWN = (Pace.TOO_FEW_RUNS, Pace.SAME, Pace.NOT_RUN_SINCE)
_ABRIDGED = (*_NO_CHANGE_SHOWN, Pace.ONLY_BEFORE, Pace.ONLY_AFTER)
_MAX_LISTED = 10  # Of each of these kinds, in the text.
_NO_VERDICT = "there is no verdict on the workload: most of its time is in statements that only one capture timed"


class TimeRow(NamedTuple):
    change: PlanDiff
    pace: str
    before: str  # For a run.
    after: str
    growth: str
    runs: str


def overview(timing: Timing) -> list[str]:
    """The sentences on the whole workload."""
    old, new = timing.seconds_before, timing.seconds_after
    if not timing.compared:
        sentences = ["There are no run times to compare: no statement of the first capture was timed again."]
    else:
        which = f"the {len(timing.compared):,} statements" if timing.compared[1:] else "the one statement"
        sentences = [
            f"By measured run time, {_HEADLINES[timing.pace] if timing.pace else _NO_VERDICT}.",
            f"With the execution counts of the first capture, {which} timed in both would take {span(new)} "
            f"instead of {span(old)}{growth(old, new)}.",
        ]
    if left := [time for time in timing.times if time.pace is Pace.ONLY_BEFORE]:
        part = sum(time.seconds_before for time in left) / sum(time.seconds_before for time in timing.times)
        sentences.append(
            f"Not counted: {counted(len(left), 'statement')}, with {part_of_time(part)} of the earlier run time, "
            "that the second capture did not find among the top statements. A larger --top captures more."
        )
    if joined := [time for time in timing.times if time.pace is Pace.ONLY_AFTER]:
        seconds = sum((time.after and time.after.seconds) or 0 for time in joined)
        sentences.append(
            f"Not counted: {counted(len(joined), 'statement')}, with {span(seconds)}, only in the second capture."
        )
    if any(time.may_overlap for time in timing.times):
        sentences.append(
            "Without EXECUTABLE_ID in the metrics, the second capture may include the runs of the first, so a change "
            "can be larger than it looks."
        )
    return sentences


def tally(timing: Timing) -> str:
    """For a summary's end."""
    counts = Counter(time.pace for time in timing.times)
    moved = ", ".join(f"{counts[pace]:,} {pace}" for pace in (Pace.SLOWER, Pace.FASTER) if counts[pace])
    return f"By run time: {moved}." if moved else ""


def row(change: PlanDiff, time: StatementTime) -> TimeRow:
    old, new = per_run(time.before), per_run(time.after)
    runs = " -> ".join(
        "?" if side.executions is None else short_number(side.executions) for side in (time.before, time.after) if side
    )
    before, after = ("" if seconds is None else span(seconds) for seconds in (old, new))
    pace = "not timed" if time.lacks_a_time else PACES[time.pace]
    return TimeRow(change, pace, before, after, growth(old or 0, new or 0).strip(" ()"), runs)


def sentences(time: StatementTime) -> list[str]:
    """On one statement."""
    old, new = per_run(time.before), per_run(time.after)
    parts = []
    if time.before and old is not None:
        parts.append(f"Before, a run took {span(old)} ({_runs(time.before)}).")
    if time.after and new is not None:
        when = "Since the first capture" if time.is_subtracted else "After"
        parts.append(f"{when}, a run took {span(new)} ({_runs(time.after)}).")
    if time.lacks_a_time:
        parts.append("It cannot be compared, since one capture has no time for it.")
    elif time.pace in _NO_CHANGE_SHOWN:
        parts.append(
            {
                Pace.TOO_FEW_RUNS: "These are too few runs for a verdict.",
                Pace.SAME: "That is about the same.",
                Pace.NOT_RUN_SINCE: "It has not run since.",
            }[time.pace]
        )
    return [*parts, *_new_waits(time)]


def _runs(metrics: Metrics) -> str:
    return "1 run" if metrics.executions == 1 else f"the mean of {short_number(metrics.executions)} runs"


def _new_waits(time: StatementTime) -> Iterator[str]:
    """A statement that is slower because it waits is not slower because of its plan."""
    if time.pace is Pace.SLOWER and time.after and fraction_beyond_the_plan(time.after) > 0.5:
        yield time_division(time.after)


def _side(change: PlanDiff) -> CheckedPlan:
    side = change.after or change.before
    assert side is not None
    return side


def timing_blocks(timing: Timing, style: Style) -> Iterator[list[str]]:
    yield paragraph(overview(timing), style.width)
    names = telling_names([(_side(change).file, _side(change).plan.line) for change, _ in timing.statements])
    seen, listed = Counter[Pace](), []
    for (change, time), name in zip(timing.statements, names, strict=True):
        seen[time.pace] += 1
        if time.pace not in _ABRIDGED or seen[time.pace] <= _MAX_LISTED:
            listed.append((change, time, name))
    heading, *lines = tabulate(
        [(*row(change, time)[1:], "|") for change, time, _ in listed],
        ["TIME PER RUN", "BEFORE", "AFTER", "CHANGE", "RUNS", "|"],
        "plain",
        colalign=("left", "right", "right", "right", "right"),
        disable_numparse=True,
    ).splitlines()
    table = [f"{heading.removesuffix('|')}STATEMENT"]
    for line, (change, time, name) in zip(lines, listed, strict=True):
        role = "error" if time.pace is Pace.SLOWER else None
        plan = "" if not (change.old and change.new) else ", new plan" if change.entries else ", same plan"
        table.append(paint(f"{line.removesuffix('|')}{name}{plan}", role, style.colour))
        # A captured file is named by a checksum, which tells the reader nothing.
        statement = [_side(change).statement(style.width - 4)] if has_captured_name(_side(change).file or "") else []
        for remark in [*(statement if time.pace not in _NO_CHANGE_SHOWN else []), *_new_waits(time)]:
            table += wrap(remark, "    ", "    ", style.width)
    for pace in _ABRIDGED:
        if seen[pace] > _MAX_LISTED:
            table.append(f"{PACES[pace]}: {seen[pace] - _MAX_LISTED:,} more, which --format json lists")
    if any(time.is_subtracted for time in timing.times):
        table.append("Where a section stayed in the package cache, AFTER counts only the runs since the first capture.")
    yield table


def workload_json(timing: Timing) -> Json:
    return {
        "verdict": timing.pace,
        "statements": len(timing.compared),
        "old_seconds": timing.seconds_before,
        "new_seconds": timing.seconds_after,
    }


def statement_json(time: StatementTime) -> Json:
    def side(metrics: Metrics | None) -> Json | None:
        if not metrics:
            return None
        return {"executions": metrics.executions, "seconds": metrics.seconds, "seconds_per_run": per_run(metrics)}

    return {"verdict": time.pace, "old": side(time.before), "new": side(time.after), "subtracted": time.is_subtracted}
