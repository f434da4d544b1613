"""Where only the first rows of a block are wanted, and in which order."""

from collections.abc import Sequence
from typing import NamedTuple

from explainer.ir import Operator
from explainer.ir.actions import IndexKey
from explainer.properties import Analysis
from explainer.properties.row_limits import tests_row_numbers
from explainer.properties.sources import ColumnTerm
from explainer.rules.support.indexes.blocks import Block, column_of
from explainer.sql.expressions import AGGREGATES, Call, Opaque, subexpressions


class FirstRows(NamedTuple):
    rows: float
    source: int | None  # The use of a table whose columns give the order. None where any order will do.
    keys: tuple[IndexKey, ...]
    waiting: tuple[Operator, ...]  # What now waits for the last row.
    is_extreme: bool = False  # MIN or MAX.


def first_rows(analysis: Analysis, block: Block) -> FirstRows | None:
    wanted, above = analysis.row_limits.wanted, list[Operator]()
    reader = analysis.parents.get(block.top.id)
    while reader and (reader.exchange or (reader.group and reader.group.scalar)):
        above.append(reader)
        reader = analysis.parents.get(reader.id)
    if (
        reader is analysis.root
        and not analysis.as_written.has_group_by
        and len(block.inputs) == 1
        and (column := _extreme(analysis))
    ):
        return FirstRows(1, column.source, (IndexKey(column.name),), tuple(above), is_extreme=True)
    # An index has its nulls at the high end.
    if reader is None or any(operator.group for operator in above) or analysis.as_written.places_nulls:
        return None
    if reader.sort and reader.id in wanted and not reader.sort.unique and reader.sort.keys:
        order = [(column_of(analysis, key.expression, reader.id), bool(key.descending)) for key in reader.sort.keys]
        return _in_order(wanted[reader.id], order, (reader,))
    is_outermost = reader is analysis.root or (analysis.as_written.first_n and tests_row_numbers(analysis, reader))
    if block.top.id in wanted and is_outermost and analysis.statement.order is not None:
        order = [(column_of(analysis, item.expression, None), item.descending) for item in analysis.statement.order]
        return _in_order(wanted[block.top.id], order, ())
    return None


def _extreme(analysis: Analysis) -> ColumnTerm | None:
    """The one column of which the statement selects only the least or the greatest value."""
    results = analysis.statement.results if analysis.statement.aggregates else [None]
    parts = (part for result in results for part in subexpressions(result or Opaque("")))
    columns: set[ColumnTerm | None] = set()
    for part in parts:
        if isinstance(part, Call) and part.name in ("MIN", "MAX") and len(part.arguments) == 1:
            columns.add(column_of(analysis, part.arguments[0], None))
        elif isinstance(part, Opaque) or (isinstance(part, Call) and part.name in AGGREGATES):
            return None
    return columns.pop() if len(columns) == 1 else None


def _in_order(
    count: float, order: Sequence[tuple[ColumnTerm | None, bool]], waiting: tuple[Operator, ...]
) -> FirstRows | None:
    sources = {column.source if column else None for column, _ in order}
    if None in sources or len(sources) > 1:
        return None
    keys = tuple(IndexKey(column.name, descending) for column, descending in order if column)
    return FirstRows(count, next(iter(sources), None), keys, waiting)
