"""What work costs. The unit is one row of a table scan, and the weights follow the timings in benchmarks/lab.

The advisor prices plans that do not exist yet with these weights, and `diff` compares two plans with the same ones.
"""

from collections.abc import Iterable

from explainer.ir import Kind, Operator
from explainer.properties import Analysis
from explainer.properties.work import TableUse

STATEMENT_COST = 700  # What any statement takes before it reads a row.
PROBE_COST = 15  # Descending an index to a start key.
INDEX_ENTRY_COST = 0.7  # Reading the next entry of a leaf page.
FETCH_COST = 8  # Fetching a row by its row id, from any page of the table.
CLUSTERED_FETCH_COST = 0.6  # The same, where the next row is on the same page.
JOIN_ROW_COST = 0.7  # Taking a row into or out of a join or a group-by.
SORT_ROW_COST = 1.5
# The optimizer's cost includes I/O, and so it takes an index only if that wins at this many times its price.
RANDOM_IO_FACTOR = 4
# Stopping a join early is a bet that the matching rows are evenly spread, so it must win by this factor.
EARLY_OUT_RISK = 5
INDEX_BYTE_COST = 2  # What a byte of a new index must save to be worth its storage and its place in the buffer pool.
INDEX_WRITE_COST = 100  # Adding an entry to an index, or removing one: a probe, a changed page and a log record.
INDEX_WRITE_SECONDS = 20e-6  # The same in seconds, where a scan reads five million rows a second.
KEY_UPDATE_FRACTION = 0.1  # Where an update's columns are not known, the chance that it changes a given index.

WELL_CLUSTERED = 0.8  # From this cluster ratio on, the table is as good as in the index's order.


def index_scan_cost(entries: float, fetches: float) -> float:
    """The cost of one probe that reads so many index entries and fetches so many rows."""
    return PROBE_COST + entries * INDEX_ENTRY_COST + fetches * FETCH_COST


def read_cost(analysis: Analysis, use: TableUse) -> float:
    """The cost of reading a table as the plan does, over all runs and partitions."""
    entries = (analysis.catalog.entry(scan.object) for scan in use.scans)
    is_clustered = any(
        entry and entry.index_facts and (entry.index_facts.clustering or 0) >= WELL_CLUSTERED for entry in entries
    )
    total = 0.0
    for access, work in zip(use.accesses, use.works, strict=True):
        if access.operator.kind is Kind.FETCH:
            # A probe that finds only a few rows gains nothing from clustering.
            total += work.read * (CLUSTERED_FETCH_COST if is_clustered and use.runs < work.read / 10 else FETCH_COST)
        elif access.object.is_index:
            total += use.runs * PROBE_COST + work.read * INDEX_ENTRY_COST
        else:
            total += work.read
    return total


def processing_cost(analysis: Analysis, operators: Iterable[Operator]) -> float:
    """The cost of the joins, group-bys and sorts among these operators."""
    total = 0.0
    for operator in operators:
        rows = sum(map(analysis.rows_out, analysis.inputs(operator)))
        if operator.kind in (Kind.JOIN, Kind.GROUP):
            total += JOIN_ROW_COST * rows
        elif operator.sort and not analysis.semantics[analysis.parents[operator.id].id].reads_row_ids:
            total += SORT_ROW_COST * rows
    return total
