"""Which of many plans to open first."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from explainer.findings import Level
from explainer.views.checked_plan import CheckedPlan
from explainer.wording.text import short_number


class Misestimate(NamedTuple):
    factor: float
    is_low: bool

    def __str__(self) -> str:
        return f"{short_number(float(f'{self.factor:.2g}'))}x {'low' if self.is_low else 'high'}"


def worst_estimate(checked: CheckedPlan) -> Misestimate | None:
    """None without actual rows. The counts of a run that did not finish can only prove an estimate too low."""
    analysis = checked.analysis
    figures = ((operator.rows.value, operator.actual_rows.value) for operator in analysis.operators)
    pairs = [(max(rows, 1), max(actual, 1)) for rows, actual in figures if rows is not None and actual is not None]
    found = (Misestimate(max(rows / actual, actual / rows), actual >= rows) for rows, actual in pairs)
    return max((item for item in found if item.is_low or not analysis.interruption), default=None)


def _gravity(checked: CheckedPlan) -> tuple[float, ...]:
    levels = [finding.level for finding in checked.findings if not finding.unverified]
    return (*(levels.count(level) for level in Level), checked.analysis.total_cost or 0)


_MEASURES: dict[str, Callable[[CheckedPlan], tuple[float, ...]]] = {
    "cost": lambda checked: (checked.analysis.total_cost or 0,),
    "findings": _gravity,
    "estimate": lambda checked: worst_estimate(checked) or (0,),
}


def ranked(checked_plans: Sequence[CheckedPlan], measure: str) -> list[CheckedPlan]:
    return sorted(checked_plans, key=_MEASURES[measure], reverse=True)
