from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.rules.rule import Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN
from explainer.rules.support.order_words import may_need_no_order, order_fault, what_is_given
from explainer.wording.operators import key_names, named


@rule("unordered-merge", can_fail=True, remedy=WRONG_PLAN)
def unordered_merge(analysis: Analysis, options: Options) -> Claims:
    """A merging exchange reads streams that are not sorted.

    A merge only keeps the order that each stream has. Over a hash join, a hash group-by or a Db2
    table scan it passes rows on out of order, while the operators above trust it. An input whose
    order is unknown, such as a SHIP's, is a check not made. From a Db2 graph alone it is a warning.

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
