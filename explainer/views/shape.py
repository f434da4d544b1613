"""The stable text of each plan's shape."""

from collections.abc import Sequence

from explainer.compare.shape import shape_of
from explainer.compare.shape_text import write_shape
from explainer.privacy import safe_template
from explainer.views.checked_plan import CheckedPlan, Style, joined
from explainer.wording.text import shortened


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    plans = [checked.analysis.plan for checked in checked_plans]
    # The statement is no part of a shape, but among many plans a reader of a diff needs it.
    return joined(
        [f"# {shortened(safe_template(plan, plan.statement), 200)}", write_shape(shape_of(plan))]
        if plan.statement and plans[1:]
        else [write_shape(shape_of(plan))]
        for plan in plans
    )
