from explainer.dialects import DB2
from explainer.ir import Isolation, Kind
from explainer.ir.actions import Fix, Knob, Set
from explainer.properties import Analysis
from explainer.properties.accesses import isolation_of
from explainer.properties.measured import best_figures
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.sql.statement import StatementKind
from explainer.wording.operators import named
from explainer.wording.text import long_number


@rule(
    "heavy-locks",
    floor=100_000,
    dialects={DB2},
    remedy="run the query WITH CS if it needs no stricter isolation; if it does already, the cause is LOCKSIZE TABLE",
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
        rows = (access.object_rows or 0) * ((analysis.is_per_partition(operator) and analysis.partition_count) or 1)
        if not lock.endswith(("SHARE", "EXCLUSIVE")) or rows < options.floor or str(table) in locked:
            continue
        if analysis.statement.kind in (StatementKind.QUERY, None):
            locked.add(str(table))
            name = f"the table of {table}" if table.is_index else table
            isolation = isolation_of(analysis, operator)
            remedy: str | None = None
            fixes: tuple[Fix, ...] = ()
            if isolation and isolation >= Isolation.READ_STABILITY:
                remedy = _looser(isolation)
            elif isolation and not table.is_index:
                remedy, fixes = "the table has LOCKSIZE TABLE; change that", (Set(Knob.ROW_LOCKS, table=table.bare),)
            yield Claim(
                operator,
                f"{named(operator)} locks all {long_number(rows)} rows of {name} in {lock} mode, so writers must wait",
                remedy=remedy,
                fixes=fixes,
                rank_share=analysis.cost_fractions.get(operator.id),
            )
    for use in analysis.table_uses if analysis.statement.kind is StatementKind.QUERY else ():
        isolation = isolation_of(analysis, use.top) or Isolation.CURSOR_STABILITY
        read, kept = best_figures(analysis, use.heaviest[0]).read, best_figures(analysis, use.accesses[0]).kept
        rows = min(use.size, (read if isolation is Isolation.REPEATABLE_READ and read else kept) or 0)
        if isolation >= Isolation.READ_STABILITY and rows >= options.floor and use.name not in locked:
            locked.add(use.name)
            message = f"{named(use.top)} holds locks on {long_number(rows)} rows of {use.name} until the commit"
            yield Claim(use.top, message, remedy=_looser(isolation), rank_share=use.cost_fraction)


def _looser(isolation: Isolation) -> str:
    return f"its isolation is {isolation}; run the query WITH CS if rows may change between its reads"
