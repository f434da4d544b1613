"""Whether a join's conditions can pair the keys that its inputs are distributed on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from explainer.ir import JoinType, Operator, Shows
from explainer.properties.cross_products import may_refer_outside
from explainer.properties.sources import ColumnTerm, Computed, Naming, Term, columns_in
from explainer.sql.expressions import Call, Comparison, Expression, Not, conjuncts, equality

if TYPE_CHECKING:
    from explainer.properties import Analysis

_NULL_SUPPLIED = {JoinType.LEFT: 1, JoinType.RIGHT: 0}
_REPLACE_NULLS = frozenset({"CASE", "COALESCE", "DECODE", "IFNULL", "NVL", "NVL2", "VALUE"})


def equal_or_null(analysis: "Analysis", key: Term, at: int) -> list[Term]:
    """The key, and the columns that outer joins below have set equal to it, or else to null."""
    found, equalities = [key], analysis.equalities
    for join in reversed(_subtree(analysis, at)):
        side = _NULL_SUPPLIED.get(join.join.type) if join.join and len(join.input_ids) > 1 else None
        if side is None:
            continue
        kept, supplied = join.input_ids[1 - side], join.input_ids[side]
        lookups = _subtree(analysis, supplied) if analysis.semantics[join.id].repeats_inner and side else []
        applying = (join, *(below for below in lookups if equalities.regions[below.id] == supplied))
        pairs = [pair for item in applying for pair, holds in equalities.stated[item.id] if holds or item is join]
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            is_supplied = not any(analysis.columns.is_foreign(column, supplied) for column in columns_in(other))
            is_key = any(equalities.are_equal(known, one, kept) for known in found)
            if is_supplied and is_key and other not in found and _keeps_nulls(other):
                found.append(other)
    return found


def _keeps_nulls(term: Term) -> bool:
    match term:
        case Computed(name) if name in _REPLACE_NULLS:
            return False
    return any(columns_in(term))


def matches_nulls(analysis: "Analysis", join: Operator) -> bool:
    """Whether it has an IS NOT DISTINCT FROM, itself or in its lookups."""
    lookups = _subtree(analysis, join.input_ids[1]) if analysis.semantics[join.id].repeats_inner else []
    return any(
        isinstance(conjunct, Call) and conjunct.name == "IS NOT DISTINCT FROM"
        for operator in (join, *lookups)
        for predicate in operator.predicates
        for conjunct in conjuncts(predicate.expression)
    )


def cannot_pair(analysis: "Analysis", join: Operator, left: Term, right: Term) -> bool:
    """Whether the text shows all the join's conditions, and none that could be an equality names one of the keys."""
    possible = analysis.possibilities
    if not _shows_conditions(analysis, join) or all(map(possible.may_be_constant, (left, right), join.input_ids)):
        return False
    if _is_traced(left) and _is_traced(right) and possible.may_be_equal(left, right, join.id):
        return False
    named = list(_pairing_columns(analysis, join))
    return not named or any(
        _is_traced(key)
        and not any(possible.may_be_equal(own, column, at) for own in columns_in(key) for column in named)
        for key, at in zip((left, right), join.input_ids, strict=False)
    )


def _is_traced(term: Term) -> bool:
    columns = list(columns_in(term))
    return bool(columns) and all(column.naming is not Naming.BLOCK for column in columns)


def _subtree(analysis: "Analysis", top: int) -> list[Operator]:
    span = analysis.structure.span(top)
    return analysis.operators[span.start : span.stop]


def _shows_conditions(analysis: "Analysis", join: Operator) -> bool:
    if Shows.PREDICATES not in analysis.plan.shows or analysis.possibilities.lost_predicates:
        return False
    if not analysis.semantics[join.id].repeats_inner:
        return bool(join.predicates)  # A hash or merge join has one, so without it the text is silent.
    return not any(map(may_refer_outside, _subtree(analysis, join.input_ids[1])))


def _pairing_columns(analysis: "Analysis", join: Operator) -> Iterator[ColumnTerm]:
    """Those of each condition that may set something of one input equal to something of the other."""
    is_foreign, inner = analysis.columns.is_foreign, join.input_ids[1]
    lookups = _subtree(analysis, inner) if analysis.semantics[join.id].repeats_inner else []
    above = [op for op in analysis.operators if op is not join and analysis.structure.is_under(join.id, op.id)]
    higher = {operator.id for operator in above}
    for operator in (join, *lookups, *above):
        for columns in _possible_equalities(analysis, operator):
            if operator is join or (
                len(columns) > 1
                and not any(all(is_foreign(column, side) for column in columns) for side in join.input_ids[:2])
                and not (operator.id in higher and any(is_foreign(column, join.id) for column in columns))
            ):
                yield from columns


def _possible_equalities(analysis: "Analysis", operator: Operator) -> Iterator[list[ColumnTerm]]:
    """An OR, a function or text that is not understood may hide one."""
    for predicate in operator.predicates:
        for conjunct in conjuncts(predicate.expression):
            if not _is_inequality(conjunct):
                yield list(columns_in(analysis.columns.term(conjunct, operator.id)))


def _is_inequality(condition: Expression) -> bool:
    match condition:
        case Comparison():
            return not equality(condition)
        case Not(term):
            return bool(equality(term))
    return isinstance(condition, Call) and condition.name == "IS DISTINCT FROM"
