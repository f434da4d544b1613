"""Data partitions that are no longer eliminated."""

from collections.abc import Iterator

from explainer.advisor.cost import PROBE_COST
from explainer.properties import Analysis
from explainer.properties.accesses import data_partition_count, eliminates_partitions
from explainer.rules.regression.versions import Read, Versions
from explainer.wording.regressions import LostElimination


def find(versions: Versions) -> Iterator[LostElimination]:
    return filter(None, (lost_elimination(versions, table) for table in versions.reads[1]))


def lost_elimination(versions: Versions, table: str) -> LostElimination | None:
    before, after = (side.get(table, []) for side in versions.reads)
    had = [read for read in before if eliminates_partitions(versions.old, read.use.scans[0])]
    lacked = [read for read in before if _reads_all(versions.old, read)]
    lacks = [read for read in after if _reads_all(versions.new, read) or _reads_most(versions, read, had)]
    if not had or len(lacks) <= len(lacked) or versions.is_cheaper:
        return None
    old, new = had[0], max(lacks, key=lambda read: read.rows)
    old_count, new_count = old.use.data_partitions_read, new.use.data_partitions_read
    # A probe of each partition's index takes as long as reading many rows.
    rows = new.rows + (new_count or 0) * PROBE_COST
    is_small_rise = old_count and new_count and new_count <= old_count * versions.limits.max_cost_ratio
    if rows < versions.limits.min_rows_read or is_small_rise:
        return None
    total = data_partition_count(versions.old, old.use.scans[0]) or new_count
    scan = old.use.scans[0].operator.scan
    if not old_count or not new_count or (scan and scan.guesses_partitions):
        return LostElimination(table)
    return LostElimination(table, old_count, new_count, total, _reads_all(versions.new, new))


def _reads_most(versions: Versions, read: Read, before: list[Read]) -> bool:
    """With other literals, the statement may simply ask for more."""
    now, total = read.use.data_partitions_read or 0, data_partition_count(versions.new, read.use.scans[0]) or 0
    if not (before and versions.same_literals and total and total != now and now * 2 > total):
        return False
    was_as_large = all((data_partition_count(versions.old, old.use.scans[0]) or 0) * 2 > total for old in before)
    most_before = max(old.use.data_partitions_read or 0 for old in before)
    return was_as_large and now > most_before * versions.limits.max_cost_ratio


def _reads_all(analysis: Analysis, read: Read) -> bool:
    access = read.use.scans[0]
    scan, total = access.operator.scan, data_partition_count(analysis, access) or 0
    names_all = bool(scan and not scan.guesses_partitions and total > 1 and scan.data_partitions_read == total)
    return names_all or eliminates_partitions(analysis, access) is False
