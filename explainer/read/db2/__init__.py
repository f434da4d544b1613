"""db2exfmt's reports and graphs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress

from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read.db2.sections import ReportPart, ReportParts, find_reports
from explainer.read.ledger import Ledger, unreadable
from explainer.read.page import Page

_IDS = re.compile(r"(?=[\w $#@]*+\( *\d+\))(?!.*RETURN)")
_NUMBERED = re.compile(r" *+\d+\) ")


def read_plans(page: Page, ledger: Ledger) -> Iterator[Plan | ReadError]:
    floor = 0
    for report in find_reports(page, ledger):
        # Imported late, so that input with no Db2 plan does not pay for the reader.
        from explainer.read.db2.report import read_report

        result: Plan | ReadError
        try:
            result = read_report(page, report)
        except Exception as error:
            result = unreadable(error, page.number(max(span.start for span in report.values())))
        refused = isinstance(result, ReadError)
        for lines in _accounted_for(page, report, floor, refused):
            ledger.enter(lines, refused)
        floor = max(span.start for span in report.values())
        yield result


def _accounted_for(page: Page, report: ReportParts, floor: int, refused: bool) -> Iterator[Iterable[int]]:
    """A section runs up to the next, so it can hold other text: only the lines in its own shape are its."""
    from explainer.read.db2.graph import graph_end

    yield report.get(ReportPart.ORIGINAL, ())
    yield report.get(ReportPart.OPTIMIZED, ())
    graph, details = report.get(ReportPart.GRAPH), report.get(ReportPart.DETAILS)
    end = graph.start if graph else 0
    if graph:
        # A graph that is cut off has no end to find.
        with suppress(ReadError):
            end = graph_end(page, graph)
        yield range(graph.start, end)
    if graph and (refused or details):
        yield [graph.start]
        yield (index for index in range(end, graph.stop) if refused or _IDS.match(page.lines[index]))
    elif details:
        # Plan Details settle the plan, so a piece of a graph before them is taken for theirs.
        yield (index for index in range(floor, details.start) if _IDS.match(page.lines[index]))
    elif refused:
        yield report.get(ReportPart.ACCESS_PLAN, ())
    if details:
        yield (
            details if refused else compress(details, map(_NUMBERED.match, page.lines[details.start : details.stop]))
        )
