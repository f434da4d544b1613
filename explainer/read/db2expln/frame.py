"""Find each section's settings, statement, steps and drawing, among any other text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from explainer.read.db2expln.drawing import Drawing, read_drawing
from explainer.read.page import Page

OPERATOR_ID = r"(?:\(\ *(?P<id>\d{1,9})?[-\ ]*\)\ *)?"  # What -opids puts before a line.
_LANDMARK = re.compile(
    rf"""\n\ *+{OPERATOR_ID}(?:
        (?P<run>\*{{4,}}\ +(?:DYNAMIC|PACKAGE)\ +\*+)
      | (?P<heading>={{4,}}\ +STATEMENT\ +=+|-{{4,}}\ +SECTION\ +-+)
      | (?P<error>Error\ +compiling\ +statement:)
      | (?P<statement>(?:SQL\ +)?Statement:)
      | (?P<figure>(?:Section\ +Code\ +Page|Estimated\ +(?:Cost|Cardinality))\ *=\ *\S+)
      | (?P<no_plan>(?:DDL|SET)\ +Statement)
      | (?P<remote>Distributed\ +Sub(?:statement|query)\ +\#\d+:)
      | (?P<end>End\ +of\ +[Ss]ection)
      | (?P<drawing>Optimizer\ +Plan:|\(ID\)(?=\n\ *Cost\n))
    )(?=\n)""",
    re.X,
)
_SETTING = re.compile(r" *([A-Z][A-Za-z -]{0,40}?) *= *(.*)")
_STEP = re.compile(rf" *{OPERATOR_ID}(?:\| +[#A-Z|]|(?:Access|Return Data|Insert Into|Ship|Estimated) |End of sec)")
_SQL_CODE = re.compile(r"\b(?:SQL|DB2|CLI)\d{4,5}[NCE]\b")
_MOST_SETTINGS = 40


@dataclass
class ExplnSection:
    start: int
    values: dict[str, str] = field(default_factory=dict)  # Settings and estimates, by their labels.
    has_heading: bool = False
    statement_start: int | None = None
    figures_start: int | None = None
    steps_start: int | None = None
    end: int | None = None  # The line that ends its steps.
    stop: int = 0
    appendix: range = range(0)  # Substatements that follow that line.
    no_plan: str = ""  # What it holds in place of a plan.
    error: str = ""  # Why its statement did not compile.
    drawing: Drawing | None = None

    def own_lines(self, page: Page) -> Iterator[int]:
        """A section that is cut has no bounds, so only the lines in its own shape are its."""
        if self.end is not None and self.steps_start is not None:
            yield from range(self.statement_start or self.figures_start or self.start, self.end + 1)
        else:
            yield self.start
            yield from (index for index in range(self.start, self.stop) if _STEP.match(page.lines[index]))
        yield from self.drawing.lines if self.drawing else ()


def find_sections(page: Page) -> Iterator[ExplnSection]:
    """A landmark that is out of order starts the next section."""
    marks = [(index, str(match.lastgroup)) for index, match in page.find(_LANDMARK)]
    stops = [*(index for index, _ in marks[1:]), len(page.lines)]
    shared: dict[str, str] = {}
    section: ExplnSection | None = None
    for (index, mark), stop in zip(marks, stops, strict=False):
        if section and not _continues(section, mark, index):
            yield from _unless_prose(page, section)
            section = None
        if mark == "run":
            shared = _settings(page, index, stop)
            continue
        section = section or ExplnSection(index, dict(shared) if mark == "heading" else {})
        _add(page, section, mark, index, stop)
    if section:
        yield from _unless_prose(page, section)


def _continues(section: ExplnSection, mark: str, index: int) -> bool:
    if mark in ("run", "heading"):
        return False
    if mark == "error":
        return section.steps_start is None and not section.error
    if section.drawing:
        return index in section.drawing.lines
    if mark == "statement":
        # A substatement has this heading too.
        is_first = section.statement_start is None and section.steps_start is None and section.end is None
        return is_first or (bool(section.appendix) and not section.no_plan)
    if section.end is not None:
        return mark in ("drawing", "remote") and index == (section.appendix.stop or section.end + 1)
    if mark == "figure":
        return not section.no_plan and section.steps_start in (None, index)
    return True


def _add(page: Page, section: ExplnSection, mark: str, index: int, stop: int) -> None:
    section.stop = stop
    match mark:
        case "heading":
            section.has_heading = True
            section.values |= _settings(page, index, stop)
        case "error":
            code = _SQL_CODE.search(" ".join(page.lines[index:stop]))
            section.error = code[0] if code else "an error"
        case "statement" | "remote" if section.appendix or mark == "remote":
            section.appendix = range(section.appendix.start or index, stop)
        case "statement":
            section.statement_start = index + 1
        case "figure":
            section.values |= _settings(page, index - 1, index + 1)
            section.figures_start = index if section.figures_start is None else section.figures_start
            section.steps_start = index + 1
        case "no_plan" if section.steps_start in (None, index):
            section.no_plan = page.lines[index].split()[-2]
        case "end":
            section.end, section.appendix = index, range(0)
        case "drawing" if not section.drawing:
            section.drawing = read_drawing(page, index)


def _settings(page: Page, heading: int, stop: int) -> dict[str, str]:
    lines = page.lines[heading + 1 : min(stop, heading + _MOST_SETTINGS)]
    found = (_SETTING.fullmatch(" ".join(re.sub(rf"^ *{OPERATOR_ID}", "", line).split())) for line in lines)
    return {match[1]: match[2] for match in found if match}


def _unless_prose(page: Page, section: ExplnSection) -> Iterator[ExplnSection]:
    """A mail can quote a line or two. Real output has a heading with settings, steps or a drawing."""
    is_framed = section.steps_start is not None and section.end is not None
    has_settings = section.has_heading and bool(section.statement_start or {"Section", "Blocking"} & {*section.values})
    first = section.steps_start
    has_steps = first is not None and first < len(page.lines) and _STEP.match(page.lines[first])
    has_more = "Estimated Cardinality" in section.values and section.statement_start
    has_failed = section.has_heading and section.error
    if (
        is_framed
        or has_failed
        or has_settings
        or has_steps
        or has_more
        or (section.drawing and section.drawing.is_certain)
    ):
        yield section
