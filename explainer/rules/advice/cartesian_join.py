from collections.abc import Iterator
from math import prod

from explainer.ir import Kind, ObjectKind, Operator, Shows
from explainer.properties import Analysis
from explainer.rules.advice.evidence import rows_of
from explainer.rules.advice.reads import subtree_share, total_rows
from explainer.rules.rule import Claim, Options, reaches, rule
from explainer.sql.terms import columns_of
from explainer.wording.operators import named
from explainer.wording.text import long_number

_NEARLY_ALL = 0.9


@rule(
    "cartesian-join",
    floor=1_000_000,
    supersedes=("scan-per-outer-row",),
    remedy="look for a forgotten join condition",
)
def cartesian_join(analysis: Analysis, options: Options) -> Iterator[Claim]:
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
        and reaches(total_rows(analysis, join), options.floor)
    ]
    independent = _independent_subtrees(analysis) if joins else set()
    for join in joins:
        outer, inner = analysis.inputs(join)
        is_loop = analysis.semantics[join.id].repeats_inner
        if min(side.rows.value or 0 for side in (outer, inner)) <= 1:
            continue
        if inner.id in independent if is_loop else _is_cross_product(analysis, join):
            message = (
                f"{named(join)} pairs each of {rows_of(analysis, outer, total_rows(analysis, outer))} with all "
                f"{rows_of(analysis, inner)}, which makes {long_number(total_rows(analysis, join))}"
            )
            yield Claim(join, message, rank_share=subtree_share(analysis, join), cause=analysis.leaves[inner.id].id)


def _is_cross_product(analysis: Analysis, join: Operator) -> bool:
    """By its name or its lack of predicates, if the rows agree: a summary table hides any predicate."""
    semantics = analysis.semantics[join.id]
    lacks_predicates = semantics.builds_hash_table and join.described and Shows.PREDICATES in analysis.plan.shows
    pairs = prod(side.rows.value or 0 for side in analysis.inputs(join))
    return (semantics.cross_product or lacks_predicates) and reaches(join.rows.value, pairs * _NEARLY_ALL)


def _independent_subtrees(analysis: Analysis) -> set[int]:
    """Those that are known to refer to no table outside them. Only numbered aliases settle that."""
    if not (
        analysis.dialect.numbered_alias and analysis.is_fully_described and Shows.PREDICATES in analysis.plan.shows
    ):
        return set()
    positions = {operator.id: position for position, operator in enumerate(analysis.operators)}
    return {id for id, earliest in _earliest_references(analysis, positions).items() if earliest >= positions[id]}


def _earliest_references(analysis: Analysis, positions: dict[int, int]) -> dict[int, int]:
    """For each subtree, the position of the first operator, depth first, whose table its predicates name."""
    readers = {
        item.alias: positions[operator.id] for operator in reversed(analysis.operators) for item in operator.objects
    }
    earliest: dict[int, int] = {}
    for operator in analysis.bottom_up:
        # An unknown alias, and a remote statement's parameters, may refer to anything.
        columns = (column for predicate in operator.predicates for column in columns_of(predicate.expression))
        named_here = [readers.get(column.qualifier[-1], 0) for column in columns if column.qualifier]
        own = 0 if operator.kind in (Kind.SHIP, Kind.VALUES) or _calls_function(operator) else positions[operator.id]
        earliest[operator.id] = min([own, *named_here, *(earliest.get(id, 0) for id in operator.input_ids)])
    return earliest


def _calls_function(operator: Operator) -> bool:
    return any(item.kind is ObjectKind.OTHER for item in operator.objects)
