"""One statement's rows, as the blocks that Plan Details would have."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean

from explainer import sql
from explainer.dialects.db2 import lookup
from explainer.dialects.db2.tables import APPLIED_AS, COST_COLUMNS, ELIMINATES_PARTITIONS, NOT_APPLIED
from explainer.errors import ReadError
from explainer.ir import Kind, Predicate, RowsRead
from explainer.read.db2.details import DetailsBlock, DetailsStream, input_of, predicate_role
from explainer.read.db2.values import ObjectName, object_name
from explainer.read.explain_tables import ACTUALS, ARGUMENT, OPERATOR, PREDICATE, STREAM
from explainer.read.explain_tables.rows import ExplainRow
from explainer.read.explain_tables.statements import StatementRows
from explainer.read.figures import local_figure

_POSITION = re.compile(r"(\d{1,9}):")
# A spreadsheet saves these two words in its own language.
_TRUTH = {
    **dict.fromkeys(("TRUE", "WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR"), "TRUE"),
    **dict.fromkeys(("FALSE", "FALSCH", "FAUX", "FALSO", "ONWAAR"), "FALSE"),
}


def read_blocks(statement: StatementRows, cut: Collection[str]) -> dict[int, DetailsBlock]:
    """`cut` names the tables that have lost rows."""
    operators = {row.id("OPERATOR_ID"): row for row in statement[OPERATOR]}
    arguments, predicates, actuals = (
        _by_operator(statement.get(name, []), operators) for name in (ARGUMENT, PREDICATE, ACTUALS)
    )
    has_predicates = _has_predicates(statement) and PREDICATE not in cut
    # The last operator that has arguments may have lost some too.
    last = max(statement.get(ARGUMENT, []), key=lambda row: row.line, default=None)
    blocks = {}
    for id, row in sorted(operators.items()):
        name = row.text("OPERATOR_TYPE").upper()
        if not re.fullmatch(r"\w+", name):
            raise ReadError(f"damaged export: operator {id} has no OPERATOR_TYPE", row.line)
        values = _arguments(arguments[id])
        is_cut = ARGUMENT in cut and (not values or last in arguments[id])
        is_garbled = values.get("TQMERGE", ["TRUE"])[0] not in ("TRUE", "FALSE")
        blocks[id] = DetailsBlock(
            id,
            name,
            row.line,
            {label: text for column, label in COST_COLUMNS.items() if (text := row.printed(column))},
            values,
            _predicates(predicates[id]),
            [],
            eliminates_partitions=any(_applied(item) in ELIMINATES_PARTITIONS for item in predicates[id]),
            shows_arguments=bool(statement.get(ARGUMENT)) and not is_cut and not is_garbled,
            shows_predicates=has_predicates,
            rows_by_partition=_rows_by_partition(actuals[id]),
        )
    _connect(blocks, statement[STREAM])
    return blocks


def _by_operator(rows: list[ExplainRow], operators: Mapping[int, ExplainRow]) -> dict[int, list[ExplainRow]]:
    found: dict[int, list[ExplainRow]] = {id: [] for id in operators}
    for row in rows:
        # The compiler also lists predicates that no operator applies.
        if row.amount("OPERATOR_ID") or row.table != PREDICATE:
            found.get(row.id("OPERATOR_ID"), []).append(row)
    return found


def _has_predicates(statement: StatementRows) -> bool:
    """Whether a predicate that is not listed is known not to exist."""
    rows = statement.get(PREDICATE)
    return rows is not None and all(row.long_text("PREDICATE_TEXT") for row in rows if _applied(row) in APPLIED_AS)


def _arguments(rows: list[ExplainRow]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        value = row.long_text("LONG_ARGUMENT_VALUE") or row.long_text("ARGUMENT_VALUE")
        lines = filter(None, map(str.strip, _TRUTH.get(value.upper(), value).split("\n")))
        values[" ".join(row.text("ARGUMENT_TYPE").upper().split())].extend(lines)
    # A table's rows have no order, but keys are numbered.
    for listed in values.values():
        if all(map(_POSITION.match, listed)):
            listed.sort(key=lambda key: int(key.partition(":")[0]))
    return {name: listed for name, listed in sorted(values.items()) if name and listed}


def _applied(row: ExplainRow) -> str:
    return row.text("HOW_APPLIED").upper()


def _predicates(rows: list[ExplainRow]) -> list[Predicate]:
    found = []
    for row in sorted(
        rows, key=lambda row: (row.number("PREDICATE_ID") or 0, _applied(row), row.text("PREDICATE_TEXT"))
    ):
        if _applied(row) not in ELIMINATES_PARTITIONS | NOT_APPLIED:
            label = APPLIED_AS.get(_applied(row), "Predicate")
            text = sql.one_line(row.long_text("PREDICATE_TEXT"))
            factor = local_figure(row.printed("FILTER_FACTOR")).value
            found.append(Predicate(text, predicate_role(label), label, factor, row.text("SUBQUERY") == "Y"))
    return list(dict.fromkeys(found))


def _rows_by_partition(rows: list[ExplainRow]) -> tuple[RowsRead, ...]:
    counted = (
        RowsRead(int(row.amount("DBPARTITIONNUM") or 0), value)
        for row in rows
        if row.text("ACTUAL_TYPE").upper() in ("CARDINALITY", "")
        and not row.amount("PREDICATE_ID")
        and (value := row.amount("ACTUAL_VALUE")) is not None
    )
    # Exports that were appended to each other repeat rows, and a partition counts once.
    return tuple(sorted(set(counted) if rows and "DBPARTITIONNUM" in rows[0].cells else counted))


def _connect(blocks: Mapping[int, DetailsBlock], streams: list[ExplainRow]) -> None:
    for row in sorted(streams, key=_stream_order):
        source, target = _end(row, "SOURCE"), _end(row, "TARGET")
        # The table that an operator changes counts as its last input.
        reader, source = (source, target) if isinstance(target, ObjectName) else (target, source)
        if not isinstance(reader, int) or reader not in blocks:
            raise ReadError(f"incomplete plan: line {row.line} of {STREAM} leads to no operator of {OPERATOR}")
        blocks[reader].streams.append(_input(row, source, blocks))
    for block in blocks.values():
        if lookup(block.name).kind is Kind.JOIN and len(block.streams) > 1:
            first, second = (_join_side(stream, blocks) for stream in block.streams[:2])
            if (first, second) == ("INNER", "OUTER"):
                block.streams[:2] = block.streams[1::-1]


def _stream_order(row: ExplainRow) -> tuple[bool, float, bool, float]:
    """Without STREAM_ID, the ids tell the order, since they are given depth first."""
    source = row.amount("SOURCE_ID")
    return row.text("TARGET_TYPE").upper() == "D", row.number("STREAM_ID") or 0, source is None, source or 0


def _join_side(stream: DetailsStream, blocks: Mapping[int, DetailsBlock]) -> str | None:
    below = blocks.get(stream.source) if isinstance(stream.source, int) else None
    return below.argument("JN INPUT") if below else None


def _end(row: ExplainRow, end: str) -> int | ObjectName:
    kind = row.text(f"{end}_TYPE").upper()
    if kind == "O":
        return row.id(f"{end}_ID")
    # Here even NULL is a name.
    if kind != "D" or not row.cells["OBJECT_NAME"].strip():
        raise ReadError(f"damaged export: line {row.line} of {STREAM} names neither an operator nor an object")
    return object_name(row.text("OBJECT_SCHEMA"), row.cells["OBJECT_NAME"])


def _input(row: ExplainRow, source: int | ObjectName, blocks: Mapping[int, DetailsBlock]) -> DetailsStream:
    counts = blocks[source].rows_by_partition if isinstance(source, int) and source in blocks else ()
    map_id = row.number("PMID")
    return input_of(
        source,
        rows=row.printed("STREAM_COUNT"),
        # Like the estimates, db2exfmt's actual rows are the mean of the partitions.
        actual_rows=f"{fmean(count.rows for count in counts):g}" if counts else None,
        columns=_column_list(row, "COLUMN_NAMES"),
        place=row.text("SINGLE_NODE"),
        partition_columns=_column_list(row, "PARTITION_COLUMNS"),
        map_id="?" if map_id is None else f"{map_id:.0f}",
    )


def _column_list(row: ExplainRow, column: str) -> str:
    # A spreadsheet takes the leading + for a formula's, and puts = or ' before it.
    text = row.long_text(column).replace("\n", "").lstrip("='+")
    return text and f"+{text}"
