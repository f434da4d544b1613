"""What the correctness rules share: the path that shows a fault, and what to do about it."""

from collections.abc import Mapping

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import Dialect
from explainer.findings import Step
from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER
from explainer.wording.operators import label

WRONG_PLAN: dict[Dialect | None, str] = {
    DB2: "make sure that the file is complete and unedited; if it is, compare the query's result with a run at "
    "another optimization level or CURRENT DEGREE, and take the file to IBM support",
    NEOVIEW: "prepare the statement again without any forced shape (control query shape cut), or run it serially "
    "(cqd ATTEMPT_ESP_PARALLELISM 'OFF') and report the plan",
    ANY_OTHER: (
        "make sure that the file is complete and unedited; if it is, compare the query's result with a serial run"
    ),
}


_MAX_STEPS = 6


def path_between(
    analysis: Analysis,
    top: Operator,
    bottom: Operator,
    remarks: Mapping[int, str],
    parents: Mapping[int, Operator] | None = None,
) -> tuple[Step, ...]:
    """The operators from `top` down to `bottom`. The middle of a long path is left out."""
    ids = [bottom.id]
    while ids[-1] != top.id and len(ids) < _MAX_STEPS:
        parent = (parents or analysis.parents).get(ids[-1])
        if parent is None:
            break
        ids.append(parent.id)
    steps = [Step(id, label(analysis.plan.operators[id]), remarks.get(id, "")) for id in reversed(ids)]
    if ids[-1] == top.id:
        return tuple(steps)
    gap = [] if ids[-1] in top.input_ids else [Step(None, "...")]
    return (Step(top.id, label(top), remarks.get(top.id, "")), *gap, *steps)
