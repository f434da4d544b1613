"""What the package cache has measured of a statement, in words."""

from explainer.ir import Metrics, Plan
from explainer.properties.waits import Spent, divide_time
from explainer.wording.text import NEARLY_ALL, listed, long_number, percent, short_number, span

_SPENT_ON = {
    Spent.CPU: "CPU time",
    Spent.LOCKS: "lock waits",
    Spent.LOG: "log waits",
    Spent.READS: "waits for reads",
    Spent.QUEUES: "waits on table queues",
    Spent.REMOTE: "waits for remote servers",
    Spent.UNNAMED_WAITS: "other waits",
    Spent.REST: "unaccounted for",
}
_MIN_FRACTION_SHOWN = 0.01
_MIN_WAIT_FRACTION_SHOWN = 0.2  # For waits whose kind the metrics do not give.


def run_figures(plan: Plan) -> str:
    """`Ran 1,200 times in 2.1 hours, with 1.2 hours of CPU time. Each run took 6.3 s and read 14M rows.`"""
    metrics = plan.metrics
    return " ".join(filter(None, [_totals(metrics), _each_run(metrics), time_division(metrics)])) if metrics else ""


def _totals(metrics: Metrics) -> str:
    runs = metrics.executions
    text = "" if runs is None else " once" if runs == 1 else f" {long_number(runs)} times"
    if metrics.seconds:
        text += f" in {span(metrics.seconds)}"
    if metrics.cpu_seconds:
        text += f", with {span(metrics.cpu_seconds)} of CPU time"
    return f"Ran{text}." if text else ""


def _each_run(metrics: Metrics) -> str:
    runs = max(metrics.executions or 1, 1)
    did = [f"took {span(metrics.seconds / runs)}"] if metrics.seconds and runs > 1 else []
    for verb, rows in (("read", metrics.rows_read), ("returned", metrics.rows_returned)):
        if rows is not None:
            count = short_number(rows / runs)
            did.append(f"{verb} {count} {'row' if count == '1' else 'rows'}")
    return f"{'Each run' if runs > 1 else 'It'} {listed(did)}." if did else ""


def part_of_time(fraction: float) -> str:
    return "over 99%" if NEARLY_ALL <= fraction < 1 else percent(fraction)


def time_division(metrics: Metrics) -> str:
    """`Its time is 80% lock waits, 15% CPU time and 5% waits for reads.`"""
    division = divide_time(metrics)
    if not division or [*division.seconds] == [Spent.CPU]:
        return ""
    total = sum(division.seconds.values())
    if division.seconds.keys() == {Spent.CPU, Spent.UNNAMED_WAITS}:
        waiting = division.seconds[Spent.UNNAMED_WAITS] / total
        return f"It waits for {part_of_time(waiting)} of its time." if waiting >= _MIN_WAIT_FRACTION_SHOWN else ""
    parts = [
        f"{part_of_time(seconds / total)} {_SPENT_ON[kind]}"
        for kind, seconds in division.seconds.items()
        if kind is Spent.CPU or seconds >= _MIN_FRACTION_SHOWN * total
    ]
    whose = "The time of all its agents together" if division.is_of_agents else "Its time"
    return f"{whose} is {listed(parts, len(parts))}."
