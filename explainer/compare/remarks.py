"""Changes that are not regressions, but are worth reporting."""

from collections.abc import Iterator

from explainer.ir import Isolation, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import isolation_of

_SHOWN = {
    Shows.PREDICATES: "index keys, predicates and the rows read",
    Shows.KEYS: "sort, merge and partitioning keys",
    Shows.COSTS: "costs",
    Shows.PROTECTION: "self-reference protection",
}


def remarks(old: Analysis, new: Analysis) -> Iterator[str]:
    was, now = _isolation(old), _isolation(new)
    if was and now and now > was:
        yield f"The isolation level is stricter: {was} became {now}."
    if old.plan.profile.matched and not new.plan.profile.matched and Shows.SETTINGS in new.plan.shows:
        yield "The optimization profile no longer matches this statement."
    elif old.plan.forced_by and not new.plan.forced_by and new.plan.statement and new.root.described:
        yield f"The {old.plan.forced_by} no longer forces this plan."


def not_compared(old: Analysis, new: Analysis, same_shape: bool) -> str | None:
    lost = [what for flag, what in _SHOWN.items() if flag in old.plan.shows & ~new.plan.shows]
    if old.is_fully_described and not new.is_fully_described and not lost:
        lost.append("the operators whose details are missing")
    if lost:
        return f"The new text shows less, so these were not compared: {'; '.join(lost)}."
    doubts = [name for name, side in (("old", old), ("new", new)) if side.plan.caveats]
    if doubts and same_shape:
        return f"The {doubts[-1]} text is cut off or damaged, so what it lacks was not compared."
    return None


def _isolation(analysis: Analysis) -> Isolation | None:
    readers = [access.operator for access in analysis.accesses.values()] or [analysis.root]
    return max(filter(None, (isolation_of(analysis, operator) for operator in readers)), default=None)
