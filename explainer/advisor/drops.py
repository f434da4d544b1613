"""Indexes that could be dropped: those that are a prefix of another, and those that nothing has read for long."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from explainer.ir import Catalog, CatalogEntry, DataObject, Index, Key
from explainer.ir.objects import IndexActivity, Period

MIN_IDLE = timedelta(days=35)  # So that the jobs of a month's end have run.
MIN_ROWS_WRITTEN = 100_000  # Below this, an index that nothing reads costs too little to risk a drop.
MAX_WIDER_TRIED = 8  # It keeps the search linear.


class Needless(NamedTuple):
    """An index to drop. With neither `wider` nor `idle`, it looks unused, but was not watched for long enough."""

    entry: CatalogEntry
    wider: CatalogEntry | None  # It starts with this one's columns, and stays unless both are idle.
    idle: Period | None
    activity: IndexActivity | None


class _Known(NamedTuple):
    entry: CatalogEntry
    facts: Index
    activity: IndexActivity | None
    must_stay: bool

    @property
    def keys(self) -> list[Key]:
        """Without its INCLUDE columns."""
        return [*self.facts.key_columns]

    def has(self, option: str) -> bool:
        return self.facts.options is not None and option in self.facts.options.clauses


def needless_indexes(
    table: CatalogEntry,
    catalog: Catalog,
    is_used: Callable[[DataObject], bool],
    activity_of: Callable[[DataObject, DataObject], IndexActivity | None],
) -> Iterator[Needless]:
    """Of one table. `is_used` tells whether a plan at hand needs an index."""
    # Without its CREATE TABLE its keys are not known, and Db2 refuses to drop an index of a replica.
    if not table.lists_indexes or (table.distribution and table.distribution.is_replicated):
        return
    entries = [(entry, entry.index_facts) for entry in catalog.indexes_of(table.object) if entry.index_facts]
    has_job = _other_jobs(table, [facts for _, facts in entries])
    written = {_column_set(facts) for _, facts in entries if not facts.is_key}
    indexes = [
        _Known(entry, facts, activity_of(table.object, entry.object), has_job(facts) or is_used(entry.object))
        for entry, facts in entries
        # A key takes over an index that has its columns, in whatever order, and then has none of its own.
        if (facts.unique and _column_set(facts) not in written if facts.is_key else facts.options is not None)
        and not facts.is_random
    ]
    prefixes = [*_prefixes(table, indexes)]
    settled: set[DataObject] = set()
    for index, wider in prefixes:
        idle = _idle(index.activity) if index.activity else None
        yield Needless(index.entry, wider.entry, idle, index.activity)
        # The wider one takes over the scans of its prefix, so it must stay unless the prefix is idle.
        settled |= {index.entry.object} if idle else {index.entry.object, wider.entry.object}
    for index in indexes:
        if index.activity and not index.must_stay and index.entry.object not in settled:
            idle = _idle(index.activity)
            if idle or (_shows_no_use(index.activity) and not _is_long(index.activity.period)):
                yield Needless(index.entry, None, idle, index.activity)


def _column_set(index: Index, length: int | None = None) -> frozenset[str]:
    keys = (key for key in index.columns[:length] if key.descending is not None)
    return frozenset(key.column.name if key.column else key.text for key in keys)


def _other_jobs(table: CatalogEntry, indexes: Sequence[Index]) -> Callable[[Index], bool]:
    """A test of whether an index enforces a key, clusters the table or serves a foreign key."""
    keys = {_column_set(index) for index in indexes if index.is_key and index.unique}
    keys -= {_column_set(index) for index in indexes if index.unique and not index.is_key}
    foreign = {frozenset(columns) for columns in table.foreign_keys}

    def served(index: Index) -> set[frozenset[str]]:
        return {_column_set(index, length + 1) for length in range(len(index.columns))} & foreign

    # Where no index starts with all of a foreign key, one that starts with a part is the best that Db2 has.
    unserved = {column for columns in foreign.difference(*map(served, indexes)) for column in columns}

    def has_job(index: Index) -> bool:
        enforces = index.unique or index.is_key or _column_set(index) in keys
        return bool(enforces or index.is_clustering or served(index) or _column_set(index, 1) & unserved)

    return has_job


def _prefixes(table: CatalogEntry, indexes: Sequence[_Known]) -> Iterator[tuple[_Known, _Known]]:
    """The widest come first, so that each index is compared only with those that stay."""
    staying: dict[object, list[_Known]] = {}
    for index in sorted(indexes, key=_best_first):
        alike = staying.get(_start(table, index, len(index.keys)), [])[-MAX_WIDER_TRIED:]
        if not index.must_stay and (wider := [other for other in reversed(alike) if _can_replace(other, index)]):
            yield index, min(wider, key=lambda other: bool(other.activity and _idle(other.activity)))
        else:
            for length in range(len(index.keys)):
                staying.setdefault(_start(table, index, length + 1), []).append(index)


def _best_first(index: _Known) -> tuple[int, bool, int, bool, float, str]:
    """Of exact duplicates, the first stays."""
    facts, scans = index.facts, (index.activity and index.activity.scans) or 0
    name = str(index.entry.object)
    return -len(index.keys), not index.must_stay, -len(facts.columns), facts.forward_only, -scans, name


def _start(table: CatalogEntry, index: _Known, length: int) -> object:
    """What two indexes must share. Directions count from the first key's, since an index can be read backwards."""
    keys = index.keys[:length]
    order = tuple((key.column or key.text, key.descending == keys[0].descending) for key in keys)
    return order, index.has("EXCLUDE NULL KEYS"), table.object.range_partitioned and _is_partitioned(index)


def _is_partitioned(index: _Known) -> bool | None:
    """For a unique index the default depends on the table's partitioning key."""
    if index.has("NOT PARTITIONED"):
        return False
    return True if index.has("PARTITIONED") or not index.facts.unique else None


def _can_replace(wider: _Known, index: _Known) -> bool:
    is_same_way = wider.keys[0].descending == index.keys[0].descending
    gives_order = not wider.facts.forward_only or (is_same_way and index.facts.forward_only)
    return gives_order and {key.text for key in index.facts.columns} <= {key.text for key in wider.facts.columns}


def _shows_no_use(activity: IndexActivity) -> bool:
    if activity.period or activity.scans:
        return activity.scans == 0
    # Where the time counted is unknown, a recent LASTUSED settles that it is in use.
    return activity.is_never_used or (activity.scans == 0 and not activity.last_used)


def _is_long(period: Period | None) -> bool:
    return period is not None and period.end - period.start >= MIN_IDLE


def _idle(activity: IndexActivity) -> Period | None:
    """The time in which nothing has read it, if that is long."""
    scans, last_used, period, as_of, is_never_used, created = activity
    # LASTUSED is updated late, and a deactivation loses the pending update. So after a recent one it proves nothing.
    if period and not _is_long(period):
        return None
    if last_used and as_of:
        agrees_with_scans = not scans or (period is not None and last_used.date() >= period.start.date())
        idle = Period(last_used, as_of) if agrees_with_scans else None
        return idle if _is_long(idle) else None
    if is_never_used and created and as_of and not scans and not (period and scans == 0):
        return life if _is_long(life := Period(created, as_of)) else None
    return period if scans == 0 else None
