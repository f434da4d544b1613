"""Find where each plan's sections lie, among any other text."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from explainer import sql
from explainer.read.ledger import Ledger
from explainer.read.page import Page


class ReportPart(IntEnum):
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
    STATISTICS = 11
    SKIPPED = 12


ReportParts = dict[ReportPart, range]

_RULE = r"(?=\n\ *--)"
# An empty group after each names it, so that the search can pass over a line by its first character.
_LANDMARK = re.compile(
    rf"""\n\ *+(?:
        \*\**\ +EXPLAIN\ INSTANCE\             (?P<INSTANCE>)
      | --*+\ +STATEMENT\ +\d+\ +SECTION\      (?P<STATEMENT>)
      | Original\ Statement:{_RULE}            (?P<ORIGINAL>)
      | Optimized\ Statement:{_RULE}           (?P<OPTIMIZED>)
      | Access\ Plan:{_RULE}                   (?P<ACCESS_PLAN>)
      | RETURN(?=\n\ *\(\ *1\)\n)              (?P<GRAPH>)
      | Plan\ Details:(?=\n\ *--|\n\Z)         (?P<DETAILS>)
      | \d\d*\)\ +[A-Z]\w*\ *:\ *\(.*(?=\n\ *Cumulative\ ) (?P<BLOCK>)
      | Extended\ Diagnostic\ Information:{_RULE} (?P<DIAGNOSTICS>)
      | Objects\ Used\ in\ Access\ Plan:{_RULE}   (?P<OBJECTS>)
      | Runtime\ statistics.*:{_RULE}          (?P<RUNTIME>)
      | Extended\ Statistics.*:{_RULE}         (?P<STATISTICS>)
      | (?:Operator\ Symbols.*:{_RULE}|DB2\ Universal\ ) (?P<SKIPPED>)
    )""",
    re.X,
)
_MOST_LANDMARKS_IN_SQL = 20
_FIRST_BLOCK = re.compile(r" *1\) ")


class _Mark(NamedTuple):
    section: ReportPart
    at: int  # The index of its line.
    offset: int


def find_reports(page: Page, ledger: Ledger) -> Iterator[ReportParts]:
    """The lines of each plan's sections. A section that is out of order starts the next plan."""
    marks = _marks(page, ledger)
    report: ReportParts = {}
    instance: ReportParts = {}
    for mark, end in zip(marks, [*(mark.at for mark in marks[1:]), len(page.lines)], strict=False):
        section = mark.section
        if section <= ReportPart.DETAILS:
            # In a whole report, the graph stands under its heading.
            foreign = (
                section is ReportPart.GRAPH and ReportPart.STATEMENT in report and ReportPart.ACCESS_PLAN not in report
            )
            if foreign or any(section <= earlier <= ReportPart.DETAILS for earlier in report):
                yield report
                report = dict(instance) if section is ReportPart.STATEMENT else {}
            report[section] = range(mark.at, end)
            if section is ReportPart.INSTANCE:
                instance = dict(report)
        elif report and section is not ReportPart.SKIPPED:
            report.setdefault(section, range(mark.at, end))
    if report:
        yield report


def _marks(page: Page, ledger: Ledger) -> list[_Mark]:
    # What another reader has answered for only ends the section before it.
    found = [
        _Mark(ReportPart[str(match.lastgroup)] if ledger.is_open(index) else ReportPart.SKIPPED, index, match.start())
        for index, match in page.find(_LANDMARK)
    ]
    marks: list[_Mark] = []
    position = 0
    while position < len(found):
        mark = found[position]
        position += 1
        last = marks[-1] if marks else None
        if mark.section is ReportPart.BLOCK:
            restarts = last and mark.at > last.at + 2 and _FIRST_BLOCK.match(page.lines[mark.at])
            if last and last.section is ReportPart.DETAILS and not restarts:
                continue
            mark = mark._replace(section=ReportPart.DETAILS)
        elif mark.section in (ReportPart.ORIGINAL, ReportPart.OPTIMIZED):
            position += _landmarks_in_statement(page, mark, found[position : position + _MOST_LANDMARKS_IN_SQL + 1])
        marks.append(mark)
    return marks


def _landmarks_in_statement(page: Page, heading: _Mark, following: list[_Mark]) -> int:
    """How many of the landmarks after a statement's heading are part of its SQL, which can hold anything."""
    # Db2 cuts long statements, even inside a literal, so the SQL never hides a graph or details.
    doubtful = list(takewhile(lambda mark: mark.section not in (ReportPart.GRAPH, ReportPart.BLOCK), following))
    doubtful = doubtful[:_MOST_LANDMARKS_IN_SQL]
    end = following[len(doubtful)].offset if len(following) > len(doubtful) else len(page.text)
    unquoted = _outside_literals(page, doubtful, heading.offset, end)
    if heading.section is ReportPart.ORIGINAL:
        # The original statement runs up to the optimized one, if its report has that.
        same_report = takewhile(lambda mark: mark.section > ReportPart.ORIGINAL, unquoted)
        unquoted = [mark for mark in same_report if mark.section is ReportPart.OPTIMIZED] or unquoted
    return following.index(unquoted[0]) if unquoted else 0


def _outside_literals(page: Page, marks: list[_Mark], start: int, end: int) -> list[_Mark]:
    """A literal or a comment that is still open at `end` was cut, and hides nothing."""
    text = page.text[start:end]
    if "'" not in text and "/*" not in text:  # Only these can reach over a line break.
        return marks
    spans = [(start + left, start + right) for left, right in sql.opaque_spans(text)]
    return [mark for mark in marks if not any(left < mark.offset < right < end for left, right in spans)]
