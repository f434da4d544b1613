from collections.abc import Iterator

from explainer.plan import Kind, ObjectKind, Operator
from explainer.properties import Analysis
from explainer.rules.advice.evidence import rows_of
from explainer.rules.rule import Claim, Options, reaches, rule
from explainer.words import named


@rule("cartesian-join", floor=1_000_000)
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
    if not joins or analysis.plan.form.is_outline or analysis.plan.partial:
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
        named_here = [readers.get(block, 0) for predicate in operator.predicates for block in predicate.blocks]
        own = 0 if operator.kind in (Kind.SHIP, Kind.VALUES) or _calls_function(operator) else positions[operator.id]
        earliest[operator.id] = min([own, *named_here, *(earliest.get(id, 0) for id in operator.input_ids)])
    return earliest


def _calls_function(operator: Operator) -> bool:
    return any(item.kind is ObjectKind.OTHER for item in operator.objects)
