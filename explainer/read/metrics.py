"""What the package cache has counted for each statement, under the column names of MON_GET_PKG_CACHE_STMT."""

import math
import re
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.ir import Metrics
from explainer.read.delimited import decimal_mark, read_delimited

_KEYS = ("FILE", "EXECUTABLE_ID", "STMT_TEXT")
# For each figure its columns, the best first, and what one of their units is.
_FIGURES = {
    "executions": (("NUM_EXEC_WITH_METRICS", "NUM_EXECUTIONS"), 1),
    "seconds": (("COORD_STMT_EXEC_TIME", "STMT_EXEC_TIME", "TOTAL_ACT_TIME"), 1e-3),
    "cpu_seconds": (("TOTAL_CPU_TIME",), 1e-6),
    "rows_read": (("ROWS_READ",), 1),
    "rows_returned": (("ROWS_RETURNED",), 1),
}
_COUNTED = [name for names, _ in _FIGURES.values() for name in names]
_NULLS = ("", "-", "NULL", "(NULL)", "[NULL]", "<NULL>")
_GROUPED = re.compile(r"\d{1,3}([., '\u00a0\u202f])\d{3}(?:\1\d{3})*")


class Row(NamedTuple):
    file: str
    executable_id: str
    statement: str
    member: str
    metrics: Metrics


def read_metrics(data: bytes, encoding: str | None) -> list[Row]:
    """Raises ReadError."""
    records = read_delimited(
        "the table of metrics", data, encoding, rf"\b({'|'.join((*_KEYS[1:], *_COUNTED))})\b"
    ).records
    header = [cell.strip().upper() for cell in records[0].cells] if records else []
    for names, what in ((_KEYS, "that tells whose a row is"), (_COUNTED, "of figures")):
        if set(names).isdisjoint(header):
            message = f"the first row must name a column {what}, such as {' or '.join(names[:3])}"
            raise ReadError(message, records[0].line if records else 1)
    rows = []
    for line, cells in records[1:]:
        if len(cells) != len(header):
            raise ReadError(f"this row has {len(cells)} cells, where the first has {len(header)}", line)
        rows.append((line, dict(zip(header, (cell.strip() for cell in cells), strict=True))))
    mark = decimal_mark(values[name] for _, values in rows for name in _COUNTED if name in values)

    def counts(name: str) -> bool:
        return any(_number(name, values.get(name, ""), line, mark) for line, values in rows)

    # One column for all rows: a coordinator's time is 0 on the other members, whose own time it includes.
    columns = {
        field: [*filter(counts, names), *(name for name in names if name in header), ""][0]
        for field, (names, _) in _FIGURES.items()
    }
    return [_row(values, columns, line, mark) for line, values in rows]


def _row(values: dict[str, str], columns: dict[str, str], line: int, mark: str | None) -> Row:
    figures: dict[str, float | None] = {}
    for field, name in columns.items():
        value = _number(name, values.get(name, ""), line, mark)
        figures[field] = None if value is None else value * _FIGURES[field][1]
    file, id, statement = ("" if values.get(name, "").upper() in _NULLS else values[name] for name in _KEYS)
    return Row(
        file,
        re.sub(r"^(?:0?X)?'?|['\s]", "", id.upper()),
        statement,
        values.get("MEMBER", ""),
        Metrics((line,), **figures),
    )


def _number(name: str, text: str, line: int, mark: str | None) -> float | None:
    if text.upper() in _NULLS:
        return None
    # The counters are whole numbers, so 250.000 is grouped unless the file has fractions.
    grouped = _GROUPED.fullmatch(text)
    plain = text.replace(grouped[1], "") if grouped and grouped[1] != mark else text
    try:
        value = float(plain.replace("." if mark == "," else "," if mark else "\0", "").replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < 1e30:
        raise ReadError(f"{name} holds no count here", line)
    return value
