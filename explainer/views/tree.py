"""The indented tree, with the plan in plain words and its findings."""

from collections.abc import Iterator, Sequence

from explainer import sql
from explainer.ascii import WIDTH, Branch, branches, paint, paragraph, wrap
from explainer.findings import Finding
from explainer.ir import Kind, Operator, Visit
from explainer.narrate import costliest, narrate, remote_statements
from explainer.reports.report import tally
from explainer.reports.text import finding_lines, tag
from explainer.views.checked_plan import CheckedPlan, Style, joined
from explainer.views.columns import cells, footnotes, informative, node_map_note, particulars
from explainer.wording.operators import label
from explainer.wording.text import counted, shortened

_HEADINGS = ["ROWS", "ACTUAL", "SHARE", "RUNS IN", "SPREAD", "ORDER"]
_TITLES = {"SHARE": "COST"}
_FIGURES = ("ROWS", "ACTUAL", "SHARE")
_WIDEST_CELL = 14
_LEAST_ROOM = 24  # For a label, however deep its indent.


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(block for checked in checked_plans for block in _blocks(checked, style) if block)


def _blocks(checked: CheckedPlan, style: Style) -> Iterator[list[str]]:
    analysis = checked.analysis
    statement = checked.statement(10**6 if style.details else 3 * WIDTH)
    yield [paint(checked.title, "strong", style.colour), *paragraph([statement])]
    yield [*_tree(checked, style), *footnotes(analysis)]
    yield paragraph(narrate(analysis))
    for sentence, remote in remote_statements(analysis):
        yield [*paragraph([sentence]), *wrap(sql.one_line(remote), "    ", "    ")]
    for finding in checked.findings:
        yield finding_lines(checked.file, finding, style.colour)
    unverified = sum(finding.unverified for finding in checked.all_findings)
    verdict = tally(checked.findings).capitalize()
    yield [f"{verdict}; {counted(unverified, 'check')} not made." if unverified else f"{verdict}."]


def _tree(checked: CheckedPlan, style: Style) -> Iterator[str]:
    analysis = checked.analysis
    visits = list(analysis.plan.walk())
    frames = branches([visit.depth for visit in visits])
    rows = [
        {name: shortened(text, _WIDEST_CELL) for name, text in cells(analysis, visit.operator).items()}
        for visit in visits
    ]
    widths = {
        name: max(len(_TITLES.get(name, name)), *(len(row[name]) for row in rows))
        for name in informative(_HEADINGS, rows)
    }
    id_width = max(2, len(str(max(analysis.plan.operators))))
    room = WIDTH - id_width - 2 - sum(width + 2 for width in widths.values())
    labels = [_label(visit, frame, room) for visit, frame in zip(visits, frames, strict=True)]
    # One very long name must not push every other row to the right.
    label_width = min(
        max(len(lines[0]) for lines in labels), max(room, _LEAST_ROOM + max(len(f.first) for f in frames))
    )

    def line(id: object, text: str, row: dict[str, str], role: str | None = None, costly: bool = False) -> str:
        name = text.lstrip(" |`+-")
        parts = [
            f"{id:>{id_width}}",
            text.removesuffix(name) + paint(name, role, style.colour) + " " * (label_width - len(text)),
        ]
        for heading, width in widths.items():
            cell = row[heading].rjust(width) if heading in _FIGURES else row[heading].ljust(width)
            parts.append(paint(cell, "costly" if costly and heading == "SHARE" else None, style.colour))
        return "  ".join(parts).rstrip()

    yield paint(line("ID", "OPERATOR", {name: _TITLES.get(name, name) for name in widths}), "strong", style.colour)
    marks = checked.findings_by_operator()
    costly = {operator.id for operator in costliest(analysis)}
    margin = " " * (id_width + 2)
    for visit, frame, (first, *more), row in zip(visits, frames, labels, rows, strict=True):
        operator = visit.operator
        if visit.repeat:
            yield line(operator.id, first, dict.fromkeys(row, ""))
            continue
        findings = marks.get(operator.id, [])
        yield line(operator.id, first, row, _role(operator, findings, operator.id in costly), operator.id in costly)
        yield from (margin + text for text in more)
        for finding in findings:
            yield margin + frame.more + paint(f"^ {tag(finding)}", finding.level, style.colour)
        for note in _notes(operator, style.details):
            yield from wrap(note, margin + frame.more, f"{margin}{frame.more}  ")


def _label(visit: Visit, frame: Branch, room: int) -> list[str]:
    text = f"{visit.operator.name}  (see above)" if visit.repeat else label(visit.operator)
    return wrap(text, frame.first, frame.more, max(room, len(frame.first) + _LEAST_ROOM))


def _role(operator: Operator, findings: list[Finding], costly: bool) -> str | None:
    if findings and not findings[0].unverified:
        return findings[0].level
    if costly:
        return "costly"
    return "boundary" if operator.kind in (Kind.EXCHANGE, Kind.STORAGE_ACCESS, Kind.SHIP) else None


def _notes(operator: Operator, details: bool) -> Iterator[str]:
    if note := node_map_note(operator):
        yield note
    if details:
        yield from (f"{name}: {' '.join(value.splitlines())}".rstrip() for name, value in particulars(operator))
