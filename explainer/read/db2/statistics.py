"""A report's Extended Statistics. No pattern here reaches a data value."""

import re
from collections.abc import Iterator

from explainer.ir import Catalog, CatalogEntry, ColumnStatistics, DataObject, Index
from explainer.read.db2.values import cluster_factor, data_object
from explainer.read.figures import local_figure, whole_number

_NAMED = re.compile(r"\nName *: *(.+)\nSchema *: *(.*)")
_COLUMN = re.compile(r"\n-+\nNumber: *\d+\nName: *(.+)")
_MOST_FREQUENT = re.compile(r"\nFrequency Statistics:\nValcount.*\n-+\n(\d+)")


def with_statistics(entries: tuple[CatalogEntry, ...], text: str) -> tuple[CatalogEntry, ...]:
    """`text` has no indents. What stands before the first table's name is said again under that table."""
    found = [entry for block in text.split("\nBase Table Statistics:")[1:] for entry in _entries(block)]
    catalog = Catalog((*entries, *found))
    listed = {(str(entry.object), entry.object.is_index) for entry in entries}
    others = sorted({entry.object for entry in found if (str(entry.object), entry.object.is_index) not in listed})
    return tuple(filter(None, map(catalog.entry, (*(entry.object for entry in entries), *others))))


def _value(text: str, label: str) -> str | None:
    match = re.search(rf"\n{label}: *(\S+)", text)
    return match[1] if match else None


def _number(text: str, label: str) -> float | None:
    return local_figure(_value(text, label)).value


def _entries(block: str) -> Iterator[CatalogEntry]:
    columns, _, indexes = block.partition("\nIndexes defined on the table:")
    head, *described = columns.split("\nColumn Information:")
    if not (name := _NAMED.search(head)):
        return
    table = data_object(name[2], name[1], "TABLE")
    yield CatalogEntry(
        table,
        volatile=_value(head, "Volatile Table") == "Yes",
        clustered_by_blocks=bool(_number(head, "Number of Active Blocks")),
        column_groups=whole_number(_value(head, "Number of Column Groups")),
        columns=tuple(_column(match[1], text) for text in described if (match := _COLUMN.match(text))),
    )
    parts = _NAMED.split(indexes)[1:]
    for index, schema, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield CatalogEntry(data_object(schema, index, "INDEX"), index_facts=_index(table, text))


def _column(name: str, text: str) -> ColumnStatistics:
    frequent = _MOST_FREQUENT.search(text)
    return ColumnStatistics(
        name, _number(text, "Number of distinct column values"), float(frequent[1]) if frequent else None
    )


def _index(table: DataObject, text: str) -> Index:
    factor, rule = _number(text, "Index Cluster Factor"), _value(text, "Unique Rule")
    return Index(
        table,
        unique=None if rule is None else rule != "Duplicate",
        clustering=cluster_factor(_number(text, "Index Cluster Ratio") if factor is None else factor),
        column_count=whole_number(_value(text, "Number of Columns")),
        first_key_values=_number(text, "Index First Key Cardinality"),
    )
