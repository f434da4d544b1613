"""Ways to show plans, each from the IR alone. Each module has `draw(subjects, style)`."""

from collections.abc import Sequence
from importlib import import_module

from explainer.views.subject import Style, Subject

FORMATS = ("tree", "graph", "summary", "table", "shape", "json", "dot", "mermaid", "html")


def draw(subjects: Sequence[Subject], format: str, style: Style) -> str:
    return str(import_module(f"explainer.views.{format}").draw(subjects, style))
