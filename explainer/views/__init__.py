"""Ways to show plans, each from the IR alone. Each module has `draw(checked_plans, style)`."""

from collections.abc import Sequence
from importlib import import_module

from explainer.views.checked_plan import CheckedPlan, Style

FORMATS = ("tree", "graph", "summary", "report", "table", "shape", "json", "dot", "mermaid", "html")


def draw(checked_plans: Sequence[CheckedPlan], format: str, style: Style) -> str:
    return str(import_module(f"explainer.views.{format}").draw(checked_plans, style))
