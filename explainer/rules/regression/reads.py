"""A table that is now read in a way that takes far more."""

from collections.abc import Iterator

from explainer.compare.reads import Read
from explainer.ir import Kind
from explainer.rules.regression.partitions import lost_elimination
from explainer.rules.regression.versions import Versions, Weighed
from explainer.wording.operators import named
from explainer.wording.text import long_number, three_digits

_ABOUT_THE_SAME, _HARDLY_DEARER = 1.5, 1.2
_OF_THE_RISE = 0.2  # A read that adds less of it is not named.


def find(versions: Versions) -> Iterator[str]:
    if (versions.same_shape and not _is_wasteful_edit(versions)) or versions.is_cheaper:
        return
    before, after = versions.weighed
    rises = {table: _effort(reads) - _effort(before[table]) for table, reads in after.items() if table in before}
    works_more = versions.effort_ratio > versions.limits.max_cost_ratio and not versions.costs_under(_HARDLY_DEARER)
    for table, rise in sorted(rises.items(), key=lambda pair: -pair[1]):
        old, new = (max(side[table], key=lambda item: item.effort) for side in (before, after))
        if lost_elimination(versions, table):
            continue
        has_grown = new.rows >= versions.limits.least_read and new.effort > old.effort * _ABOUT_THE_SAME
        # A summary table does not say whether an inner side's rows are those of one probe.
        is_known = versions.new.dialect.costs_add_up or (old.read.is_counted and new.read.is_counted)
        is_cause = works_more and is_known and has_grown and rise >= _OF_THE_RISE * max(rises.values())
        if is_cause or _lost_key(versions, table):
            yield _sentence(versions, table, old, new)


def _is_wasteful_edit(versions: Versions) -> bool:
    """In the same shape, more is read only because a table grew or more rows are asked for, unless as few come back."""
    old, new = (sum(read.use.rows_kept for reads in side.values() for read in reads) for side in versions.reads)
    return not versions.same_statement and new <= max(old, 1) * _ABOUT_THE_SAME


def _effort(reads: list[Weighed]) -> float:
    return sum(item.effort for item in reads)


def _lost_key(versions: Versions, table: str) -> bool:
    was, now = (side[table] for side in versions.reads)
    whole = [read for read in now if not read.is_keyed]
    size = max(versions.sizes[table]) if any(read.size or read.is_counted for read in whole) else 0
    had, has = ([_is_keyed(read, size) for read in some] for some in (was, now))
    if size < versions.limits.floor or has.count(False) <= had.count(False) or has.count(True) >= had.count(True):
        return False
    is_counted = all(read.is_counted for read in (*was, *now))
    is_harmless = versions.effort_ratio <= 2 and (versions.cost_ratio is None or versions.costs_under(3))
    read_most = sum(read.rows for read in was) * 2 > sum(read.rows for read in now) > 0
    return not (is_counted and (is_harmless or (read_most and not versions.doubts_costs)))


def _is_keyed(read: Read, table_rows: float) -> bool | None:
    """Where the text does not say, a scan that reads a hundredth of the table must have had keys."""
    if read.is_keyed is None and read.is_counted and read.size * 100 <= table_rows:
        return True
    return read.is_keyed


def _sentence(versions: Versions, table: str, old: Weighed, new: Weighed) -> str:
    access, size = new.read.use.heaviest[0], long_number(max(versions.sizes[table]))
    if new.loop:
        return (
            f"{named(new.loop)} now reads all {size} rows of {table} for each outer row, "
            f"and the old plan expected {three_digits(new.rows / max(versions.sizes[table]))} outer rows."
        )
    if old.read.is_keyed is not False and new.read.is_keyed is False and (old.read.is_keyed or old.read.is_counted):
        figures = f"{size} rows" + f" in place of {three_digits(old.read.rows)}" * old.read.is_counted
        what = "index" if new.read.is_index else "table"
        was = "read that stopped early in" if old.read.use.stops_early else "keyed read of"
        return f"A {was} {table} became a read of the whole {what} ({figures})."
    if new.rows < 2 * old.rows and new.read.use.runs > old.read.use.runs:
        probes = three_digits(new.read.use.runs)
        return (
            f"{table}: a read of {three_digits(old.read.rows)} rows became {probes} probes ({named(access.operator)})."
        )
    is_index = access.object.is_index
    unit = "entries" if is_index and old.read.is_index else "rows"
    unit = {"rows": "row", "entries": "entry"}[unit] if three_digits(old.read.rows) == "1" else unit
    how = [named(access.operator)]
    if new.read.use.runs > old.read.use.runs:
        how.append(f"in {three_digits(new.read.use.runs)} runs")
    indexes = [[str(scan.object) for scan in item.read.use.scans if scan.object.is_index] for item in (old, new)]
    if access.operator.kind is Kind.FETCH and indexes[1] and indexes[0] != indexes[1]:
        how.append(f"by {' and '.join(indexes[1])}")
    name = access.object if is_index and indexes[0] == indexes[1] else table
    return f"{name}: {three_digits(old.read.rows)} {unit} became {three_digits(new.rows)} ({', '.join(how)})."
