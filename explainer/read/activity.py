"""tables.csv and indexes.csv: what MON_GET_TABLE and MON_GET_INDEX have counted, with any of their columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from explainer.ascii import printable
from explainer.errors import ReadError
from explainer.ir.objects import IndexActivity, Period, TableActivity
from explainer.read.counters import NULLS, by_column, count, export_text, is_rule_or_row_count, mark_of, without_spaces
from explainer.read.dates import is_day_first, read_timestamp
from explainer.read.delimited import DelimitedRecord, records_of
from explainer.read.fixed_width import printed_tables

_WRITES = ("ROWS_INSERTED", "ROWS_UPDATED", "ROWS_DELETED")
_SCANS = ("INDEX_SCANS", "INDEX_ONLY_SCANS", "INDEX_JUMP_SCANS")
_COUNTS = (*_WRITES, "ROWS_READ", *_SCANS)
_ENDS = ("CAPTURE_TIME", "SNAPSHOT_TIMESTAMP")
_DATES = ("LASTUSED", "CREATE_TIME", "DB_CONN_TIME", *_ENDS)
_NAMES = ("TABSCHEMA", "TABNAME", "INDSCHEMA", "INDNAME")
_FENCE = re.compile(r"^```\w*", re.M)
_HEADER = r"""^(?! *SELECT\b)(?:.*[,;\t|])?[ "]*{}[ "\r]*(?:[,;\t|]|$)"""


class ObjectNames(NamedTuple):
    """Each is empty where the file lacks its column."""

    table_schema: str
    table_name: str
    index_schema: str = ""
    index_name: str = ""


class _CounterRow(NamedTuple):
    counts: dict[str, float]
    dates: dict[str, datetime]
    is_never_used: bool


def read_table_activity(data: bytes, encoding: str | None) -> dict[ObjectNames, TableActivity]:
    """Summed over members and data partitions. Raises ReadError."""
    return {
        names: TableActivity(
            inserted=_total(rows, "ROWS_INSERTED") or 0,
            updated=_total(rows, "ROWS_UPDATED") or 0,
            deleted=_total(rows, "ROWS_DELETED") or 0,
            read=_total(rows, "ROWS_READ"),
            period=_period(rows),
        )
        for names, rows in _rows(data, encoding, "TABNAME", _WRITES, _NAMES[:2]).items()
    }


def read_index_activity(data: bytes, encoding: str | None) -> dict[ObjectNames, IndexActivity]:
    """Summed over members and data partitions. Raises ReadError."""
    by_index = _rows(data, encoding, "INDNAME", ("INDEX_SCANS", "LASTUSED"), _NAMES)
    every_row = [row for rows in by_index.values() for row in rows]
    # The file was written no earlier than the latest use that it knows of.
    as_of = _latest(every_row, *_ENDS) or _latest(every_row, "LASTUSED")
    return {
        names: IndexActivity(
            _scans(rows),
            _latest(rows, "LASTUSED"),
            _period(rows),
            as_of,
            is_never_used=all(row.is_never_used for row in rows),
            created=_latest(rows, "CREATE_TIME"),
        )
        for names, rows in by_index.items()
    }


def _scans(rows: Sequence[_CounterRow]) -> float | None:
    """Only INDEX_SCANS can show that there was none, since the others count special kinds."""
    return next(filter(None, (_total(rows, name) for name in _SCANS)), _total(rows, "INDEX_SCANS"))


def _total(rows: Iterable[_CounterRow], name: str) -> float | None:
    counts = [row.counts[name] for row in rows if name in row.counts]
    return sum(counts) if counts else None


def _latest(rows: Iterable[_CounterRow], *names: str) -> datetime | None:
    return max((row.dates[name] for row in rows for name in names if name in row.dates), default=None)


def _period(rows: Sequence[_CounterRow]) -> Period | None:
    """That in which the object existed, and every member counted."""
    start, end = _latest(rows, "DB_CONN_TIME", "CREATE_TIME"), _latest(rows, *_ENDS)
    return Period(start, end) if _latest(rows, "DB_CONN_TIME") and start and end and start <= end else None


def _rows(
    data: bytes, encoding: str | None, key: str, figures: Sequence[str], names: Collection[str]
) -> dict[ObjectNames, list[_CounterRow]]:
    exports = [_cells(records, key, figures) for records in _exports(data, encoding, key)]
    every_row = [cells for export in exports for _, cells in export]
    mark = mark_of([(cells[name], False) for cells in every_row for name in _COUNTS if name in cells])
    day_first = is_day_first(cells[name] for cells in every_row for name in _DATES if name in cells)
    found: dict[ObjectNames, dict[str, list[_CounterRow]]] = {}
    for export in exports:
        own: dict[tuple[ObjectNames, str], list[_CounterRow]] = {}
        for line, cells in export:
            counts = {name: count(name, cells[name], line, mark) or 0 for name in _COUNTS if name in cells}
            dates = {name: read_timestamp(name, cells[name], line, day_first) for name in _DATES if name in cells}
            whose = ObjectNames(*(printable(cells.get(name, "")) if name in names else "" for name in _NAMES))
            # Db2's date for never is 0001-01-01.
            is_never = "LASTUSED" in dates and dates["LASTUSED"].year == 1
            row = _CounterRow(counts, {name: date for name, date in dates.items() if date.year > 1}, is_never)
            own.setdefault((whose, cells.get("MEMBER", "")), []).append(row)
        # The counters only grow, so a later export includes an earlier one.
        for (whose, member), rows in own.items():
            found.setdefault(whose, {})[member] = rows
    return {whose: [row for rows in members.values() for row in rows] for whose, members in found.items()}


def _exports(data: bytes, encoding: str | None, key: str) -> list[list[DelimitedRecord]]:
    """Each starts with its header. A file has several if they were appended to each other."""
    text = _FENCE.sub("", export_text("this file", data, encoding))
    if tables := [table for table in printed_tables(text) if any(column.name == key for column in table.columns)]:
        return [
            [DelimitedRecord(table.line, [column.name for column in table.columns]), *table.records("", _COUNTS)]
            for table in tables
        ]
    records = records_of("this file", text, _HEADER.format(key))[0] or [DelimitedRecord(1, [])]
    exports: list[list[DelimitedRecord]] = []
    for record in records:
        if record.cells == records[0].cells:
            exports.append([record])
        elif not is_rule_or_row_count(record):
            exports[-1].append(record)
    return exports


def _cells(records: Sequence[DelimitedRecord], key: str, figures: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by their columns, without those that are NULL."""
    header = ["_".join(cell.upper().split()) for cell in records[0].cells]
    if key == "INDNAME" and key not in header and "IID" in header:
        raise ReadError("no catalog shows which index has an IID; add INDNAME from SYSCAT.INDEXES", records[0].line)
    if key not in header or set(figures).isdisjoint(header):
        raise ReadError(f"the first row must name the column {key}, and {' or '.join(figures)}", records[0].line)
    rows = []
    for line, cells in records[1:]:
        values = {name: without_spaces(cell.strip()) for name, cell in by_column(header, cells, line).items()}
        rows.append((line, {name: cell for name, cell in values.items() if cell.upper() not in NULLS}))
    return [(line, cells) for line, cells in rows if key in cells]
