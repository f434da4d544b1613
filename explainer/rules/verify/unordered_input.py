from collections.abc import Iterator

from explainer.findings import Level
from explainer.ir import Kind
from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.properties.order_checks import UnmetOrder
from explainer.rules.rule import Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN
from explainer.rules.support.order_words import may_need_no_order, order_fault, what_is_given, who_requires
from explainer.wording.operators import named


@rule("unordered-input", can_fail=True, remedy=WRONG_PLAN)
def unordered_input(analysis: Analysis, options: Options) -> Claims:
    """An operator that needs order gets none, or the wrong one, and no exchange is to blame.

    | Operator | Needs its input in order of |
    | --- | --- |
    | The root, and the limit of a `[first N]` | the ORDER BY |
    | Merge join | its keys, arranged alike on both sides |
    | Sorted group-by | its grouping columns, in any arrangement; a rollup's in their sequence |
    | Window | its PARTITION BY in any arrangement, then its ORDER BY |
    | Partial sort | the keys that it does not sort on itself |
    | Merging union | its keys, on both sides |

    From a Db2 graph alone it is a warning. Where Db2 expects at most one row it is a check not
    made, since Db2 drops the sorts that it can prove needless. So are a Db2 statement's windows,
    for which db2exfmt shows no operator.

    Example: samples/faulty/unordered-input.explain
    """
    for unmet in analysis.unmet_orders:
        hidden_by_exchange = unmet.source.exchange and unmet.order.state is State.UNKNOWN
        if unmet.involves_merge or unmet.should_merge or hidden_by_exchange:
            continue
        if unmet.is_fault:
            yield _fault(analysis, unmet)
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
        yield "order", "the end of the ORDER BY, since the statement is cut"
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


def _fault(analysis: Analysis, unmet: UnmetOrder) -> Claim:
    message = f"{who_requires(analysis, unmet)}, but {what_is_given(analysis, unmet)}"
    claim = order_fault(analysis, unmet, unmet.consumer.id, message)
    rows = analysis.inputs(unmet.consumer)[unmet.requirement.position].rows.value
    if analysis.dialect.drops_sorts_of_one_row and rows is not None and rows <= 1:
        message += "; that is harmless if there is at most one row, as estimated"
        return claim._replace(message=message, level=Level.NOTE, unverified=True)
    return claim
