"""One line for each plan, to choose among many."""

from collections.abc import Sequence

from explainer.ascii import printable
from explainer.reports.report import tally
from explainer.views.subject import Style, Subject, joined
from explainer.views.table import tabulated


def draw(subjects: Sequence[Subject], style: Style) -> str:
    many_files = len({subject.file for subject in subjects}) > 1
    rows = [
        {
            "#": str(subject.number),
            "FILE": printable(subject.file or "") if many_files else "",
            "LINE": str(subject.analysis.plan.line),
            "FORM": str(subject.analysis.plan.form),
            "SIZE": str(len(subject.analysis.operators)),
            "FINDINGS": tally(subject.findings) if subject.findings else "-",
            "STATEMENT": subject.statement(55) or "(not shown)",
        }
        for subject in subjects
    ]
    return joined([tabulated(rows)]) if rows else ""
