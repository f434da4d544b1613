import re

from explainer.advisor.predicates import Reader, Test, conditions_of, with_ranges_joined
from explainer.dialects import DB2
from explainer.ir import CatalogEntry, Kind, ObjectKind, Predicate, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.measured import best_figures
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import diagnoses_by_read
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.sql.expressions import Comparison, subexpressions
from explainer.sql.keywords import identifier
from explainer.wording.operators import named
from explainer.wording.text import percent

_MOST_KEPT = 0.35
_LEAST_SAVED = 0.25  # Of the cost.
_DATE_VALUE = re.compile(r"(?i)'\d{4}-\d\d-\d\d|'\d\d[./]\d\d[./]\d{4}'|\bCURRENT[ _](?:DATE|TIMESTAMP)\b")
_DATE_NAME = re.compile(r"(?i)(?:^|_)(?:DATE|DT|TS|TIMESTAMP)(?:_|$)|(?<!UP)(?<!CANDI)DATE(?:KEY)?$")


@rule(
    "date-range-scan",
    floor=10_000_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy="partition the table by range on the date, or cluster it by month (MDC)",
)
def date_range_scan(analysis: Analysis, options: Options) -> Claims:
    """A large table is scanned whole for one range of dates.

    The range holds about a third of the rows or less, but no index would pay. With data partitions by range,
    or multidimensional clustering (MDC), the scan would skip the other dates. A date is known by its type
    in the catalog, the value that it is compared with, or its name. Column-organized tables can have neither.

    Example: samples/advice/date-range-scan.exfmt
    """
    for access in large_reads(analysis, options.floor):
        operator, table = access.operator, analysis.catalog.table(access.object)
        use = analysis.use_at[operator.id]
        is_table_scan = operator.kind is Kind.SCAN and access.object.kind is ObjectKind.TABLE and access.is_whole
        is_organized = table.object.range_partitioned or (table.data_partitions or 1) > 1 or table.clustered_by_blocks
        # For a scan in a loop, the loop is the cause.
        if not is_table_scan or is_organized or use.stops_early or use.runs >= 2:
            continue
        if not (found := _narrowest_range(analysis, access, table)):
            continue
        column, predicates, share = found
        read, kept, *_ = best_figures(analysis, access)
        # The range holds at least the rows that the scan keeps, and just those if it is the only filter.
        if read and kept is not None:
            share = kept / read if len(predicates) == len(access.filters) else max(share, kept / read)
        saved = analysis.cost_fractions.get(operator.id, 0) * (1 - share)
        diagnosis = diagnoses_by_read(analysis).get(operator.id)
        if share > _MOST_KEPT or saved < _LEAST_SAVED or (diagnosis and diagnosis.advice.pays):
            continue
        figures = read_figures(analysis, access) + filter_texts(analysis, operator, access.filters)
        remedy = (
            f"partition {access.object} by range on {identifier(column)}, or cluster it by that column's month (MDC); "
            f"the scan would then skip up to {percent(1 - share)} of the table. Either means rebuilding the table"
        )
        yield Claim(operator, f"{named(operator)} reads {figures}", remedy=remedy, cost_share=saved)


def _narrowest_range(
    analysis: Analysis, access: Access, table: CatalogEntry
) -> tuple[str, list[Predicate], float] | None:
    """A bare date column, the predicates that bound it, and the share of the rows between those bounds."""
    reader = Reader.of(analysis, access)
    conditions = [item for item in conditions_of(analysis, access.operator) if item.sources == {reader.source}]
    ranges = []
    for condition in with_ranges_joined(conditions, reader.source):
        bound = condition.bounds.get(reader.source)
        if bound and not bound.key.expression and bound.test is not Test.LIST:
            column = bound.key.column
            predicates = [item for item in access.filters if set(reader.own_columns(item.expression)) == {column}]
            if predicates and not any(map(_tests_for_null, predicates)) and _is_date(table, column, predicates):
                ranges.append((column, predicates, condition.filter_factor))
    return min(ranges, key=lambda found: found[2], default=None)


def _tests_for_null(predicate: Predicate) -> bool:
    parts = subexpressions(predicate.expression)
    return any(isinstance(part, Comparison) and part.operator == "IS NULL" for part in parts)


def _is_date(table: CatalogEntry, column: str, predicates: list[Predicate]) -> bool:
    is_typed = any(item.name == column and item.type in ("DATE", "TIMESTAMP") for item in table.definitions)
    return is_typed or bool(_DATE_NAME.search(column)) or any(_DATE_VALUE.search(item.text) for item in predicates)
