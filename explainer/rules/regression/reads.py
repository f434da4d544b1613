"""A table that is now read in a way that takes far more work."""

from collections.abc import Iterator

from explainer.rules.regression.partitions import lost_elimination
from explainer.rules.regression.versions import Read, Versions
from explainer.wording.regressions import FullScan, MoreProbes, MoreRowsRead, Regression, ScanPerOuterRow

_MAX_WORK_INCREASE = 1.5  # A read that grew less is about the same.
_MAX_COST_INCREASE = 1.2  # Below it, the optimizer's cost outweighs our count of the work.
_MIN_PART_OF_INCREASE = 0.2  # A read that adds less of the largest increase is not named.


def find(versions: Versions) -> Iterator[Regression]:
    if (versions.same_shape and not _is_wasteful_edit(versions)) or versions.is_cheaper:
        return
    before, after = versions.reads
    rises = {table: _effort(reads) - _effort(before[table]) for table, reads in after.items() if table in before}
    limits = versions.limits
    works_more = versions.effort_ratio > limits.max_cost_ratio and not versions.costs_under(_MAX_COST_INCREASE)
    for table, rise in sorted(rises.items(), key=lambda pair: -pair[1]):
        old, new = (max(side[table], key=lambda item: item.effort) for side in (before, after))
        if lost_elimination(versions, table):
            continue
        has_grown = new.scaled_rows >= limits.min_rows_read and new.effort > old.effort * _MAX_WORK_INCREASE
        # A summary table does not say whether an inner side's rows are those of one probe.
        is_known = versions.new.dialect.costs_add_up or (old.is_counted and new.is_counted)
        is_cause = works_more and is_known and has_grown and rise >= _MIN_PART_OF_INCREASE * max(rises.values())
        if is_cause or _lost_key(versions, table):
            yield _regression(table, max(versions.sizes[table]), old, new)


def _is_wasteful_edit(versions: Versions) -> bool:
    """Whether an edited statement keeps as few rows as before. If it keeps more, it has asked for the extra work."""
    old, new = (sum(read.use.rows_kept for reads in side.values() for read in reads) for side in versions.reads)
    return not versions.same_statement and new <= max(old, 1) * _MAX_WORK_INCREASE


def _effort(reads: list[Read]) -> float:
    return sum(item.effort for item in reads)


def _lost_key(versions: Versions, table: str) -> bool:
    was, now = (side[table] for side in versions.reads)
    whole = [read for read in now if not read.is_keyed]
    size = max(versions.sizes[table]) if any(read.use.size or read.is_counted for read in whole) else 0
    had, has = ([_is_keyed(read, size) for read in some] for some in (was, now))
    if size < versions.limits.floor or has.count(False) <= had.count(False) or has.count(True) >= had.count(True):
        return False
    is_counted = all(read.is_counted for read in (*was, *now))
    is_harmless = versions.effort_ratio <= 2 and (versions.cost_ratio is None or versions.costs_under(3))
    read_most = sum(read.rows for read in was) * 2 > sum(read.rows for read in now) > 0
    return not (is_counted and (is_harmless or (read_most and not versions.doubts_costs)))


def _is_keyed(read: Read, table_rows: float) -> bool | None:
    """Where the text does not say, a scan that reads a hundredth of the table must have had keys."""
    if read.is_keyed is None and read.is_counted and read.use.size * 100 <= table_rows:
        return True
    return read.is_keyed


def _regression(table: str, cardinality: float, old: Read, new: Read) -> Regression:
    if new.loop:
        return ScanPerOuterRow(table, cardinality, new.loop, new.scaled_rows / cardinality)
    if old.is_keyed is not False and new.is_keyed is False and (old.is_keyed or old.is_counted):
        return FullScan(table, cardinality, old.use, new.use, old.rows if old.is_counted else None)
    if new.scaled_rows < 2 * old.scaled_rows and new.use.runs > old.use.runs:
        return MoreProbes(table, old.use, new.use)
    return MoreRowsRead(table, old.use, new.use, new.scaled_rows)
