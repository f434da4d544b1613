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
_MODULES = {"report": "native", "json": "plan_json"}


def draw(checked_plans: "Sequence[CheckedPlan]", format: str, style: "Style") -> str:
    if format == "profile":
        return str(import_module(f"{__name__}.pin").draw_profile(checked_plans, style))
    return str(import_module(f"{__name__}.{_MODULES.get(format, format)}").draw(checked_plans, style))


def write_findings(outcome: "Outcome", format: str, style: "Style") -> str:
    return str(getattr(import_module(f"{__name__}.{FINDING_FORMATS[format]}"), f"write_{format}")(outcome, style))
