"""What each use of a table really does: over all runs and partitions, allowing for a row limit."""

from typing import TYPE_CHECKING, NamedTuple

from explainer.ir import DataObject, Kind, Operator
from explainer.properties.accesses import Access
from explainer.properties.measured import Measurement, measure, refutes

if TYPE_CHECKING:
    from explainer.properties import Analysis


class Work(NamedTuple):
    """The rows that one scan or fetch reads and keeps."""

    read: float  # Rows or entries. A lower bound where the text does not show them.
    kept: float
    is_counted: bool  # Whether the text shows how many are read.
    stops_early: bool


class TableUse(NamedTuple):
    """One mention of a table in the statement: a scan of it, or index scans with their fetch."""

    source: int
    accesses: tuple[Access, ...]  # From the top down.
    works: tuple[Work, ...]
    size: float  # The table's cardinality, or a lower bound on it.
    runs: float
    cost_fraction: float | None
    measurement: Measurement | None = None  # Set even if it confirms the estimate.

    @property
    def measured_rows(self) -> float | None:
        """The rows really kept over all runs and partitions, where that refutes the estimate in `rows_kept`."""
        found = self.measurement
        return found.rows if found and refutes(found.rows, self.rows_kept) else None

    @property
    def measured_by(self) -> str:
        """For a note: `in the actual run` or `by the metrics`. Empty without a measurement."""
        return self.measurement.origin if self.measurement else ""

    @property
    def top(self) -> Operator:
        return self.accesses[0].operator

    @property
    def table(self) -> DataObject | None:
        return next((access.table for access in self.accesses if access.table), None)

    @property
    def name(self) -> str:
        return str(self.table or self.accesses[0].object)

    @property
    def scans(self) -> list[Access]:
        return [access for access in self.accesses if access.operator.kind is Kind.SCAN]

    @property
    def heaviest(self) -> tuple[Access, Work]:
        """The access that reads most rows. The fetch wins a tie."""
        if len(self.accesses) == 1:
            return self.accesses[0], self.works[0]
        return max(zip(self.accesses, self.works, strict=True), key=lambda pair: float(f"{pair[1].read:.3g}"))

    @property
    def rows_read(self) -> float:
        return self.heaviest[1].read

    @property
    def rows_kept(self) -> float:
        return self.works[0].kept

    @property
    def rows_fetched(self) -> float:
        return self.works[0].read if self.top.kind is Kind.FETCH else 0

    @property
    def stops_early(self) -> bool:
        return self.heaviest[1].stops_early

    @property
    def is_whole(self) -> bool:
        """Whether each run reads all of the table or of an index, in the data partitions that it picks."""
        return any(access.is_whole for access in self.accesses) and not self.stops_early

    @property
    def data_partitions_read(self) -> int | None:
        scans = (access.operator.scan for access in self.scans)
        return next((scan.data_partitions_read for scan in scans if scan and scan.data_partitions_read), None)


def work_of(analysis: "Analysis", access: Access) -> Work:
    operator = access.operator
    fraction_done, kept = analysis.row_limits.work.get(operator.id, 1), analysis.rows_out(operator)
    read = analysis.in_all(operator, access.rows_read)
    return Work(
        max((read or 0) * fraction_done, kept),
        kept,
        read is not None,
        fraction_done < analysis.row_limits.runs.get(operator.id, 1),
    )


def find_table_uses(analysis: "Analysis") -> list[TableUse]:
    by_source: dict[int, list[Access]] = {}
    for id, access in analysis.accesses.items():
        by_source.setdefault(analysis.columns.sources.read_by[id], []).append(access)
    uses = [
        _use(analysis, source, group) for source, accesses in by_source.items() for group in _nested(analysis, accesses)
    ]
    measurements = measure(analysis, uses)
    return [use._replace(measurement=measurements.get(use.top.id)) for use in uses]


def _nested(analysis: "Analysis", accesses: list[Access]) -> list[list[Access]]:
    """A star join reads one table in several places."""
    groups: list[list[Access]] = []
    for access in accesses:
        if groups and analysis.structure.is_under(access.operator.id, groups[-1][0].operator.id):
            groups[-1].append(access)
        else:
            groups.append([access])
    return groups


def _use(analysis: "Analysis", source: int, accesses: list[Access]) -> TableUse:
    top = accesses[0].operator
    works = tuple(analysis.work[access.operator.id] for access in accesses)
    partitions = analysis.partitions_of(top)
    size = max(max(item.object_rows or 0, item.rows_read or 0, item.operator.rows.value or 0) for item in accesses)
    runs = analysis.runs[top.id] or 1
    if runs > 1:
        runs = max(1, runs * analysis.row_limits.runs.get(top.id, 1))
    cost_fraction = (
        analysis.costs.subtree_fractions.get(top.id) if accesses[1:] else analysis.cost_fractions.get(top.id)
    )
    return TableUse(source, tuple(accesses), works, size * partitions, runs, cost_fraction)
