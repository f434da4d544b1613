"""What a plan and its catalog show of one use of a table."""

from collections.abc import Iterable, Sequence
from math import prod

from explainer.advisor.cost import read_cost
from explainer.advisor.indexable import can_be_indexed, is_worth_indexing
from explainer.advisor.predicates import (
    BoundKind,
    Condition,
    calibrate,
    conditions_of,
    filter_factor,
    with_ranges_joined,
)
from explainer.advisor.query import BaseTable
from explainer.ir import Kind, ObjectKind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import keyed_columns
from explainer.properties.work import TableUse

# With so few outer rows for each row of a table, the optimizer would have probed an index if there were one.
MAX_FRACTION_PROBED = 1 / 500


def rows_per_run(analysis: Analysis, operator: Operator) -> float:
    return (analysis.in_all(operator, operator.rows.value) or 0) / (analysis.runs[operator.id] or 1)


def table_of(analysis: Analysis, use: TableUse) -> BaseTable:
    item, runs = use.table or use.accesses[0].object, analysis.runs[use.top.id] or 1
    # A list prefetch applies its index's keys again in the fetch, so the scans come last and win.
    printed = {part.text: part for access in use.accesses for part in conditions_of(analysis, access.operator)}
    conditions = with_ranges_joined([*printed.values()], use.source)
    rows = rows_per_run(analysis, use.top)
    if use.measurement and use.measured_rows is not None:
        rows = max(use.measured_rows, 1) / max(use.measurement.runs or runs, 1)
    by_factors = use.size * prod(part.filter_factor for part in conditions)
    if use.stops_early:
        rows = by_factors
    elif rows and use.size and max(rows, by_factors) > 1:
        residual = [part for part in conditions if use.source not in part.bounds and not part.branches]
        if residual and use.measured_rows is not None and rows < by_factors:
            # A predicate that no index can apply may have dropped the missing rows, so the others get no credit.
            residual[0].filter_factor *= rows / by_factors
        else:
            calibrate(conditions, use.source, rows / use.size)
    cost = read_cost(analysis, use) / runs
    indexes = (entry.index_facts for entry in analysis.catalog.indexes_of(item))
    forward_only = (key.column for index in indexes if index and index.forward_only for key in index.columns)
    return BaseTable(
        rows,
        frozenset({use.source}),
        use.source,
        use.top.id,
        item.bare,
        use.size,
        conditions,
        present_rows=use.rows_read,
        present_cost=cost / analysis.row_limits.work.get(use.top.id, 1),
        early_cost=cost if use.stops_early else None,
        is_scanned=use.top.kind is Kind.SCAN and bool(use.accesses[0].is_whole),
        present_keys=frozenset(() if use.scans[1:] else keyed_columns(analysis, use.accesses[-1]) or ()),
        is_indexable=is_worth_indexing(analysis, use),
        is_columnar=ObjectKind.COLUMN_TABLE in (item.kind, analysis.catalog.table(item).object.kind),
        needed_columns=_needed_columns(analysis, use),
        forward_only=frozenset(column.name for column in forward_only if column),
        distinct_values={},
    )


def _needed_columns(analysis: Analysis, use: TableUse) -> frozenset[str] | None:
    """The columns for index-only access. None for a table that is written to, whose rows are fetched anyway."""
    columns = (name for name in analysis.columns.sources.all[use.source].columns if not name.startswith("$"))
    return None if use.name in analysis.written_objects or not use.table else frozenset(columns)


def note_distinct_values(table: BaseTable, conditions: Iterable[Condition]) -> None:
    for item in conditions:
        if (bound := item.bounds.get(table.source)) and bound.kind is BoundKind.EQUAL and item.filter_factor:
            table.distinct_values.setdefault(bound.key, 1 / item.filter_factor)


def mark_indexed(
    analysis: Analysis, table: BaseTable, conditions: Sequence[Condition], joins: Sequence[Operator]
) -> None:
    """Marks the join predicates for which the table has an index already, as far as the text shows."""
    use = analysis.use_at[table.operator]
    equalities = [
        item for item in conditions if table.source in item.bounds and item.bounds[table.source].kind is BoundKind.EQUAL
    ]
    if (
        not equalities
        or table.is_columnar
        or not can_be_indexed(analysis, use)
        or _shows_no_index(analysis, use, joins)
    ):
        return
    if analysis.catalog.table(table.object).lists_indexes:
        indexes = (
            entry.index_facts.current for entry in analysis.catalog.indexes_of(table.object) if entry.index_facts
        )
        leading = {key.column.name for index in indexes for key in index.columns[:1] if key.column}
        indexed = [
            item for item in equalities if item.bounds[table.source].key in {(name, False, "") for name in leading}
        ]
    else:
        indexed = [item for item in equalities if _seems_unique(analysis, table, item, equalities)]
    for item in indexed:
        item.indexed_in.add(table.source)


def _shows_no_index(analysis: Analysis, use: TableUse, joins: Sequence[Operator]) -> bool:
    """Whether the plan scans the table where any optimizer would have probed it."""
    is_under = analysis.structure.is_under
    nearest = next(join for join in reversed(joins) if is_under(use.top.id, join.id))
    others = [side for side in analysis.inputs(nearest) if not is_under(use.top.id, side.id)]
    return use.is_whole and (use.runs > 1 or sum(map(analysis.rows_out, others)) <= use.size * MAX_FRACTION_PROBED)


def _seems_unique(analysis: Analysis, table: BaseTable, condition: Condition, equalities: Sequence[Condition]) -> bool:
    """Whether the join columns seem to be a unique key of this table, and not of the other.

    An equijoin's filter factor is 1 / the greater column cardinality, which for a key is the table's cardinality.
    """
    key = [item for item in equalities if item.sources == condition.sources]
    factor = filter_factor(key, table.cardinality, table.sources)
    uses = (analysis.use_at.get(analysis.columns.sources.all[source].readers[0]) for source in condition.sources)
    return [use.source for use in uses if use and abs(use.size * factor - 1) < 0.02] == [table.source]
