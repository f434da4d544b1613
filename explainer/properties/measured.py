"""The rows that each use of a table really kept, from a plan's actual rows or from its statement's metrics."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from explainer.ir import JoinType, Kind, ObjectKind, Operator, Predicate, Role, Shows
from explainer.properties.interruption import is_fully_counted, is_read_in_part, never_run
from explainer.sql.expressions import columns_of

if TYPE_CHECKING:
    from explainer.properties import Analysis
    from explainer.properties.accesses import Access
    from explainer.properties.work import TableUse

IN_THE_RUN, BY_THE_METRICS = "in the actual run", "by the metrics"
_MIN_MISESTIMATE_RATIO = 4  # Estimates that are off by less are common, and lead to the same plan.
_MIN_FRACTION_OF_EXPECTED = 0.7  # Leaves room for a table that has shrunk since its statistics were collected.
_PASSING_ROWS_ON = (Kind.ROOT, Kind.EXCHANGE, Kind.SORT, Kind.TEMP, Kind.SCAN, Kind.ROW_BY_ROW)


class Measurement(NamedTuple):
    """Over all runs and partitions of one execution."""

    rows: float
    runs: float
    origin: str


class Figures(NamedTuple):
    """The figures to report for a scan or fetch: measured if known, and None for an estimate that is proven wrong."""

    read: float | None
    kept: float | None
    runs: float
    origin: str = ""  # Of `kept`. Empty for an estimate.


def refutes(measured: float, estimated: float) -> bool:
    low, high = sorted((max(measured, 1), max(estimated, 1)))
    return high >= low * _MIN_MISESTIMATE_RATIO


def measure(analysis: "Analysis", uses: list["TableUse"]) -> dict[int, Measurement]:
    """By the id of each use's top operator. Actual rows are per operator, so they take precedence over metrics."""
    return dict(_from_metrics(analysis, uses)) | dict(_from_actual_rows(analysis, uses))


def best_figures(analysis: "Analysis", access: "Access") -> Figures:
    operator = access.operator
    use, work = analysis.use_at[operator.id], analysis.work[operator.id]
    estimate = Figures(work.read, None if operator.rows.value is None else work.kept, use.runs)
    found, is_refuted = use.measurement, use.measured_rows is not None
    if not found or (found.origin == BY_THE_METRICS and not is_refuted):  # An average adds nothing to a good estimate.
        return estimate
    kept = _rows_leaving(analysis, use, found, operator)
    if access.is_whole:
        read: float | None = work.read * found.runs / use.runs
    elif operator.kind is Kind.FETCH and operator.input_ids:
        read = _rows_leaving(analysis, use, found, analysis.inputs(operator)[0])
    else:
        read = kept if work.is_counted and not access.filters else None
    if read is None and not is_refuted:
        read = work.read * found.runs / use.runs
    return Figures(None if read is None else max(read, kept or 0), kept, found.runs, found.origin)


def _rows_leaving(analysis: "Analysis", use: "TableUse", found: Measurement, operator: Operator) -> float | None:
    """The measured output of one of a table use's operators, if known."""
    if operator is use.top:
        return found.rows
    if found.origin == IN_THE_RUN and operator.actual_rows.value is not None:
        partitions = analysis.partitions_of(operator)
        return operator.actual_rows.value * found.runs * partitions
    fetch_keeps_all = operator.id in use.top.input_ids and operator.rows.value == use.top.rows.value
    return found.rows if fetch_keeps_all else None


def counted_rows(analysis: "Analysis", operator: Operator) -> float | None:
    """The actual rows of an operator that ran once, and to its end."""
    is_whole = not analysis.interruption and analysis.runs[operator.id] == 1 and is_fully_counted(analysis, operator)
    return analysis.in_all(operator, operator.actual_rows.value) if is_whole else None


def _from_actual_rows(analysis: "Analysis", uses: list["TableUse"]) -> Iterator[tuple[int, Measurement]]:
    if Shows.ACTUAL_ROWS not in analysis.plan.shows or analysis.interruption:
        return
    idle, runs, merged = never_run(analysis), _actual_runs(analysis), _streamed_to_merge_joins(analysis)
    for use in uses:
        top = use.top
        actual, count = top.actual_rows.value, runs.get(top.id)
        if actual is None or not count or top.id in idle or use.stops_early or not is_fully_counted(analysis, top):
            continue
        table = use.table and analysis.catalog.entry(use.table)
        was_cut_short = top.id in merged or (table and is_read_in_part(use.accesses[0], table))
        if not (was_cut_short and actual < (top.rows.value or 0)):
            partitions = analysis.partitions_of(top)
            yield top.id, Measurement(actual * count * partitions, count, IN_THE_RUN)


def _actual_runs(analysis: "Analysis") -> dict[int, float | None]:
    """An inner side's actual rows are for one outer row, so it runs once for each actual outer row."""
    runs: dict[int, float | None] = {analysis.root.id: 1}
    for operator in analysis.operators[1:]:
        reader = analysis.parents[operator.id]
        count = runs[reader.id]
        if (reader.id, operator.id) in analysis.repeats:
            outer_rows = analysis.inputs(reader)[0].actual_rows.value if reader.join else None
            count = None if count is None or outer_rows is None else count * outer_rows
        runs[operator.id] = 1 if reader.id in analysis.stored else count
    return runs


def _streamed_to_merge_joins(analysis: "Analysis") -> set[int]:
    """A merge join stops reading one input when the other has ended."""
    found: set[int] = set()
    for operator in analysis.operators:
        merges = analysis.semantics[operator.id].required_order.is_of_merge_join
        if merges or (operator.id in found and operator.kind not in (Kind.SORT, Kind.TEMP)):
            found.update(operator.input_ids)
    return found


def _from_metrics(analysis: "Analysis", uses: list["TableUse"]) -> Iterator[tuple[int, Measurement]]:
    metrics = analysis.plan.metrics
    if not metrics or not metrics.executions or metrics.rows_returned is None or analysis.as_written.first_n:
        return
    sources = _sources_of_the_result(analysis, uses)
    filtered = sources if len(sources) == 1 else [use for use in sources if _has_local_predicates(use)]
    if len(filtered) != 1 or (sources[1:] and Shows.PREDICATES not in analysis.plan.shows):
        return
    use, returned = filtered[0], metrics.rows_returned / metrics.executions
    expected = analysis.rows_out(analysis.inputs(analysis.root)[0])
    # Where the joins are expected to drop rows, the error may as well be theirs.
    if not expected or expected < use.rows_kept * _MIN_FRACTION_OF_EXPECTED or use.top.id in analysis.row_limits.output:
        return
    if returned < expected and metrics.rows_read is not None:
        read = metrics.rows_read / metrics.executions
        if _client_stopped_early(sources, read, returned / expected):
            return
    rows = use.rows_kept * returned / expected  # Each row is taken to have as many partners as estimated.
    yield use.top.id, Measurement(min(rows, use.size * use.runs) if sources[1:] else rows, use.runs, BY_THE_METRICS)


def _sources_of_the_result(analysis: "Analysis", uses: list["TableUse"]) -> list["TableUse"]:
    """Empty if anything between them and the client groups, limits, filters or changes rows."""
    tops = {use.top.id: use for use in uses}
    sources, pending = [], [analysis.root]
    for operator in pending:
        if operator.id in analysis.structure.shared:
            return []
        if operator.id in tops:
            sources.append(tops[operator.id])
        elif _keeps_every_row(analysis, operator):
            pending += analysis.inputs(operator)
        else:
            return []
    return sources


def _keeps_every_row(analysis: "Analysis", operator: Operator) -> bool:
    if operator.join:
        only_pairs = all(item.role is Role.JOIN for item in operator.predicates)
        return operator.join.type in (JoinType.INNER, JoinType.LEFT, JoinType.RIGHT) and only_pairs
    if operator.kind not in _PASSING_ROWS_ON or len(operator.input_ids) != 1 or operator.predicates:
        return False
    sort, exchange = operator.sort, operator.exchange
    if (sort and (sort.unique or sort.keeps_first_rows)) or (exchange and exchange.unique):
        return False
    # A graph shows no predicates, but an operator that has some is expected to return fewer rows than it gets.
    rows, received = operator.rows.value, analysis.inputs(operator)[0].rows.value
    return operator is analysis.root or bool(exchange) or (rows or 0) >= (received or 0) * 0.99


def _has_local_predicates(use: "TableUse") -> bool:
    return any(_is_local(item) for access in use.accesses for item in access.operator.predicates)


def _is_local(predicate: Predicate) -> bool:
    return predicate.needs_subquery or len({column.qualifier for column in columns_of(predicate.expression)}) < 2


def _client_stopped_early(uses: list["TableUse"], read: float, fraction_returned: float) -> bool:
    """Whether ROWS_READ falls short of the tables that an execution must read whole to reach its end."""
    certain = skippable = 0.0
    for use in uses:
        top, scan = use.accesses[0], use.accesses[-1]
        is_whole = top.is_whole if top is scan else scan.is_whole and not scan.filters
        if not is_whole or top.object.is_index:  # ROWS_READ does not count index entries.
            continue
        skips_pages = top.object.kind is ObjectKind.COLUMN_TABLE and top.filters
        if skips_pages or (scan.operator.scan and scan.operator.scan.eliminates_partitions):
            skippable += use.rows_read / use.runs
        else:
            certain += use.rows_read / use.runs
    if read < certain * _MIN_FRACTION_OF_EXPECTED:
        return True
    # A scan that skips reads less anyway. One that was stopped also returns less, in the same proportion.
    whole = certain + skippable
    return read < whole * _MIN_FRACTION_OF_EXPECTED and read / whole < fraction_returned * _MIN_MISESTIMATE_RATIO
