"""Work in one unit, a row of a table scan. The weights follow the clock in benchmarks/lab."""

from typing import TYPE_CHECKING

from explainer.ir import Kind
from explainer.properties.work import TableUse

if TYPE_CHECKING:
    from explainer.properties import Analysis

ENTRY, FETCH, PROBE, HASH, SORT = 0.7, 8, 15, 0.7, 1.5
STATEMENT = 700  # What any statement takes.
WELL_CLUSTERED = 0.8
_CLUSTERED_FETCH = 0.6


def effort_of(analysis: "Analysis", use: TableUse) -> float:
    entries = (analysis.catalog.entry(scan.object) for scan in use.scans)
    is_clustered = any(
        entry and entry.index_facts and (entry.index_facts.clustering or 0) >= WELL_CLUSTERED for entry in entries
    )
    total = 0.0
    for access, work in zip(use.accesses, use.works, strict=True):
        if access.operator.kind is Kind.FETCH:
            total += work.read * (_CLUSTERED_FETCH if is_clustered and use.runs < work.read / 10 else FETCH)
        else:
            total += work.read * ENTRY + use.runs * PROBE if access.object.is_index else work.read
    return total


def effort_between_reads(analysis: "Analysis") -> float:
    """Of joining, sorting and grouping."""
    total = 0.0
    for operator in analysis.operators:
        rows = sum(map(analysis.rows_out, analysis.inputs(operator)))
        if operator.kind in (Kind.JOIN, Kind.GROUP):
            total += HASH * rows
        elif operator.sort and not analysis.semantics[analysis.parents[operator.id].id].reads_row_ids:
            total += SORT * rows
    return total
