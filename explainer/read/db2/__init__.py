"""db2exfmt's reports and graphs."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from explainer.errors import ReadError
from explainer.ir import Form, Plan
from explainer.read.db2.sections import Report, Section, find_reports
from explainer.read.page import Page

# An operator's id, its costs, and the joint under it.
_BAND = re.compile(r"\n *+\( *\d+\).*(?:\n *+[\dN].*){1,2}\n *+[|/+][|/+\\ -]*(?=\n)")


def read_plans(page: Page) -> Iterator[Plan | ReadError]:
    graphs: list[range] = []
    has_db2expln = False
    for report in find_reports(page):
        if isinstance(report, ReadError):
            has_db2expln = True
            yield report
            continue
        # Imported late, so that input with no Db2 plan does not pay for the reader.
        from explainer.read.db2.report import read_report

        result: Plan | ReadError
        try:
            result = read_report(page, report)
        except ReadError as error:
            result = error
        graphs.append(_accounted_for(page, report, result, graphs[-1].stop if graphs else 0))
        yield result
    if not has_db2expln:  # Its own graphs look much the same.
        yield from _graphs_without_a_top(page, graphs)


def _accounted_for(page: Page, report: Report, result: Plan | ReadError, floor: int) -> range:
    """Where a graph's lines are this report's. A piece of a graph before lone details is taken for theirs."""
    from explainer.read.db2.graph import graph_end

    span = report.get(Section.GRAPH) or report.get(Section.ACCESS_PLAN)
    if span and isinstance(result, Plan) and result.form is Form.GRAPH:
        return range(span.start, graph_end(page, span))
    return span or range(floor, report[Section.DETAILS].start if Section.DETAILS in report else floor)


def _graphs_without_a_top(page: Page, graphs: list[range]) -> Iterator[ReadError]:
    starts = [graph.start for graph in graphs]
    reported = set()
    for index, _ in page.find(_BAND):
        before = bisect_right(starts, index)
        if before not in reported and not (before and index in graphs[before - 1]):
            reported.add(before)
            yield page.error(index, "incomplete plan: this is part of a graph whose top is missing")
