"""One line for each plan, to help choose which of many to open first."""

from collections.abc import Callable, Sequence
from os.path import commonprefix
from typing import NamedTuple

from explainer.findings import Level
from explainer.output.columns import informative
from explainer.output.findings import tag
from explainer.output.style import Style, joined
from explainer.output.table import tabulated
from explainer.output.tuning import recurring_lines
from explainer.properties.interruption import is_fully_counted
from explainer.wording.costs import cost_parts
from explainer.wording.text import percent, short_number, shortened, span, telling_names
from explainer.workload import CheckedPlan
from explainer.workload.digest import MEASURES, digest, measured
from explainer.workload.tuning import tune


class Misestimate(NamedTuple):
    factor: float
    is_low: bool

    def __str__(self) -> str:
        if self.factor < 1.5:
            return "right"
        return f"{short_number(float(f'{self.factor:.2g}'))}x {'low' if self.is_low else 'high'}"


def worst_estimate(checked: CheckedPlan) -> Misestimate | None:
    """None without actual rows. The counts of a run that did not finish can only prove an estimate too low."""
    analysis = checked.analysis
    figures = ((op.rows.value, op.actual_rows.value) for op in analysis.operators if is_fully_counted(analysis, op))
    pairs = [(max(rows, 1), max(actual, 1)) for rows, actual in figures if rows is not None and actual is not None]
    found = (Misestimate(max(rows / actual, actual / rows), actual >= rows) for rows, actual in pairs)
    return max((item for item in found if item.is_low or not analysis.interruption), default=None)


def _severity(checked: CheckedPlan) -> tuple[float, ...]:
    levels = [finding.level for finding in checked.findings if not finding.unverified]
    return (*(levels.count(level) for level in Level), checked.analysis.run_cost or 0)


_MEASURES: dict[str, Callable[[CheckedPlan], tuple[float, ...]]] = {
    "cost": lambda checked: (checked.analysis.run_cost or 0,),
    "time": lambda checked: tuple(measured(checked.plan.metrics, name, checked.analysis.run_cost) for name in MEASURES),
    "findings": _severity,
    "estimate": lambda checked: worst_estimate(checked) or (0,),
}


def ranked(checked_plans: Sequence[CheckedPlan], measure: str) -> list[CheckedPlan]:
    return sorted(checked_plans, key=_MEASURES[measure], reverse=True)


# Each column is dropped unless this much room is left for the statement.
_DROP_ORDER = {"FORM": 40, "SIZE": 40, "LINE": 0, "COSTLIEST": 0, "ESTIMATE": 0, "FILE": 0}
_MIN_STATEMENT_WIDTH = 20
_FILE_WIDTH = 22


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    if not checked_plans:
        return ""
    names = _file_names({checked.file or "" for checked in checked_plans})
    rows = [_row(checked, names[checked.file or ""]) for checked in checked_plans]
    widths = {
        name: max(len(name) + 2, *(len(row[name]) for row in rows)) + 2 for name in informative(list(rows[0]), rows)
    }
    for name, least_room in _DROP_ORDER.items():
        if style.width + 2 - sum(widths.values()) < least_room:
            widths.pop(name, None)
    room = style.width - sum(widths.values())
    for row, checked in zip(rows, checked_plans, strict=True):
        for name in row.keys() - widths.keys():
            del row[name]
        if room >= _MIN_STATEMENT_WIDTH:
            row["STATEMENT"] = checked.statement(room)
    return joined(filter(None, [tabulated(rows), [*recurring_lines(tune([*map(digest, checked_plans)]))]]))


def _row(checked: CheckedPlan, file_name: str) -> dict[str, str]:
    analysis, findings, metrics = checked.analysis, checked.findings, checked.plan.metrics
    top = findings[0] if findings else None
    return {
        "#": str(checked.number),
        "FILE": file_name,
        "LINE": str(analysis.plan.line),
        "FORM": str(analysis.plan.form),
        "SIZE": str(len(analysis.operators)),
        "TIME": span(metrics.seconds) if metrics and metrics.seconds else "",
        "RUNS": short_number(metrics.executions if metrics else None),
        "COST": short_number(analysis.run_cost),
        "COSTLIEST": costliest_cell(checked),
        "ESTIMATE": str(worst_estimate(checked) or ""),
        "TOP FINDING": (top.rule if top.level == "note" else tag(top))
        + (f" +{len(findings) - 1}" if findings[1:] else "")
        if top
        else "",
    }


def _file_names(files: set[str]) -> dict[str, str]:
    """Shortened, but keeping the part in which each name differs from the most similar one."""
    if len(files) == 1:
        return dict.fromkeys(files, "")
    names = dict(zip(files, telling_names([(file, 0) for file in files]), strict=True))
    ordered = ["", *sorted(names.values()), ""]
    differs_at = {
        name: max(len(commonprefix([name, other])) for other in (before, after))  # noqa: RUF071
        for before, name, after in zip(ordered, ordered[1:], ordered[2:], strict=False)
    }
    return {file: _cut_around(name, differs_at[name]) for file, name in names.items()}


def _cut_around(name: str, position: int) -> str:
    if len(name) <= _FILE_WIDTH or position < _FILE_WIDTH - 6:
        return name if len(name) <= _FILE_WIDTH else f"{name[: _FILE_WIDTH - 2]}.."
    start = min(position - 4, len(name) - _FILE_WIDTH + 8)
    rest = name[start:]
    return f"{name[:6]}..{rest if len(rest) <= _FILE_WIDTH - 8 else rest[: _FILE_WIDTH - 10] + '..'}"


def costliest_cell(checked: CheckedPlan) -> str:
    cost_fractions = checked.analysis.cost_fractions
    for part in cost_parts(checked.analysis)[:1]:
        operator = max(part.operators, key=lambda operator: cost_fractions[operator.id])
        access = checked.analysis.accesses.get(operator.id)
        objects = [access.table or access.object] if access else operator.objects
        name = f"{operator.name} {objects[0].name if objects else operator.id}"
        name = f"{operator.kind} {objects[0].name}" if objects and len(operator.name) > 8 else name
        if part.legs > 1:
            return f"{percent(part.cost_fraction):>4} {shortened(f'{part.legs} x {operator.name}', 19)}"
        return f"{percent(cost_fractions[operator.id]):>4} {shortened(name, 19)}"
    return ""
