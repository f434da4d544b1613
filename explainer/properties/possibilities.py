"""Which columns of a stream may be equal or constant without the text proving it.

A mismatch is a fault only if none of these would excuse it: a predicate that is applied higher up or at a remote
source, one that the text does not print, or a name that more than one source could have.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from explainer.dialects.vocabulary import Dialect, OutputOrder, Semantics
from explainer.ir import Operator, Shows
from explainer.properties.columns import Columns
from explainer.properties.equalities import Equalities
from explainer.properties.placement import Placement
from explainer.properties.sources import (
    ColumnTerm,
    Computed,
    Naming,
    Term,
    UnionTerm,
    Value,
    columns_in,
    involves_expression,
)
from explainer.properties.structure import Structure
from explainer.sql.expressions import Column, equality, is_constant
from explainer.sql.statement import read_statement


class _Link(NamedTuple):
    start: Term
    end: Term
    origin: Operator
    holds_of_output: bool


class Possibilities:
    """Every question is about the output of the operator `at`, or about its inputs as it sees them."""

    def __init__(
        self,
        structure: Structure,
        dialect: Dialect,
        semantics: Mapping[int, Semantics],
        placements: Mapping[int, Placement],
        columns: Columns,
        equalities: Equalities,
    ) -> None:
        self._structure = structure
        self._dialect = dialect
        self._placements = placements
        self._columns = columns
        self._equalities = equalities
        self._by_term: dict[Term, list[_Link]] = defaultdict(list)
        self._by_name: dict[str, list[ColumnTerm]] = defaultdict(list)
        self._unsourced: dict[str, list[ColumnTerm]] = defaultdict(list)
        self._reached: dict[tuple[Term, int], set[Term]] = {}
        for operator in structure.operators:
            for (left, right), holds in (*equalities.stated[operator.id], *self._remote_conditions(operator)):
                self._add(_Link(left, right, operator, holds))
                self._add(_Link(right, left, operator, holds))
        self._one_row_inputs = [
            below.id
            for join in structure.operators
            for side, below in enumerate(structure.inputs(join) if join.join else ())
            if _may_be_one_row(below, semantics[below.id]) and not (side and semantics[join.id].repeats_inner)
        ]
        # A predicate in details that are cut off could explain any difference between keys.
        self.lost_predicates = Shows.PREDICATES in structure.plan.shows and any(
            not operator.described and not operator.exchange and operator is not structure.root
            for operator in structure.operators
        )
        # So could one of a text that shows keys but no predicates, or that a join of an unknown type passes on.
        self.lost_predicates |= (
            Shows.KEYS in structure.plan.shows and Shows.PREDICATES not in structure.plan.shows
        ) or any(not operator.shows_variant for operator in structure.operators)
        # Or one that is only counted, or that a join or a source applies.
        self.lost_predicates |= Shows.PREDICATES not in structure.plan.shows and any(
            operator.described and (operator.join or operator.ship or _hides_predicates(operator))
            for operator in structure.operators
        )

    def _add(self, link: _Link) -> None:
        if isinstance(link.start, ColumnTerm) and link.start not in self._by_term:
            self._by_name[link.start.name].append(link.start)
            if link.start.source is None:
                self._unsourced[link.start.name].append(link.start)
        self._by_term[link.start].append(link)

    def _remote_conditions(self, operator: Operator) -> Iterator[tuple[tuple[Term, Term], bool]]:
        """A source's columns mostly have the names of the nickname's."""
        remote = read_statement(operator.ship.statement).conditions if operator.ship else ()
        source = self._columns.sources.read_by.get(operator.id) if len(operator.objects) == 1 else None
        naming = Naming.BLOCK if source is None else Naming.SOURCE
        for pair in filter(None, map(equality, remote)):
            if all(isinstance(side, Column) or is_constant(side) for side in pair):
                left, right = (
                    ColumnTerm(side.name, naming, source) if isinstance(side, Column) else Value("", -operator.id)
                    for side in pair
                )
                yield (left, right), True

    def _applies(self, link: _Link, at: int) -> bool:
        structure, regions, origin = self._structure, self._equalities.regions, link.origin.id
        if not link.holds_of_output:
            # An outer join's condition says nothing of the rows that it keeps, only of those that it looks up.
            if origin == at:
                return not isinstance(link.end, Value)
            return structure.is_under(at, origin) and regions[at] != regions[origin]
        stops_below = structure.is_under(origin, at) and regions[origin] != regions[at]
        # Two columns of a null-supplied side stay alike, since they become null together.
        ends = (link.start, link.end)
        stay_alike = all(
            isinstance(end, ColumnTerm) and not self._columns.is_foreign(end, regions[origin]) for end in ends
        )
        return not stops_below or stay_alike or any(structure.is_under(origin, top) for top in structure.shared)

    def _equals(self, term: Term, at: int) -> set[Term]:
        if (term, at) not in self._reached:
            reached, pending = {term}, [term]
            while pending:
                for name in self._other_names(pending.pop()):
                    ends = {link.end for link in self._by_term.get(name, ()) if self._applies(link, at)} - reached
                    reached |= ends
                    pending.extend(ends)
            self._reached[term, at] = reached
        return self._reached[term, at]

    def _other_names(self, term: Term) -> list[Term]:
        if not isinstance(term, ColumnTerm) or self._columns.is_never_equated(term):
            return [term]
        by_index = term.source is not None and self._columns.sources.has_index_joins
        namesakes = (self._by_name if term.source is None or by_index else self._unsourced).get(term.name, ())
        return [term, *(other for other in namesakes if other != term and self._columns.may_be_same(term, other))]

    def may_be_equal(self, one: Term, other: Term, at: int) -> bool:
        if _is_block(one) or _is_block(other) or self._unions_may_be_equal(one, other, at):
            return True
        equals = self._equals(one, at)
        if other in equals or not isinstance(other, ColumnTerm):
            return other in equals
        columns = (term for term in equals if isinstance(term, ColumnTerm))
        return any(_is_block(column) or self._columns.may_be_same(column, other) for column in columns)

    def _unions_may_be_equal(self, one: Term, other: Term, at: int) -> bool:
        if isinstance(one, UnionTerm) and isinstance(other, UnionTerm) and len(one.legs) == len(other.legs):
            return all(
                involves_expression(*pair) or self.may_be_equal(*pair, self._equalities.leg_of(pair, at))
                for pair in zip(one.legs, other.legs, strict=True)
            )
        # Two spellings of a union of many legs, or its column under one leg's name.
        is_union = isinstance(one, UnionTerm) or isinstance(other, UnionTerm)
        return is_union and any(self._columns.may_be_same(a, b) for a in columns_in(one) for b in columns_in(other))

    def may_be_constant(self, term: Term, at: int) -> bool:
        if self._equalities.is_constant(term, at):
            return True
        return any(self._may_have_one_value(equal, at, equal != term) for equal in self._equals(term, at))

    def _may_have_one_value(self, term: Term, at: int, is_equated: bool) -> bool:
        match term:
            case Value():
                return True
            case UnionTerm(legs):
                scopes = [self._equalities.leg_of([leg], at) for leg in legs]
                values = {self._equalities.value(leg, scope) for leg, scope in zip(legs, scopes, strict=True)}
                literals = {value for value in values if isinstance(value, Value) and not value.origin}
                return len(literals) <= 1 and all(map(self.may_be_constant, legs, scopes))
            case Computed(_, operands, True):
                return all(self._operand_may_be_constant(operand, at) for operand in operands)
            case Computed() | ColumnTerm(_, Naming.BLOCK):
                # The result of a scalar subquery, or a value of an outer row.
                return is_equated and (bool(self._one_row_inputs) or self._placements[at].repeated)
        return any(self._may_fix(source, term.name, at) for source in self._columns.possible_sources(term))

    def _operand_may_be_constant(self, operand: Term, at: int) -> bool:
        # Not by way of another expression, which could lead back to this one.
        equals = (equal for equal in self._equals(operand, at) if isinstance(equal, Value | ColumnTerm))
        return any(self._may_have_one_value(term, at, False) for term in (operand, *equals))

    def _may_fix(self, source: int, name: str, at: int) -> bool:
        reader = self._structure.plan.operators[self._columns.sources.all[source].readers[0]]
        if name == self._dialect.salt_column:
            here, there = self._placements[at], self._placements[reader.id]
            if here.fragment == there.fragment and here.many is not False:
                return True
        if _hides_predicates(reader):
            return True
        return any(self._structure.is_under(reader.id, top) for top in self._one_row_inputs)

    def may_follow(self, term: Term, others: list[Term], at: int) -> bool:
        """Whether rows that agree on the others may agree on this term too."""
        if self.may_be_constant(term, at) or any(self.may_be_equal(term, other, at) for other in others):
            return True
        mentioned = (column for other in others if isinstance(other, Computed) for column in columns_in(other))
        return any(self.may_be_equal(term, column, at) for column in mentioned)


def _hides_predicates(operator: Operator) -> bool:
    return bool(operator.scan and operator.scan.hides_predicates)


def _may_be_one_row(operator: Operator, semantics: Semantics) -> bool:
    rows = operator.rows.value
    return operator.one_row or semantics.output_order is OutputOrder.ONE_ROW or (rows is not None and rows <= 1)


def _is_block(term: Term) -> bool:
    return isinstance(term, ColumnTerm) and term.naming is Naming.BLOCK
