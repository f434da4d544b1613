from collections.abc import Iterator

from explainer.findings import Level
from explainer.plan import Exchange, Kind, Operator, Route
from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.rules.order_words import level_of, path_of, who_needs
from explainer.rules.paths import path_between
from explainer.rules.rule import Claim, Options, rule, unverified
from explainer.semantics import Gives
from explainer.words import named


@rule("missing-merge", can_fail=True)
def missing_merge(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """An exchange interleaves several streams, although an operator above it depends on their order.

    Without a merge, rows are passed on as they arrive. An ORDER BY then returns them out of order,
    and a merge join or a sorted group-by returns wrong rows. A sort above the exchange, or a single
    sender, makes the merge needless.

    It is a warning where a summary table has no statement, but gathers a sort's rows unmerged right
    under the root. It is a note where the text does not show the merge or the senders: a Db2 graph
    alone, a merge mark that is cut off, or an older Neoview printer that marks no merges.

    Example: samples/faulty/missing-merge.explain
    """
    for need in analysis.unmet_needs:
        exchange = need.source.exchange
        if exchange and need.should_merge:
            message = f"{who_needs(need)}, but {_interleaves(need.source, exchange)}, so rows can arrive out of order"
            yield Claim(need.source, message, level_of(analysis, need), path_of(analysis, need))
        elif exchange and need.order.state is State.UNKNOWN:
            what = "merges its streams" if exchange.merges is None else "has a single sender"
            yield unverified(analysis, need.source, f"that {named(need.source)} {what}: {who_needs(need)}")
    if analysis.plan.ordered is None:
        yield from _without_statement(analysis)


def _interleaves(operator: Operator, exchange: Exchange) -> str:
    return f"{named(operator)} interleaves {exchange.producers.processes or 'several'} streams unmerged"


def _without_statement(analysis: Analysis) -> Iterator[Claim]:
    order = analysis.orders[analysis.root.id]
    gather = analysis.plan.operators[order.source]
    if order.state is not State.UNORDERED or not gather.exchange:
        return
    above = analysis.parents[gather.id]
    while above.kind is Kind.ROW_BY_ROW and analysis.semantics[above.id].gives is Gives.INPUT:
        above = analysis.parents[above.id]
    sorts = [below for below in analysis.inputs(gather) if below.sort]
    if (
        above is analysis.root
        and sorts
        and gather.route is Route.PROCESSES
        and gather.exchange.consumers.processes == 1
    ):
        message = (
            f"{named(sorts[0])} sorts the rows, but {_interleaves(gather, gather.exchange)}; "
            "if the statement has an ORDER BY, they can arrive out of order"
        )
        remarks = {above.id: "may need order", gather.id: "order is lost here", sorts[0].id: "gives order"}
        yield Claim(gather, message, Level.WARNING, path_between(analysis, above, sorts[0], remarks))
    else:
        yield unverified(analysis, gather, f"that no ORDER BY needs {named(gather)} to merge", routine=True)
