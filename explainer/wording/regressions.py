"""The ways in which a plan can have become worse. `rules/regression/` finds them, and `str` gives their sentences."""

from dataclasses import dataclass

from explainer.ir import Kind, Operator
from explainer.properties.work import TableUse
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, three_digits


class Regression:
    """One finding of the guard."""


@dataclass
class LostParallelism(Regression):
    worker: str | None = None  # The kind of process that is gone, where the plan is still parallel in another way.

    def __str__(self) -> str:
        if self.worker:
            return f"The plan no longer runs on several {self.worker}s."
        return "The parallel plan became serial."


@dataclass
class SerialBranches(Regression):
    branches: list[tuple[str | Operator, float]]  # A scanned table, or a join, sort or group-by, with its rows.

    def __str__(self) -> str:
        branches = [
            f"{f'the scan of {what}' if isinstance(what, str) else named(what)} ({long_number(rows)} rows)"
            for what, rows in self.branches
        ]
        return f"A large branch lost its parallelism: {listed(branches)}."


@dataclass
class SerialFetch(Regression):
    nicknames: list[str]

    def __str__(self) -> str:
        return f"The parallel fetch of {listed(self.nicknames)} fell back to a serial one."


@dataclass
class LostPushdown(Regression):
    nicknames: list[str]
    work: tuple[str, ...]  # What their remote statements did, such as "filters".

    def __str__(self) -> str:
        nicknames, work = listed(self.nicknames, 8), " or ".join(self.work)
        return f"Pushdown was lost for {nicknames}: the remote server no longer {work} as it did."


class LostProtection(Regression):
    def __str__(self) -> str:
        return "Self-reference protection is gone: the statement may read its own changes."


@dataclass
class NewCrossProduct(Regression):
    input_rows: list[float]  # 0 where the text does not show them.

    def __str__(self) -> str:
        size = "" if 0 in self.input_rows else f", of {' by '.join(map(long_number, self.input_rows))} rows"
        return f"A cross product appeared{size}."


@dataclass
class LostElimination(Regression):
    table: str
    old_partitions: int | None = None  # The counts are None where the text lacks them, or only guesses.
    new_partitions: int | None = None
    total: int | None = None
    reads_all: bool = True

    def __str__(self) -> str:
        if not self.old_partitions:
            return f"Data partitions of {self.table} are no longer eliminated."
        now = f"all {self.new_partitions:,}" if self.reads_all else f"{self.new_partitions:,}"
        return f"{self.table}: the data partitions read rose from {self.old_partitions:,} of {self.total:,} to {now}."


@dataclass
class ScanPerOuterRow(Regression):
    table: str
    cardinality: float
    join: Operator
    outer_rows: float  # By the old estimate.

    def __str__(self) -> str:
        return (
            f"{named(self.join)} now reads all {long_number(self.cardinality)} rows of {self.table} "
            f"for each outer row, and the old plan expected {three_digits(self.outer_rows)} outer rows."
        )


@dataclass
class FullScan(Regression):
    """A full scan in place of a read by key, or of one that stopped early."""

    table: str
    cardinality: float
    old: TableUse
    new: TableUse
    old_rows: float | None

    def __str__(self) -> str:
        was = "read that stopped early in" if self.old.stops_early else "keyed read of"
        what = "index" if self.new.scans[0].object.is_index else "table"
        before = "" if self.old_rows is None else f" in place of {three_digits(self.old_rows)}"
        return f"A {was} {self.table} became a read of the whole {what} ({long_number(self.cardinality)} rows{before})."


@dataclass
class MoreProbes(Regression):
    table: str
    old: TableUse
    new: TableUse

    def __str__(self) -> str:
        rows, probes = three_digits(self.old.rows_read), three_digits(self.new.runs)
        return f"{self.table}: a read of {rows} rows became {probes} probes ({named(self.new.heaviest[0].operator)})."


@dataclass
class MoreRowsRead(Regression):
    table: str
    old: TableUse
    new: TableUse
    new_rows: float  # Scaled to the larger of the table's old and new cardinality.

    def __str__(self) -> str:
        access, before = self.new.heaviest[0], three_digits(self.old.rows_read)
        had, has = ([str(scan.object) for scan in use.scans if scan.object.is_index] for use in (self.old, self.new))
        unit = "index entries" if access.object.is_index and self.old.scans[0].object.is_index else "rows"
        how = [named(access.operator)]
        if self.new.runs > self.old.runs:
            how.append(f"in {three_digits(self.new.runs)} runs")
        if access.operator.kind is Kind.FETCH and has and had != has:
            how.append(f"using {' and '.join(has)}")
        name = access.object if access.object.is_index and had == has else self.table
        return f"{name}: the {unit} read rose from {before} to {three_digits(self.new_rows)} ({', '.join(how)})."


@dataclass
class DemotedKeys(Regression):
    """Start or stop keys that became sargable predicates."""

    table: str
    scan: Operator
    keys: list[str]
    fallen: list[tuple[str, float, float]]  # The new scan's keys whose filter factors fell, from what and to what.
    old_rows: float
    new_rows: float  # This and `effort` use the old plan's cardinality estimates.
    effort: float

    def __str__(self) -> str:
        causes = [f"the filter factor of {key} fell from {old:.3g} to {new:.3g}" for key, old, new in self.fallen]
        return (
            f"{self.table}: the start or stop key on {listed(self.keys)} became a sargable predicate, "
            f"while {listed(causes) or 'the estimate of the outer rows collapsed'}. "
            f"By the old estimate, {named(self.scan)} reads {three_digits(self.new_rows)} entries "
            f"in place of {three_digits(self.old_rows)}."
        )


@dataclass
class CostRise(Regression):
    old: float
    new: float

    def __str__(self) -> str:
        times = f"{three_digits(self.new / self.old)} times as much" if self.old else "from nothing"
        return f"The cost rose from {long_number(self.old)} to {long_number(self.new)}, {times}."
