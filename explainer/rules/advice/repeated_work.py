"""Scans and subqueries that run more than once."""

from explainer.dialects import DB2
from explainer.ir import Kind, ObjectKind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import Access, scanned_temp
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import with_indexes
from explainer.rules.support.reads import (
    SELECTIVE,
    costliest_accesses,
    costly_loops,
    filter_texts,
    large_reads,
    loop_cause,
    producer,
    read_figures,
)
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, percent

MANY_RUNS = 100
_INDEX_THE_JOIN = "index the join columns"
_WITHOUT_INDEX = "join on an equality between columns, with no expression around them, which allows a hash join"
_OR_INDEX = "rewrite the subquery as a join, or index the correlated columns"
_SAME_SIZE = 0.99


@rule(
    "scan-per-outer-row",
    floor=10_000_000,
    dialects={DB2},
    remedy=_INDEX_THE_JOIN,
    supersedes=INDEX_RULES,
    blames_choice=True,
)
def scan_per_outer_row(analysis: Analysis, options: Options) -> Claims:
    """A nested-loop join reads a whole table, index or temporary table for each outer row.

    With an index on the join columns, each of those scans becomes a probe. The note needs at least 100
    scans. A temporary table (TEMP) has no index, so there the remedy is a hash join.

    Example: samples/advice/scan-per-outer-row.exfmt
    """
    scans = [
        access
        for access in large_reads(analysis, options.floor)
        if access.is_whole and reaches(analysis.runs[access.operator.id], MANY_RUNS)
    ]
    rescans = [
        (operator, temp)
        for operator in analysis.operators
        if reaches(analysis.runs[operator.id], MANY_RUNS) and (temp := scanned_temp(analysis, operator))
        if reaches(analysis.in_all(operator, temp.rows.value), options.floor)
    ]
    loops = _loops(analysis) if scans or rescans else {}
    for operator, temp in rescans:
        if (join := loops.get(operator.id)) and join.join:
            yield _temp_claim(analysis, operator, temp, join)
    for access in scans:
        operator = access.operator
        if not (join := loops.get(operator.id)) or not join.join:
            continue
        message = (
            f"{named(operator)} is repeated for each outer row of {named(join)}, and so reads "
            f"{read_figures(analysis, access)}{filter_texts(analysis, operator, access.filters)}"
        )
        claim = Claim(operator, message, remedy=_WITHOUT_INDEX, cost_fraction=analysis.cost_fractions.get(operator.id))
        yield with_indexes(analysis, claim, access, _INDEX_THE_JOIN)


def _temp_claim(analysis: Analysis, scan: Operator, temp: Operator, join: Operator) -> Claim:
    read, runs = analysis.in_all(scan, temp.rows.value) or 0, round(analysis.runs[scan.id] or 1)
    kept = "" if scan.rows.value is None else f" to keep {long_number(analysis.rows_out(scan))}"
    message = (
        f"{named(scan)} is repeated for each outer row of {named(join)}, and so reads {long_number(read)} rows "
        f"of {named(temp)} in {long_number(runs)} runs{kept}{filter_texts(analysis, scan, scan.predicates)}"
    )
    return Claim(scan, message, remedy=_WITHOUT_INDEX, cost_fraction=analysis.cost_fractions.get(scan.id))


def _loops(analysis: Analysis) -> dict[int, Operator]:
    """For each operator, the nearest one above that runs it more than once."""
    loops: dict[int, Operator] = {}
    for operator in analysis.operators:
        if reader := analysis.parents.get(operator.id):
            loop = reader if (analysis.repeats.get((reader.id, operator.id)) or 1) > 1 else loops.get(reader.id)
            if loop:
                loops[operator.id] = loop
    return loops


@rule(
    "repeated-subquery",
    floor=10_000,
    unit="runs",
    dialects={DB2},
    remedy="rewrite the subquery as a join",
    supersedes=(*INDEX_RULES, "scan-per-outer-row"),
)
def repeated_subquery(analysis: Analysis, options: Options) -> Claims:
    """A correlated subquery runs many times, and takes 30% of the cost or more.

    It runs once for each row that is tested. A join would do its work once.

    Example: samples/advice/repeated-subquery.exfmt
    """
    costliest: dict[int, Access] | None = None
    for reader, subquery, runs, cost_fraction in costly_loops(analysis, options.floor):
        if reader.join:
            continue
        costliest = costliest or costliest_accesses(analysis)
        access = costliest.get(subquery.id)
        message = (
            f"{named(reader)} runs a subquery ({named(subquery)}) {long_number(runs)} times, "
            f"which takes {percent(cost_fraction)} of the cost"
        )
        claim = Claim(
            reader, message, subject=subquery.id, cost_fraction=cost_fraction, cause=loop_cause(analysis, subquery)
        )
        if access and analysis.use_at[access.operator.id].runs > 1:
            whole = f"; {named(access.operator)} reads all of {access.object} each time" if access.is_whole else ""
            claim = with_indexes(analysis, claim._replace(message=message + whole), access, _OR_INDEX)
        yield claim


@rule("repeated-scan", floor=10_000_000, remedy="read it once, with a window function or a common table expression")
def repeated_scan(analysis: Analysis, options: Options) -> Claims:
    """The same large table is scanned in full more than once.

    The legs of a union, or a join of a table to its own totals, can often be rewritten to read the
    table once. A plain self-join needs both scans, and is not reported. Where the text does not say how
    much a scan reads, scans that return the same number of rows are reported.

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
        scans = [item.operator for item, size in zip(accesses, sizes, strict=True) if size >= rows * _SAME_SIZE]
        if len(scans) > 1 and rows * len(scans) >= options.floor and not _is_self_join(analysis, scans):
            fractions = sorted(analysis.cost_fractions.get(scan.id, 0) for scan in scans)
            yield Claim(
                scans[0],
                f"{table} is scanned {len(scans)} times, for {long_number(rows)} rows each time, "
                f"by {listed([named(scan) for scan in scans])}",
                cost_fraction=sum(fractions[:-1]) if analysis.cost_fractions else None,
            )


def _is_self_join(analysis: Analysis, scans: list[Operator]) -> bool:
    """Whether the scans are joined row by row, with no group-by or union that a single scan could serve."""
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
    if access.is_whole:  # A selective scan needs an index instead.
        return access.fraction_kept is None or access.fraction_kept >= SELECTIVE
    return access.is_whole is None and not access.keys
