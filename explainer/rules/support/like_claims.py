"""One cause in many legs of a union is weighed, and told, as one."""

from collections.abc import Iterable, Iterator

from explainer.properties import Analysis
from explainer.properties.structure import MANY_LEGS
from explainer.rules.rule import Claim
from explainer.wording.operators import named


def alike(analysis: Analysis, claims: Iterable[Claim]) -> Iterator[list[Claim]]:
    """One rule's claims in groups: the notes on many legs of a union together, any other alone."""
    by_union: dict[int, list[Claim]] = {}
    for claim in claims:
        union = analysis.structure.unions.get(claim.operator.id) if claim.cost_share is not None else None
        if union is None:
            yield [claim]
        else:
            by_union.setdefault(union, []).append(claim)
    for group in by_union.values():
        yield from [group] if len(group) >= MANY_LEGS else ([claim] for claim in group)


def as_one(analysis: Analysis, group: list[Claim]) -> Claim:
    if len(group) == 1:
        return group[0]
    first = max(group, key=lambda claim: claim.cost_share or 0)
    union = analysis.plan.operators[analysis.structure.unions[first.operator.id]]
    return first._replace(
        message=f"{first.message}; the same holds in {len(group) - 1} more places under {named(union)}",
        fixes=tuple(dict.fromkeys(fix for claim in (first, *group) for fix in claim.fixes)),
        cost_share=min(1.0, sum(claim.cost_share or 0 for claim in group)),
    )
