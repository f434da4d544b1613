"""How the four order rules describe a required order that is not met."""

from explainer.findings import Level, Step
from explainer.ir import Keys, Kind
from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.properties.order_checks import UnmetOrder
from explainer.rules.rule import Claim, unverified
from explainer.rules.support.faults import path_between
from explainer.wording.operators import key_names, label, named
from explainer.wording.properties import distinct_key_names


def names_of(analysis: Analysis, unmet: UnmetOrder, keys: Keys) -> str:
    return distinct_key_names(analysis, keys, unmet.requirement.keys + unmet.order.keys)


def who_requires(analysis: Analysis, unmet: UnmetOrder) -> str:
    """`GRPBY 2 needs its input in order of A`."""
    consumer = unmet.consumer
    keys = names_of(analysis, unmet, unmet.requirement.keys)
    if consumer.kind is Kind.ROOT:
        return f"ORDER BY {keys} needs one stream in that order" if keys else "ORDER BY needs one ordered stream"
    side = ("left ", "right ")[unmet.requirement.position] if len(consumer.input_ids) == 2 else ""
    like = ", like its left input" if unmet.against_other_input else ""
    verb = "needs" if unmet.requirement.certain else "may need"
    return f"{named(consumer)} {verb} its {side}input in order{f' of {keys}' if keys else ''}{like}"


def what_is_given(analysis: Analysis, unmet: UnmetOrder) -> str:
    source = named(unmet.source)
    if unmet.comparison is None:
        if unmet.source.exchange:
            return f"{source} interleaves its senders' rows"
        return f"{source} ({analysis.semantics[unmet.source.id].what}) gives no order"
    keys = names_of(analysis, unmet, unmet.order.keys)
    given = f"{source} {'merges' if unmet.source.merges else 'orders'} on {keys}"
    required, found = unmet.comparison.required, unmet.comparison.given
    if required and found:
        position = unmet.order.keys.index(found) + 1
        names = [names_of(analysis, unmet, (key,)) for key in (found, required)]
        return f"{given}: key {position} is {names[0]}, not {names[1]}"
    return f"{given}, and lacks the key {names_of(analysis, unmet, (required,))}" if required else given


def order_fault(analysis: Analysis, unmet: UnmetOrder, operator_id: int, message: str) -> Claim:
    """An error, or a warning if the operators appear only in the graph."""
    is_drawn = analysis.dialect.draws_graph and not (unmet.consumer.described and unmet.source.described)
    level = Level.WARNING if is_drawn else Level.ERROR
    subject = unmet.requirement.position if operator_id == unmet.consumer.id and not unmet.consumer.merges else None
    return Claim(analysis.plan.operators[operator_id], message, level, _path(analysis, unmet), subject=subject)


def may_need_no_order(analysis: Analysis, unmet: UnmetOrder, operator_id: int) -> Claim:
    """The input is unordered, and the text does not show that this matters."""
    excuse = "unless its keys are constant" if unmet.requirement.keys else "unless the statement needs no order there"
    what = f"that no order is lost: {who_requires(analysis, unmet)}, {excuse}, and {what_is_given(analysis, unmet)}"
    return unverified(analysis, analysis.plan.operators[operator_id], what, counted_only=not unmet.requirement.certain)


def _path(analysis: Analysis, unmet: UnmetOrder) -> tuple[Step, ...]:
    unordered = unmet.order.state is State.UNORDERED
    lost = "order is lost here" if unmet.source.exchange else "gives no order"
    remarks = {
        unmet.consumer.id: f"needs order {names_of(analysis, unmet, unmet.requirement.keys)}".rstrip(),
        unmet.source.id: lost if unordered else f"gives order {names_of(analysis, unmet, unmet.order.keys)}",
    }
    path = path_between(analysis, unmet.consumer, unmet.source, remarks)
    for below in analysis.inputs(unmet.source)[:1] if unordered and unmet.source.exchange else ():
        order = analysis.orders[below.id]
        if order.state is State.ORDERED:
            return (*path, Step(below.id, label(below), f"gives order {key_names(order.keys)}".rstrip()))
    return path
