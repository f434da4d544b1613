"""A plan as blocks of inputs that could be joined in any order, with the conditions on them and between them."""

from collections.abc import Iterator
from math import log, prod
from typing import NamedTuple

from explainer.ir import JoinType, Kind, ObjectKind, Operator
from explainer.properties import Analysis
from explainer.properties.sources import ColumnTerm, columns_in
from explainer.properties.work import TableUse
from explainer.rules.support.indexes.bounds import Bound, Reader, Test
from explainer.rules.support.reads import PASSING
from explainer.sql.expressions import Expression, columns_of, conjuncts

_MOST_INPUTS = 12  # In a larger join each table is taken alone.


class Input(NamedTuple):
    top: Operator
    use: TableUse | None  # None for a subplan, which is taken as it is.
    follows: frozenset[int]  # An outer join lets it be joined only after these.
    pairing: JoinType


class Condition(NamedTuple):
    text: str
    inputs: frozenset[int]  # Those that it names, by position.
    share: float
    bounds: dict[int, Bound]
    branches: tuple[tuple[Bound, ...], ...]  # Of an OR, for the input that tests it.
    tested_in: frozenset[int]  # The inputs whose own scan or fetch applies it.


class Block(NamedTuple):
    top: Operator
    inputs: list[Input]
    between: list[Operator]  # Its joins, and what only moves or stores their rows.
    conditions: list[Condition]


def find_blocks(analysis: Analysis) -> Iterator[Block]:
    taken: set[int] = set()
    for top in analysis.operators:
        use = analysis.use_at.get(top.id)
        if top.id in taken or not (_is_free_join(top) or (use and use.top is top)):
            continue
        inputs, between = _members(analysis, top)
        taken.update(operator.id for operator in between)
        if len(inputs) <= _MOST_INPUTS and any(item.use for item in inputs):
            taken.update(item.top.id for item in inputs if item.use)
            yield Block(top, inputs, between, _conditions(analysis, inputs, between))


def _is_free_join(operator: Operator) -> bool:
    return bool(operator.join and operator.join.type is not JoinType.FULL and len(set(operator.input_ids)) == 2)


def _removes_duplicates(operator: Operator) -> bool:
    return bool((operator.group and not operator.group.scalar) or (operator.sort and operator.sort.unique))


def _members(analysis: Analysis, top: Operator) -> tuple[list[Input], list[Operator]]:
    leaves, between, pending = list[Operator](), list[Operator](), [top]
    while pending:
        operator = pending.pop()
        passes = operator.kind in (*PASSING, Kind.ROW_BY_ROW) and not operator.objects and len(operator.input_ids) == 1
        if _removes_duplicates(operator):  # The rows of one table can be probed for first, and grouped then.
            passes = len(operator.input_ids) == 1 and analysis.leaves[operator.id].id in analysis.use_at
        is_limited = operator.sort and operator.id in analysis.row_limits.wanted
        if (
            analysis.structure.shared.isdisjoint(operator.input_ids)
            and not is_limited
            and (passes or _is_free_join(operator))
        ):
            between.append(operator)
            pending += reversed(analysis.inputs(operator))
        else:
            leaves.append(operator)
    if len(leaves) > _MOST_INPUTS:
        return [Input(leaf, None, frozenset(), JoinType.INNER) for leaf in leaves], between
    return [_input(analysis, leaf, leaves, between) for leaf in leaves], between


def _input(analysis: Analysis, leaf: Operator, leaves: list[Operator], between: list[Operator]) -> Input:
    is_under, follows, pairing = analysis.structure.is_under, set[int](), JoinType.INNER
    for join in between:
        for side in join.join.type.kept_sides if join.join else ():
            if join.join and is_under(leaf.id, join.input_ids[1 - side]):
                follows.update(at for at, other in enumerate(leaves) if is_under(other.id, join.input_ids[side]))
                pairing = join.join.type
    if pairing is JoinType.INNER and any(_removes_duplicates(item) and is_under(leaf.id, item.id) for item in between):
        pairing = JoinType.SEMI
    use = analysis.use_at.get(leaf.id)
    return Input(
        leaf,
        use if use and use.top is leaf and leaf.objects[0].kind is not ObjectKind.OTHER else None,
        frozenset(follows),
        pairing,
    )


def _conditions(analysis: Analysis, inputs: list[Input], between: list[Operator]) -> list[Condition]:
    found: dict[str, Condition] = {}
    printers: list[tuple[Operator, frozenset[int]]] = [
        (access.operator, frozenset({at})) for at, item in enumerate(inputs) if item.use for access in item.use.accesses
    ]
    for operator, tested_in in (*printers, *((operator, frozenset[int]()) for operator in between)):
        for predicate in operator.predicates:
            parts = list(conjuncts(predicate.expression))
            share = min(1.0, predicate.filter_factor or 1) ** (1 / len(parts))
            for number, part in enumerate(parts):
                named = _named_inputs(analysis, inputs, operator, part) | tested_in
                # On one input, a join's condition may only say which rows find a match.
                if tested_in or len(named) > 1:
                    condition = Condition(predicate.text, named, share, {}, (), tested_in)
                    found.setdefault(
                        f"{sorted(named)} {number} {predicate.text}",
                        _with_bounds(analysis, inputs, operator, part, condition),
                    )
    conditions = list(found.values())
    for at, item in enumerate(inputs):
        conditions = (
            _calibrated(analysis, item.use, at, _with_ranges_joined(conditions, at)) if item.use else conditions
        )
    return conditions


def _named_inputs(analysis: Analysis, inputs: list[Input], operator: Operator, part: Expression) -> frozenset[int]:
    """A column from outside the block is a constant to it."""
    named: set[int] = set()
    for printed in columns_of(part):
        term = analysis.columns.term(printed, operator.id)
        sources = [column.source for column in columns_in(term)]
        if None in sources or not sources:  # A subplan's own column, such as one of a list of values.
            named.update(at for at, item in enumerate(inputs) if not item.use)
        for source in (source for source in sources if source is not None):
            reader = analysis.columns.sources.all[source].readers[0]
            named.update(at for at, item in enumerate(inputs) if analysis.structure.is_under(reader, item.top.id))
    return frozenset(named)


def _with_bounds(
    analysis: Analysis, inputs: list[Input], operator: Operator, part: Expression, condition: Condition
) -> Condition:
    for at in condition.inputs:
        if use := inputs[at].use:
            reader = Reader(analysis, use.source, operator.id)
            if bound := reader.bound(part):
                condition.bounds[at] = bound
            elif at in condition.tested_in:
                condition = condition._replace(branches=reader.branches(part))
    return condition


def _with_ranges_joined(conditions: list[Condition], at: int) -> list[Condition]:
    """The two ends of a range are not independent: each leaves out rows that the other keeps."""
    ends = {(item.bounds[at], item.inputs): item for item in conditions if at in item.bounds}
    for (bound, inputs), lower in list(ends.items()):
        upper = ends.get((bound._replace(test=Test.UPPER), inputs))
        if bound.test is Test.LOWER and upper:
            overlap = lower.share + upper.share - 1
            share = overlap if overlap > 0 else lower.share * upper.share
            both = lower._replace(share=share, bounds={at: bound._replace(test=Test.RANGE)})
            conditions = [both if item is lower else item for item in conditions if item is not upper]
    return conditions


def _calibrated(analysis: Analysis, use: TableUse, at: int, conditions: list[Condition]) -> list[Condition]:
    """The optimizer's row count is better than the product of its filter factors, so these are made to agree."""
    own = [item for item in conditions if at in item.tested_in]
    kept = (analysis.in_all(use.top, use.top.rows.value) or 0) / (analysis.runs[use.top.id] or 1)
    product = prod(item.share for item in own)
    if not kept or not use.size or use.stops_early or (kept <= 1 and product * use.size <= 1):
        return conditions
    ranges = [item for item in own if at in item.bounds and item.bounds[at].test is Test.RANGE]
    loose = ranges or [item for item in own if at in item.bounds or item.branches]
    theirs = prod(item.share for item in loose)
    target = min(1.0, kept / use.size * theirs / product) if product else 0
    if not loose or not target:
        return conditions

    def fitted(item: Condition) -> Condition:
        weight = log(item.share) / log(theirs) if theirs < 1 else 1 / len(loose)
        return item._replace(share=target**weight)

    return [fitted(item) if any(item is other for other in loose) else item for item in conditions]


def column_of(analysis: Analysis, expression: Expression, at: int | None) -> ColumnTerm | None:
    term = analysis.columns.term(expression, at)
    return term if isinstance(term, ColumnTerm) and term.source is not None else None
