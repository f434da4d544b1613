"""A plan as a diagram, for Graphviz and for Mermaid."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explainer.findings import Finding, Level
from explainer.ir import Operator
from explainer.output.columns import rows_cell
from explainer.output.findings import tag
from explainer.output.style import Style, joined
from explainer.properties import Analysis
from explainer.wording.operators import detail, named
from explainer.wording.properties import fragment_name
from explainer.wording.text import percent, shortened
from explainer.workload import CheckedPlan

FILLS = {Level.ERROR: "#fde2e1", Level.WARNING: "#fff1cc", Level.NOTE: "#e0efff"}
STROKES = {Level.ERROR: "#c62828", Level.WARNING: "#a86500", Level.NOTE: "#1565c0"}
_LONGEST_LINE = 80


class Edge(NamedTuple):
    reader: int
    source: int
    rows: str
    width: float


def edges(analysis: Analysis) -> Iterator[Edge]:
    """Widths go with the logarithm of the rows, from 1 to 8 within a plan."""
    most = max((operator.rows.value or 0 for operator in analysis.operators), default=0)
    scale = 7 / max(math.log10(1 + most), 3)
    for reader in analysis.operators:
        for source in analysis.inputs(reader):
            width = round(1 + scale * math.log10(1 + (source.rows.value or 0)), 1)
            yield Edge(reader.id, source.id, rows_cell(analysis, source), width)


def box_lines(analysis: Analysis, operator: Operator, findings: list[Finding]) -> list[str]:
    cost_fraction = analysis.cost_fractions.get(operator.id, 0)
    cost = f"{percent(cost_fraction)} of the cost" if cost_fraction >= 0.01 else ""
    lines = [named(operator), detail(operator), cost, *map(tag, findings)]
    return [shortened(line, _LONGEST_LINE) for line in lines if line]


# Graphviz reads backslash escapes and HTML entities even in a quoted string.
_PLAIN = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_FRAGMENT_STYLE = 'peripheries=1; style="rounded,filled"; color="#c5cedb"; fillcolor="#f1f4f9";'


def draw_dot(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    lines = [
        "digraph plans {",
        '  graph [fontname="Helvetica", labeljust=l];',
        '  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor=white];',
        '  edge [fontname="Helvetica", fontsize=10, dir=none, color="#6b7686"];',
        *(f"  {line}" for checked in checked_plans for line in _plan(checked)),
        "}",
    ]
    return joined([lines])


def _dot_label(*lines: str) -> str:
    return 'label="' + "\\n".join(line.translate(_PLAIN) for line in lines if line) + '"'


def _plan(checked: CheckedPlan) -> Iterator[str]:
    analysis, prefix = checked.analysis, f"p{checked.number}_"
    marks = checked.findings_by_operator()
    yield f"subgraph cluster_p{checked.number} {{"
    yield f"  {_dot_label(checked.title, checked.statement(80))}; peripheries=0;"
    for boundary, members in analysis.fragments.items():
        yield f"  subgraph cluster_{prefix}{boundary} {{"
        yield f"    {_dot_label(fragment_name(analysis, boundary))}; {_FRAGMENT_STYLE}"
        for operator in members:
            findings = marks.get(operator.id, [])
            level = findings[0].level if findings else None
            mark = f', color="{STROKES[level]}", fillcolor="{FILLS[level]}", penwidth=2' if level else ""
            yield f"    {prefix}{operator.id} [{_dot_label(*box_lines(analysis, operator, findings))}{mark}];"
        yield "  }"
    for edge in edges(analysis):
        rows = _dot_label(f"  {edge.rows}")
        yield f"  {prefix}{edge.reader} -> {prefix}{edge.source} [{rows}, penwidth={edge.width}];"
    yield "}"


# Labels can be read as HTML, Markdown, icons, formulas or Mermaid's own statements, so only letters,
# digits and a little punctuation stay as they are. "direction TB" is a statement wherever it stands.
_MARKUP = re.compile(r"[^\w .,()/-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) ")
# Some releases find Markdown, formulas and icons even when escaped. An invisible blank on each side disarms them.
_FOUND_ANYWAY = re.compile(r"[*~`\\@]|\b_|_\b|\](?=\()|\$(?=\$)|:(?=fa-|//)|(?<=www)\.")


def draw_mermaid(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    lines = [line for checked in checked_plans for line in _boxes(checked)]
    links = [(f"p{checked.number}_", edge) for checked in checked_plans for edge in edges(checked.analysis)]
    for prefix, edge in links:
        rows = f"|{_mermaid_label(edge.rows)}|" if edge.rows else ""
        lines.append(f"{prefix}{edge.source} -->{rows} {prefix}{edge.reader}")
    lines += [f"linkStyle {number} stroke-width:{edge.width}px" for number, (_, edge) in enumerate(links)]
    lines += [
        f"classDef {level} fill:{FILLS[level]},stroke:{STROKES[level]},stroke-width:2px,color:#000" for level in Level
    ]
    return joined([["flowchart BT", *(f"  {line}" for line in lines)]])


def _mermaid_label(*lines: str) -> str:
    parted = (_FOUND_ANYWAY.sub("\ufeff\\g<0>\ufeff", line) for line in lines)
    return '"' + "<br/>".join(_MARKUP.sub(lambda match: f"#{ord(match[0])};", line) for line in parted) + '"'


def _boxes(checked: CheckedPlan) -> Iterator[str]:
    analysis, prefix = checked.analysis, f"p{checked.number}_"
    marks = checked.findings_by_operator()
    yield f"subgraph p{checked.number} [{_mermaid_label(checked.title)}]"
    yield "  direction BT"
    for boundary, members in analysis.fragments.items():
        yield f"  subgraph {prefix}f{boundary} [{_mermaid_label(fragment_name(analysis, boundary))}]"
        yield "    direction BT"
        for operator in members:
            findings = marks.get(operator.id, [])
            mark = f":::{findings[0].level}" if findings else ""
            yield f"    {prefix}{operator.id}({_mermaid_label(*box_lines(analysis, operator, findings))}){mark}"
        yield "  end"
    yield "end"
