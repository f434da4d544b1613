"""What the package cache has counted for each statement, as an SQL client, the CLP or db2mon gives it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.ir import Metrics
from explainer.read.counters import NULLS, by_column, count, export_text, is_rule_or_row_count, mark_of, without_spaces
from explainer.read.delimited import DelimitedRecord, records_of
from explainer.read.fixed_width import PrintedTable, printed_tables

_NAME = "the table of metrics"
_KEYS = ("FILE", "EXECUTABLE_ID", "STMT_TEXT")
_MEMBERS = ("MEMBER", "DBPARTITIONNUM")
_MILLI, _MICRO = 1e-3, 1e-6
# For each figure its columns, the best first, with their units. They are those of MON_GET_PKG_CACHE_STMT, of db2mon,
# and of the views MON_PKG_CACHE_SUMMARY and TOP_DYNAMIC_SQL.
_FIGURES: dict[str, dict[str, float]] = {
    "executions": {
        "NUM_EXEC_WITH_METRICS": 1,
        "NUM_EXECUTIONS": 1,
        "NUM_EXEC": 1,
        "NUM_COORD_EXEC_WITH_METRICS": 1,
        "NUM_COORD_EXEC": 1,
    },
    "seconds": {
        "COORD_STMT_EXEC_TIME": _MILLI,
        "STMT_EXEC_TIME": _MILLI,
        "TOTAL_STMT_EXEC_TIME": _MILLI,
        "TOTAL_ACT_TIME": _MILLI,
        "AVG_COORD_EXEC_TIME": _MILLI,
        "AVG_STMT_EXEC_TIME": _MILLI,
        "AVERAGE_EXECUTION_TIME_S": 1,
    },
    "cpu_seconds": {"TOTAL_CPU_TIME": _MICRO, "AVG_CPU_TIME": _MICRO},
    "rows_read": {"ROWS_READ": 1, "AVG_ROWS_READ": 1},
    "rows_returned": {"ROWS_RETURNED": 1, "AVG_ROWS_RETURNED": 1, "AVG_ROWS_RET": 1},
    "wait_seconds": {"TOTAL_ACT_WAIT_TIME": _MILLI},
    "lock_wait_seconds": {"LOCK_WAIT_TIME": _MILLI, "TOTAL_LOCK_WAIT_TIME": _MILLI, "AVG_LOCK_WAIT_TIME": _MILLI},
    "remote_wait_seconds": {"FED_WAIT_TIME": _MILLI},
}
# These figures are sums of their columns, which are in milliseconds.
_SUMS = {
    "log_wait_seconds": ("LOG_DISK_WAIT_TIME", "LOG_BUFFER_WAIT_TIME"),
    "read_wait_seconds": ("POOL_READ_TIME", "DIRECT_READ_TIME", "PREFETCH_WAIT_TIME"),
    "queue_wait_seconds": ("FCM_TQ_SEND_WAIT_TIME", "FCM_TQ_RECV_WAIT_TIME"),
}
_COUNTED = [name for names in (*_FIGURES.values(), *_SUMS.values()) for name in names]
_MEANS = frozenset(name for name in _COUNTED if name.startswith("AV"))
_CELL = r"""(?=(?:.*[,;\t|])?[ "]*(?:{})[ "\r]*(?:[,;\t|]|$))"""
# A title or the query may stand above the header, and name a column too.
_HEADER = r"^(?! *SELECT\b)" + "".join(_CELL.format("|".join(names)) for names in (_KEYS, _COUNTED))
_AROUND_ID = re.compile(r"^(?:0?X)?'?|['\s]")


class Row(NamedTuple):
    file: str
    executable_id: str
    statement: str
    member: str
    metrics: Metrics
    width: int | None = None  # Of the statement's column, where the table shows it.
    returns: int = 0  # The CRs that its line breaks may have had when it was cut.
    is_rounded: bool = False  # Its time was worked out from a mean.


def read_metrics(data: bytes, encoding: str | None) -> list[Row]:
    """Raises ReadError."""
    text = export_text(_NAME, data, encoding)
    if tables := [table for table in printed_tables(text) if _names(table).intersection(_KEYS)]:
        rows = _report_rows(tables)
        return [row._replace(returns=row.statement.count("\n")) for row in rows] if "\r" in text else rows
    heading, *body = records_of(_NAME, text, _HEADER)[0] or [DelimitedRecord(1, [])]
    header = [cell.strip().upper() for cell in heading.cells]
    _require_columns(header, heading.line)
    # Exports that were appended to each other repeat the header.
    starts = [record.line for record in body if record.cells == heading.cells]
    rows = _rows(
        header, (record for record in body if record.cells != heading.cells and not is_rule_or_row_count(record))
    )
    return _latest(rows, starts) if starts else rows


def _latest(rows: list[Row], starts: list[int]) -> list[Row]:
    """The counters only grow, so a statement's rows in a later export include those in an earlier one."""
    keys = [(row.member, row.file, row.executable_id, row.statement) for row in rows]
    exports = [bisect(starts, row.metrics.lines[0]) for row in rows]
    last = dict(zip(keys, exports, strict=True))
    return [row for row, key, export in zip(rows, keys, exports, strict=True) if export == last[key]]


def _names(table: PrintedTable) -> set[str]:
    return {column.name for column in table.columns}


def _require_columns(header: Collection[str], line: int) -> None:
    for names, what in ((_KEYS, "that identifies the statement"), (_COUNTED, "with a metric")):
        if set(names).isdisjoint(header):
            raise ReadError(f"the first row must name a column {what}, such as {' or '.join(names[:3])}", line)


def _report_rows(tables: list[PrintedTable]) -> list[Row]:
    """db2mon lists a statement in several tables: by time, by rows, and with its id. It is counted once."""

    def has(table: PrintedTable, field: str) -> bool:
        return not _names(table).isdisjoint(_FIGURES[field])

    main = max(tables, key=lambda table: [has(table, field) for field in ("executions", "seconds", *_FIGURES)])
    _require_columns(_names(main), main.line)
    rows = _printed_rows(main)
    # The tables of statements that are running or waiting have figures too, but of one execution.
    for table in tables:
        if table is not main and has(table, "executions"):
            rows = _joined(rows, _printed_rows(table), adds_rows=True)
    for table in tables:
        if "EXECUTABLE_ID" in _names(table) and _names(table).isdisjoint(_COUNTED):
            rows = _joined(rows, _printed_rows(table), adds_rows=False)
    return rows


def _printed_rows(table: PrintedTable) -> list[Row]:
    records = table.records("STMT_TEXT", {*_COUNTED, *_MEMBERS, "EXECUTABLE_ID"})
    width = next((column.end - column.start for column in table.columns if column.name == "STMT_TEXT"), None)
    return _rows([column.name for column in table.columns], records, width)


def _joined(rows: list[Row], others: list[Row], adds_rows: bool) -> list[Row]:
    """Each row with what it lacks from the other table, where only one row of each can be meant."""

    def key(row: Row) -> tuple[str, str, str]:
        return row.member, row.file, row.statement or row.executable_id

    sides: dict[tuple[str, str, str], tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for side, table in enumerate((rows, others)):
        for row in table:
            sides[key(row)][side].append(row)
    joined: list[Row] = []
    for own, other in sides.values():
        if len(own) == len(other) == 1 and other[0].metrics.executions in (None, own[0].metrics.executions):
            pairs = zip(own[0].metrics[1:], other[0].metrics[1:], strict=True)
            metrics = Metrics(own[0].metrics.lines, *(second if first is None else first for first, second in pairs))
            own[0] = own[0]._replace(executable_id=own[0].executable_id or other[0].executable_id, metrics=metrics)
        joined += other if adds_rows and not own else own
    return sorted(joined, key=lambda row: row.metrics.lines)


def _rows(header: list[str], records: Iterable[DelimitedRecord], width: int | None = None) -> list[Row]:
    rows, counted = [], [name for name in _COUNTED if name in header]
    for line, cells in records:
        values = by_column(header, cells, line)
        rows.append((line, values | {name: without_spaces(values[name].strip()) for name in counted}))
    mark = mark_of([(values[name], name in _MEANS) for _, values in rows for name in counted])

    def counts(name: str) -> bool:
        return any(_number(name, values[name], line, mark) for line, values in rows)

    # One column for all rows: a coordinator's time is 0 on the other members, whose own time it includes.
    columns = {
        field: next(filter(counts, present), present[0])
        for field, names in _FIGURES.items()
        if (present := [name for name in names if name in header])
    }
    return [_row(values, columns, line, mark, width) for line, values in rows]


def _row(values: dict[str, str], columns: dict[str, str], line: int, mark: str | None, width: int | None) -> Row:
    figures: dict[str, float | None] = {}
    for field, name in columns.items():
        value = _number(name, values[name], line, mark)
        times = figures.get("executions") if name in _MEANS else 1
        figures[field] = None if value is None or times is None else value * times * _FIGURES[field][name]
    for field, names in _SUMS.items():
        parts = [part for name in names if (part := _number(name, values.get(name, ""), line, mark)) is not None]
        figures[field] = sum(parts) * _MILLI if parts else None
    file, id, statement = ("" if values.get(name, "").strip().upper() in NULLS else values[name] for name in _KEYS)
    member = next((values[name].strip() for name in _MEMBERS if name in values), "")
    id, text = _AROUND_ID.sub("", id.strip().upper()), statement.replace("\r\n", "\n")
    metrics, returns = Metrics((line,), **figures), len(statement) - len(text)
    return Row(file.strip(), id, text, member, metrics, width, returns, columns.get("seconds") in _MEANS)


def _number(name: str, text: str, line: int, mark: str | None) -> float | None:
    return count(name, text, line, mark, name in _MEANS)
