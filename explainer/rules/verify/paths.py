"""The path from the operator that needs to the one that fails to give."""

from collections.abc import Mapping

from explainer.findings import Step
from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.wording.operators import label

_MOST_STEPS = 6


def path_between(
    analysis: Analysis,
    top: Operator,
    bottom: Operator,
    remarks: Mapping[int, str],
    parents: Mapping[int, Operator] | None = None,
) -> tuple[Step, ...]:
    """The operators from `top` down to `bottom`. The middle of a long path is left out."""
    ids = [bottom.id]
    while ids[-1] != top.id and len(ids) < _MOST_STEPS:
        parent = (parents or analysis.parents).get(ids[-1])
        if parent is None:
            break
        ids.append(parent.id)
    steps = [Step(id, label(analysis.plan.operators[id]), remarks.get(id, "")) for id in reversed(ids)]
    if ids[-1] == top.id:
        return tuple(steps)
    gap = [] if ids[-1] in top.input_ids else [Step(None, "...")]
    return (Step(top.id, label(top), remarks.get(top.id, "")), *gap, *steps)
