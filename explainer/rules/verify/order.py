"""Every operator that needs ordered input must get it, also across an exchange."""

from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.dialects.vocabulary import Fault, OutputOrder
from explainer.findings import Level
from explainer.ir import Exchange, Kind, Operator, Route
from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.properties.order_checks import UnmetOrder
from explainer.rules.rule import Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN, path_between
from explainer.rules.support.order_words import may_need_no_order, names_of, order_fault, what_is_given, who_requires
from explainer.wording.operators import key_names, named

_MERGE_OR_SORT = WRONG_PLAN | {DB2: f"the table queue should merge (MDTQ) or have a SORT above it; {WRONG_PLAN[DB2]}"}


@rule("missing-merge", can_fail=True, remedy=_MERGE_OR_SORT)
def missing_merge(analysis: Analysis, options: Options) -> Claims:
    """A table queue or exchange interleaves several streams, although an operator above it depends on their order.

    Without a merge, rows are passed on as they arrive. An ORDER BY then returns them out of order, and
    a merge join, a sorted group-by, a window, a partial sort, a merging union or a `[first N]` returns
    wrong rows. A sort above the exchange, a single sender, or keys that are all constant make the merge
    unnecessary.

    It is only a warning if a Neoview summary table comes without its statement, and an exchange right
    under the root gathers sorted rows without merging them. It is a note if the text does not show
    whether the exchange merges or how many senders it has: a Db2 graph without Plan Details, a merge
    mark that is cut off, or older Neoview output that marks no merges. If a Db2 subquery has ORDER BY
    with FETCH FIRST, and a table queue gathers rows without merging, that counts as a check not made.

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
    """Db2 shows no operator for a subquery's row limit, so the plan does not tell which stream it applies to."""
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
    return f"{named(operator)} interleaves {exchange.producers.processes or 'several'} streams without merging them"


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


@rule("unordered-merge", can_fail=True, remedy=WRONG_PLAN)
def unordered_merge(analysis: Analysis, options: Options) -> Claims:
    """A merging table queue or exchange reads streams that are not sorted.

    A merge only keeps the order that each stream has. Over a hash join, a hash group-by or a Db2 table
    scan it passes rows on out of order, while the operators above rely on the order. An input whose
    order is unknown, such as a SHIP's, counts as a check not made. For a Db2 graph without Plan
    Details, the finding is only a warning.

    Example: samples/faulty/unordered-merge.explain
    """
    for unmet in analysis.unmet_orders:
        merge = unmet.consumer
        if not merge.merges or unmet.should_merge:
            continue
        if unmet.order.state is State.UNORDERED and unmet.is_fault:
            keys = f" on {key_names(unmet.requirement.keys)}" if unmet.requirement.keys else ""
            message = f"{named(merge)} merges{keys}, but {what_is_given(analysis, unmet)}, so rows come out of order"
            yield order_fault(analysis, unmet, merge.id, message)
        elif unmet.order.state is State.UNORDERED:
            yield may_need_no_order(analysis, unmet, merge.id)
        elif unmet.order.state is State.UNKNOWN and not unmet.source.exchange:
            what = f"that {named(unmet.source)} gives the order that {named(merge)} merges"
            yield unverified(analysis, merge, what, counted_only=True)


@rule("merge-key-mismatch", can_fail=True, remedy=WRONG_PLAN)
def merge_key_mismatch(analysis: Analysis, options: Options) -> Claims:
    """A table queue or exchange merges on keys other than its input's sort keys, or than its consumer needs.

    The keys needed must be a prefix of the keys given, directions included. Two columns count as the
    same if a predicate below makes them equal, and a constant column is ignored. For Neoview, a key
    list that matches but is too short is an error.

    These count as checks not made: a Db2 key list that is too short, since Db2 drops the keys that
    follow a unique one; expressions; columns of a query block whose select list is not shown; and a
    difference that only a predicate higher up could make harmless.

    Example: samples/faulty/merge-key-mismatch.exfmt
    """
    for unmet in analysis.unmet_orders:
        if unmet.order.state is not State.ORDERED or not unmet.involves_merge:
            continue
        merge = unmet.consumer if unmet.consumer.merges else unmet.source
        required, given = (names_of(analysis, unmet, keys) for keys in (unmet.requirement.keys, unmet.order.keys))
        if unmet.is_fault:
            wants = f"{named(merge)} merges on {required}" if unmet.consumer.merges else who_requires(analysis, unmet)
            yield order_fault(analysis, unmet, merge.id, f"{wants}, but {what_is_given(analysis, unmet)}")
        elif unmet.empty_promise:
            yield unverified(analysis, merge, f"that the one stream under {named(unmet.source)} is in its merge order")
        else:
            keys = f" ({_doubt(unmet, given, required)})" if unmet.comparison else ""
            what = f"that {named(unmet.source)} gives the keys that {named(unmet.consumer)} needs{keys}"
            looks_right = not unmet.comparison or unmet.order.at_best or given.startswith(required)
            yield unverified(analysis, merge, what, counted_only=looks_right)


def _doubt(unmet: UnmetOrder, given: str, required: str) -> str:
    """How the keys differ, or, if their names are the same, why they still might."""
    if not f"{given}, ".startswith(f"{required}, "):
        return f"it gives {given}; {required} is needed"
    keys = (unmet.comparison.required, unmet.comparison.given) if unmet.comparison else ()
    if bare := [key.column.name for key in keys if key and key.column and not key.column.qualifier]:
        return f"both name {required}, but the text does not say which table's {bare[0]} is meant"
    return f"both name {required}, but the text does not show that they mean the same values in the same direction"


@rule("unordered-input", can_fail=True, remedy=WRONG_PLAN)
def unordered_input(analysis: Analysis, options: Options) -> Claims:
    """An operator needs ordered input and does not get it, and no exchange is the cause.

    | Operator | Needs its input in order of |
    | --- | --- |
    | The root, and the limit of a `[first N]` | the ORDER BY |
    | Merge join | its keys, in the same sequence on both inputs |
    | Sorted group-by | its grouping columns, in any sequence; for a ROLLUP, in the sequence written |
    | Window | its PARTITION BY in any sequence, then its ORDER BY |
    | Partial sort | the keys that it does not sort on itself |
    | Merging union | its keys, on both sides |

    For a Db2 graph without Plan Details, the finding is only a warning. If Db2 estimates at most one
    row, it counts as a check not made, since Db2 omits the sorts that it can prove unnecessary. So do a
    Db2 statement's window functions, for which db2exfmt shows no operator.

    Example: samples/faulty/unordered-input.explain
    """
    for unmet in analysis.unmet_orders:
        hidden_by_exchange = unmet.source.exchange and unmet.order.state is State.UNKNOWN
        if unmet.involves_merge or unmet.should_merge or hidden_by_exchange:
            continue
        if unmet.is_fault:
            yield _unordered_input_fault(analysis, unmet)
        elif unmet.order.state is State.UNORDERED:
            yield may_need_no_order(analysis, unmet, unmet.consumer.id)
        else:
            what = f"that {named(unmet.source)} gives the order that {named(unmet.consumer)} needs"
            claim = unverified(analysis, unmet.consumer, what, counted_only=True)
            yield claim._replace(subject=unmet.requirement.position)
    for subject, what in _unseen_requirements(analysis):
        yield unverified(analysis, analysis.root, what, counted_only=True)._replace(subject=subject)


def _unseen_requirements(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """What the statement may ask for, and no operator is shown to need."""
    order = analysis.orders[analysis.root.id]
    source = analysis.plan.operators[order.source]
    statement = analysis.statement
    is_left_to_missing_merge = source.exchange and order.state is not State.ORDERED
    if analysis.result_is_ordered is None and order.state is not State.ONE_ROW and not is_left_to_missing_merge:
        yield "order", f"that {named(source)} gives the order of an ORDER BY, if the statement has one"
    elif analysis.result_is_ordered and analysis.plan.order_by is None and statement.cut:
        yield "order", "the end of the ORDER BY, since the statement is cut off"
    if statement.has_windows and not any(operator.kind is Kind.WINDOW for operator in analysis.operators):
        yield (
            "windows",
            "the order and distribution that the statement's windows need: no operator shows where they run",
        )
    limits = sum(analysis.semantics[operator.id].limits_rows for operator in analysis.operators)
    if limits > 1 and statement.order and statement.first_n:
        yield (
            "limit",
            "that rows are in order where they are limited: the text does not say which limit is the outermost",
        )


def _unordered_input_fault(analysis: Analysis, unmet: UnmetOrder) -> Claim:
    message = f"{who_requires(analysis, unmet)}, but {what_is_given(analysis, unmet)}"
    claim = order_fault(analysis, unmet, unmet.consumer.id, message)
    rows = analysis.inputs(unmet.consumer)[unmet.requirement.position].rows.value
    if analysis.dialect.drops_sorts_of_one_row and rows is not None and rows <= 1:
        message += "; that is harmless if there is at most one row, as estimated"
        return claim._replace(message=message, level=Level.NOTE, unverified=True)
    return claim
