"""Select one explain request over a DB-API connection, in SQL that Db2 and SQLite both take."""

import re
from contextlib import closing
from typing import Any, Protocol

from explainer.errors import ReadError
from explainer.read import Reading
from explainer.read.explain_tables.plans import read_tables
from explainer.read.explain_tables.recognition import OPERATOR, OTHER_PRODUCT, STATEMENT, TABLES
from explainer.read.explain_tables.rows import Row, Table

# DB-API has no class for this error. Db2's SQLCODE and SQLSTATE, ODBC's state, and SQLite's words:
_NO_SUCH_TABLE = re.compile(r"\bSQL0204N|SQLCODE ?[=:]? ?-204\b|\b42704\b|\b42S02\b|no such table")


class Connection(Protocol):
    def cursor(self) -> Any: ...


def read_request(connection: Connection, schema: str | None, tag: str | None) -> Reading:
    """The newest request, or the statements with this tag in the newest that has any."""
    prefix = "" if schema is None else '"{}".'.format(schema.replace('"', '""'))
    tag = tag and tag.rstrip()
    source, condition, values = (OPERATOR, "", ()) if tag is None else (STATEMENT, " WHERE RTRIM(QUERYTAG) = ?", (tag,))
    newest = _select(connection, f"SELECT MAX(EXPLAIN_TIME) FROM {prefix}{source}{condition}", values)
    if newest is None:
        if _select(connection, f"SELECT QBLOCKNO FROM {prefix}PLAN_TABLE WHERE 1 = 0", ()) is not None:
            raise ReadError(OTHER_PRODUCT)
        raise ReadError(f"there is no table {prefix}{source}; name the explain tables' schema, which is often SYSTOOLS")
    time = newest[1][0][0]
    if time is None:
        lack = "has no rows" if tag is None else f"has no statement with the QUERYTAG {tag!r}"
        raise ReadError(f"no plan found: {prefix}{source} {lack}")
    tables = {}
    for name in TABLES:
        if result := _select(connection, f"SELECT * FROM {prefix}{name} WHERE EXPLAIN_TIME = ?", (time,)):
            columns, records = result
            cells = (dict(zip(columns, record, strict=True)) for record in records)
            rows = [Row(name, line, texts) for line, texts in enumerate(map(_texts, cells), 1)]
            tables[name] = Table(frozenset(columns), sorted(rows, key=_statement_order))
    return read_tables(tables, tag)


def _select(connection: Connection, query: str, values: tuple[object, ...]) -> tuple[list[str], list[list[Any]]] | None:
    """The columns and the rows, or None if there is no such table."""
    with closing(connection.cursor()) as cursor:
        try:
            cursor.execute(query, values)
        except Exception as error:
            if _NO_SUCH_TABLE.search(str(error)):
                return None
            raise
        columns = [column[0].upper() for column in cursor.description]
        return columns, [list(map(_fetched, _values(record))) for record in cursor.fetchall()]


def _values(record: Any) -> Any:
    return record.values() if isinstance(record, dict) else record


def _fetched(value: Any) -> Any:
    """A LOB's locator is only good while its cursor is open."""
    return value.read() if hasattr(value, "read") else value


def _texts(cells: dict[str, Any]) -> dict[str, str]:
    return {column: _text(value) for column, value in cells.items()}


def _text(value: object) -> str:
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="replace")
    return "" if value is None else str(value)


def _statement_order(row: Row) -> tuple[float, float]:
    return row.number("STMTNO") or 0, row.number("SECTNO") or 0
