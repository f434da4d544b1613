"""Sort the rows of all tables by the statement that they belong to."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.read.explain_tables import (
    ACTUALS,
    ARGUMENT,
    INSTANCE,
    OBJECT,
    OPERATOR,
    PREDICATE,
    STATEMENT,
    STREAM,
)
from explainer.read.explain_tables.rows import ExplainRow, ExplainTable
from explainer.read.ledger import Notice

_KEY = ("EXPLAIN_REQUESTER", "EXPLAIN_TIME", "SOURCE_NAME", "SOURCE_SCHEMA", "SOURCE_VERSION", "STMTNO", "SECTNO")
_NEEDED_COLUMNS = {
    OPERATOR: ("OPERATOR_ID", "OPERATOR_TYPE"),
    STREAM: ("SOURCE_TYPE", "SOURCE_ID", "TARGET_TYPE", "TARGET_ID", "OBJECT_NAME"),
    STATEMENT: (),
    ARGUMENT: ("OPERATOR_ID", "ARGUMENT_TYPE", "ARGUMENT_VALUE"),
    PREDICATE: ("OPERATOR_ID", "HOW_APPLIED", "PREDICATE_TEXT"),
    OBJECT: ("OBJECT_NAME", "OBJECT_TYPE"),
    INSTANCE: (),
    ACTUALS: ("OPERATOR_ID", "ACTUAL_VALUE"),
}
# One statement's rows in each table. A table that is missing, or of no use, has no entry.
StatementRows = dict[str, list[ExplainRow]]


class Sorted(NamedTuple):
    statements: list[StatementRows]
    errors: list[ReadError]
    notices: list[Notice]


def sort_rows(tables: Mapping[str, ExplainTable]) -> Sorted:
    operators = tables.get(OPERATOR)
    for name in (OPERATOR, STREAM):
        if name not in tables:
            raise ReadError(f"incomplete export: the table {name} is missing, and no plan can be read without it")
        if not tables[name].columns:
            raise ReadError(f"incomplete export: {name} is empty, without even a header row")
    assert operators is not None
    key = [column for column in _KEY if column in operators.columns]
    found = Sorted([{OPERATOR: rows} for rows in sorted(_grouped(operators, key).values(), key=_as_explained)], [], [])
    for name in _NEEDED_COLUMNS:
        if name not in tables:
            continue
        if not tables[name].columns:  # EXPORT writes no rows as an empty file.
            for statement in found.statements:
                statement[name] = []
            continue
        obstacle = _missing_column(name, tables[name])
        if not obstacle and name != OPERATOR:
            obstacle = _hand_out(
                name, tables[name], [column for column in key if column in tables[name].columns], found
            )
        if obstacle and name in (OPERATOR, STREAM):
            raise ReadError(f"incomplete export: {obstacle}")
        if obstacle:
            found.notices.append(Notice(f"{obstacle}, so that table is not used", 1))
    return found


def _as_explained(rows: list[ExplainRow]) -> tuple[datetime, float, float]:
    """A table's rows have no order, and the last plan of a statement is the one that counts."""
    if not (time := rows[0].time("EXPLAIN_TIME")):
        return datetime.min, 0, 0
    return time, rows[0].number("STMTNO") or 0, rows[0].number("SECTNO") or 0


def _missing_column(name: str, table: ExplainTable) -> str | None:
    missing = [column for column in _NEEDED_COLUMNS[name] if column not in table.columns]
    return f"{name} has no column {missing[0]}" if missing else None


def _hand_out(name: str, table: ExplainTable, key: Sequence[str], found: Sorted) -> str | None:
    """Give each statement its rows, or say why that cannot be done."""
    groups = _grouped(table, key)
    keys = [_key(statement[OPERATOR][0], key) for statement in found.statements]
    # The statements of one request share its row in EXPLAIN_INSTANCE.
    if name != INSTANCE and max(Counter(keys).values(), default=0) > 1:
        return f"{name} lacks a column that tells the statements apart, such as EXPLAIN_TIME, STMTNO or SECTNO"
    if groups and keys and groups.keys().isdisjoint(keys):
        return f"no row of {name} belongs to a statement of {OPERATOR} (is EXPLAIN_TIME in the same format in both?)"
    for statement, own in zip(found.statements, keys, strict=True):
        statement[name] = groups.get(own, [])
    # A statement's original text alone does not show that it had a plan.
    if name == STREAM or (name == STATEMENT and not found.errors):
        known = set(keys)
        found.errors.extend(
            ReadError(f"incomplete plan: {OPERATOR} has no rows for the statement on line {rows[0].line} of {name}")
            for own, rows in groups.items()
            if own not in known and any(row.text("EXPLAIN_LEVEL") != "O" for row in rows)
        )
    return None


def _grouped(table: ExplainTable, key: Sequence[str]) -> dict[Hashable, list[ExplainRow]]:
    as_spelt: dict[tuple[str, ...], Hashable] = {}
    groups: dict[Hashable, list[ExplainRow]] = defaultdict(list)
    for row in table.rows:
        spelling = tuple(row.cells[column] for column in key)
        if spelling not in as_spelt:
            as_spelt[spelling] = _key(row, key)
        groups[as_spelt[spelling]].append(row)
    return groups


def _key(row: ExplainRow, key: Sequence[str]) -> Hashable:
    return tuple(_key_value(row, column) for column in key)


def _key_value(row: ExplainRow, column: str) -> Hashable:
    if column == "EXPLAIN_TIME":
        return row.time(column) or row.text(column)
    if column in ("STMTNO", "SECTNO"):
        return row.number(column)
    text = row.text(column)
    # A spreadsheet drops the leading zeros.
    return text.lstrip("0") if text.isdecimal() else text


def require_distinct(rows: Sequence[ExplainRow], column: str, line: int) -> None:
    """Two rows of one statement with the same value are of two requests that have come to look alike."""
    seen: dict[Hashable, ExplainRow] = {}
    for row in rows:
        value = row.text(column)
        if value and (first := seen.setdefault(value, row)) is not row:
            raise ReadError(
                f"lines {first.line} and {row.line} of {row.table} have the same statement and {column}: a row is "
                "repeated, or two explain requests cannot be told apart because EXPLAIN_TIME is missing or was cut "
                "short, as a spreadsheet does; export it with its microseconds",
                line,
            )
