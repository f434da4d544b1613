from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.ir import Kind, ObjectKind, Operator, Shows
from explainer.properties import Analysis
from explainer.rules.advice.evidence import rows_of
from explainer.rules.rule import Claim, Options, reaches, rule
from explainer.sql.terms import columns_of
from explainer.wording.operators import named


@rule(
    "cartesian-join",
    floor=1_000_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy="look for a forgotten join condition",
)
def cartesian_join(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """A nested-loop join pairs every row with every row.

    The join has no predicate, and nothing on its inner side refers to the outer side. It takes Plan
    Details to tell.

    Example: samples/advice/cartesian-join.exfmt
    """
    joins = [
        join
        for join in analysis.operators
        if analysis.semantics[join.id].repeats_inner
        and len(join.input_ids) == 2
        and not join.predicates
        and reaches(join.rows.value, options.floor)
    ]
    if not joins or not analysis.is_fully_described:
        return
    positions = {operator.id: position for position, operator in enumerate(analysis.operators)}
    earliest = _earliest_references(analysis, positions)
    for join in joins:
        outer, inner = analysis.inputs(join)
        sizes = [side.rows.value or 0 for side in (outer, inner)]
        if earliest[inner.id] >= positions[inner.id] and min(sizes) > 1:
            message = f"{named(join)} pairs each of {rows_of(analysis, outer)} with all {rows_of(analysis, inner)}"
            yield Claim(join, message)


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
