"""Whether the run that the actual rows come from was stopped before its end."""

from typing import TYPE_CHECKING, NamedTuple

from explainer.ir import CatalogEntry, Kind, ObjectKind, Operator
from explainer.properties.accesses import Access

if TYPE_CHECKING:
    from explainer.properties import Analysis

_MIN_FRACTION_OF_FULL_SCAN = 0.95


class Interruption(NamedTuple):
    join: Operator
    build: CatalogEntry
    probe: CatalogEntry


def interrupted_join(analysis: "Analysis") -> Interruption | None:
    if not any(entry.rows_read for entry in analysis.plan.catalog):
        return None
    first_read: dict[int, Access | None] = {}
    for operator in analysis.bottom_up:
        below = [first_read.get(id) for id in operator.input_ids]
        first_read[operator.id] = analysis.accesses.get(operator.id) or next(iter(below), None)
        if operator.join and analysis.semantics[operator.id].builds_hash_table and below[1:]:
            probe, build = (access and access.table and analysis.catalog.entry(access.table) for access in below[:2])
            is_unread = (
                probe and probe.rows and probe.rows_read and not rows_counted(probe) and not operator.actual_rows.value
            )
            if is_unread and probe and build and below[1] and is_read_in_part(below[1], build):
                return Interruption(operator, build, probe)
    return None


def is_read_in_part(access: Access, table: CatalogEntry) -> bool:
    # A scan that skips pages or partitions and finds nothing leaves the same counters in a run that ends well.
    scan = access.operator.scan
    skips = (access.filters and table.object.kind is ObjectKind.COLUMN_TABLE) or (scan and scan.eliminates_partitions)
    return (
        bool(access.is_whole) and not skips and 0 < rows_counted(table) < (table.rows or 0) * _MIN_FRACTION_OF_FULL_SCAN
    )


def never_run(analysis: "Analysis") -> set[int]:
    """A join need not read one input once the other has proved empty."""
    idle: set[int] = set()
    for operator in analysis.operators:
        inputs = analysis.inputs(operator)
        if operator.id in idle:
            idle.update(operator.input_ids)
        elif operator.join and len(inputs) == 2:
            first, second = inputs[::-1] if analysis.semantics[operator.id].builds_hash_table else inputs
            if first.actual_rows.value == 0 and not second.actual_rows.value:
                idle.add(second.id)
    return idle


def rows_counted(table: CatalogEntry) -> float:
    return sum(counter.rows for counter in table.rows_read)


def is_fully_counted(analysis: "Analysis", operator: Operator) -> bool:
    """Whether its actual rows can be compared with its estimate. A write counts only the rows that it returns."""
    falls_short = (operator.actual_rows.value or 0) < (operator.rows.value or 0)
    return not falls_short or (operator.kind is not Kind.WRITE and analysis.row_limits.output.get(operator.id, 1) == 1)
