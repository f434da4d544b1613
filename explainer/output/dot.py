"""A Graphviz drawing."""

from collections.abc import Iterator, Sequence

from explainer.output.diagram import FILLS, STROKES, box_lines, edges
from explainer.output.style import Style, joined
from explainer.wording.properties import fragment_name
from explainer.workload import CheckedPlan

# Graphviz reads backslash escapes and HTML entities even in a quoted string.
_PLAIN = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_FRAGMENT_STYLE = 'peripheries=1; style="rounded,filled"; color="#c5cedb"; fillcolor="#f1f4f9";'


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    lines = [
        "digraph plans {",
        '  graph [fontname="Helvetica", labeljust=l];',
        '  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor=white];',
        '  edge [fontname="Helvetica", fontsize=10, dir=none, color="#6b7686"];',
        *(f"  {line}" for checked in checked_plans for line in _plan(checked)),
        "}",
    ]
    return joined([lines])


def _label(*lines: str) -> str:
    return 'label="' + "\\n".join(line.translate(_PLAIN) for line in lines if line) + '"'


def _plan(checked: CheckedPlan) -> Iterator[str]:
    analysis, prefix = checked.analysis, f"p{checked.number}_"
    marks = checked.findings_by_operator()
    yield f"subgraph cluster_p{checked.number} {{"
    yield f"  {_label(checked.title, checked.statement(80))}; peripheries=0;"
    for boundary, members in analysis.fragments.items():
        yield f"  subgraph cluster_{prefix}{boundary} {{"
        yield f"    {_label(fragment_name(analysis, boundary))}; {_FRAGMENT_STYLE}"
        for operator in members:
            findings = marks.get(operator.id, [])
            level = findings[0].level if findings else None
            mark = f', color="{STROKES[level]}", fillcolor="{FILLS[level]}", penwidth=2' if level else ""
            yield f"    {prefix}{operator.id} [{_label(*box_lines(analysis, operator, findings))}{mark}];"
        yield "  }"
    for edge in edges(analysis):
        yield f"  {prefix}{edge.reader} -> {prefix}{edge.source} [{_label(f'  {edge.rows}')}, penwidth={edge.width}];"
    yield "}"
