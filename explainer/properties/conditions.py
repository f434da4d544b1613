"""The equalities that each operator's predicates state, and how far up each of them holds."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from explainer.dialects.vocabulary import Semantics
from explainer.ir import JoinType, Kind, Operator, Role
from explainer.properties.structure import Structure
from explainer.sql.expressions import Expression
from explainer.sql.terms import conjuncts, equality

_CONDITIONAL = (Role.RANGE_START, Role.RANGE_END, Role.ALTERNATIVE)
# The inputs whose equalities and constants hold of a join's output too. The others get nulls, or are left out.
_SIDES_PASSED_ON = {
    JoinType.INNER: (0, 1),
    JoinType.SEMI: (0, 1),
    JoinType.LEFT: (0,),
    JoinType.ANTI: (0,),
    JoinType.RIGHT: (1,),
    JoinType.RIGHT_ANTI: (1,),
    JoinType.FULL: (),
    JoinType.UNKNOWN: (),
}


class Condition(NamedTuple):
    left: Expression
    right: Expression
    holds_of_output: bool  # False for an outer join's, since rows that fail it are kept.


def conditions_of(operator: Operator) -> Iterator[Condition]:
    is_outer = operator.join is not None and len(_SIDES_PASSED_ON[operator.join.type]) < 2
    for conjunct in _conjuncts(operator):
        if pair := equality(conjunct):
            yield Condition(*pair, not is_outer)


def _conjuncts(operator: Operator) -> Iterator[Expression]:
    alternatives: list[list[Expression]] = []
    ends: dict[Role, list[Expression]] = {}
    for predicate in operator.predicates:
        found = conjuncts(predicate.expression)
        if predicate.role is Role.ALTERNATIVE:
            alternatives.append(list(found))
        elif predicate.role in _CONDITIONAL:
            ends.setdefault(predicate.role, []).extend(found)
        else:
            yield from found
    for lists in (alternatives, list(ends.values())):
        common = set.intersection(*map(set, lists)) if lists else set()
        yield from (conjunct for first in lists[:1] for conjunct in first if conjunct in common)


def find_regions(structure: Structure, semantics: Mapping[int, Semantics]) -> dict[int, int]:
    """For each operator, the highest one whose output still has its equalities and constants."""
    tops = {structure.root.id: structure.root.id}
    for operator in structure.operators:
        for side, id in enumerate(operator.input_ids):
            if operator.join:
                passed_on = side in _SIDES_PASSED_ON[operator.join.type]
            else:
                passed_on = operator.kind is not Kind.UNION and not semantics[operator.id].adds_subtotals
            tops.setdefault(id, tops[operator.id] if passed_on else id)
    return tops
