"""How a statement's measured time divides into CPU time and waits."""

from enum import Enum, auto
from typing import NamedTuple

from explainer.ir import Metrics

# Some time outside the CPU is usual, so waits of an unknown kind count only from this fraction of
# the time that locks, the log and remote servers leave.
_MIN_UNNAMED_FRACTION = 2 / 3


class Spent(Enum):
    CPU = auto()
    LOCKS = auto()
    LOG = auto()
    READS = auto()
    QUEUES = auto()
    REMOTE = auto()
    UNNAMED_WAITS = auto()
    REST = auto()  # Neither CPU time nor a wait that Db2 counts, such as the time in a fenced routine.


class TimeDivision(NamedTuple):
    seconds: dict[Spent, float]  # The largest first.
    is_of_agents: bool  # Parallel agents' times add up to more than the run time.
    # The waits that no other access path is known to shorten, each as a fraction of the time. The largest first.
    beyond_the_plan: dict[Spent, float]


def divide_time(metrics: Metrics | None) -> TimeDivision | None:
    if not metrics or not metrics.seconds:
        return None
    measured = {
        Spent.LOCKS: metrics.lock_wait_seconds,
        Spent.LOG: metrics.log_wait_seconds,
        Spent.READS: metrics.read_wait_seconds,
        Spent.QUEUES: metrics.queue_wait_seconds,
        Spent.REMOTE: metrics.remote_wait_seconds,
    }
    parts = {kind: seconds or 0 for kind, seconds in measured.items()}
    named, cpu = sum(parts.values()), metrics.cpu_seconds or 0
    # A CPU time of 0 was not measured, and so says nothing of waits.
    all_waits = metrics.wait_seconds if metrics.wait_seconds is not None else metrics.seconds - cpu if cpu else 0
    parts |= {Spent.CPU: cpu, Spent.UNNAMED_WAITS: max(all_waits - named, 0)}
    if not (accounted := sum(parts.values())):
        return None
    parts[Spent.REST] = max(metrics.seconds - accounted, 0)
    seconds = {kind: value for kind, value in sorted(parts.items(), key=lambda pair: -pair[1]) if value}
    # An agent that waits on a table queue waits for another, whose time is counted already.
    total = max(metrics.seconds, accounted - parts[Spent.QUEUES])
    outside = (Spent.LOCKS, Spent.LOG, Spent.REMOTE)
    least_unnamed = _MIN_UNNAMED_FRACTION * (total - sum(parts[kind] for kind in outside))
    beyond: dict[Spent, float] = {
        kind: value / total
        for kind, value in seconds.items()
        if kind in outside or (kind is Spent.UNNAMED_WAITS and value >= least_unnamed)
    }
    return TimeDivision(seconds, accounted > 1.05 * metrics.seconds, beyond)


def fraction_beyond_the_plan(metrics: Metrics | None) -> float:
    division = divide_time(metrics)
    return min(1.0, sum(division.beyond_the_plan.values())) if division else 0
