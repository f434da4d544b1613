"""Put each statement's plan together."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from explainer import sql
from explainer.dialects.db2 import lookup
from explainer.dialects.db2.tables import ISOLATION_LEVELS, PARALLELISM
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.errors import ReadError
from explainer.ir import Caveat, Form, Kind, Plan
from explainer.read import Reading
from explainer.read.db2.cells import cells_of
from explainer.read.db2.details import Block
from explainer.read.db2.header import Header, compiled_as, header_of
from explainer.read.db2.operators import assemble
from explainer.read.db2.queues import runs_at_source
from explainer.read.explain_tables.blocks import read_blocks
from explainer.read.explain_tables.catalog import read_catalog
from explainer.read.explain_tables.losses import lost_rows, other_doubts
from explainer.read.explain_tables.recognition import INSTANCE, OBJECT, OPERATOR, STATEMENT, STREAM
from explainer.read.explain_tables.rows import Row, Table
from explainer.read.explain_tables.statements import Statement, require_distinct, sort_rows
from explainer.read.ledger import unreadable
from explainer.read.limits import require_operator_count

_NO_ROW = Row("", 0, {})


def read_tables(tables: Mapping[str, Table], tag: str | None = None) -> Reading:
    """The plans of all statements, or of those with this QUERYTAG. Never raises."""
    try:
        statements, errors, notices = sort_rows(tables)
    except ReadError as error:
        return Reading([], [error], [])
    plans = []
    for statement in statements:
        if tag is None or any(row.cells.get("QUERYTAG", "").rstrip() == tag for row in statement.get(STATEMENT, ())):
            line = statement[OPERATOR][0].line
            try:
                plans.append(_plan(statement, tables, line))
            except Exception as error:
                refusal = unreadable(error, line)
                errors.append(ReadError(refusal.message, refusal.line or line))
    if not plans and not errors:
        errors.append(ReadError(f"no plan found: {OPERATOR} has no rows"))
    return Reading(_with_doubt_on_order(plans), errors, notices)


def _plan(statement: Statement, tables: Mapping[str, Table], line: int) -> Plan:
    require_operator_count(len(statement[OPERATOR]), line)
    for table, column in ((OPERATOR, "OPERATOR_ID"), (STREAM, "STREAM_ID"), (STATEMENT, "EXPLAIN_LEVEL")):
        require_distinct(statement.get(table, []), column, line)
    # Level O holds the statement as it was written, and P or S as it was planned.
    texts = {row.text("EXPLAIN_LEVEL").upper() == "O": row for row in statement.get(STATEMENT, ())}
    written, planned = texts.get(True, _NO_ROW), texts.get(False, _NO_ROW)
    original, optimized = (sql.tidy(row.long_text("STATEMENT_TEXT")) or None for row in (written, planned))
    lost = lost_rows(statement, original or "", optimized or "")
    blocks = read_blocks(statement, lost)
    _require_whole(blocks, line)
    catalog = read_catalog(statement.get(OBJECT, []), statement[OPERATOR][0].time("EXPLAIN_TIME") is not None)
    header = _header(statement, planned, blocks[1])
    plan = assemble(Form.TABLES, cells_of(blocks, catalog), blocks, header, catalog, original, optimized)
    doubts = [f"{table} may have lost rows, as to a row limit: {sign}" for table, sign in lost.items()]
    caveats = (Caveat(doubt, line) for doubt in (*doubts, *other_doubts(statement, tables, lost)))
    return compiled_as(replace(plan, caveats=tuple(caveats)), blocks[1])


def _with_doubt_on_order(plans: list[Plan]) -> list[Plan]:
    """Of several plans for one statement, the newest counts."""
    repeats = Counter(plan.statement for plan in plans)
    message = "EXPLAIN_TIME is not in Db2's or the ISO form, so the newest plan of this statement cannot be told"
    return [
        replace(plan, caveats=(*plan.caveats, Caveat(message, plan.line)))
        if plan.statement and repeats[plan.statement] > 1 and not plan.explained_at
        else plan
        for plan in plans
    ]


def _require_whole(blocks: Mapping[int, Block], line: int) -> None:
    if 1 not in blocks:
        raise ReadError(f"incomplete plan: {OPERATOR} has no operator 1 for this statement", line)
    for block in blocks.values():
        semantics = lookup(block.name)
        may_be_leaf = semantics.kind in (Kind.VALUES, Kind.SHIP) or semantics is UNKNOWN_OPERATOR
        # A fetch reads row ids and a table.
        least = 2 if semantics.kind is Kind.FETCH else max(semantics.least_inputs, 1)
        if len(block.streams) < least and not may_be_leaf and not runs_at_source(block):
            raise ReadError(f"incomplete plan: {STREAM} lacks an input of {block.name} {block.id}", block.line)


def _header(statement: Statement, planned: Row, root: Block) -> Header:
    instances = statement.get(INSTANCE, [])
    instance = instances[0] if len(instances) == 1 else _NO_ROW
    degree = planned.number("QUERY_DEGREE")
    values = {
        "DB2_VERSION": instance.text("DB2_VERSION"),
        "Parallelism": PARALLELISM.get(instance.text("PARALLELISM"), ""),
        "Isolation Level": ISOLATION_LEVELS.get(instance.text("ISOLATION"), ""),
        "Optimization Level": instance.printed("QUERYOPT"),
        "Sort Heap size": instance.printed("SORTHEAP", ".0f"),
        "Buffer Pool size": instance.printed("BUFFPAGE", ".0f"),
        "CPU Speed": instance.printed("CPU_SPEED", "e"),
        "Comm Speed": instance.printed("COMM_SPEED"),
        "Query Degree": "" if degree is None else f"{degree:g}",
    }
    return header_of(values, root)._replace(explained_at=statement[OPERATOR][0].time("EXPLAIN_TIME"))
