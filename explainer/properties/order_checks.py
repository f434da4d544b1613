"""Check the order that each operator requires against the order that it is given."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects.vocabulary import Fault, RequiredOrder
from explainer.ir import Operator, Shows
from explainer.properties.order import Order, State
from explainer.properties.required_order import OrderRequirement, requirements

if TYPE_CHECKING:
    from explainer.properties import Analysis
    from explainer.properties.order_comparer import KeyComparison


class UnmetOrder(NamedTuple):
    """A required order that the text does not show to be given."""

    requirement: OrderRequirement
    order: Order
    source: Operator
    comparison: "KeyComparison | None"  # None unless both sides name their keys.
    is_fault: bool  # False if the text does not prove it.
    should_merge: bool = False  # The source is an exchange that is to blame for not merging.
    empty_promise: bool = False  # The order is that of a merge whose one stream is not shown to have it.
    against_other_input: bool = False  # The requirement is the arrangement that a join's left input has.

    @property
    def consumer(self) -> Operator:
        return self.requirement.consumer

    @property
    def involves_merge(self) -> bool:
        return self.consumer.merges or self.source.merges


def unmet_orders(analysis: "Analysis") -> Iterator[UnmetOrder]:
    # A wrong order that is passed on fails several consumers, but only the lowest is reported.
    at_fault: set[int] = set()
    unmet_joins: set[int] = set()
    for requirement in requirements(analysis.structure, analysis.semantics, analysis.statement):
        consumer = requirement.consumer
        if requirement.position >= len(consumer.input_ids):
            continue
        order = analysis.orders[consumer.input_ids[requirement.position]]
        if order.state is State.ONE_ROW or order.source in at_fault:
            unmet_joins.add(consumer.id)
            continue
        unmet = _check(analysis, requirement, order)
        is_second = requirement.position == 1 and consumer.id not in unmet_joins
        if not unmet and is_second and analysis.semantics[consumer.id].required_order is RequiredOrder.JOIN_GROUPS:
            as_left = _arranged_as_left(analysis, consumer)
            unmet = _check(analysis, as_left, order) if as_left.keys else None
            unmet = unmet and unmet._replace(against_other_input=True)
        if unmet:
            unmet_joins.add(consumer.id)
            at_fault.update([order.source] if unmet.is_fault else [])
            yield unmet


def _check(analysis: "Analysis", requirement: OrderRequirement, order: Order) -> UnmetOrder | None:
    from explainer.properties.order_comparer import Match, OrderComparer

    source = analysis.plan.operators[order.source]
    may_need_nothing = not requirement.certain
    if requirement.keys:
        comparer = OrderComparer(analysis, requirement, order)
        if comparer.requires_nothing(comparer.proven):
            return None
        if order.keys:
            comparison = comparer.compare()
            refuted = _refutes(analysis, comparison, order)
            empty_promise = not refuted and _is_empty_promise(analysis, order)
            if comparison.match is Match.HOLDS and not empty_promise:
                return None
            return UnmetOrder(requirement, order, source, comparison, refuted, empty_promise=empty_promise)
        if order.state is State.UNORDERED and not _mixes_sorted_rows(analysis, source):
            may_need_nothing = comparer.requires_nothing(comparer.possible)
    elif requirement.consumer.group and _mixes_sorted_rows(analysis, source):
        may_need_nothing = False
    is_unordered = order.state is State.UNORDERED
    mixes = is_unordered and source.exchange is not None
    blamed = mixes and (analysis.dialect.blames_any_mixing or _merge_would_help(analysis, requirement.consumer, source))
    return UnmetOrder(requirement, order, source, None, is_unordered and not may_need_nothing, blamed)


def _refutes(analysis: "Analysis", comparison: "KeyComparison", order: Order) -> bool:
    from explainer.properties.order_comparer import Match

    if comparison.match is Match.ENDS_EARLY:
        # Keys can be left out after a unique one, but then one must agree.
        may_follow_unique_key = Fault.KEYS_END_EARLY not in analysis.dialect.levels and (
            comparison.agreed or order.unique
        )
        refutes = not order.may_go_on and not may_follow_unique_key
    else:
        refutes = comparison.match is Match.DIFFERS and not (order.unique and comparison.agreed)
    return refutes and not order.at_best and not analysis.possibilities.lost_predicates


def _mixes_sorted_rows(analysis: "Analysis", source: Operator) -> bool:
    """Where no keys are shown, a sort right under an exchange is the sign that they are not constant."""
    if not source.exchange:
        return False
    if Shows.PREDICATES not in analysis.plan.shows and source.described:
        # Nor can predicates that are not shown have made constants of what is sorted.
        givers = (analysis.plan.operators[analysis.orders[id].source] for id in source.input_ids)
        if any(giver.sort for giver in givers):
            return True
    return any(below.sort and not below.sort.keys for below in analysis.inputs(source))


def _merge_would_help(analysis: "Analysis", consumer: Operator, exchange: Operator) -> bool:
    below = [analysis.orders[id] for id in exchange.input_ids[:1]]
    return not consumer.merges and all(order.state is not State.UNORDERED for order in below)


def _is_empty_promise(analysis: "Analysis", order: Order) -> bool:
    """Whether the order rests on the merge of a single stream that is not shown to have it."""
    from explainer.properties.order_comparer import Match, OrderComparer

    while order.promised:
        merge = analysis.plan.operators[order.source]
        below = analysis.orders[merge.input_ids[0]] if merge.input_ids else order._replace(promised=False)
        comparer = OrderComparer(analysis, OrderRequirement(merge, 0, sequence=order.keys), below)
        if not below.keys or comparer.compare().match is not Match.HOLDS:
            return True
        order = below
    return False


def _arranged_as_left(analysis: "Analysis", join: Operator) -> OrderRequirement:
    """Any arrangement of a merge join's keys will do, but the right input must have the left one's."""
    from explainer.properties.order_comparer import OrderComparer

    left, right = join.join.merge_keys if join.join else ((), ())
    order = analysis.orders[join.input_ids[0]]
    comparer = OrderComparer(analysis, OrderRequirement(join, 0, groups=left), order)
    sequence = [
        key._replace(descending=given.key.descending)
        for given in comparer.given(order.keys)
        for required, key in zip(comparer.groups, right, strict=True)
        if comparer.proven.equal(required.term, given.term) and not comparer.proven.follows(given.term, [])
    ]
    return OrderRequirement(join, 1, sequence=tuple(sequence))
