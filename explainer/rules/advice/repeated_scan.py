from explainer.ir import Kind, ObjectKind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.reads import SELECTIVE, producer
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

_ALIKE = 0.99


@rule("repeated-scan", floor=10_000_000, remedy="read it once, with a window function or a common table expression")
def repeated_scan(analysis: Analysis, options: Options) -> Claims:
    """One large table is read whole more than once.

    Branches of a union, or a table and its own totals, can often be written as one pass. A plain
    self-join needs both scans, and is left alone. Where the text does not say how much a scan reads,
    scans that return the same number of rows are reported.

    Example: samples/advice/repeated-scan.exfmt
    """
    by_table: dict[str, list[Access]] = {}
    for access in analysis.accesses.values():
        if _is_one_pass(analysis, access):
            by_table.setdefault(str(access.object), []).append(access)
    for table, accesses in by_table.items():
        sizes = [
            analysis.in_all(item.operator, item.rows_read if item.is_whole else item.operator.rows.value) or 0
            for item in accesses
        ]
        rows = max(sizes)
        scans = [item.operator for item, size in zip(accesses, sizes, strict=True) if size >= rows * _ALIKE]
        if len(scans) > 1 and rows * len(scans) >= options.floor and not _is_self_join(analysis, scans):
            shares = sorted(analysis.cost_fractions.get(scan.id, 0) for scan in scans)
            yield Claim(
                scans[0],
                f"{table} is scanned {len(scans)} times, for {long_number(rows)} rows each time, "
                f"by {listed([named(scan) for scan in scans])}",
                cost_share=sum(shares[:-1]) if analysis.cost_fractions else None,
            )


def _is_self_join(analysis: Analysis, scans: list[Operator]) -> bool:
    """Whether the scans' rows meet one by one in joins, with no grouping or union that one pass could do."""
    ids = {scan.id for scan in scans}
    if ids.isdisjoint(analysis.under_group) and ids.isdisjoint(analysis.structure.above(Kind.UNION)):
        return True
    joined = set(ids)
    for operator in analysis.bottom_up:
        sides = {producer(analysis, below).id for below in analysis.inputs(operator)} if operator.join else set()
        if sides and sides <= joined:
            joined = (joined - sides) | {operator.id}
    return len(joined) == 1


def _is_one_pass(analysis: Analysis, access: Access) -> bool:
    operator = access.operator
    if operator.kind is not Kind.SCAN or access.object.kind not in (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE):
        return False
    if analysis.work[operator.id].stops_early:
        return False
    if (analysis.runs[operator.id] or 1) > 1 or (operator.scan and operator.scan.eliminates_partitions):
        return False
    if access.is_whole:  # A selective scan wants an index instead.
        return access.fraction_kept is None or access.fraction_kept >= SELECTIVE
    return access.is_whole is None and not access.keys
