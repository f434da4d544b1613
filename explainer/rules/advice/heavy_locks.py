from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.ir import Kind
from explainer.properties import Analysis
from explainer.rules.advice.commands import object_name
from explainer.rules.rule import Claim, Options, rule
from explainer.sql.statement import StatementKind
from explainer.wording.operators import named
from explainer.wording.text import long_number


@rule(
    "heavy-locks",
    floor=100_000,
    dialects={DB2},
    remedy="run the query WITH CS if it needs no stricter isolation; if the table's LOCKSIZE is TABLE, change it",
)
def heavy_locks(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """A query locks a whole large table.

    The scan takes a SHARE or EXCLUSIVE lock on the table, where an intent lock is usual. Writers wait
    until it is released.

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
            yield Claim(
                operator,
                f"{named(operator)} locks all {long_number(rows)} rows of {name} in {lock} mode, so writers must wait",
                commands=() if table.is_index else (f"ALTER TABLE {object_name(table)} LOCKSIZE ROW",),
                rank_share=analysis.shares.get(operator.id),
            )
