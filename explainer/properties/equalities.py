"""Which columns of each stream are proven to be equal or constant.

Like order, these facts flow up. A stream has those of its inputs and of its operator's own predicates, but they stop at
the null-supplied side of an outer join, and a union keeps only what holds in every leg.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import NamedTuple

from explainer.dialects.vocabulary import Semantics
from explainer.ir import JoinType, Kind, Operator, Role
from explainer.properties.columns import Columns
from explainer.properties.sources import ColumnTerm, Computed, Term, UnionTerm, Value, columns_in, is_ambiguous
from explainer.properties.structure import Structure
from explainer.sql.expressions import Expression, conjuncts, equality
from explainer.sql.statement import Statement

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


class EqualityCondition(NamedTuple):
    left: Expression
    right: Expression
    holds_of_output: bool  # False for an outer join's, since rows that fail it are kept.


def conditions_of(operator: Operator) -> Iterator[EqualityCondition]:
    is_outer = operator.join is not None and len(_SIDES_PASSED_ON[operator.join.type]) < 2
    for conjunct in _conjuncts(operator):
        if pair := equality(conjunct):
            yield EqualityCondition(*pair, not is_outer)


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


TermPair = tuple[Term, Term]


class _History:
    """Classes of equal terms that remember when each fact was added, so that no stream needs a copy of its own."""

    def __init__(self) -> None:
        self._links: dict[Term, tuple[Term, float]] = {}
        self._sizes: dict[Term, int] = {}
        self._values: dict[Term, tuple[Term, float]] = {}

    def find(self, term: Term, time: float) -> Term:
        while (link := self._links.get(term)) and link[1] <= time:
            term = link[0]
        return term

    def value(self, term: Term, time: float) -> Term | None:
        value, since = self._values.get(self.find(term, time), (None, 0))
        return value if since <= time else None

    def fix(self, term: Term, value: Term, time: float) -> None:
        self._values.setdefault(self.find(term, time), (value, time))

    def equate(self, one: Term, other: Term, time: float) -> None:
        small, large = sorted((self.find(one, time), self.find(other, time)), key=lambda t: self._sizes.get(t, 1))
        if small != large:
            self._links[small] = (large, time)
            self._sizes[large] = self._sizes.get(large, 1) + self._sizes.get(small, 1)
            if small in self._values:
                self.fix(large, self._values[small][0], time)


class Equalities:
    """Every question is about the output of the operator `at`."""

    def __init__(
        self, structure: Structure, semantics: Mapping[int, Semantics], columns: Columns, statement: Statement
    ) -> None:
        self._structure = structure
        self._columns = columns
        self.regions = find_regions(structure, semantics)
        self.stated: dict[int, list[tuple[TermPair, bool]]] = {}  # Each operator's own, and if it holds of the output.
        self._histories = {top: _History() for top in set(self.regions.values())}
        self._times = {operator.id: time for time, operator in enumerate(structure.bottom_up)}
        # Terms that equal a value from outside the operator's subtree, which is fixed for each of its runs.
        self._correlated: dict[int, list[TermPair]] = {}
        self._legs: dict[int, int] = {}  # For each operator under a union, the top of its leg.
        for operator in structure.operators:
            for id in operator.input_ids:
                if operator.kind is Kind.UNION or operator.id in self._legs:
                    self._legs.setdefault(id, id if operator.kind is Kind.UNION else self._legs[operator.id])
        for operator in structure.bottom_up:
            self._derive(operator, statement)

    def _derive(self, operator: Operator, statement: Statement) -> None:
        id, term = operator.id, self._columns.term
        stated = [((term(a, id), term(b, id)), holds) for a, b, holds in conditions_of(operator)]
        if operator is self._structure.root:
            # Whichever operator applies them, or a remote server, the statement's conditions hold of its result.
            pairs = filter(None, map(equality, statement.conditions))
            stated += [((term(left, None), term(right, None)), True) for left, right in pairs]
        self.stated[id] = stated
        certain = [pair for pair, holds in stated if holds and not any(map(is_ambiguous, pair))]
        inherited = (pair for below in operator.input_ids for pair in self._correlated.get(below, ()))
        both_ways = (*inherited, *certain, *(pair[::-1] for pair in certain))
        self._correlated[id] = [(own, outer) for own, outer in both_ways if self._is_outer_value(outer, id)]
        history, time = self._histories[self.regions[id]], self._times[id]
        for left, right in certain:
            history.equate(left, right, time)
        # Twice, since one condition can fix the operand of another.
        for side in [side for pair in certain for side in pair if not isinstance(side, ColumnTerm)] * 2:
            if value := self._own_value(side, id):
                history.fix(side, value, time)

    def _is_outer_value(self, term: Term, at: int) -> bool:
        columns = list(columns_in(term))
        return bool(columns) and all(self._columns.is_foreign(column, at) for column in columns)

    def _own_value(self, term: Term, at: int) -> Term | None:
        match term:
            case Value():
                return term
            case Computed(_, operands, True) if all(self.value(operand, at) for operand in operands):
                return term
            case UnionTerm(legs):
                values = {self.value(leg, self.leg_of([leg], at)) for leg in legs}
                return values.pop() if len(values) == 1 else None
        return None

    def leg_of(self, terms: Iterable[Term], at: int) -> int:
        """The top of the union's leg that these terms come from, or `at` where that is not known."""
        for term in terms:
            for column in columns_in(term) if not isinstance(term, UnionTerm) else ():
                if column.source is not None:
                    return self._legs.get(self._columns.sources.all[column.source].readers[0], at)
        return at

    def value(self, term: Term, at: int) -> Term | None:
        return self._histories[self.regions[at]].value(term, self._times[at]) or self._own_value(term, at)

    def is_constant(self, term: Term, at: int) -> bool:
        """Whether it has one value in each run of the operator."""
        return bool(self.value(term, at)) or any(self.are_equal(term, own, at) for own, _ in self._correlated[at])

    def are_equal(self, one: Term, other: Term, at: int) -> bool:
        if is_ambiguous(one) or is_ambiguous(other):
            return False
        history = self._histories[self.regions[at]]
        # A stream cannot hold a column of another branch: that is the name of one that is equal to it higher up.
        time = inf if self._is_outer_value(one, at) or self._is_outer_value(other, at) else self._times[at]
        if history.find(one, time) == history.find(other, time):
            return True
        if isinstance(one, UnionTerm) and isinstance(other, UnionTerm) and len(one.legs) == len(other.legs):
            return all(self.are_equal(*pair, self.leg_of(pair, at)) for pair in zip(one.legs, other.legs, strict=True))
        return False

    def follows(self, term: Term, others: list[Term], at: int) -> bool:
        """Whether rows that agree on the others agree on this term too."""
        if self.is_constant(term, at) or any(self.are_equal(term, other, at) for other in others):
            return True
        if isinstance(term, Computed) and term.follows_operands:
            return all(self.follows(operand, others, at) for operand in term.operands)
        return False

    def are_matched(self, join: Operator, left: Term, right: Term) -> bool:
        """Whether the join pairs only rows in which these are equal."""
        left_id, right_id = join.input_ids[:2]
        if self.are_equal(left, right, join.id) or self.are_equal(left, right, right_id):
            return True
        pairs = [pair for pair, _ in self.stated[join.id]]
        return any(
            self.are_equal(left, one, left_id) and self.are_equal(right, other, right_id)
            for one, other in (*pairs, *(pair[::-1] for pair in pairs))
        )
