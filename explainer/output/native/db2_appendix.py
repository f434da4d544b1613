"""A report's diagnostics, and its objects with their statistics and run-time counters."""

import textwrap
from collections.abc import Iterator, Mapping

from explainer.dialects.db2.arguments import OBJECT_LABELS
from explainer.ir import Catalog, CatalogEntry, DataObject, Index, Plan
from explainer.ir.plan import TIMESTAMP
from explainer.output.native.text import heading, labelled, whole

_TYPES = {label: printed.title().replace("-Organized", "-organized") for printed, label in OBJECT_LABELS.items()}
_DIRECTIONS = {False: "(A)", True: "(D)", None: "(I)"}
_MESSAGE_WIDTH = 54


def diagnostic_lines(plan: Plan) -> Iterator[str]:
    if not plan.diagnostics:
        return
    yield from [*heading("Extended Diagnostic Information"), ""]
    for number, diagnostic in enumerate(plan.diagnostics, 1):
        message = f"{diagnostic.code}  {diagnostic.text}"
        first, *others = textwrap.wrap(message, _MESSAGE_WIDTH, break_long_words=False, break_on_hyphens=False)
        yield from [f"Diagnostic Identifier: \t{number}", f"Diagnostic Details: \t{first}"]
        yield from (f"\t\t\t{line}" for line in others)
    yield ""


def catalog_lines(plan: Plan) -> Iterator[str]:
    read = {str(item) for operator in plan.operators.values() for item in operator.objects}
    unused = [entry for entry in plan.catalog if _index_of(entry).column_count and str(entry.object) not in read]
    described = [(entry, list(_statistics(entry))) for entry in plan.catalog if entry not in unused]
    if used := [(entry, lines) for entry, lines in described if lines or not entry.rows_read]:
        yield from [*heading("Objects Used in Access Plan"), ""]
        for entry, lines in used:
            yield from [*_identity(entry.object), *lines, ""]
    if counted := [entry for entry in plan.catalog if entry.rows_read]:
        yield from [*heading("Runtime statistics for objects Used in Access Plan"), ""]
        for entry in counted:
            yield from [*_identity(entry.object), ""]
            for member, rows in entry.rows_read:
                yield from [f"\t\t\tMember {member}", "\t\t\t---------", ""]
                if rows:
                    yield from ["\t\t\t\tMetrics", f"\t\t\t\t{'-' * 20}", f"\t\t\t\trows_reads:{rows:.0f}", ""]


def extended_statistics_lines(plan: Plan) -> Iterator[str]:
    catalog = Catalog(plan.catalog)
    tables = [entry for entry in catalog.tables.values() if entry.column_groups is not None]
    yield from [*heading("Extended Statistics Information"), ""] if tables else []
    for table in tables:
        yield from [
            *heading("Base Table Statistics"),
            f"Name  : \t{table.object.name}",
            f"Schema: \t{table.object.schema}",
        ]
        yield from _labelled(
            {"Volatile Table": "Yes" if table.volatile else "No", "Number of Column Groups": table.column_groups}
        )
        for number, column in enumerate(table.columns, 1):
            yield from heading("Column Information", "\t")
            yield from _labelled(
                {"Number": number, "Name": column.name, "Number of distinct column values": column.distinct_values}
            )
            if column.most_frequent_rows is not None:
                yield from ["\t\t\tFrequency Statistics:", "\t\t\tValcount\tValue", "\t\t\t--------"]
                yield f"\t\t\t{whole(column.most_frequent_rows)}\t?"
        indexes = [entry for entry in catalog.indexes_of(table.object) if _index_of(entry).column_count]
        yield from heading("Indexes defined on the table", "\t") if indexes else []
        for entry in indexes:
            index = _index_of(entry)
            yield from [f"\tName  :\t{entry.object.name}", f"\tSchema:\t{entry.object.schema}"]
            yield from _labelled(
                {
                    "Unique Rule": {True: "Unique index", False: "Duplicate index", None: None}[index.unique],
                    "Number of Columns": index.column_count,
                    "Index First Key Cardinality": index.first_key_values,
                    "Index Cluster Factor": index.clustering,
                }
            )
        yield ""


def _index_of(entry: CatalogEntry) -> Index:
    return entry.index_facts or Index()


def _labelled(values: Mapping[str, str | float | None]) -> Iterator[str]:
    for label, value in values.items():
        if value is not None:
            yield labelled(label, value if isinstance(value, str) else whole(value), 3)


def _identity(item: DataObject) -> Iterator[str]:
    yield from [f"\tSchema:   {item.schema}", f"\tName:     {item.name}"]
    if item.label in _TYPES:
        yield f"\tType:     {_TYPES[item.label]}"


def _statistics(entry: CatalogEntry) -> Iterator[str]:
    index = _index_of(entry)
    time = entry.statistics_time
    values = {
        "Last statistics update": time.strftime(TIMESTAMP) if time else None,
        "Number of rows": entry.rows,
        "Number of buffer pool pages": entry.pages,
        "Number of data partitions": entry.data_partitions,
        "Distinct row values": {True: "Yes", False: "No", None: None}[index.unique],
        "Table overflow record count": entry.overflow_rows,
        "Table Active Blocks": 1 if entry.clustered_by_blocks else None,  # Only that there are some is kept.
        "Index clustering statistic": index.clustering,
        "Index RID count": index.entries,
        "Index deleted RID count": index.deleted_entries,
        "Base Table Schema": index.table.schema if index.table else None,
        "Base Table Name": index.table.name if index.table else None,
    }
    yield from _labelled(values)
    if index.columns:
        yield "\t\t\tColumns in index:"
        yield from (f"\t\t\t\t{key.text}{_DIRECTIONS[key.descending]}" for key in index.columns)
