"""What makes the database choose each plan again. A plan that nothing can pin raises a UsageError."""

from collections.abc import Sequence

from explainer.errors import UsageError
from explainer.output.style import Style, joined
from explainer.pins import Pin, db2, neoview
from explainer.pins.db2.profile import profile_limits, profile_lines
from explainer.properties import Analysis
from explainer.workload import CheckedPlan

_PINS = {"db2": db2.pin, "neoview": neoview.pin}


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(
        [*([f"-- plan {checked.number}"] if checked_plans[1:] else []), *_pin(checked.analysis, style).lines]
        for checked in checked_plans
    )


def draw_profile(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined([profile_lines([(checked.number, checked.analysis) for checked in checked_plans], style.masked)])


def limits(analysis: Analysis, format: str, style: Style) -> list[str]:
    return profile_limits(analysis) if format == "profile" else _pin(analysis, style).limits


def _pin(analysis: Analysis, style: Style) -> Pin:
    if analysis.dialect.name not in _PINS:
        raise UsageError(f"no pin: explainer knows no way to force a plan in {analysis.dialect.title}")
    return _PINS[analysis.dialect.name](analysis, style.renamed)
