"""Compare key lists twice: by what is proven of the columns, and by all that may be true of them."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects.vocabulary import RequiredOrder
from explainer.ir import Key, Keys
from explainer.properties.order import Order
from explainer.properties.required_order import OrderRequirement
from explainer.properties.sources import ColumnTerm, Computed, Term, columns_in, involves_expression

if TYPE_CHECKING:
    from explainer.properties import Analysis


class Match(Enum):
    HOLDS = auto()
    DIFFERS = auto()
    ENDS_EARLY = auto()
    INCOMPARABLE = auto()


class KeyTerm(NamedTuple):
    key: Key
    term: Term


class KeyComparison(NamedTuple):
    match: Match
    required: Key | None = None  # The first keys at which the lists differ.
    given: Key | None = None
    agreed: int = 0  # How many keys agree before that.


HOLDS = KeyComparison(Match.HOLDS)


class Knowledge(NamedTuple):
    """What is taken to be true of one stream's columns."""

    equal: Callable[[Term, Term], bool]
    follows: Callable[[Term, list[Term]], bool]  # Whether it is constant among rows that agree on the others.
    gives_benefit_of_doubt: bool


def compare_keys(
    groups: list[KeyTerm], sequence: list[KeyTerm], given: list[KeyTerm], proven: Knowledge, possible: Knowledge
) -> KeyComparison:
    """Whether `given` starts with the `groups` in any arrangement, and goes on with the `sequence`."""
    certain = _compare(groups, sequence, given, proven)
    if certain.match is Match.HOLDS:
        return certain
    at_best = _compare(groups, sequence, given, possible)
    return certain._replace(match=Match.INCOMPARABLE) if at_best.match is Match.HOLDS else at_best


def _compare(groups: list[KeyTerm], sequence: list[KeyTerm], given: list[KeyTerm], known: Knowledge) -> KeyComparison:
    pending = [[item] for item in reversed(sequence)] + [groups]  # Each entry's keys can come in any arrangement.
    earlier: list[Term] = []
    rest = given[::-1]
    while pending:
        in_sequence = len(pending) <= len(sequence)
        wanted = [item for item in pending.pop() if not known.follows(item.term, earlier)]
        if not wanted:
            continue
        if not rest:
            # An expression can be a constant, or follow from the keys before it.
            plain = [item for item in wanted if not (known.gives_benefit_of_doubt and isinstance(item.term, Computed))]
            if plain:
                return KeyComparison(Match.ENDS_EARLY, plain[0].key, None, len(earlier))
            continue
        offered = rest.pop()
        if found := [item for item in wanted if _fits(item, offered, in_sequence, known)]:
            earlier += [offered.term, *(item.term for item in found if item.term != offered.term)]
            wanted = [item for item in wanted if item not in found]
        elif not known.follows(offered.term, earlier):
            return KeyComparison(Match.DIFFERS, wanted[0].key, offered.key, len(earlier))
        pending.append(wanted)
    return HOLDS


def _fits(required: KeyTerm, given: KeyTerm, in_sequence: bool, known: Knowledge) -> bool:
    if known.gives_benefit_of_doubt and involves_expression(required.term, given.term):
        return True
    if in_sequence and required.key.descending is not None:
        unknown = given.key.descending is None
        if not known.gives_benefit_of_doubt if unknown else given.key.descending != required.key.descending:
            return False
    return known.equal(required.term, given.term)


class OrderComparer:
    """One requirement's keys and one order's, as terms, with what is known of their columns."""

    def __init__(self, analysis: "Analysis", requirement: OrderRequirement, order: Order) -> None:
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

    def _required(self, requirement: OrderRequirement, keys: Keys) -> list[KeyTerm]:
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
