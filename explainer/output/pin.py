"""What makes the database choose each plan again. A plan that nothing can pin raises a UsageError."""

from collections.abc import Sequence

from explainer.dialects.db2.pin.profile import profile_limits, profile_lines
from explainer.dialects.vocabulary import Pin
from explainer.errors import UsageError
from explainer.output.style import Style, joined
from explainer.properties import Analysis
from explainer.workload import CheckedPlan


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
    if not analysis.dialect.pin:
        raise UsageError(f"no pin: explainer knows no way to force a plan in {analysis.dialect.title}")
    return analysis.dialect.pin(analysis, style.renamed)
