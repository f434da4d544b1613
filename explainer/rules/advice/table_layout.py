"""Reads that depend on how a table is clustered or partitioned by range."""

import re

from explainer.advisor.catalog import Obstacle, fitted
from explainer.advisor.cost import WELL_CLUSTERED
from explainer.advisor.predicates import BoundKind, TableScope, conditions_of, with_ranges_joined
from explainer.dialects import DB2
from explainer.dialects.vocabulary import RequiredOrder
from explainer.ir import CatalogEntry, Kind, ObjectKind, Predicate, Shows
from explainer.ir.actions import Reorganize, Wear
from explainer.properties import Analysis
from explainer.properties.accesses import Access, data_partition_count
from explainer.properties.measured import best_figures
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.advice.repeated_work import MANY_RUNS
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import Symptom, diagnoses_by_read, with_advice, with_indexes
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.sql.expressions import Comparison, subexpressions
from explainer.sql.keywords import identifier
from explainer.wording.operators import named
from explainer.wording.text import long_number, percent

_COVER = "add the fetched columns to the index"
_SCAN = (
    "a table scan would read each page once; check whether VOLATILE, a guideline or OPTIMIZE FOR favours the index, "
    "or else ask for the scan with a TBSCAN guideline"
)
_FILTER_ON_PARTITIONING_COLUMN = "filter on the table partitioning column, with no expression around it"
_MAX_KEPT = 0.35
_MIN_SAVED = 0.25  # Of the cost.
_DATE_VALUE = r"(?i)'\d{4}-\d\d-\d\d|'\d\d[./]\d\d[./]\d{4}'|\bCURRENT[ _](?:DATE|TIMESTAMP)\b"
_DATE_NAME = r"(?i)(?:^|_)(?:DATE|DT|TS|TIMESTAMP)(?:_|$)|(?<!UP)(?<!CANDI)DATE(?:KEY)?$"


@rule(
    "unclustered-fetch",
    floor=10_000,
    dialects={DB2},
    requires=Shows.STATISTICS,
    remedy=f"{_COVER}, or, if no other order matters more, reorganize the table in this index's order",
    supersedes=("many-fetches",),
)
def unclustered_fetch(analysis: Analysis, options: Options) -> Claims:
    """Many rows are fetched one by one through a poorly clustered index.

    The table is not in the index's order (the cluster ratio is under 80%), and the row ids are not
    sorted first for list prefetch, so nearly every row costs a page read. Where the index neither
    narrows the read nor gives an order that is needed, the remedy is a table scan.

    Example: samples/advice/unclustered-fetch.exfmt
    """
    for access in large_reads(analysis, options.floor):
        fetch = access.operator
        scan = analysis.accesses.get(fetch.input_ids[0]) if fetch.kind is Kind.FETCH else None
        entry = analysis.catalog.entry(scan.object) if scan else None
        clustering = entry.index_facts.clustering if entry and entry.index_facts else None
        if (
            not entry
            or clustering is None
            or clustering >= WELL_CLUSTERED
            or access.object.kind is not ObjectKind.TABLE
        ):
            continue
        rows, diagnosis = long_number(analysis.work[fetch.id].read), diagnoses_by_read(analysis).get(fetch.id)
        if diagnosis and diagnosis.advice.pays and diagnosis.symptom is not Symptom.FETCHES:
            continue  # With that index, these rows are not fetched at all.
        claim = Claim(
            fetch,
            f"{named(fetch)} fetches {rows} rows of {access.object} one by one through {entry.object}, "
            f"whose cluster ratio is {percent(clustering)}",
            fixes=(Reorganize(access.object.bare, Wear.DISORDER, entry.object.bare),),
            cost_fraction=analysis.cost_fractions.get(fetch.id),
        )
        if scan and _serves_no_purpose(analysis, scan):
            message = f"{claim.message}, though the index scan has no start or stop key and its order is not needed"
            claim = claim._replace(message=message, remedy=_SCAN, fixes=())
        elif isinstance(fitted(claim.fixes[0], analysis.catalog), Obstacle):
            claim = claim._replace(remedy=_COVER)
        yield with_advice(analysis, claim, diagnosis, _COVER) if diagnosis and diagnosis.advice.pays else claim


def _serves_no_purpose(analysis: Analysis, scan: Access) -> bool:
    """Whether all of the index is read and fetched, and nothing above relies on its order."""
    if not scan.is_whole or scan.filters or analysis.work[scan.operator.id].stops_early:
        return False
    operator = scan.operator
    while reader := analysis.parents.get(operator.id):
        if reader.sort and not reader.sort.presorted:
            return True
        if reader.merges or analysis.semantics[reader.id].required_order is not RequiredOrder.NOTHING:
            return reader is analysis.root and analysis.result_is_ordered is False
        operator = reader
    return analysis.result_is_ordered is False


@rule(
    "no-partition-elimination",
    floor=1_000_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy=_FILTER_ON_PARTITIONING_COLUMN,
    supersedes=(*INDEX_RULES, "wrapped-column"),
)
def no_partition_elimination(analysis: Analysis, options: Options) -> Claims:
    """A scan reads every data partition of a range-partitioned table.

    No predicate compares the table partitioning column itself with a value, so no data partition is
    eliminated.

    Example: samples/advice/no-partition-elimination.exfmt
    """
    for access in large_reads(analysis, options.floor):
        operator, scan = access.operator, access.operator.scan
        if operator.kind is not Kind.SCAN or not access.object.range_partitioned or not operator.described:
            continue
        count = data_partition_count(analysis, access)
        read = scan.data_partitions_read if scan else None
        skips_some = (scan and scan.eliminates_partitions) or (read and count and read < count)
        is_unique_probe = access.keys and (access.rows_read or 0) <= 1
        # For a scan in a loop, the loop is the cause.
        is_looped = access.is_whole and reaches(analysis.runs[operator.id], MANY_RUNS)
        if skips_some or 1 in (count, read) or is_unique_probe or is_looped:
            continue
        partitions = f"all {count or read:,} data partitions" if count or read else "every data partition"
        figures = read_figures(analysis, access) + filter_texts(analysis, operator, access.filters)
        message = f"{named(operator)} visits {partitions}, and reads {figures}"
        claim = Claim(operator, message, cost_fraction=analysis.cost_fractions.get(operator.id))
        yield with_indexes(analysis, claim, access, f"{_FILTER_ON_PARTITIONING_COLUMN}, or index the filtered columns")


@rule(
    "date-range-scan",
    floor=10_000_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy="partition the table by range on the date, or cluster it by month (MDC)",
)
def date_range_scan(analysis: Analysis, options: Options) -> Claims:
    """A large table is scanned in full to select one range of dates.

    The range holds about a third of the rows or less, but an index would not save enough. With range
    partitioning or multidimensional clustering (MDC), the scan would skip the other dates. A date
    column is recognized by its type in the catalog, by the value that it is compared with, or by its
    name. Column-organized tables are not reported, since they support neither range partitioning nor
    MDC.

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
        column, predicates, filter_factor = found
        read, kept, *_ = best_figures(analysis, access)
        # The range holds at least the rows that the scan keeps, and just those if it is the only filter.
        if read and kept is not None:
            filter_factor = kept / read if len(predicates) == len(access.filters) else max(filter_factor, kept / read)
        saved = analysis.cost_fractions.get(operator.id, 0) * (1 - filter_factor)
        diagnosis = diagnoses_by_read(analysis).get(operator.id)
        if filter_factor > _MAX_KEPT or saved < _MIN_SAVED or (diagnosis and diagnosis.advice.pays):
            continue
        figures = read_figures(analysis, access) + filter_texts(analysis, operator, access.filters)
        remedy = (
            f"partition {access.object} by range on {identifier(column)}, or cluster it by that column's month (MDC); "
            f"the scan would then skip up to {percent(1 - filter_factor)} of the table. Either means "
            "rebuilding the table"
        )
        yield Claim(operator, f"{named(operator)} reads {figures}", remedy=remedy, cost_fraction=saved)


def _narrowest_range(
    analysis: Analysis, access: Access, table: CatalogEntry
) -> tuple[str, list[Predicate], float] | None:
    """The date column with the most selective range, that range's predicates, and its filter factor."""
    reader = TableScope.of(analysis, access)
    conditions = [item for item in conditions_of(analysis, access.operator) if item.sources == {reader.source}]
    ranges = []
    for condition in with_ranges_joined(conditions, reader.source):
        bound = condition.bounds.get(reader.source)
        if bound and not bound.key.expression and bound.kind is not BoundKind.LIST:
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
    return (
        is_typed or bool(re.search(_DATE_NAME, column)) or any(re.search(_DATE_VALUE, item.text) for item in predicates)
    )
