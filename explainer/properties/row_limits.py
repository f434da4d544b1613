"""How far a row limit lets each operator go. A plan prints its rows for reading to the end."""

from math import prod
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects.vocabulary import RequiredOrder
from explainer.ir import Kind, Operator
from explainer.sql.expressions import Column, Comparison, columns_of, conjuncts

if TYPE_CHECKING:
    from explainer.properties import Analysis

_PAGE = 100  # Taken for a count that is a parameter.
_CLEARLY_LESS = 0.5
_PASSING_ROWS_ON = (Kind.ROOT, Kind.EXCHANGE, Kind.STORAGE_ACCESS, Kind.SCAN, Kind.FETCH, Kind.ROW_BY_ROW, Kind.UNION)


class RowLimits(NamedTuple):
    """By operator id, and only where a limit reaches."""

    work: dict[int, float]  # The share of its printed work that is done.
    output: dict[int, float]  # The share of its printed rows that is taken.
    wanted: dict[int, float]  # The rows that are taken, where that is a count.
    is_guess: bool  # A count is a parameter.
    is_priced: bool  # The printed costs allow for it.


def find_row_limits(analysis: "Analysis") -> RowLimits:
    statement = analysis.as_written
    count = statement.rows_wanted
    work, output, is_priced = dict[int, float](), dict[int, float](), False
    wanted: dict[int, float] = {analysis.root.id: count or _PAGE} if statement.first_n else {}
    for operator in analysis.operators:
        id, rows = operator.id, operator.rows.value
        share, asked = output.get(id, 1), wanted.get(id)
        if asked and operator is not analysis.root:
            asked = wanted[id] = min(asked, rows or asked) if count is None else asked
            share = min(share, asked / max(_rows_to_the_end(analysis, operator), asked))
            output[id] = asked / max(rows or 0, asked)
        streamed, passed = _streamed_inputs(analysis, operator), _count_passed_on(analysis, operator, asked, count)
        if passed and streamed:
            share = min(share, passed / max(analysis.inputs(operator)[0].rows.value or 0, passed))
        if share < 1 and (streamed or not operator.input_ids):
            work[id] = share
        for below in analysis.inputs(operator):
            if below.id in analysis.structure.shared:
                continue
            charged = _share_by_cost(analysis, operator, below)
            part, is_priced = min(share if below.id in streamed else 1, charged), is_priced or charged < 1
            if passed and below.id == operator.input_ids[0]:
                wanted[below.id] = passed
            if part < 1:
                output[below.id] = part
    return RowLimits(work, output, wanted, bool(wanted) and count is None, is_priced)


def _rows_to_the_end(analysis: "Analysis", operator: Operator) -> float:
    """The operator right under a limit may print the limit's rows in place of its own."""
    access, factors = analysis.accesses.get(operator.id), [item.filter_factor for item in operator.predicates]
    read = access.rows_read if access else None
    if not access or read is None or not operator.described or None in factors:
        return operator.rows.value or 0
    # A list prefetch tests its index's keys again, which then keep every row.
    tested = {item.text for below in operator.input_ids[:1] for item in analysis.structure.leaves[below].predicates}
    kept = read * prod(item.filter_factor or 1 for item in access.filters if item.text not in tested)
    rows, count = operator.rows.value or 0, analysis.as_written.rows_wanted
    return kept if kept > 2 * rows and rows >= 1 and rows == (count or round(rows)) else rows


def _streamed_inputs(analysis: "Analysis", operator: Operator) -> list[int]:
    """Those that it reads only as far as it is read itself."""
    semantics, ids = analysis.semantics[operator.id], operator.input_ids
    if operator.join:
        return ids[:1] if semantics.builds_hash_table or semantics.cross_product else ids
    if operator.group:
        return ids if semantics.required_order is not RequiredOrder.NOTHING else []
    if operator.kind not in _PASSING_ROWS_ON:
        return []
    has_stream = operator.kind is not Kind.SCAN or not operator.objects
    subqueries = [id for id in ids if (operator.id, id) in analysis.repeats]
    return ids if operator.kind is Kind.UNION else ids[: int(has_stream)] + subqueries


def _count_passed_on(analysis: "Analysis", operator: Operator, asked: float | None, count: int | None) -> float | None:
    if operator.group and operator.group.needs_one_row:
        return 1
    if analysis.semantics[operator.id].limits_rows:
        return asked or operator.rows.value
    if _tests_row_numbers(analysis, operator):
        return count or _PAGE
    keeps_all = operator.kind in (Kind.EXCHANGE, Kind.STORAGE_ACCESS, Kind.SCAN) and not operator.objects
    return asked if operator is analysis.root or (keeps_all and not operator.predicates) else None


def _tests_row_numbers(analysis: "Analysis", operator: Operator) -> bool:
    """Db2 numbers the rows for an OFFSET or for a count that is a parameter, and a FILTER ends the read."""
    computed, marker = analysis.dialect.computed_column, analysis.dialect.row_count_marker
    if operator.kind is not Kind.ROW_BY_ROW or not computed or not operator.predicates or not operator.input_ids:
        return False
    tests = [test for item in operator.predicates for test in conjuncts(item.expression)]
    has_end = any(
        isinstance(test, Comparison) and test.operator in ("<", "<=") and isinstance(test.left, Column)
        for test in tests
    )
    is_asked = any(marker and marker in item.text for item in operator.predicates) or (
        analysis.as_written.first_n and not analysis.as_written.groups and not analysis.as_written.has_windows
    )
    return has_end and is_asked and all(computed.fullmatch(item.name) for test in tests for item in columns_of(test))


def _share_by_cost(analysis: "Analysis", operator: Operator, below: Operator) -> float:
    """The optimizer charges an operator only for as much of its input as it takes."""
    own, whole, first = operator.cost.value, below.cost.value, below.first_row_cost or 0
    if not analysis.dialect.costs_add_up or not own or not whole or own > whole * _CLEARLY_LESS:
        return 1
    # OPTIMIZE FOR lowers the cost too, but the client may go on reading.
    only_hopes = operator is analysis.root and analysis.as_written.optimizes_for_few and not analysis.as_written.first_n
    if only_hopes or (operator.id, below.id) in analysis.repeats:
        return 1
    return (own - first) / (whole - first) if first < own else own / whole
