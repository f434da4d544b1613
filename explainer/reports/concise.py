"""One line for each finding, for editors and grep."""

from explainer.ascii import paint
from explainer.reports.report import Report
from explainer.reports.text import location, tag


def write(report: Report, colour: bool) -> str:
    return "".join(
        f"{location(file, finding.line)}: {paint(tag(finding), finding.level, colour)} {finding.message}\n"
        for file, finding in report.findings
    )
