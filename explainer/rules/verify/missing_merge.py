from explainer.dialects import DB2
from explainer.dialects.vocabulary import Fault, OutputOrder
from explainer.ir import Exchange, Kind, Operator, Route
from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.rules.rule import Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN, path_between
from explainer.rules.support.order_words import may_need_no_order, order_fault, who_requires
from explainer.wording.operators import named

_REMEDY = WRONG_PLAN | {DB2: f"the queue should be a merging one (MDTQ) or have a SORT above it; {WRONG_PLAN[DB2]}"}


@rule("missing-merge", can_fail=True, remedy=_REMEDY)
def missing_merge(analysis: Analysis, options: Options) -> Claims:
    """An exchange interleaves several streams, although an operator above it depends on their order.

    Without a merge, rows are passed on as they arrive. An ORDER BY then returns them out of order,
    and a merge join, a sorted group-by, a window, a partial sort, a merging union or a `[first N]`
    returns wrong rows. A sort above the exchange, a single sender, or keys that are all constant
    make the merge needless.

    It is a warning where a summary table has no statement, but gathers a sort's rows unmerged right
    under the root. It is a note where the text does not show the merge or the senders: a Db2 graph
    alone, a merge mark that is cut off, or an older Neoview printer that marks no merges. A Db2
    subquery's ORDER BY with FETCH FIRST over a gather that does not merge is a check not made.

    Example: samples/faulty/missing-merge.explain
    """
    for unmet in analysis.unmet_orders:
        source, exchange = unmet.source, unmet.source.exchange
        if exchange and unmet.should_merge and unmet.is_fault:
            message = f"{who_requires(analysis, unmet)}, but {_interleaves(source, exchange)}"
            yield order_fault(analysis, unmet, source.id, f"{message}, so rows can arrive out of order")
        elif exchange and unmet.should_merge:
            yield may_need_no_order(analysis, unmet, source.id)
        elif exchange and unmet.order.state is State.UNKNOWN:
            what = "merges its streams" if exchange.merges is None else "has a single sender"
            what = f"that {named(source)} {what}: {who_requires(analysis, unmet)}"
            yield unverified(analysis, source, what, counted_only=not unmet.requirement.certain)
    if analysis.result_is_ordered is None:
        yield from _without_statement(analysis)
    if analysis.dialect is DB2:
        yield from _inner_top_n(analysis)


def _inner_top_n(analysis: Analysis) -> Claims:
    """No operator stands for a subquery's row limit, so no stream is known to be the one that it cuts."""
    gathers = [
        queue
        for queue in analysis.crossings
        if not queue.merges and analysis.placements[queue.id].many is not True and queue.id in analysis.parents
        if analysis.orders[queue.id].state in (State.UNORDERED, State.UNKNOWN) and not analysis.parents[queue.id].sort
        if not any(unmet.source is queue for unmet in analysis.unmet_orders)
    ]
    if gathers and (analysis.statement.has_inner_top_n or analysis.as_written.has_inner_top_n):
        what = f"that no subquery's ORDER BY with FETCH FIRST needs {named(gathers[-1])} to merge"
        yield unverified(analysis, gathers[-1], what, counted_only=True)


def _interleaves(operator: Operator, exchange: Exchange) -> str:
    return f"{named(operator)} interleaves {exchange.producers.processes or 'several'} streams unmerged"


def _without_statement(analysis: Analysis) -> Claims:
    order = analysis.orders[analysis.root.id]
    gather = analysis.plan.operators[order.source]
    if order.state not in (State.UNORDERED, State.UNKNOWN) or not gather.exchange:
        return
    above = analysis.parents[gather.id]
    while above.kind is Kind.ROW_BY_ROW and analysis.semantics[above.id].output_order is OutputOrder.INPUT:
        above = analysis.parents[above.id]
    sorts = [below for below in analysis.inputs(gather) if below.sort]
    level = analysis.dialect.levels.get(Fault.SORT_GATHERED_UNMERGED)
    is_plain_gather = order.state is State.UNORDERED and gather.route is Route.PROCESSES
    if level and sorts and is_plain_gather and above is analysis.root and gather.exchange.consumers.processes == 1:
        message = (
            f"{named(sorts[0])} sorts the rows, but {_interleaves(gather, gather.exchange)}; "
            "if the statement has an ORDER BY, they can arrive out of order"
        )
        remarks = {above.id: "may need order", gather.id: "order is lost here", sorts[0].id: "gives order"}
        yield Claim(gather, message, level, path_between(analysis, above, sorts[0], remarks))
    else:
        yield unverified(analysis, gather, f"that no ORDER BY needs {named(gather)} to merge", counted_only=True)
