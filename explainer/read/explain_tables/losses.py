"""Rows that an export has lost, as to a client's row limit, where the other tables reveal the loss."""

import re
from collections.abc import Collection, Iterator, Mapping

from explainer.dialects.db2 import DB2, lookup
from explainer.ir import Kind
from explainer.read.explain_tables import ARGUMENT, OBJECT, OPERATOR, PREDICATE, STATEMENT, STREAM
from explainer.read.explain_tables.rows import LOB_COLUMNS, ExplainRow, ExplainTable
from explainer.read.explain_tables.statements import StatementRows
from explainer.sql.statement import read_statement

_EQUIJOIN = re.compile(r" = Q\d+\.")
# Db2 gives these arguments whatever the plan. Most others have some too, but no check rests on them.
_NEVER_WITHOUT_ARGUMENTS = (Kind.EXCHANGE, Kind.SORT, Kind.SHIP, Kind.GROUP)


def lost_rows(statement: StatementRows, original: str, optimized: str) -> dict[str, str]:
    """By table, the first sign that it lacks some of this statement's rows."""
    signs = {
        ARGUMENT: _lost_arguments(statement),
        PREDICATE: _lost_predicates(statement, original, optimized),
        OBJECT: _lost_objects(statement),
        STATEMENT: iter([] if statement.get(STATEMENT) else ["this statement has no text"]),
    }
    return {name: sign for name in signs if name in statement and (sign := next(signs[name], None))}


def other_doubts(statement: StatementRows, tables: Mapping[str, ExplainTable], lost: Collection[str]) -> Iterator[str]:
    """These prove no loss, so the plan is judged as it stands."""
    for name, rows in statement.items():
        if name not in lost and tables[name].at_row_limit and rows and rows[-1] is tables[name].rows[-1]:
            yield f"{name} ends after exactly {len(tables[name].rows):,} rows, as if at a client's row limit"
        if any(row.has_lost(column) for row in rows for column in LOB_COLUMNS):
            yield f"a text of {name} is in a LOB file that is not in this folder, or was damaged"


def _kind(operator: ExplainRow) -> Kind:
    return lookup(operator.text("OPERATOR_TYPE").upper()).kind


def _unserved(statement: StatementRows, table: str) -> Iterator[tuple[ExplainRow, str]]:
    served = {row.amount("OPERATOR_ID") for row in statement[table]}
    for row in statement[OPERATOR]:
        if row.amount("OPERATOR_ID") not in served:
            yield row, f"{row.text('OPERATOR_TYPE')} {row.id('OPERATOR_ID')}"


def _lost_arguments(statement: StatementRows) -> Iterator[str]:
    for row, name in _unserved(statement, ARGUMENT):
        if _kind(row) in _NEVER_WITHOUT_ARGUMENTS or not statement[ARGUMENT]:
            yield f"{name} has no arguments"


def _lost_objects(statement: StatementRows) -> Iterator[str]:
    listed = {row.cells["OBJECT_NAME"].strip() for row in statement[OBJECT]}
    for row in statement[STREAM]:
        name = row.cells["OBJECT_NAME"].strip()
        if row.text("SOURCE_TYPE").upper() == "D" and name not in listed and row.text("OBJECT_SCHEMA") != "SYSIBM":
            yield f"the object on line {row.line} of {STREAM} is not in it"


def _lost_predicates(statement: StatementRows, original: str, optimized: str) -> Iterator[str]:
    rows = statement[PREDICATE]
    for row, name in _unserved(statement, PREDICATE):
        if lookup(row.text("OPERATOR_TYPE").upper()).builds_hash_table and _EQUIJOIN.search(optimized):
            yield f"{name} has no predicate"
    if any(_kind(row) is Kind.SHIP for row in statement[OPERATOR]) or any(r.has_lost("PREDICATE_TEXT") for r in rows):
        return  # The source, or a text that is lost, may apply any condition.
    applied = " ".join(row.long_text("PREDICATE_TEXT") for row in rows).replace('"', "").upper()
    # A rewrite can drop a condition of the original, though hardly all of them.
    conditions = read_statement(optimized if optimized or rows else original)
    for table, column in conditions.filtered_by_table if not conditions.cut else ():
        if (
            table
            and not DB2.own_name.fullmatch(column)
            and not re.search(rf"\.{re.escape(column.upper())}(?![\w$#@])", applied)
        ):
            yield "the statement has a condition that no operator applies"
