from collections.abc import Iterator

from explainer.findings import Level
from explainer.plan import Operator
from explainer.properties import Analysis
from explainer.properties.columns import Match
from explainer.properties.order import State
from explainer.rules.order_words import level_of, path_of, what_is_given, who_needs
from explainer.rules.rule import Claim, Options, rule, unverified
from explainer.semantics import Needs
from explainer.words import named


@rule("unordered-input", can_fail=True)
def unordered_input(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """An operator that needs order gets none, or the wrong one, and no exchange is to blame.

    An ORDER BY, a merge join, a sorted group-by and a window all trust their input's order. From a
    Db2 graph alone it is a warning. Where Db2 expects at most one row it is a note, since Db2 drops
    the sorts that it can prove needless.

    Example: samples/faulty/unordered-input.explain
    """
    for need in analysis.unmet_needs:
        hidden_by_exchange = need.source.exchange and need.order.state is State.UNKNOWN
        if need.involves_merge or need.should_merge or hidden_by_exchange:
            continue
        if need.order.state is State.UNORDERED or need.is_refuted_by_keys:
            rows = analysis.inputs(need.consumer)[need.position].rows.value
            needless = analysis.dialect.drops_sorts_of_one_row and rows is not None and rows <= 1
            message = f"{who_needs(need)}, but {what_is_given(analysis, need)}"
            if needless:
                message += "; that is harmless if there is at most one row, as estimated"
            level = Level.NOTE if needless else level_of(analysis, need)
            yield Claim(need.consumer, message, level, path_of(analysis, need))
        else:
            what = f"that {named(need.source)} gives the order that {named(need.consumer)} needs"
            yield unverified(analysis, need.consumer, what, routine=True)
    order = analysis.orders[analysis.root.id]
    if analysis.plan.ordered is None and order.state is State.UNORDERED:
        source = analysis.plan.operators[order.source]
        if not source.exchange:
            yield unverified(analysis, analysis.root, f"that no ORDER BY relies on {named(source)}", routine=True)
    for join in filter(lambda operator: _inputs_disagree(analysis, operator), analysis.operators):
        yield unverified(analysis, join, f"that both inputs of {named(join)} are sorted the same way")


def _inputs_disagree(analysis: Analysis, join: Operator) -> bool:
    """Any arrangement of a merge join's keys will do, but it must be the same on both sides."""
    if not join.join or analysis.semantics[join.id].needs is not Needs.JOIN_GROUPS or len(join.input_ids) != 2:
        return False
    columns, wanted = analysis.columns, join.join.keys[0]
    orders = [analysis.orders[id] for id in join.input_ids]
    if any(order.at_best or columns.compare_groups(wanted, order.keys).match is not Match.HOLDS for order in orders):
        return False
    leading = tuple(columns.varying(orders[0].keys).values())[: len(columns.varying(wanted))]
    return columns.compare(leading, orders[1].keys).match is not Match.HOLDS
