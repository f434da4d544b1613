"""Everything that is printed, each from the IR and the findings alone. A format's module loads when it is asked for."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explainer.output.style import Style
    from explainer.workload import CheckedPlan
    from explainer.workload.outcome import Outcome

FORMATS = ("tree", "graph", "summary", "report", "table", "shape", "json", "dot", "mermaid", "html")
# These are commands for the database, and not every plan has one.
PIN_FORMATS = ("pin", "profile")
ALL_FORMATS = (*FORMATS, *PIN_FORMATS)
FINDING_FORMATS = {
    "text": "findings",
    "concise": "findings",
    "json": "json",
    "github": "annotations",
    "sarif": "annotations",
}
# Where a format has no module of its own name: the module, and its function.
_DRAWERS = {
    "report": ("native", "draw"),
    "json": ("plan_json", "draw"),
    "dot": ("diagram", "draw_dot"),
    "mermaid": ("diagram", "draw_mermaid"),
    "profile": ("pin", "draw_profile"),
}


def draw(checked_plans: "Sequence[CheckedPlan]", format: str, style: "Style") -> str:
    module, function = _DRAWERS.get(format, (format, "draw"))
    return str(getattr(import_module(f"{__name__}.{module}"), function)(checked_plans, style))


def write_findings(outcome: "Outcome", format: str, style: "Style") -> str:
    return str(getattr(import_module(f"{__name__}.{FINDING_FORMATS[format]}"), f"write_{format}")(outcome, style))
