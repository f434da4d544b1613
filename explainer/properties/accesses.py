"""How each table and index is read: by which keys, and how many rows for how many kept."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects.vocabulary import Place
from explainer.ir import (
    Catalog,
    CatalogEntry,
    DataObject,
    Isolation,
    Kind,
    ObjectKind,
    Operator,
    Predicate,
    Role,
    Route,
    Scheme,
    Shows,
    Stream,
)
from explainer.sql import code_only
from explainer.sql.expressions import Column, columns_of, equality
from explainer.sql.parser import conjunct_texts, parse_expression

if TYPE_CHECKING:
    from explainer.properties import Analysis

KEY_ROLES = (Role.START_KEY, Role.STOP_KEY, Role.RANGE_START, Role.RANGE_END, Role.ALTERNATIVE)


class Access(NamedTuple):
    """A scan or a fetch of one object. Its figures are for one run on one partition, like the plan's own."""

    operator: Operator
    object: DataObject
    table: DataObject | None  # The object itself, or an index's table where the text shows it.
    object_rows: float | None
    keys: tuple[Predicate, ...]  # Each once, though it is both a start and a stop key.
    filters: tuple[Predicate, ...]
    rows_read: float | None
    is_whole: bool | None  # Whether it reads all of the object, or of the data partitions that it picks.
    finds_nearest: bool = False

    @property
    def fraction_kept(self) -> float | None:
        kept = self.operator.rows.value
        return min(1.0, kept / self.rows_read) if kept is not None and self.rows_read else None


def facts_of_scans(operators: Iterable[Operator]) -> Iterator[CatalogEntry]:
    """Catalog facts that the operators themselves show, for a text that has no list of objects."""
    for operator in operators:
        for item in operator.objects:
            is_volatile = bool(operator.scan and operator.scan.volatile)
            if not item.is_index and (is_volatile or item.kind is not ObjectKind.TABLE or item.range_partitioned):
                yield CatalogEntry(item._replace(alias=""), volatile=is_volatile)


def volatile_behind_indexes(analysis: "Analysis") -> Iterator[CatalogEntry]:
    """Db2 marks the index scan of a VOLATILE table, which an index-only read does not even name."""
    scans = [operator for operator in analysis.operators if operator.scan and operator.scan.volatile]
    if indexes := [item for operator in scans for item in operator.objects if item.is_index]:
        listed, tables = Catalog(analysis.plan.catalog), _tables_by_alias(analysis)
        for index in indexes:
            if table := tables.get(index.alias) or _base_table(analysis, index, listed.entry(index)):
                yield CatalogEntry(table._replace(alias=""), volatile=True)


def _tables_by_alias(analysis: "Analysis") -> dict[str, DataObject]:
    return {item.alias: item for op in analysis.operators for item in op.objects if item.alias and not item.is_index}


def find_accesses(analysis: "Analysis") -> dict[int, Access]:
    tables = _tables_by_alias(analysis)
    return {
        operator.id: _access(analysis, operator, stream, stream.source, tables)
        for operator in analysis.operators
        if operator.kind in (Kind.SCAN, Kind.FETCH)
        for stream in operator.inputs
        if isinstance(stream.source, DataObject)
    }


def _access(
    analysis: "Analysis", operator: Operator, stream: Stream, item: DataObject, tables: Mapping[str, DataObject]
) -> Access:
    entry = analysis.catalog.entry(item)
    table = item if not item.is_index else tables.get(item.alias) or _base_table(analysis, item, entry)
    rows = stream.rows.value if stream.rows.value is not None else entry.rows if entry else None
    keys = tuple({item.text: item for item in operator.predicates if item.role in KEY_ROLES}.values())
    filters = tuple(item for item in operator.predicates if item.role not in KEY_ROLES)
    access = Access(operator, item, table, rows, keys, filters, None, None)
    if operator.kind is Kind.FETCH:
        below = analysis.inputs(operator)
        return access._replace(rows_read=below[0].rows.value if below else None, is_whole=False)
    if operator.scan and operator.scan.rows_accessed is not None:
        # This figure is for all the scan's runs.
        return access._replace(
            rows_read=operator.scan.rows_accessed / (operator.requests or 1), is_whole=operator.scan.whole
        )
    if item.kind is ObjectKind.VECTOR_INDEX or (operator.scan and operator.scan.finds_nearest):
        return access._replace(rows_read=operator.rows.value, is_whole=False, finds_nearest=True)
    whole = operator.scan.whole if operator.scan else None
    has_no_key = whole or (operator.described and Shows.PREDICATES in analysis.plan.shows and not keys)
    if analysis.semantics[operator.id].reads_whole_table or (item.is_index and has_no_key and rows):
        return access._replace(rows_read=rows and rows * _fraction_of_partitions(analysis, access), is_whole=True)
    if whole is not None:
        return access._replace(is_whole=whole)
    if not operator.described or Shows.PREDICATES not in analysis.plan.shows or rows is None:
        return access
    return access._replace(rows_read=_rows_in_range(access, rows), is_whole=False)


def isolation_of(analysis: "Analysis", operator: Operator) -> Isolation | None:
    if operator.scan and operator.scan.isolation:
        return operator.scan.isolation
    clause = re.search(r"(?i)\bWITH\s+(UR|CS|RS|RR)\b(?!\s*(?:\(|AS\b))", code_only(analysis.plan.statement or ""))
    return Isolation(("UR", "CS", "RS", "RR").index(clause[1].upper()) + 1) if clause else analysis.plan.isolation


def scanned_temp(analysis: "Analysis", operator: Operator) -> Operator | None:
    """The TEMP that a scan reads in full. It is not a database object, so it has no `Access`."""
    if operator.kind is not Kind.SCAN or operator.objects or any(p.role in KEY_ROLES for p in operator.predicates):
        return None
    return next((below for below in analysis.inputs(operator)[:1] if below.kind is Kind.TEMP), None)


def rows_read(analysis: "Analysis", operator: Operator) -> float | None:
    """The rows read from a table, an index or a TEMP, in one run on one partition."""
    if access := analysis.accesses.get(operator.id):
        return access.rows_read
    temp = scanned_temp(analysis, operator)
    return temp.rows.value if temp else None


def _base_table(analysis: "Analysis", index: DataObject, entry: CatalogEntry | None) -> DataObject | None:
    if entry and entry.index_facts and entry.index_facts.table:
        return entry.index_facts.table
    named = (table.name for table in analysis.statement.tables if table.alias == index.alias and len(table.name) == 2)
    return next((DataObject(name[0], name[1]) for name in named), None) if index.alias else None


def _fraction_of_partitions(analysis: "Analysis", access: Access) -> float:
    """The fraction of a range-partitioned table that is read, assuming that its data partitions are equal in size."""
    scan = access.operator.scan
    if not scan or not scan.eliminates_partitions or not scan.data_partitions_read:
        return 1
    entry = access.table and analysis.catalog.entry(access.table)
    return min(1.0, scan.data_partitions_read / entry.data_partitions) if entry and entry.data_partitions else 1


def data_partition_count(analysis: "Analysis", access: Access) -> int | None:
    return analysis.catalog.table(access.table).data_partitions if access.table else None


def eliminates_partitions(analysis: "Analysis", access: Access) -> bool | None:
    """None for a table that is not partitioned by range, and where the text does not show it."""
    scan, total = access.operator.scan, data_partition_count(analysis, access)
    if not scan or access.operator.kind is not Kind.SCAN or Shows.PREDICATES not in analysis.plan.shows or total == 1:
        return None
    read = scan.data_partitions_read
    if scan.eliminates_partitions or (read and total and read < total):
        return True
    return False if read and read > 1 else None


def _rows_in_range(access: Access, object_rows: float) -> float | None:
    """The rows between the start and stop keys: the output cardinality over the other predicates' filter factors.

    The keys' own filter factors cannot be multiplied, since the two ends of a range are not independent.
    """
    kept, factors = access.operator.rows.value, [item.filter_factor for item in access.filters]
    if kept is None or not all(factors):
        return None
    return min(object_rows, kept / max(prod(factor or 1 for factor in factors), 1e-300)) if factors else kept


def count_partitions(analysis: "Analysis") -> int | None:
    """How many database partitions share the work. No line says so, but a gather multiplies its input's rows."""
    counts = [round(ratio) for ratio in _ratios(analysis) if ratio >= 1.9 and abs(ratio - round(ratio)) < 0.05]
    return max(counts, default=None)


def _ratios(analysis: "Analysis") -> Iterator[float]:
    yield from (len(entry.rows_read) for entry in analysis.plan.catalog)
    for queue, exchange in analysis.exchanges:
        gathers = exchange.route is Route.PROCESSES and analysis.placements[queue.id].place is Place.MASTER
        if gathers or exchange.consumers.partitioning.scheme is Scheme.BROADCAST:
            sent = [below.rows.value for below in analysis.inputs(queue)[:1]]
            yield from (queue.rows.value / rows for rows in sent if rows and queue.rows.value)


RANGE_ENDS = (Role.RANGE_START, Role.RANGE_END)
_OPEN_ENDS = ("<min>", "<max>")


def range_ends(operator: Operator) -> list[dict[str, str | None]]:
    """For the start and for the end: each key column in order, with its value, or None where it is open."""
    ends = {item.role: item for item in operator.predicates}
    return [_values(ends.get(role)) for role in RANGE_ENDS]


def _values(end: Predicate | None) -> dict[str, str | None]:
    values = {}
    for text in conjunct_texts(end.text) if end else ():
        pair = equality(parse_expression(text))
        value = text.partition("=")[2].strip()
        if pair and isinstance(pair[0], Column):
            values[pair[0].name.removesuffix("@")] = (
                value if pair[0] != pair[1] and value.strip("'") not in _OPEN_ENDS else None
            )
    return values


def keyed_columns(analysis: "Analysis", access: Access, searched_only: bool = False) -> tuple[str, ...] | None:
    """The columns with a start or stop key, in alphabetical order. None where the text does not show them.

    Stored shapes also count the bounds of each process's own partitions, which `searched_only` leaves out.
    """
    operator, item = access.operator, access.object
    if operator.scan and operator.scan.keyed_columns is not None:
        return tuple(sorted(key.column.name for key in operator.scan.keyed_columns if key.column))
    if operator.kind is not Kind.SCAN or not operator.described or Shows.PREDICATES not in analysis.plan.shows:
        return None
    if not item.is_index and analysis.semantics[operator.id].reads_whole_table:
        return None
    start, end = range_ends(operator)
    if searched_only and (bound := analysis.dialect.partition_bound):
        start, end = (
            {name: None if bound.search(value or "") else value for name, value in side.items()}
            for side in (start, end)
        )
    leading = (name for name in start | end if name != analysis.dialect.salt_column)
    names = set(takewhile(lambda name: start.get(name) or end.get(name), leading))
    for key in access.keys:
        if key.role not in RANGE_ENDS:
            names.update(column.name for column in columns_of(key.expression) if _is_own(analysis, access, column))
    if (
        not names and operator.scan and operator.scan.whole is False
    ):  # The keys' values are printed without column names.
        first = [key.column.name for key in operator.scan.key_columns[:1] if key.column]
        return tuple(first) if first and first != [analysis.dialect.salt_column] else None
    return tuple(sorted(names)) if names or start or end or access.is_whole or access.finds_nearest else None


def _is_own(analysis: "Analysis", access: Access, column: Column) -> bool:
    if analysis.dialect.numbered_alias:
        return column.qualifier[-1:] == (access.object.alias,)
    return column.qualifier[-1:] in ((), (access.object.alias,), (access.object.name,))
