"""The figures and properties that the tree, the table and the page show for each operator."""

from collections.abc import Iterator

from explainer.dialects.vocabulary import Place
from explainer.ir import Operator, Scheme, Stream
from explainer.properties import Analysis
from explainer.wording.operators import key_names
from explainer.wording.properties import order_name, place_name, spread_name
from explainer.wording.text import counted, percent, short_number

_PER_PARTITION = "*"


def _is_per_partition(analysis: Analysis, operator: Operator) -> bool:
    placement = analysis.placements[operator.id]
    spread = placement.place is Place.WORKERS and placement.many is not False
    return analysis.dialect.rows_per_partition and spread and operator.rows.value is not None


def footnotes(analysis: Analysis) -> list[str]:
    marked = any(_is_per_partition(analysis, operator) for operator in analysis.operators)
    return [f"{_PER_PARTITION} rows per partition"] if marked else []


def rows_cell(analysis: Analysis, operator: Operator) -> str:
    return short_number(operator.rows.value) + _PER_PARTITION * _is_per_partition(analysis, operator)


def cells(analysis: Analysis, operator: Operator) -> dict[str, str]:
    """By heading. What the plan does not show is empty."""
    id = operator.id
    share = analysis.shares.get(id)
    return {
        "ROWS": rows_cell(analysis, operator),
        "ACTUAL": short_number(operator.actual_rows.value),
        "OWN COST": short_number(analysis.costs.own.get(id)),
        "TOTAL COST": short_number(operator.cost.value),
        "SHARE": "" if share is None else percent(share),
        "RUNS IN": place_name(analysis, id),
        "SPREAD": spread_name(analysis, id),
        "ORDER": order_name(analysis, id),
    }


def informative(headings: list[str], rows: list[dict[str, str]]) -> list[str]:
    """The columns that say something about this plan."""
    silent = {"SPREAD": str(Scheme.SINGLE), "ORDER": "none"}
    return [name for name in headings if any(row[name] and row[name] != silent.get(name) for row in rows)]


def node_map_note(operator: Operator) -> str:
    cpus = operator.exchange.node_map if operator.exchange else None
    if not cpus:
        return ""
    return (
        f"node map {cpus.text}"
        if cpus.pinned or not cpus.size
        else f"node map: {counted(cpus.size, 'CPU')} chosen at run time"
    )


def particulars(operator: Operator) -> Iterator[tuple[str, str]]:
    """Predicates, arguments and streams."""
    roles = {predicate.label for predicate in operator.predicates}
    yield from ((predicate.label, predicate.text) for predicate in operator.predicates)
    yield from ((name, value) for name, value in operator.fields if name not in roles)
    for stream in operator.inputs:
        if text := _stream(stream):
            yield f"from {'operator ' * isinstance(stream.source, int)}{stream.source}", text


def _stream(stream: Stream) -> str:
    parts = [
        stream.rows.text and f"{stream.rows.text} rows",
        stream.columns and f"columns {', '.join(column.text for column in stream.columns)}",
        stream.order and f"in order of {key_names(stream.order)}",
        stream.location and f"on {stream.location}",
        stream.partitioning and f"partitioned on {key_names(stream.partitioning.keys)}",
    ]
    return "; ".join(str(part) for part in parts if part)
