"""One line for each plan, to choose among many."""

from collections.abc import Sequence

from explainer.ascii import printable
from explainer.reports.report import tally
from explainer.views.checked_plan import CheckedPlan, Style, joined
from explainer.views.table import tabulated


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    many_files = len({checked.file for checked in checked_plans}) > 1
    rows = [
        {
            "#": str(checked.number),
            "FILE": printable(checked.file or "") if many_files else "",
            "LINE": str(checked.analysis.plan.line),
            "FORM": str(checked.analysis.plan.form),
            "SIZE": str(len(checked.analysis.operators)),
            "FINDINGS": tally(checked.findings) if checked.findings else "-",
            "STATEMENT": checked.statement(55) or "(not shown)",
        }
        for checked in checked_plans
    ]
    return joined([tabulated(rows)]) if rows else ""
