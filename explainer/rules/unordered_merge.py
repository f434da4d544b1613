from collections.abc import Iterator

from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.rules.order_words import level_of, path_of, what_is_given
from explainer.rules.rule import Claim, Options, rule, unverified
from explainer.words import key_names, named


@rule("unordered-merge", can_fail=True)
def unordered_merge(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """A merging exchange reads streams that are not sorted.

    A merge only keeps the order that each stream has. Over a hash join, a hash group-by or a Db2
    table scan it passes rows on out of order, while the operators above trust it. An input whose
    order is unknown, such as a SHIP's, passes. From a Db2 graph alone it is a warning.

    Example: samples/faulty/unordered-merge.explain
    """
    for need in analysis.unmet_needs:
        merge = need.consumer
        if merge.merges and need.order.state is State.UNORDERED and not need.should_merge:
            keys = f" on {key_names(need.keys)}" if need.keys else ""
            message = f"{named(merge)} merges{keys}, but {what_is_given(analysis, need)}, so rows come out of order"
            yield Claim(merge, message, level_of(analysis, need), path_of(analysis, need))
        elif merge.merges and need.order.state is State.UNKNOWN and not need.source.exchange:
            what = f"that {named(need.source)} gives the order that {named(merge)} merges"
            yield unverified(analysis, merge, what, routine=True)
