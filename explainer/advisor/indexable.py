"""Which of a plan's tables could have a new index, before any search."""

from explainer.ir import ObjectKind
from explainer.properties import Analysis
from explainer.properties.work import TableUse

HOT_EXECUTIONS = 1000  # From here on, even a small waste adds up.
# A smaller table has only a few pages. If it is scanned again and again, a tenth of this is enough.
MIN_TABLE_ROWS = 1000
# As fractions of its rows and of the plan's cost. An index on a column-organized table needs far more than this.
_MAX_COLUMNAR_KEPT, _MIN_COLUMNAR_COST = 1e-4, 0.05
_FIRST_WITH_COLUMNAR_INDEXES = "11.01.3"


def is_hot(analysis: Analysis) -> bool:
    return bool(analysis.plan.metrics and (analysis.plan.metrics.executions or 0) >= HOT_EXECUTIONS)


def can_be_indexed(analysis: Analysis, use: TableUse) -> bool:
    item = use.table or use.accesses[0].object
    if item.is_catalog or any(access.finds_nearest for access in use.accesses):
        return False
    if item.kind is ObjectKind.COLUMN_TABLE:
        version = dict(analysis.plan.environment).get("version")
        return all(access.operator.described for access in use.accesses) and (
            not version or version >= _FIRST_WITH_COLUMNAR_INDEXES
        )
    # Under a queue of an unknown kind, the table may be organized by column.
    may_be_columnar = analysis.placements[use.top.id].columnar is None and not analysis.plan.catalog
    return item.kind in (ObjectKind.TABLE, ObjectKind.INDEX) and not may_be_columnar


def is_worth_indexing(analysis: Analysis, use: TableUse) -> bool:
    is_rescanned = use.is_whole and (use.runs > 1 or is_hot(analysis))
    is_large = use.size >= (MIN_TABLE_ROWS / 10 if is_rescanned else MIN_TABLE_ROWS)
    return is_large and all(access.operator.described for access in use.accesses) and can_be_indexed(analysis, use)


def may_gain_by_an_index(analysis: Analysis) -> bool:
    """This spares most column-organized plans the search.

    There, an index applies only local predicates that keep very few rows, and saves no more than that table's scan.
    """
    uses = [use for use in analysis.table_uses if is_worth_indexing(analysis, use)]
    if not all(use.table and use.table.kind is ObjectKind.COLUMN_TABLE for use in uses):
        return True
    selective = filter(_keeps_few_rows, uses)
    return sum(1 if use.cost_fraction is None else use.cost_fraction for use in selective) >= _MIN_COLUMNAR_COST


def _keeps_few_rows(use: TableUse) -> bool:
    kept = use.rows_kept if use.measured_rows is None else use.measured_rows
    return use.stops_early or kept <= use.runs * max(1, use.size * _MAX_COLUMNAR_KEPT)
