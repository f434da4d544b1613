"""db2exfmt's reports and graphs."""

from collections.abc import Iterator

from explainer.errors import ReadError
from explainer.plan import Plan
from explainer.read.page import Page


def read_plans(page: Page) -> Iterator[Plan | ReadError]:
    from explainer.read.db2.sections import find_reports

    for report in find_reports(page):
        if isinstance(report, ReadError):
            yield report
            continue
        from explainer.read.db2.report import read_report

        try:
            yield read_report(page, report)
        except ReadError as error:
            yield error
