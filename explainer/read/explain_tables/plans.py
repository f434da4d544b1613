"""Put each statement's plan together."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from explainer import sql
from explainer.dialects.db2 import lookup
from explainer.dialects.db2.tables import ISOLATION_LEVELS, OBJECT_TYPES, PARALLELISM
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.errors import ReadError
from explainer.ir import CatalogEntry, Caveat, Form, Index, Kind, Plan
from explainer.read import Reading
from explainer.read.db2.cells import cells_of
from explainer.read.db2.details import DetailsBlock
from explainer.read.db2.header import Header, compiled_as, header_of
from explainer.read.db2.operators import assemble
from explainer.read.db2.queues import runs_at_source
from explainer.read.db2.values import cluster_factor, data_object
from explainer.read.explain_tables import INSTANCE, OBJECT, OPERATOR, STATEMENT, STREAM
from explainer.read.explain_tables.blocks import read_blocks
from explainer.read.explain_tables.losses import lost_rows, other_doubts
from explainer.read.explain_tables.rows import ExplainRow, ExplainTable
from explainer.read.explain_tables.statements import StatementRows, require_distinct, sort_rows
from explainer.read.ledger import unreadable
from explainer.read.limits import require_operator_count

_NO_ROW = ExplainRow("", 0, {})


def read_tables(tables: Mapping[str, ExplainTable], tag: str | None = None) -> Reading:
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


def _plan(statement: StatementRows, tables: Mapping[str, ExplainTable], line: int) -> Plan:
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
    catalog = _catalog(statement.get(OBJECT, []), statement[OPERATOR][0].time("EXPLAIN_TIME") is not None)
    header = _header(statement, planned, blocks[1])
    plan = assemble(Form.TABLES, cells_of(blocks, catalog), blocks, header, catalog, original, optimized)
    doubts = [f"{table} may have lost rows, as to a row limit: {sign}" for table, sign in lost.items()]
    caveats = (Caveat(doubt, line) for doubt in (*doubts, *other_doubts(statement, tables, lost)))
    return compiled_as(replace(plan, caveats=tuple(caveats)), blocks[1])


def _with_doubt_on_order(plans: list[Plan]) -> list[Plan]:
    """Of several plans for one statement, the newest counts."""
    repeats = Counter(plan.statement for plan in plans)
    message = (
        "EXPLAIN_TIME is not in Db2's or the ISO form, so it is not known which plan of this statement is the newest"
    )
    return [
        replace(plan, caveats=(*plan.caveats, Caveat(message, plan.line)))
        if plan.statement and repeats[plan.statement] > 1 and not plan.explained_at
        else plan
        for plan in plans
    ]


def _require_whole(blocks: Mapping[int, DetailsBlock], line: int) -> None:
    if 1 not in blocks:
        raise ReadError(f"incomplete plan: {OPERATOR} has no operator 1 for this statement", line)
    for block in blocks.values():
        semantics = lookup(block.name)
        may_be_leaf = semantics.kind in (Kind.VALUES, Kind.SHIP) or semantics is UNKNOWN_OPERATOR
        # A fetch reads row ids and a table.
        least = 2 if semantics.kind is Kind.FETCH else max(semantics.least_inputs, 1)
        if len(block.streams) < least and not may_be_leaf and not runs_at_source(block):
            raise ReadError(f"incomplete plan: {STREAM} lacks an input of {block.name} {block.id}", block.line)


def _header(statement: StatementRows, planned: ExplainRow, root: DetailsBlock) -> Header:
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


def _catalog(rows: list[ExplainRow], is_dated: bool) -> tuple[CatalogEntry, ...]:
    """The rows of EXPLAIN_OBJECT, as a plan's tables and indexes."""
    # An object that is only referred to, whose type starts with +, gives way to the same one in use.
    rows = sorted(rows, key=lambda row: (not row.text("OBJECT_TYPE").startswith("+"), row.cells["OBJECT_NAME"]))
    entries = (_entry(row, is_dated) for row in rows)
    used = {(entry.object.schema, entry.object.name, entry.object.is_index): entry for entry in entries}
    return tuple(used.values())


def _entry(row: ExplainRow, is_dated: bool) -> CatalogEntry:
    label = OBJECT_TYPES.get(row.text("OBJECT_TYPE").upper(), "")
    item = data_object(row.text("OBJECT_SCHEMA"), row.cells["OBJECT_NAME"], label)
    return CatalogEntry(
        item,
        rows=row.amount("ROW_COUNT"),
        pages=row.amount("PAGES"),
        statistics_time=row.time("STATISTICS_TIME"),
        hides_age=bool(row.text("STATISTICS_TIME")) and not (is_dated and row.time("STATISTICS_TIME")),
        overflow_rows=row.amount("OVERFLOW"),
        clustered_by_blocks=not item.is_index and bool(row.amount("ACTIVE_BLOCKS")),
        data_partitions=int(row.amount("NUM_DATA_PARTS") or 0) or None,
        index_facts=_index(row) if item.is_index else None,
    )


def _index(row: ExplainRow) -> Index:
    """The explain tables hold neither an index's table nor its columns."""
    return Index(
        unique={"Y": True, "N": False}.get(row.text("DISTINCT")),
        clustering=cluster_factor(row.amount("CLUSTER")),
        entries=row.amount("NUMRIDS"),
        deleted_entries=row.amount("NUMRIDS_DELETED"),
    )
