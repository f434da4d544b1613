"""Bring a required order and a given one to terms that can be compared."""

from typing import TYPE_CHECKING

from explainer.dialects.vocabulary import RequiredOrder
from explainer.ir import Key, Keys
from explainer.properties.keys import KeyComparison, KeyTerm, Knowledge, Match, compare_keys
from explainer.properties.order import Order
from explainer.properties.required_order import Requirement
from explainer.properties.sources import ColumnTerm, Term, columns_in

if TYPE_CHECKING:
    from explainer.properties import Analysis


class OrderComparer:
    """One requirement's keys and one order's, as terms, with what is known of their columns."""

    def __init__(self, analysis: "Analysis", requirement: Requirement, order: Order) -> None:
        self._analysis = analysis
        self._order = order
        consumer = requirement.consumer
        self._consumer = consumer.id
        self._input = consumer.input_ids[requirement.position] if consumer.input_ids else consumer.id
        self._at = consumer.id if consumer is analysis.root else self._input
        self.proven = Knowledge(self._are_equal, self._follows, False)
        self.possible = Knowledge(self._may_be_equal, self._may_follow, True)
        self.groups = self._required(requirement, requirement.groups)
        self.sequence = self._required(requirement, requirement.sequence)

    def _required(self, requirement: Requirement, keys: Keys) -> list[KeyTerm]:
        term, join = self._analysis.columns.term, requirement.consumer.join
        if requirement.from_statement:
            items = zip(keys, self._analysis.statement.order or (), strict=False)
            return [KeyTerm(key, term(item.expression, None)) for key, item in items]
        required = [KeyTerm(key, term(key.expression, self._consumer if join else self._input)) for key in keys]
        if join and self._analysis.semantics[self._consumer].required_order is RequiredOrder.JOIN_GROUPS:
            own, other = join.merge_keys if requirement.position == 0 else join.merge_keys[::-1]
            partners = dict(zip((key.text for key in own), other, strict=True))
            return [self._this_sides(item, partners[item.key.text]) for item in required]
        return required

    def _this_sides(self, item: KeyTerm, partner: Key) -> KeyTerm:
        """Either column of a join's predicate can be printed first."""
        columns = self._analysis.columns
        other = KeyTerm(
            partner._replace(descending=item.key.descending), columns.term(partner.expression, self._consumer)
        )
        for candidate, alternative in ((item, other), (other, item)):
            if any(columns.is_foreign(column, self._input) for column in columns_in(alternative.term)):
                return candidate
        given = [key.term for key in self.given(self._order.keys)]
        return other if other.term in given and item.term not in given else item

    def given(self, keys: Keys) -> list[KeyTerm]:
        return [KeyTerm(key, self._analysis.columns.term(key.expression, self._order.source)) for key in keys]

    def requires_nothing(self, known: Knowledge) -> bool:
        return all(known.follows(item.term, []) for item in (*self.groups, *self.sequence))

    def compare(self) -> KeyComparison:
        def against(keys: Keys) -> KeyComparison:
            return compare_keys(self.groups, self.sequence, self._varying(self.given(keys)), self.proven, self.possible)

        comparison = against(self._order.keys)
        # Marks lose the columns that are not passed on, and rename the rest.
        if comparison.match is not Match.HOLDS and self._order.derived_keys:
            derived = against(self._order.derived_keys)
            return derived if derived.match is Match.HOLDS else comparison
        return comparison

    def _varying(self, given: list[KeyTerm]) -> list[KeyTerm]:
        """Without the keys that have one value where the order is made."""
        at = self._order.source
        is_constant = self._analysis.equalities.is_constant
        return [item for item in given if not is_constant(item.term, at) and not self._is_one_salt(item.term, at)]

    def _is_one_salt(self, term: Term, at: int) -> bool:
        analysis = self._analysis
        if not isinstance(term, ColumnTerm) or term.name != analysis.dialect.salt_column or term.source is None:
            return False
        reader = analysis.plan.operators[analysis.columns.sources.all[term.source].readers[0]]
        here, there = analysis.placements[at], analysis.placements[reader.id]
        values = reader.scan and reader.scan.salt_values
        return bool(values and here.fragment == there.fragment and (here.processes or 0) >= values)

    def _are_equal(self, one: Term, other: Term) -> bool:
        return any(self._analysis.equalities.are_equal(one, other, at) for at in (self._at, self._order.source))

    def _follows(self, term: Term, others: list[Term]) -> bool:
        return self._analysis.equalities.follows(term, others, self._at) or self._is_one_salt(term, self._at)

    def _may_be_equal(self, one: Term, other: Term) -> bool:
        scopes = (self._at, self._consumer)
        return self._are_equal(one, other) or any(
            self._analysis.possibilities.may_be_equal(one, other, at) for at in scopes
        )

    def _may_follow(self, term: Term, others: list[Term]) -> bool:
        return self._follows(term, others) or self._analysis.possibilities.may_follow(term, others, self._at)
