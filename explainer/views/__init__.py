"""Ways to show plans, each from the IR alone. Each module has `draw(checked_plans, style)`."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explainer.views.checked_plan import CheckedPlan, Style

FORMATS = ("tree", "graph", "summary", "report", "table", "shape", "json", "dot", "mermaid", "html")
# These are commands for the database, and not every plan has one.
PIN_FORMATS = ("pin", "profile")
ALL_FORMATS = (*FORMATS, *PIN_FORMATS)


def draw(checked_plans: "Sequence[CheckedPlan]", format: str, style: "Style") -> str:
    module = "pin.profile" if format == "profile" else format
    return str(import_module(f"explainer.views.{module}").draw(checked_plans, style))
