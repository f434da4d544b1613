from collections.abc import Iterator

from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.rules.order_words import level_of, path_of, what_is_given, who_needs
from explainer.rules.rule import Claim, Options, rule, unverified
from explainer.words import key_names, named


@rule("merge-key-mismatch", can_fail=True)
def merge_key_mismatch(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """An exchange merges on other keys than its input is sorted on, or than its consumer needs.

    The keys needed must be a prefix of the keys given, directions included. Columns that predicates
    set equal count as one; constant columns and `_SALT_` are dropped. A list that agrees but ends
    too soon is an error for Neoview, and a warning for Db2, where a unique key could explain it.
    Expressions, and Db2 columns of different query blocks, cannot be compared: that is a note.

    Example: samples/faulty/merge-key-mismatch.exfmt
    """
    for need in analysis.unmet_needs:
        if need.order.state is not State.ORDERED or not need.involves_merge:
            continue
        merge = need.consumer if need.consumer.merges else need.source
        if need.is_refuted_by_keys:
            wants = f"{named(merge)} merges on {key_names(need.keys)}" if need.consumer.merges else who_needs(need)
            message = f"{wants}, but {what_is_given(analysis, need)}"
            yield Claim(merge, message, level_of(analysis, need), path_of(analysis, need))
        elif need.order.unproven:
            yield unverified(analysis, merge, f"that the one stream under {named(need.source)} is in its merge order")
        else:
            keys = f" ({key_names(need.order.keys)} against {key_names(need.keys)})" if need.comparison else ""
            what = f"that {named(need.source)} gives the keys that {named(need.consumer)} needs{keys}"
            yield unverified(analysis, merge, what, routine=not need.comparison or need.order.at_best)
