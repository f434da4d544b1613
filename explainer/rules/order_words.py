"""How the four order rules describe a need that is not met."""

from explainer.findings import Level, Step
from explainer.plan import Kind
from explainer.properties import Analysis
from explainer.properties.columns import Match
from explainer.properties.needs import UnmetNeed
from explainer.properties.order import State
from explainer.rules.paths import path_between
from explainer.semantics import Fault
from explainer.words import key_name, key_names, label, named


def who_needs(need: UnmetNeed) -> str:
    """`ORDER BY A needs its input in order`."""
    keys = key_names(need.keys)
    if need.consumer.kind is Kind.ROOT:
        return f"ORDER BY {keys} needs one stream in that order" if keys else "ORDER BY needs one ordered stream"
    side = ("left ", "right ")[need.position] if need.consumer.join else ""
    return f"{named(need.consumer)} needs its {side}input in order{f' of {keys}' if keys else ''}"


def what_is_given(analysis: Analysis, need: UnmetNeed) -> str:
    source = named(need.source)
    if need.comparison is None:
        if need.source.exchange:
            return f"{source} interleaves its senders' rows"
        return f"{source} ({analysis.semantics[need.source.id].what}) gives no order"
    given = f"{source} {'merges' if need.source.merges else 'orders'} on {key_names(need.order.keys)}"
    needed, found = need.comparison.needed, need.comparison.given
    if needed and found:
        position = need.keys.index(needed) + 1
        return f"{given}: key {position} is {key_name(found)}, not {key_name(needed)}"
    return f"{given}, which ends before {key_name(needed)}" if needed else given


def level_of(analysis: Analysis, need: UnmetNeed) -> Level:
    if need.comparison and need.comparison.match is Match.ENDS_EARLY:
        return analysis.dialect.levels[Fault.KEYS_END_EARLY]
    return Level.WARNING if need.consumer.drawn_only or need.source.drawn_only else Level.ERROR


def path_of(analysis: Analysis, need: UnmetNeed) -> tuple[Step, ...]:
    unordered = need.order.state is State.UNORDERED
    lost = "order is lost here" if need.source.exchange else "gives no order"
    remarks = {
        need.consumer.id: f"needs order {key_names(need.keys)}".rstrip(),
        need.source.id: lost if unordered else f"gives order {key_names(need.order.keys)}",
    }
    path = path_between(analysis, need.consumer, need.source, remarks)
    for below in analysis.inputs(need.source)[:1] if unordered and need.source.exchange else ():
        order = analysis.orders[below.id]
        if order.state is State.ORDERED:
            return (*path, Step(below.id, label(below), f"gives order {key_names(order.keys)}".rstrip()))
    return path
