"""The figures and properties that the tree, the table and the page show for each operator."""

from collections.abc import Iterator

from explainer.ir import Operator, Scheme, Stream
from explainer.properties import Analysis
from explainer.properties.accesses import rows_read
from explainer.properties.row_limits import GUESSED_LIMIT
from explainer.wording.operators import key_names
from explainer.wording.properties import order_name, place_name, spread_name
from explainer.wording.text import counted, duration, percent, short_number

FIGURES = frozenset({"ID", "READS", "ROWS", "ACTUAL", "CPU", "TIME", "RUNS", "OWN COST", "TOTAL COST", "SHARE"})
_PER_PARTITION = "*"
_UNINFORMATIVE_VALUES = {"DISTRIBUTION": {str(Scheme.SINGLE)}, "ORDER": {"none", "sorted", "one row"}}
_HIDDEN_IF_UNIFORM = ("PLACE", "DISTRIBUTION", "ORDER")


def footnotes(analysis: Analysis) -> list[str]:
    marked = any(analysis.is_per_partition(op) and op.rows.value is not None for op in analysis.operators)
    count = f", on about {counted(analysis.partition_count, 'partition')}" if analysis.partition_count else ""
    return [f"{_PER_PARTITION} rows per partition{count}"] if marked else []


def runs_footnotes(analysis: Analysis) -> list[str]:
    """Explain where READS and ROWS are on different scales: 136 read and 1 returned would look like a filter."""
    repeated = (op for op in analysis.operators if (analysis.runs[op.id] or 1) > 1)
    mixes_scales = any(rows_read(analysis, op) is not None for op in repeated)
    is_limited = any(use.stops_early for use in analysis.table_uses)
    has_actuals = any(op.actual_rows.value is not None for op in analysis.operators)
    per_run = "ROWS and ACTUAL are" if has_actuals else "ROWS is"
    notes = [f"READS is the estimated total of all RUNS of an operator; {per_run} per run"] if mixes_scales else []
    if is_limited:
        notes.append("READS assumes that the scan stops early; ROWS is the optimizer's estimate if it ran to the end")
    if is_limited and analysis.row_limits.is_guess:
        notes.append(
            f"The row limit is a parameter: READS and the cost assume {GUESSED_LIMIT} rows, including any OFFSET"
        )
    return notes


def _rows(analysis: Analysis, operator: Operator, rows: float | None) -> str:
    mark = _PER_PARTITION if analysis.is_per_partition(operator) else ""
    return "" if rows is None else short_number(rows) + mark


def rows_cell(analysis: Analysis, operator: Operator) -> str:
    return _rows(analysis, operator, operator.rows.value)


def read_in_all_runs(analysis: Analysis, operator: Operator) -> float | None:
    """Reduced where a row limit stops the read early."""
    read, id = rows_read(analysis, operator), operator.id
    return None if read is None else read * analysis.row_limits.work.get(id, 1) * (analysis.runs[id] or 1)


def cells(analysis: Analysis, operator: Operator) -> dict[str, str]:
    """By heading. What the plan does not show is empty."""
    id = operator.id
    cost_fraction, runs = analysis.cost_fractions.get(id), analysis.runs[id] or 1
    is_reader = id in analysis.accesses or runs > 1
    return {
        "READS": _rows(analysis, operator, read_in_all_runs(analysis, operator) if is_reader else None),
        "ROWS": rows_cell(analysis, operator),
        "ACTUAL": short_number(operator.actual_rows.value),
        "CPU": "" if operator.cpu_seconds is None else duration(operator.cpu_seconds),
        "RUNS": short_number(runs) if runs > 1 else "",
        "OWN COST": short_number(analysis.costs.own.get(id)),
        "TOTAL COST": short_number(operator.cost.value),
        "SHARE": percent(cost_fraction) if cost_fraction and cost_fraction > 1e-9 else "",
        "PLACE": place_name(analysis, id),
        "DISTRIBUTION": spread_name(analysis, id),
        "ORDER": order_name(analysis, id),
    }


def informative(headings: list[str], rows: list[dict[str, str]]) -> list[str]:
    """The columns that say something about this plan."""

    def says_something(name: str) -> bool:
        values = {row[name] for row in rows if name in row}
        is_alike = name in _HIDDEN_IF_UNIFORM and len(values) == 1
        return bool(values - {"", *_UNINFORMATIVE_VALUES.get(name, ())}) and not is_alike

    return list(filter(says_something, headings))


def node_map_note(operator: Operator, in_full: bool = True) -> str:
    cpus = operator.exchange.node_map if operator.exchange else None
    if cpus and (cpus.pinned or not cpus.size):
        return f"node map {cpus.text}"
    return f"node map: {counted(cpus.size, 'CPU')} chosen at run time" if cpus and cpus.size and in_full else ""


def particulars(analysis: Analysis, operator: Operator) -> Iterator[tuple[str, str]]:
    """Predicates as printed, arguments with those that matter first, and streams."""
    dialect = analysis.dialect
    notable = dialect.notable_fields | dialect.sql_fields | dialect.key_fields
    roles = {predicate.label for predicate in operator.predicates}
    yield from ((predicate.label, predicate.text) for predicate in operator.predicates)
    yield from sorted(
        (field for field in operator.fields if field.name not in roles), key=lambda field: field.name not in notable
    )
    for stream in operator.inputs:
        if text := _stream(stream):
            yield f"from {'operator ' if isinstance(stream.source, int) else ''}{stream.source}", text


def _stream(stream: Stream) -> str:
    parts = [
        stream.rows.text and f"{stream.rows.text} rows",
        stream.columns and f"columns {', '.join(column.text for column in stream.columns)}",
        stream.order and f"in order of {key_names(stream.order)}",
        stream.location and f"on {stream.location}",
        stream.partitioning and f"partitioned on {key_names(stream.partitioning.keys)}",
    ]
    return "; ".join(str(part) for part in parts if part)
