from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.properties.order_checks import UnmetOrder
from explainer.rules.rule import Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN
from explainer.rules.support.order_words import names_of, order_fault, what_is_given, who_requires
from explainer.wording.operators import named


@rule("merge-key-mismatch", can_fail=True, remedy=WRONG_PLAN)
def merge_key_mismatch(analysis: Analysis, options: Options) -> Claims:
    """An exchange merges on other keys than its input is sorted on, or than its consumer needs.

    The keys needed must be a prefix of the keys given, directions included. Two columns count as
    one where a predicate below sets them equal, and a constant column is dropped. For Neoview, a
    list that agrees but ends too soon is an error.

    These are checks not made: a Db2 list that ends too soon, since Db2 drops the keys that follow a
    unique one; expressions; columns of a query block whose select list is not shown; and a
    difference that only a predicate higher up could excuse.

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
    """Keys that read alike need a reason why they may still differ."""
    if not f"{given}, ".startswith(f"{required}, "):
        return f"it gives {given}; {required} is needed"
    keys = (unmet.comparison.required, unmet.comparison.given) if unmet.comparison else ()
    if bare := [key.column.name for key in keys if key and key.column and not key.column.qualifier]:
        return f"both name {required}, but the text does not say which table's {bare[0]} is meant"
    return f"both name {required}, but the text does not show that they mean the same values in the same direction"
