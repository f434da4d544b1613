"""Rows that an export has lost, as to a client's row limit, where the other tables give that away."""

import re
from collections.abc import Iterator, Mapping

from explainer.dialects.db2 import lookup
from explainer.ir import Kind
from explainer.read.explain_tables.recognition import ARGUMENT, OBJECT, OPERATOR, PREDICATE, STATEMENT, STREAM
from explainer.read.explain_tables.rows import Row, Table
from explainer.read.explain_tables.statements import Statement
from explainer.sql.expressions import Column, Comparison
from explainer.sql.statement import read_statement
from explainer.sql.terms import columns_of, is_constant

_EQUIJOIN = re.compile(r" = Q\d+\.")
# Db2 gives these arguments whatever the plan. Most others have some too, but no check rests on them.
_NEVER_WITHOUT_ARGUMENTS = (Kind.EXCHANGE, Kind.SORT, Kind.SHIP, Kind.GROUP)


def lost_rows(statement: Statement, tables: Mapping[str, Table], original: str, optimized: str) -> dict[str, str]:
    """By table, the first sign that it lacks some of this statement's rows."""
    signs = {
        ARGUMENT: _lost_arguments(statement),
        PREDICATE: _lost_predicates(statement, original, optimized),
        OBJECT: _lost_objects(statement),
        STATEMENT: iter([] if statement.get(STATEMENT) else ["this statement has no text"]),
    }
    found = {}
    for name in filter(statement.__contains__, signs):
        rows, table = statement[name], tables[name]
        at_limit = f"it ends after exactly {len(table.rows):,} rows" if table.at_row_limit else None
        if sign := next(signs[name], None) or (at_limit if rows and rows[-1] is table.rows[-1] else None):
            found[name] = sign
    return found


def _kind(operator: Row) -> Kind:
    return lookup(operator.text("OPERATOR_TYPE").upper()).kind


def _unserved(statement: Statement, table: str) -> Iterator[tuple[Row, str]]:
    served = {row.amount("OPERATOR_ID") for row in statement[table]}
    for row in statement[OPERATOR]:
        if row.amount("OPERATOR_ID") not in served:
            yield row, f"{row.text('OPERATOR_TYPE')} {row.id('OPERATOR_ID')}"


def _lost_arguments(statement: Statement) -> Iterator[str]:
    for row, name in _unserved(statement, ARGUMENT):
        if _kind(row) in _NEVER_WITHOUT_ARGUMENTS or not statement[ARGUMENT]:
            yield f"{name} has no arguments"


def _lost_objects(statement: Statement) -> Iterator[str]:
    listed = {row.cells["OBJECT_NAME"].strip() for row in statement[OBJECT]}
    for row in statement[STREAM]:
        name = row.cells["OBJECT_NAME"].strip()
        if row.text("SOURCE_TYPE").upper() == "D" and name not in listed and row.text("OBJECT_SCHEMA") != "SYSIBM":
            yield f"the object on line {row.line} of {STREAM} is not in it"


def _lost_predicates(statement: Statement, original: str, optimized: str) -> Iterator[str]:
    rows = statement[PREDICATE]
    if any(row.has_lost("PREDICATE_TEXT") for row in rows):
        yield "the text of a predicate is in a LOB file that is not in this folder, or was spoilt"
    for row, name in _unserved(statement, PREDICATE):
        if lookup(row.text("OPERATOR_TYPE").upper()).builds_hash_table and _EQUIJOIN.search(optimized):
            yield f"{name} has no predicate"
    if any(_kind(row) is Kind.SHIP for row in statement[OPERATOR]):
        return  # The source may apply any condition.
    applied = " ".join(row.long_text("PREDICATE_TEXT") for row in rows).replace('"', "").upper()
    # A rewrite can drop a condition of the original, though hardly all of them.
    tested = _tested_columns(optimized) if optimized or rows else _tested_columns(original)
    for column in tested:
        if not re.search(rf"\.{re.escape(column.name.upper())}(?![\w$#@])", applied):
            yield "the statement has a condition that no operator applies"


def _tested_columns(text: str) -> Iterator[Column]:
    """Those of tables that a condition compares with a value or with one another."""
    statement = read_statement(text)
    aliases = {(table.alias,) for table in statement.tables} | {()}
    for condition in statement.leg_conditions if not statement.cut else ():
        if isinstance(condition, Comparison):
            sides = (condition.left, *condition.right)
            if all(is_constant(side) or (isinstance(side, Column) and side.qualifier in aliases) for side in sides):
                yield from columns_of(condition)
