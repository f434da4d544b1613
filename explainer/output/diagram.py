"""What the dot, mermaid and html drawings have in common."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from explainer.findings import Finding, Level
from explainer.ir import Operator
from explainer.output.columns import rows_cell
from explainer.output.findings import tag
from explainer.properties import Analysis
from explainer.wording.operators import detail, named
from explainer.wording.text import percent, shortened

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
    share = analysis.shares.get(operator.id, 0)
    cost = f"{percent(share)} of the cost" if share >= 0.01 else ""
    lines = [named(operator), detail(operator), cost, *map(tag, findings)]
    return [shortened(line, _LONGEST_LINE) for line in lines if line]
