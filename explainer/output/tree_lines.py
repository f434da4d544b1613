"""The indented tree, with a column for each figure that says something."""

import re
from collections.abc import Iterator

from explainer.ascii import Branch, branches, paint, wrap, wrap_sql
from explainer.findings import Finding, Level
from explainer.ir import Kind, Operator
from explainer.output.columns import FIGURES, cells, informative, node_map_note, particulars
from explainer.output.findings import tag
from explainer.output.focus import focus
from explainer.output.outline import Line, outline
from explainer.output.style import Style
from explainer.properties import Analysis
from explainer.wording.conditions import condition_lines, described_detail
from explainer.wording.costs import costliest
from explainer.wording.text import percent, shortened
from explainer.workload import CheckedPlan

_HEADINGS = ["READS", "ROWS", "ACTUAL", "CPU", "RUNS", "SHARE", "PLACE", "DISTRIBUTION", "ORDER"]
_TITLES = {"SHARE": "COST"}
# The order in which columns are dropped when the terminal is too narrow.
_DROP_ORDER = ("ORDER", "DISTRIBUTION", "PLACE", "READS", "RUNS", "CPU", "ACTUAL")
_MAX_CELL_WIDTH = 14
_MIN_LABEL_WIDTH = 22  # However deep its indent.

CellsByHeading = dict[str, str]


def tree_lines(checked: CheckedPlan, style: Style) -> Iterator[str]:
    analysis = checked.analysis
    marks = checked.findings_by_operator()
    costly = {operator.id for operator in costliest(analysis)}
    lines = focus(checked) if style.focus else outline(analysis, marks.keys() | costly, fold=not style.details)
    numbers = _note_numbers(checked.findings)
    rows = [_row(analysis, line) for line in lines]
    id_width = max(2, len(str(max(analysis.plan.operators))))
    room = style.width - id_width - 2 - max(map(len, numbers.values()), default=0)
    widths = _column_widths(analysis, rows, room, max(line.depth for line in lines))
    room -= sum(width + 2 for width in widths.values())
    frames = branches([line.depth for line in lines], room - _MIN_LABEL_WIDTH)
    labels = [_label(analysis, line, frame, room) for line, frame in zip(lines, frames, strict=True)]
    # One very long name must not push every other row to the right.
    label_width = max(len("OPERATOR"), min(max(len(label[0]) for label in labels), max(room, _MIN_LABEL_WIDTH)))

    def columns(id: object, text: str, row: CellsByHeading, role: str | None = None) -> str:
        name = text.lstrip(" |`+-")
        parts = [
            f"{id:>{id_width}}",
            text.removesuffix(name) + paint(name, role, style.colour) + " " * (label_width - len(text)),
        ]
        for heading, width in widths.items():
            cell = row.get(heading, "").rjust(width) if heading in FIGURES else row.get(heading, "").ljust(width)
            parts.append(paint(cell, "costly" if id in costly and heading == "SHARE" else None, style.colour))
        return "  ".join(parts)

    yield paint(
        columns("ID", "OPERATOR", {name: _TITLES.get(name, name) for name in widths}).rstrip(), "strong", style.colour
    )
    margin = " " * (id_width + 2)
    for line, frame, (first, *more), row in zip(lines, frames, labels, rows, strict=True):
        operator, indent = line.operator, margin + frame.more
        if line.repeat or line.folded:
            yield columns("" if line.folded else operator.id, first, row).rstrip()
            yield from (margin + text for text in more)
            continue
        findings = marks.get(operator.id, [])
        role = _role(operator, findings, operator.id in costly)
        yield (columns(operator.id, first, row, role) + numbers.get(operator.id, "")).rstrip()
        yield from (margin + text for text in more)
        for finding in (finding for finding in findings if finding.level is not Level.NOTE):
            yield indent + paint(f"^ {tag(finding)}", finding.level, style.colour)
        for note in _notes(analysis, operator, style.details):
            yield from wrap_sql(note, indent, f"{indent}  ", max(style.width, len(indent) + _MIN_LABEL_WIDTH))


def mark_footnotes(checked: CheckedPlan, tree: list[str]) -> Iterator[str]:
    """Explain each kind of mark that occurs in the lines of `tree`, by one example."""
    analysis, text = checked.analysis, "\n".join(tree)
    notes = (number for number, finding in enumerate(checked.findings, 1) if finding.level is Level.NOTE)
    if number := next((number for number in notes if f"  <- {number}" in text), None):
        yield f"<- {number} marks the operator that note {number} below is about"
    joins = (operator.name for operator in analysis.operators if operator.join and "^" in operator.name)
    if name := next((name for name in joins if name in text), None):
        yield f"{name} is an early-out join: it stops at the first match for each row"
    for mark in re.finditer(r"#(\d{1,9})\b", text):
        use = analysis.use_at.get(int(mark[1]))
        if use and use.table and text.endswith(use.table.name, 0, mark.start()):
            yield f"{use.table.name}{mark[0]} is the table {use.table.name} as read by operator {mark[1]}"
            break


def _note_numbers(findings: list[Finding]) -> dict[int, str]:
    numbers: dict[int, list[str]] = {}
    for number, finding in enumerate(findings, 1):
        if finding.level is Level.NOTE:
            numbers.setdefault(finding.operator, []).append(str(number))
    return {id: f"  <- {shortened(','.join(some), 8)}" for id, some in numbers.items()}


def _row(analysis: Analysis, line: Line) -> CellsByHeading:
    if line.folded:
        return {"SHARE": percent(line.folded.cost_fraction)} if line.folded.cost_fraction > 1e-9 else {}
    return (
        {}
        if line.repeat
        else {name: shortened(text, _MAX_CELL_WIDTH) for name, text in cells(analysis, line.operator).items()}
    )


def _column_widths(analysis: Analysis, rows: list[CellsByHeading], room: int, depth: int) -> dict[str, int]:
    headings = [name for name in _HEADINGS if name != "ORDER" or analysis.requires_order]
    widths = {
        name: max(len(_TITLES.get(name, name)), *(len(row.get(name, "")) for row in rows))
        for name in informative(headings, rows)
    }
    for name in _DROP_ORDER:
        # The later columns are dropped only if the tree does not fit even with its narrowest indent.
        indent = min(depth * (2 if name in ("ORDER", "DISTRIBUTION") else 1), 36)
        if room - sum(width + 2 for width in widths.values()) < indent + _MIN_LABEL_WIDTH:
            widths.pop(name, None)
    return widths


def _label(analysis: Analysis, line: Line, frame: Branch, room: int) -> list[str]:
    if line.folded:
        text = line.folded.text
    else:
        text = f"{line.operator.name}  {'(see above)' if line.repeat else described_detail(analysis, line.operator)}"
    return wrap(text.rstrip(), frame.first, frame.more, max(room, len(frame.first) + _MIN_LABEL_WIDTH // 2))


def _role(operator: Operator, findings: list[Finding], costly: bool) -> str | None:
    if findings and not findings[0].unverified:
        return findings[0].level
    if costly:
        return "costly"
    return "boundary" if operator.kind in (Kind.EXCHANGE, Kind.STORAGE_ACCESS, Kind.SHIP) else None


def _notes(analysis: Analysis, operator: Operator, details: bool) -> Iterator[str]:
    yield from condition_lines(analysis, operator, details)
    if note := node_map_note(operator, details):
        yield note
    if details:
        for name, value in particulars(analysis, operator):
            yield f"{name}: {' '.join(value.splitlines())}".rstrip()
