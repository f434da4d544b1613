from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.properties.cross_products import returns_all_pairs
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named
from explainer.wording.text import long_number


@rule(
    "cartesian-join",
    floor=1_000_000,
    supersedes=("scan-per-outer-row",),
    remedy="look for a forgotten join condition",
)
def cartesian_join(analysis: Analysis, options: Options) -> Claims:
    """A join pairs every row with every row.

    The join has no predicate, and nothing on its inner side refers to the outer side. In Db2 it takes
    Plan Details to tell. A Neoview summary table shows it only by the operator's name.

    Example: samples/advice/cartesian-join.exfmt
    """
    joins = [
        join
        for join in analysis.operators
        if join.join
        and len(join.input_ids) == 2
        and not join.predicates
        and reaches(analysis.rows_out(join), options.floor)
    ]
    for join in joins:
        outer, inner = analysis.inputs(join)
        if min(side.rows.value or 0 for side in (outer, inner)) <= 1:
            continue
        if _is_cross_product(analysis, join):
            message = (
                f"{named(join)} pairs each of {rows_of(analysis, outer, analysis.rows_out(outer))} with all "
                f"{rows_of(analysis, inner)}, which makes {long_number(analysis.rows_out(join))}"
            )
            yield Claim(join, message, rank_share=subtree_share(analysis, join), cause=analysis.leaves[inner.id].id)


def _is_cross_product(analysis: Analysis, join: Operator) -> bool:
    """By its name or its lack of predicates, if the rows agree: a summary table hides any predicate."""
    semantics, lacks_predicate = analysis.semantics[join.id], analysis.join_predicates.get(join.id) is False
    if semantics.repeats_inner:
        return lacks_predicate
    return (semantics.cross_product or lacks_predicate) and returns_all_pairs(analysis, join)
