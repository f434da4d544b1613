"""Select one explain request over a DB-API connection, in SQL that Db2 and SQLite both take."""

import re
from contextlib import closing
from typing import Any, Protocol

from explainer.errors import ReadError
from explainer.read import Reading
from explainer.read.explain_tables import OPERATOR, OTHER_PRODUCT, STATEMENT, TABLES
from explainer.read.explain_tables.plans import read_tables
from explainer.read.explain_tables.rows import ExplainRow, ExplainTable

# DB-API has no class for this error. Db2's SQLCODE and SQLSTATE, ODBC's state, and SQLite's words:
_NO_SUCH_TABLE = re.compile(r"\bSQL0204N|SQLCODE ?[=:]? ?-204\b|\b42704\b|\b42S02\b|no such table")
_Result = tuple[list[str], list[list[Any]]]


class Connection(Protocol):
    def cursor(self) -> Any: ...


def read_request(connection: Connection, schema: str | None, tag: str | None, requester: str | None) -> Reading:
    """The requester's newest request, or the statements with this tag in the newest that has any."""
    user = _session_user(connection)
    tag, requester = tag and tag.rstrip(), requester or user
    source = OPERATOR if tag is None else STATEMENT
    prefix = _find_tables(connection, source, [*filter(None, [user]), "SYSTOOLS", None] if schema is None else [schema])
    own: dict[str, object] = {} if requester is None else {"RTRIM(EXPLAIN_REQUESTER)": requester}
    tagged = own if tag is None else own | {"RTRIM(QUERYTAG)": tag}
    newest = _select_where(connection, f"SELECT MAX(EXPLAIN_TIME) FROM {prefix}{source}", tagged)
    if (time := newest and newest[1][0][0]) is None:
        lack = "has no rows" if tag is None else f"has no statement with the QUERYTAG {tag!r}"
        whose = "" if requester is None else f" that {requester} explained; `requester` names another user"
        raise ReadError(f"no plan found: {prefix}{source} {lack}{whose}")
    tables = {}
    for name in TABLES:
        if result := _select_where(connection, f"SELECT * FROM {prefix}{name}", own | {"EXPLAIN_TIME": time}):
            columns, records = result
            cells = (dict(zip(columns, record, strict=True)) for record in records)
            rows = [ExplainRow(name, line, texts) for line, texts in enumerate(map(_texts, cells), 1)]
            tables[name] = ExplainTable(frozenset(columns), rows)
    return read_tables(tables, tag)


def _session_user(connection: Connection) -> str | None:
    """None for a copy of the tables in another database."""
    result = _select(connection, "SELECT SESSION_USER FROM SYSIBM.SYSDUMMY1", ())
    return _text(result[1][0][0]).rstrip() if result else None


def _find_tables(connection: Connection, table: str, schemas: list[str | None]) -> str:
    """The prefix of the first schema that has the table. None is the current schema."""
    prefixes = ["" if schema is None else '"{}".'.format(schema.replace('"', '""')) for schema in schemas]
    for prefix in prefixes:
        if _select(connection, f"SELECT EXPLAIN_TIME FROM {prefix}{table} WHERE 1 = 0", ()):
            return prefix
    if any(_select(connection, f"SELECT QBLOCKNO FROM {prefix}PLAN_TABLE WHERE 1 = 0", ()) for prefix in prefixes):
        raise ReadError(OTHER_PRODUCT)
    places = " or ".join(schema or "the current schema" for schema in schemas)
    raise ReadError(f"there is no table {table} in {places}; create the explain tables, or name their schema")


def _select_where(connection: Connection, query: str, equal: dict[str, object]) -> _Result | None:
    condition = " AND ".join(f"{column} = ?" for column in equal)
    return _select(connection, f"{query} WHERE {condition}" if equal else query, tuple(equal.values()))


def _select(connection: Connection, query: str, values: tuple[object, ...]) -> _Result | None:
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
