"""The stable text of each plan's shape."""

from collections.abc import Sequence

from explainer.compare.shape import shape_of
from explainer.compare.shape_text import write_shape
from explainer.ir import Plan
from explainer.output.style import Style, joined
from explainer.privacy import safe_template
from explainer.wording.text import shortened
from explainer.workload import CheckedPlan


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    # The statement is no part of a shape, but among many plans a reader of a diff needs it.
    return joined(
        [*(_comment(checked.analysis.plan) if checked_plans[1:] else []), write_shape(shape_of(checked.analysis))]
        for checked in checked_plans
    )


def _comment(plan: Plan) -> list[str]:
    return [f"# {shortened(safe_template(plan, plan.statement), 200)}"] if plan.statement else []
