from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.properties.waits import Spent, divide_time
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.wording.metrics import part_of_time
from explainer.wording.text import listed, span

_AWAITED = {
    Spent.LOCKS: "for locks",
    Spent.LOG: "for the log",
    Spent.REMOTE: "for a remote server",
    Spent.UNNAMED_WAITS: "for something that the metrics do not name",
}
_REMEDIES = {
    Spent.LOCKS: (
        "look at who holds the locks while it waits (SYSIBMADM.MON_LOCKWAITS, or db2pd -wlocks), and have that "
        "application commit sooner"
    ),
    Spent.LOG: (
        "look at the log device's write time and at NUM_LOG_BUFFER_FULL in MON_GET_TRANSACTION_LOG, and commit in "
        "larger batches"
    ),
    Spent.REMOTE: "explain the remote statement on its own server, and look at the rows that cross the network",
    Spent.UNNAMED_WAITS: (
        "find out what it waits for, since a better plan shortens reads but not locks; explainer capture gets the "
        "usual wait times, and MON_GET_PKG_CACHE_STMT has the rest"
    ),
}


@rule("mostly-waiting", floor=10, unit="seconds of waiting", dialects={DB2}, remedy=_REMEDIES[Spent.UNNAMED_WAITS])
def mostly_waiting(analysis: Analysis, options: Options) -> Claims:
    """Most of a statement's time is spent waiting for locks, the log or a remote server.

    It takes the statement's [metrics](tuning.md#metrics). Waits for reads and on table queues do not count,
    since a better plan shortens them. Waits of an unknown kind, as where only the run time and the
    CPU time are known, count from two thirds of the time. `tune` credits no action with these waits.

    Example: samples/measured/mostly-waiting.exfmt
    """
    metrics = analysis.plan.metrics
    if not metrics or not metrics.seconds or not (division := divide_time(metrics)):
        return
    waits = division.beyond_the_plan
    fraction = min(1.0, sum(waits.values()))
    if fraction <= 0.5 or fraction * metrics.seconds < options.floor:
        return
    main = [kind for kind, part in waits.items() if part >= fraction / 5]
    awaited = listed([_AWAITED[kind] for kind in main])
    message = f"the statement spends {part_of_time(fraction)} of its {span(metrics.seconds)} waiting {awaited}"
    # It outranks the notes on the plan, whose fractions are of the small rest.
    yield Claim(analysis.root, message, remedy="; ".join(_REMEDIES[kind] for kind in main), rank_share=1)
