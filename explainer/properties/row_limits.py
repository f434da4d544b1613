"""How early a row limit, such as FETCH FIRST, stops each operator. Printed cardinalities assume no limit."""

from math import prod
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects.vocabulary import RequiredOrder
from explainer.ir import Kind, Operator
from explainer.properties.sources import ColumnTerm
from explainer.sql.expressions import Column, Comparison, Literal, columns_of, conjuncts

if TYPE_CHECKING:
    from explainer.properties import Analysis

GUESSED_LIMIT = 100  # Assumed when the row limit is a parameter.
_MAX_CHARGED_FRACTION = 0.5
_PASSING_ROWS_ON = (Kind.ROOT, Kind.EXCHANGE, Kind.STORAGE_ACCESS, Kind.SCAN, Kind.FETCH, Kind.ROW_BY_ROW, Kind.UNION)


class RowLimits(NamedTuple):
    """By operator id, and only where a limit reaches."""

    work: dict[int, float]  # The fraction of its printed work that is done.
    output: dict[int, float]  # The fraction of its printed rows that is taken.
    runs: dict[int, float]  # The fraction of its runs that take place.
    wanted: dict[int, float]  # The rows that are taken in a run, where that is a count.
    is_guess: bool  # The row limit is a parameter.
    is_priced: bool  # The printed costs already allow for the row limit.


def find_row_limits(analysis: "Analysis") -> RowLimits:
    statement, root = analysis.as_written, analysis.root
    count = statement.rows_wanted
    work, output, runs, taken = dict[int, float](), dict[int, float](), dict[int, float](), dict[int, float]()
    wanted: dict[int, float] = {root.id: count or GUESSED_LIMIT} if statement.first_n else {}
    has_limit = statement.first_n or any(tests_row_numbers(analysis, operator) for operator in analysis.operators)
    is_priced = not has_limit
    for operator in analysis.operators:
        id, rows = operator.id, operator.rows.value
        fraction_done = returned = taken.get(id, 1)
        if (asked := wanted.get(id) or _own_limit(analysis, operator)) and operator is not root:
            asked = wanted[id] = min(asked, rows or asked) if count is None else asked
            fraction_done = min(fraction_done, asked / max(_rows_to_the_end(analysis, operator), asked))
            returned = asked / max(rows or 0, asked)
        streamed, passed = _streamed_inputs(analysis, operator), _counts_passed_on(analysis, operator, asked, count)
        if streamed and streamed[0] in passed:
            limit = passed[streamed[0]]
            fraction_done = min(fraction_done, limit / max(analysis.inputs(operator)[0].rows.value or 0, limit))
        started = runs.get(id, 1)
        if fraction_done * started < 1 and (streamed or not operator.input_ids):
            work[id] = fraction_done * started
        if returned * started < 1:
            output[id] = returned * started
        for below in analysis.inputs(operator):
            if below.id in analysis.structure.shared:
                continue
            charged = _fraction_charged(analysis, operator, below)
            part, is_priced = min(fraction_done if below.id in streamed else 1, charged), is_priced or charged < 1
            if (id, below.id) in analysis.repeats:
                runs[below.id] = started * part
            elif below.id not in analysis.stored:
                runs[below.id], taken[below.id] = started, part
            if below.id in passed:
                wanted[below.id] = passed[below.id]
    if limited := [work[id] for id in root.input_ids if id in work]:
        work[root.id] = limited[0]
    return RowLimits(work, output, runs, wanted, has_limit and count is None, is_priced)


def _own_limit(analysis: "Analysis", operator: Operator) -> float | None:
    """The limit of an inner select shows only in the rows of its top operator."""
    rows = operator.rows.value
    if operator.sort and operator.sort.keeps_first_rows:
        return min(filter(None, (rows, analysis.parents[operator.id].rows.value)), default=None)
    if not rows or rows not in analysis.as_written.inner_limits:
        return None
    reads_sort = operator.kind is Kind.SCAN and any(below.sort for below in analysis.inputs(operator))
    is_grouping = reads_sort and analysis.parents[operator.id].group
    below = analysis.leaves[operator.id].rows.value if reads_sort else _rows_to_the_end(analysis, operator)
    return rows if (below or 0) > 2 * rows and not is_grouping else None


def _rows_to_the_end(analysis: "Analysis", operator: Operator) -> float:
    """The operator right under a limit may print the limit's rows in place of its own."""
    access, factors = analysis.accesses.get(operator.id), [item.filter_factor for item in operator.predicates]
    read, rows, statement = access.rows_read if access else None, operator.rows.value or 0, analysis.as_written
    if not access or read is None or not operator.described or None in factors:
        return rows
    # The FETCH of a list prefetch reapplies the index's predicates, which filter nothing the second time.
    tested = {item.text for below in operator.input_ids[:1] for item in analysis.structure.leaves[below].predicates}
    kept = read * prod(item.filter_factor or 1 for item in access.filters if item.text not in tested)
    is_outermost = statement.first_n and rows == (statement.rows_wanted or round(rows))
    return kept if kept > 2 * rows and rows >= 1 and (is_outermost or rows in statement.inner_limits) else rows


def _streamed_inputs(analysis: "Analysis", operator: Operator) -> list[int]:
    """Its pipelined inputs: those that it stops reading when its own reader stops."""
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


def _counts_passed_on(
    analysis: "Analysis", operator: Operator, asked: float | None, count: int | None
) -> dict[int, float]:
    """The rows that it takes of an input in each run, where that is a count."""
    ids = operator.input_ids
    if operator.join:
        return {id: 1 for id in ids[1:] if operator.join.stops_at_match and (operator.id, id) in analysis.repeats}
    if (operator.group and operator.group.needs_one_row) or _only_tests_existence(operator):
        return dict.fromkeys(ids[-1:], 1)
    if analysis.semantics[operator.id].limits_rows:
        asked = asked or operator.rows.value
    elif tests_row_numbers(analysis, operator):
        asked = count or _last_row_number(operator) or GUESSED_LIMIT
    elif operator is not analysis.root:
        keeps_all = operator.kind in (Kind.EXCHANGE, Kind.STORAGE_ACCESS, Kind.SCAN) and not operator.objects
        asked = asked if keeps_all and not operator.predicates else None
    return dict.fromkeys(ids[:1], asked) if asked else {}


def _only_tests_existence(operator: Operator) -> bool:
    tests = [item.text for item in operator.predicates if item.needs_subquery or "(SELECT" in item.text]
    return len(operator.inputs) == 2 and len(tests) == 1 and tests[0].lstrip("(").startswith(("EXISTS", "NOT EXISTS"))


def _last_row_number(operator: Operator) -> int | None:
    for item in operator.predicates:
        match item.expression:
            case Comparison("<" | "<=", Column(), (Literal(text),)) if text.isascii() and text.isdigit():
                return int(text[:15])
    return None


def tests_row_numbers(analysis: "Analysis", operator: Operator) -> bool:
    """Db2 numbers the rows for an OFFSET or for a count that is a parameter, and a FILTER ends the read."""
    marker = analysis.dialect.row_count_marker
    if operator.kind is not Kind.ROW_BY_ROW or not marker or not operator.predicates or not operator.input_ids:
        return False
    statement = analysis.as_written
    tests = [test for item in operator.predicates for test in conjuncts(item.expression)]
    has_end = any(
        isinstance(test, Comparison) and test.operator in ("<", "<=") and isinstance(test.left, Column)
        for test in tests
    )
    is_asked = any(marker in item.text for item in operator.predicates) or (
        not statement.groups and (statement.numbers_all_rows if statement.has_windows else statement.first_n)
    )
    return (
        has_end
        and is_asked
        and all(_is_computed(analysis, operator, item) for test in tests for item in columns_of(test))
    )


def _is_computed(analysis: "Analysis", operator: Operator, column: Column) -> bool:
    pattern, term = analysis.dialect.computed_column, analysis.columns.term(column, operator.id)
    is_tables = isinstance(term, ColumnTerm) and term.source is not None
    return bool(pattern and pattern.fullmatch(column.name)) or (analysis.as_written.numbers_all_rows and not is_tables)


def _fraction_charged(analysis: "Analysis", operator: Operator, below: Operator) -> float:
    """The optimizer charges an operator only for as much of its input as it takes."""
    own, whole, first = operator.cost.value, below.cost.value, below.first_row_cost or 0
    if not analysis.dialect.costs_add_up or not own or not whole or own > whole * _MAX_CHARGED_FRACTION:
        return 1
    # OPTIMIZE FOR lowers the cost too, but the client may go on reading.
    only_optimizes_for = (
        operator is analysis.root and analysis.as_written.optimizes_for_few and not analysis.as_written.first_n
    )
    if only_optimizes_for or (operator.id, below.id) in analysis.repeats:
        return 1
    return (own - first) / (whole - first) if first < own else own / whole
