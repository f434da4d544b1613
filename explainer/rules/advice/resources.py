"""Sort memory, locks and wait times."""

from math import ceil

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import Isolation, Kind, Operator
from explainer.ir.actions import Fix, Knob, Set
from explainer.properties import Analysis
from explainer.properties.accesses import isolation_of
from explainer.properties.measured import best_figures
from explainer.properties.waits import Spent, divide_time
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule
from explainer.rules.support.reads import is_overestimated, rows_of
from explainer.sql.statement import StatementKind
from explainer.wording.metrics import part_of_time
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, span

_MEGABYTE = 2**20
_PAGES_PER_MEGABYTE = 256  # SORTHEAP counts pages of 4 KB.
_LARGEST_HEAP = 1024 * _MEGABYTE  # Every sort in the database may take this much.
_GUESSED_ROW_BYTES = 32
_RAISE_HEAP = "if SORTHEAP is not self-tuned and SHEAPTHRES_SHR has room, raise the sort heap"
_HASH_REMEDY = "raise the sort heap, or filter the inner (build) input further"
_AWAITED = {
    Spent.LOCKS: "for locks",
    Spent.LOG: "for the log",
    Spent.REMOTE: "for a remote server",
    Spent.UNNAMED_WAITS: "for something that the metrics do not name",
}
_WAIT_REMEDIES = {
    Spent.LOCKS: (
        "find the application that holds the locks while the statement waits (SYSIBMADM.MON_LOCKWAITS, or "
        "db2pd -wlocks), and have that "
        "application commit sooner"
    ),
    Spent.LOG: (
        "look at the log device's write time and at NUM_LOG_BUFFER_FULL in MON_GET_TRANSACTION_LOG, and commit in "
        "larger batches"
    ),
    Spent.REMOTE: "explain the remote statement on its own server, and look at the rows that cross the network",
    Spent.UNNAMED_WAITS: (
        "find out what it waits for, since a better plan shortens reads but not locks; explainer capture gets the "
        "common wait times, and MON_GET_PKG_CACHE_STMT has the rest"
    ),
}


@rule(
    "spill",
    floor=4_096_000,
    unit="bytes that do not fit",
    remedy={
        DB2: "raise the sort heap, select fewer columns, or add an index that gives the order",
        NEOVIEW: "allow the operator more memory, select fewer columns, or spread the work over more ESPs",
        ANY_OTHER: "allow the operator more memory, or select fewer columns",
    },
)
def spill(analysis: Analysis, options: Options) -> Claims:
    """A sort or a hash table does not fit in memory.

    What does not fit is written to disk and read again. A sort's size is taken from the plan; a hash
    table's is estimated at 32 bytes for each inner row. If run-time figures show whether an operator
    spilled, they decide, whatever the floor. If the size is known and at most 1 GB, the note gives a
    SORTHEAP that would hold it.

    Example: samples/advice/spill.exfmt
    """
    heap = analysis.plan.sort_heap_bytes
    for operator in analysis.operators:
        sort, held = operator.sort, analysis.inputs(operator)[-1:]
        if operator.spilled is not None:
            if operator.spilled:
                message = f"{named(operator)} ran out of memory and spilled to disk"
                remedy = _HASH_REMEDY if heap and operator.join else None
                yield Claim(operator, message, remedy=remedy, rank_fraction=analysis.cost_fractions.get(operator.id))
        elif (sort or operator.join) and held and is_overestimated(analysis, held[0]):
            continue
        elif sort and sort.spilled_bytes and sort.spilled_bytes >= options.floor:
            message = f"{named(operator)} is expected to spill {_size(sort.spilled_bytes)} to disk"
            yield _spill_claim(analysis, operator, message, max(sort.bytes or 0, sort.spilled_bytes))
        elif heap and sort and sort.bytes and sort.bytes - heap >= options.floor:
            message = f"{named(operator)} sorts {_size(sort.bytes)} in a sort heap of {_size(heap)}"
            yield _spill_claim(analysis, operator, message, sort.bytes)
        elif heap and analysis.semantics[operator.id].builds_hash_table:
            for inner in analysis.inputs(operator)[1:2]:
                size = (inner.rows.value or 0) * _GUESSED_ROW_BYTES
                if size - heap >= options.floor:
                    message = (
                        f"{named(operator)} may spill: its hash table of {rows_of(analysis, inner)} takes "
                        f"roughly {_size(size)}, and the sort heap is {_size(heap)}"
                    )
                    yield _spill_claim(analysis, operator, message, size)


def _spill_claim(analysis: Analysis, operator: Operator, message: str, size: float) -> Claim:
    heap = analysis.plan.sort_heap_bytes
    # Writing a spill is in the sort's cost, and reading it back in its parent's. A hash table's size is only a guess.
    both = (operator, analysis.parents[operator.id])
    cost_fraction = (
        sum(analysis.cost_fractions[item.id] for item in both) if analysis.cost_fractions and operator.sort else None
    )
    if not heap or not heap < size <= _LARGEST_HEAP:
        return Claim(operator, message, remedy=_HASH_REMEDY if operator.join else None, cost_fraction=cost_fraction)
    less = (
        "filter the inner (build) input further" if operator.join else "select fewer columns, or index the sort's keys"
    )
    fix = Set(Knob.SORT_HEAP, ceil(size / _MEGABYTE) * _PAGES_PER_MEGABYTE)
    return Claim(operator, message, remedy=f"{less}; or, {_RAISE_HEAP}", fixes=(fix,), cost_fraction=cost_fraction)


def _size(size: float) -> str:
    return f"{long_number(size / _MEGABYTE)} MB"


@rule(
    "heavy-locks",
    floor=100_000,
    dialects={DB2},
    remedy=(
        "run the query WITH CS if it needs no stricter isolation; if it already runs WITH CS, the cause "
        "is LOCKSIZE TABLE"
    ),
)
def heavy_locks(analysis: Analysis, options: Options) -> Claims:
    """A query locks a whole large table, or holds very many row locks.

    The scan takes a SHARE or EXCLUSIVE lock on the table, where an intent lock is usual. Writers wait
    until it is released. Under repeatable read the cause is the isolation level, and under cursor
    stability the table's LOCKSIZE. Under read stability or repeatable read, row locks are held until the
    commit, and can escalate to a table lock.

    Example: samples/advice/heavy-locks.exfmt
    """
    if any(operator.kind is Kind.WRITE for operator in analysis.operators):
        return
    locked: set[str] = set()
    for access in analysis.accesses.values():
        operator, table = access.operator, access.table or access.object
        lock = (operator.scan.locks_table if operator.scan else None) or ""
        rows = (access.object_rows or 0) * analysis.partitions_of(operator)
        if not lock.endswith(("SHARE", "EXCLUSIVE")) or rows < options.floor or str(table) in locked:
            continue
        if analysis.statement.kind in (StatementKind.QUERY, None):
            locked.add(str(table))
            name = f"the table of {table}" if table.is_index else table
            isolation = isolation_of(analysis, operator)
            remedy: str | None = None
            fixes: tuple[Fix, ...] = ()
            if isolation and isolation >= Isolation.READ_STABILITY:
                remedy = _lower_isolation(isolation)
            elif isolation and not table.is_index:
                remedy, fixes = (
                    "the table has LOCKSIZE TABLE; change it to row locking",
                    (Set(Knob.ROW_LOCKS, table=table.bare),),
                )
            yield Claim(
                operator,
                f"{named(operator)} locks all {long_number(rows)} rows of {name} in {lock} mode, so writers must wait",
                remedy=remedy,
                fixes=fixes,
                rank_fraction=analysis.cost_fractions.get(operator.id),
            )
    for use in analysis.table_uses if analysis.statement.kind is StatementKind.QUERY else ():
        isolation = isolation_of(analysis, use.top) or Isolation.CURSOR_STABILITY
        read, kept = best_figures(analysis, use.heaviest[0]).read, best_figures(analysis, use.accesses[0]).kept
        rows = min(use.size, (read if isolation is Isolation.REPEATABLE_READ and read else kept) or 0)
        if isolation >= Isolation.READ_STABILITY and rows >= options.floor and use.name not in locked:
            locked.add(use.name)
            message = f"{named(use.top)} holds locks on {long_number(rows)} rows of {use.name} until the commit"
            yield Claim(use.top, message, remedy=_lower_isolation(isolation), rank_fraction=use.cost_fraction)


def _lower_isolation(isolation: Isolation) -> str:
    return (
        f"its isolation is {isolation}; run the query WITH CS if it can tolerate rows changing after it has read them"
    )


@rule("mostly-waiting", floor=10, unit="seconds of waiting", dialects={DB2}, remedy=_WAIT_REMEDIES[Spent.UNNAMED_WAITS])
def mostly_waiting(analysis: Analysis, options: Options) -> Claims:
    """Most of a statement's time is spent waiting for locks, the log or a remote server.

    This rule needs the statement's [metrics](tuning.md#metrics). Waits for reads and on table queues do
    not count, since a better plan shortens them. Waits of an unknown kind, as when only the run time
    and the CPU time are known, count if they are at least two thirds of the time. `tune` assumes that
    no action shortens the waits that this rule reports.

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
    # Ranked first, since the other notes concern only the small part of the time that is not spent waiting.
    yield Claim(analysis.root, message, remedy="; ".join(_WAIT_REMEDIES[kind] for kind in main), rank_fraction=1)
