"""Which joins have a predicate, and which pair every row with every row."""

from math import prod
from typing import TYPE_CHECKING

from explainer.ir import Kind, ObjectKind, Operator, Shows
from explainer.sql.expressions import columns_of

if TYPE_CHECKING:
    from explainer.properties import Analysis

_MIN_FRACTION_OF_PAIRS = 0.9
# These may be given the outer row's values with no predicate to show it.
_MAY_REFER_OUTSIDE = (Kind.SHIP, Kind.VALUES, Kind.WRITE, Kind.OTHER)


def join_predicates(analysis: "Analysis") -> dict[int, bool]:
    """Whether each join has one, itself or on its inner side. Absent where the text does not settle it."""
    joins = [operator for operator in analysis.operators if operator.join and len(operator.input_ids) == 2]
    if not joins or Shows.PREDICATES not in analysis.plan.shows:
        return {}
    found = {join.id: True for join in joins if join.predicates}
    loops = [join for join in joins if not join.predicates and analysis.semantics[join.id].repeats_inner]
    if loops and analysis.is_fully_described:
        correlated = _correlated_subtrees(analysis)
        found |= {join.id: answer for join in loops if (answer := correlated[join.input_ids[1]]) is not None}
    hashed = (join for join in joins if analysis.semantics[join.id].builds_hash_table)
    return found | {join.id: False for join in hashed if join.described and not join.predicates}


def returns_all_pairs(analysis: "Analysis", join: Operator) -> bool:
    pairs = prod(side.rows.value or 0 for side in analysis.inputs(join))
    return join.rows.value is not None and join.rows.value >= pairs * _MIN_FRACTION_OF_PAIRS


def _correlated_subtrees(analysis: "Analysis") -> dict[int, bool | None]:
    """Whether each subtree refers to a table read before it. Without unique aliases, None if it has any predicate."""
    positions = {operator.id: position for position, operator in enumerate(analysis.operators)}
    readers = {
        item.alias: positions[operator.id]
        for operator in reversed(analysis.operators)
        for item in operator.objects
        if analysis.dialect.numbered_alias
    }
    earliest: dict[int, int] = {}
    doubtful: dict[int, bool] = {}
    for operator in analysis.bottom_up:
        columns = (column for predicate in operator.predicates for column in columns_of(predicate.expression))
        named = [readers.get(column.qualifier[-1]) for column in columns if column.qualifier]
        below = operator.input_ids
        earliest[operator.id] = min(
            [positions[operator.id], *(at for at in named if at is not None), *(earliest.get(id, 0) for id in below)]
        )
        doubtful[operator.id] = (
            None in named
            or _hides_references(analysis, operator)
            or any(doubtful.get(id, True) or id in analysis.structure.shared for id in below)
        )
    return {id: True if at < positions[id] else None if doubtful[id] else False for id, at in earliest.items()}


def _hides_references(analysis: "Analysis", operator: Operator) -> bool:
    if may_refer_outside(operator):
        return True
    is_keyed = operator.scan is not None and (operator.scan.hides_predicates or operator.scan.whole is False)
    return not analysis.dialect.numbered_alias and (bool(operator.predicates) or is_keyed)


def may_refer_outside(operator: Operator) -> bool:
    return operator.kind in _MAY_REFER_OUTSIDE or any(item.kind is ObjectKind.OTHER for item in operator.objects)
