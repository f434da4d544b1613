"""Find where each plan's sections lie, among any other text."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby, takewhile
from typing import NamedTuple

from explainer import sql
from explainer.read.page import Page


class Section(IntEnum):
    """In the order of a report."""

    INSTANCE = 0
    STATEMENT = 1
    ORIGINAL = 2
    OPTIMIZED = 3
    ACCESS_PLAN = 4
    GRAPH = 5
    DETAILS = 6
    BLOCK = 7
    DIAGNOSTICS = 8
    OBJECTS = 9
    RUNTIME = 10
    SKIPPED = 11
    DB2EXPLN = 12


Report = dict[Section, range]

_RULE = r"(?=\n\ *--)"
_LANDMARK = re.compile(
    rf"""\n\ *+(?:
        (?P<INSTANCE>\*+\ +EXPLAIN\ INSTANCE\ )
      | (?P<STATEMENT>-++\ +STATEMENT\ +\d+\ +SECTION\ )
      | (?P<ORIGINAL>Original\ Statement:{_RULE})
      | (?P<OPTIMIZED>Optimized\ Statement:{_RULE})
      | (?P<ACCESS_PLAN>Access\ Plan:{_RULE})
      | (?P<GRAPH>RETURN(?=\n\ *\(\ *1\)\n))
      | (?P<DETAILS>Plan\ Details:(?=\n\ *--|\n\Z))
      | (?P<BLOCK>\d+\)\ +[A-Z]\w*\ *:\ *\(.*(?=\n\ *Cumulative\ ))
      | (?P<DIAGNOSTICS>Extended\ Diagnostic\ Information:{_RULE})
      | (?P<OBJECTS>Objects\ Used\ in\ Access\ Plan:{_RULE})
      | (?P<RUNTIME>Runtime\ statistics.*:{_RULE})
      | (?P<SKIPPED>(?:Operator\ Symbols|Extended\ Statistics).*:{_RULE}|DB2\ Universal\ )
      | (?P<DB2EXPLN>IBM\ D[Bb]2\ .*SQL\ .*Explain\ Tool|Section\ Code\ Page\ =|Estimated\ Cost\ =
          | Access\ Table\ Name\ =|End\ of\ section(?=\n)|Optimizer\ Plan:(?=\n)|\(ID\)(?=\n\ *Cost\n))
    )""",
    re.X,
)
_MOST_LANDMARKS_IN_SQL = 20
_FIRST_BLOCK = re.compile(r" *1\) ")
_DB2EXPLN_BODY = ("Access", "End", "Optimizer")
DB2EXPLN = (
    "this is db2expln output, which is not read yet; run EXPLAIN PLAN FOR <statement>, "
    "then db2exfmt -d <database> -1 -o plan.exfmt"
)


class _Mark(NamedTuple):
    section: Section
    at: int  # The index of its line.
    offset: int


def find_reports(page: Page) -> Iterator[Report | range]:
    """The lines of each plan's sections. A section that is out of order starts the next plan.

    A bare range is db2expln's output.
    """
    marks = _marks(page)
    report: Report = {}
    instance: Report = {}
    for mark, end in zip(marks, [*(mark.at for mark in marks[1:]), len(page.lines)], strict=False):
        section = mark.section
        if section is Section.DB2EXPLN:
            yield range(mark.at, end)
        elif section <= Section.DETAILS:
            # In a whole report, the graph stands under its heading.
            foreign = section is Section.GRAPH and Section.STATEMENT in report and Section.ACCESS_PLAN not in report
            if foreign or any(section <= earlier <= Section.DETAILS for earlier in report):
                yield report
                report = dict(instance) if section is Section.STATEMENT else {}
            report[section] = range(mark.at, end)
            if section is Section.INSTANCE:
                instance = dict(report)
        elif report and section is not Section.SKIPPED:
            report.setdefault(section, range(mark.at, end))
    if report:
        yield report


def db2expln_lines(page: Page) -> Iterator[int]:
    return (index for index, match in page.find(_LANDMARK) if match["DB2EXPLN"])


def _landmarks(page: Page) -> Iterator[_Mark]:
    found = (_Mark(Section[str(match.lastgroup)], index, match.start()) for index, match in page.find(_LANDMARK))
    for section, group in groupby(found, lambda mark: mark.section):
        marks = list(group)
        if section is not Section.DB2EXPLN or _is_db2expln(page, marks):
            yield from marks


def _is_db2expln(page: Page, marks: list[_Mark]) -> bool:
    """A mail can quote a line or two of it. Its real output has steps or a graph."""
    words = {page.lines[mark.at].split()[0] for mark in marks}
    after = "".join(page.lines[marks[-1].at + 1 : marks[-1].at + 2]).strip()
    has_body = not words.isdisjoint(_DB2EXPLN_BODY)
    return "(ID)" in words or (has_body and (len(words) > 1 or bool(re.fullmatch(r"\|.*|[\d.e+]+", after))))


def _marks(page: Page) -> list[_Mark]:
    found = list(_landmarks(page))
    marks: list[_Mark] = []
    position = 0
    while position < len(found):
        mark = found[position]
        position += 1
        last = marks[-1] if marks else None
        if mark.section is Section.DB2EXPLN and last and last.section is Section.DB2EXPLN:
            continue
        if mark.section is Section.BLOCK:
            restarts = last and mark.at > last.at + 2 and _FIRST_BLOCK.match(page.lines[mark.at])
            if last and last.section is Section.DETAILS and not restarts:
                continue
            mark = mark._replace(section=Section.DETAILS)
        elif mark.section is Section.GRAPH and last and last.section is Section.DB2EXPLN:
            # db2expln's own graph has a figure above RETURN, where db2exfmt's has a label.
            if page.lines[mark.at - 1].lstrip()[0].isdigit() or found[position - 2].at == mark.at - 1:
                continue
        elif mark.section in (Section.ORIGINAL, Section.OPTIMIZED):
            position += _landmarks_in_statement(page, mark, found[position : position + _MOST_LANDMARKS_IN_SQL + 1])
        marks.append(mark)
    return marks


def _landmarks_in_statement(page: Page, heading: _Mark, following: list[_Mark]) -> int:
    """How many of the landmarks after a statement's heading are part of its SQL, which can hold anything."""
    # Db2 cuts long statements, even inside a literal, so the SQL never hides a graph or details.
    doubtful = list(takewhile(lambda mark: mark.section not in (Section.GRAPH, Section.BLOCK), following))
    doubtful = doubtful[:_MOST_LANDMARKS_IN_SQL]
    end = following[len(doubtful)].offset if len(following) > len(doubtful) else len(page.text)
    unquoted = _outside_literals(page, doubtful, heading.offset, end)
    if heading.section is Section.ORIGINAL:
        # The original statement runs up to the optimized one, if its report has that.
        same_report = takewhile(lambda mark: mark.section > Section.ORIGINAL, unquoted)
        unquoted = [mark for mark in same_report if mark.section is Section.OPTIMIZED] or unquoted
    return following.index(unquoted[0]) if unquoted else 0


def _outside_literals(page: Page, marks: list[_Mark], start: int, end: int) -> list[_Mark]:
    """A literal or a comment that is still open at `end` was cut, and hides nothing."""
    spans = [(start + left, start + right) for left, right in sql.opaque_spans(page.text[start:end])]
    return [mark for mark in marks if not any(left < mark.offset < right < end for left, right in spans)]
