"""Hold the order that each operator needs against the order that it is given."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from explainer.plan import Keys, Kind, Operator, Plan
from explainer.properties.columns import Columns, Comparison, Match
from explainer.properties.order import Order, State
from explainer.semantics import Dialect, Needs, Semantics


class UnmetNeed(NamedTuple):
    """A need for order that the text does not show to be met."""

    consumer: Operator
    position: int  # Which of the consumer's inputs.
    keys: Keys
    order: Order
    source: Operator
    comparison: Comparison | None  # None unless both sides name their keys.
    should_merge: bool  # The source is an exchange that is to blame for not merging.

    @property
    def is_refuted_by_keys(self) -> bool:
        return self.comparison is not None and self.comparison.match in (Match.DIFFERS, Match.ENDS_EARLY)

    @property
    def involves_merge(self) -> bool:
        return self.consumer.merges or self.source.merges


def unmet_needs(
    plan: Plan,
    bottom_up: list[Operator],
    dialect: Dialect,
    semantics: Mapping[int, Semantics],
    orders: Mapping[int, Order],
    columns: Columns,
) -> Iterator[UnmetNeed]:
    # A wrong order that is passed on fails several consumers, but is one fault: the lowest stands for all.
    at_fault: set[int] = set()
    for consumer in bottom_up:
        needs = semantics[consumer.id].needs
        if needs is Needs.NOTHING or (consumer.kind is Kind.ROOT and not (consumer.id == plan.root and plan.ordered)):
            continue
        for position, (keys, id) in enumerate(
            zip(consumer.join.keys if consumer.join else [consumer.keys], consumer.input_ids, strict=False)
        ):
            order = orders[id]
            if order.state is State.ONE_ROW or order.source in at_fault or (keys and not columns.varying(keys)):
                continue
            comparison = _compare(needs, keys, order, columns, plan.partial) if keys and order.keys else None
            if comparison and comparison.match is Match.HOLDS and not order.unproven:
                continue
            source = plan.operators[order.source]
            mixes = order.state is State.UNORDERED and source.exchange is not None
            blamed = mixes and (dialect.blames_any_mixing or _merge_would_help(consumer, source, orders))
            need = UnmetNeed(consumer, position, keys, order, source, comparison, blamed)
            if order.state is State.UNORDERED or need.is_refuted_by_keys:
                at_fault.add(source.id)
            yield need


def _merge_would_help(consumer: Operator, exchange: Operator, orders: Mapping[int, Order]) -> bool:
    return not consumer.merges and all(orders[id].state is not State.UNORDERED for id in exchange.input_ids[:1])


def _compare(needs: Needs, keys: Keys, order: Order, columns: Columns, partial: bool) -> Comparison:
    compare = columns.compare_groups if needs in (Needs.GROUPS, Needs.JOIN_GROUPS) else columns.compare
    comparison = compare(keys, order.keys)
    # Marks lose the columns that are not passed on, and rename the rest.
    if order.derived_keys and (derived := compare(keys, order.derived_keys)).match is Match.HOLDS:
        return derived
    # Where details are cut off, a lost predicate could explain any difference.
    refutes = not (order.at_best or partial or (order.may_go_on and comparison.match is Match.ENDS_EARLY))
    return comparison if refutes or comparison.match is Match.HOLDS else comparison._replace(match=Match.INCOMPARABLE)
