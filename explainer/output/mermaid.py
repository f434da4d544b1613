"""A Mermaid flowchart."""

import re
from collections.abc import Iterator, Sequence

from explainer.findings import Level
from explainer.output.diagram import FILLS, STROKES, box_lines, edges
from explainer.output.style import Style, joined
from explainer.wording.properties import fragment_name
from explainer.workload import CheckedPlan

# Labels can be read as HTML, Markdown, icons, formulas or Mermaid's own statements, so only letters,
# digits and a little punctuation stay as they are. "direction TB" is a statement wherever it stands.
_MARKUP = re.compile(r"[^\w .,()/-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) ")
# Some releases find Markdown, formulas and icons even when escaped. An invisible blank on each side disarms them.
_FOUND_ANYWAY = re.compile(r"[*~`\\@]|\b_|_\b|\](?=\()|\$(?=\$)|:(?=fa-|//)|(?<=www)\.")


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    lines = [line for checked in checked_plans for line in _boxes(checked)]
    links = [(f"p{checked.number}_", edge) for checked in checked_plans for edge in edges(checked.analysis)]
    for prefix, edge in links:
        rows = f"|{_label(edge.rows)}|" if edge.rows else ""
        lines.append(f"{prefix}{edge.source} -->{rows} {prefix}{edge.reader}")
    lines += [f"linkStyle {number} stroke-width:{edge.width}px" for number, (_, edge) in enumerate(links)]
    lines += [
        f"classDef {level} fill:{FILLS[level]},stroke:{STROKES[level]},stroke-width:2px,color:#000" for level in Level
    ]
    return joined([["flowchart BT", *(f"  {line}" for line in lines)]])


def _label(*lines: str) -> str:
    parted = (_FOUND_ANYWAY.sub("\ufeff\\g<0>\ufeff", line) for line in lines)
    return '"' + "<br/>".join(_MARKUP.sub(lambda match: f"#{ord(match[0])};", line) for line in parted) + '"'


def _boxes(checked: CheckedPlan) -> Iterator[str]:
    analysis, prefix = checked.analysis, f"p{checked.number}_"
    marks = checked.findings_by_operator()
    yield f"subgraph p{checked.number} [{_label(checked.title)}]"
    yield "  direction BT"
    for boundary, members in analysis.fragments.items():
        yield f"  subgraph {prefix}f{boundary} [{_label(fragment_name(analysis, boundary))}]"
        yield "    direction BT"
        for operator in members:
            findings = marks.get(operator.id, [])
            mark = f":::{findings[0].level}" if findings else ""
            yield f"    {prefix}{operator.id}({_label(*box_lines(analysis, operator, findings))}){mark}"
        yield "  end"
    yield "end"
