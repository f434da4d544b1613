"""What a catalog has already, and what the database would refuse."""

from dataclasses import replace
from typing import NamedTuple

from explainer.advisor.cost import WELL_CLUSTERED
from explainer.ir import Catalog, CatalogEntry, Index, ObjectKind
from explainer.ir.actions import CollectStatistics, CreateIndex, Fix, IndexKey, Parts, Reorganize, Replicate, Wear
from explainer.ir.keys import KEYS_IN_A_PAGE, LOB_TYPES, PAGE_SIZES, key_bytes
from explainer.ir.objects import Replica

# Many columns have only a few values, so a smaller count does not tell which of them an index is on.
MIN_TELLING_VALUES = 10
MAX_KEY_COLUMNS = 64  # Db2's limit.


class Obstacle(NamedTuple):
    """Why a fix is not advised."""

    reason: str
    exists: bool = False  # It is there already. Otherwise the database would refuse it.


def fitted(fix: Fix, catalog: Catalog) -> Fix | Obstacle:
    """The fix in the form that its table allows."""
    match fix:
        case CreateIndex():
            return fitted_index(fix, catalog)
        case CollectStatistics() if catalog.table(fix.table).volatile:
            return Obstacle(f"{fix.table} is VOLATILE, so its statistics are not meant to be kept current")
        case CollectStatistics():
            return replace(fix, has_groups=fix.has_groups or bool(catalog.table(fix.table).column_groups))
        case Reorganize():
            return _fitted_reorg(fix, catalog)
        case Replicate() if replicas := catalog.table(fix.table).replicas:
            return Obstacle(_why_unused(fix, replicas[0]), exists=True)
    return fix


def _why_unused(fix: Replicate, replica: Replica) -> str:
    if replica.is_deferred:
        cause = "it is REFRESH DEFERRED, so a connection uses it only after SET CURRENT REFRESH AGE ANY"
    else:
        beside = f"is not in the partition group of {fix.beside}" if fix.beside else "is in another partition group"
        cause = f"check whether it lacks statistics or a column, is in set integrity pending state, or {beside}"
    return f"{fix.table} has the replica {replica.object}, and the plan does not use it: {cause}"


def fitted_index(index: CreateIndex, catalog: Catalog) -> CreateIndex | Obstacle:
    table, entries = catalog.table(index.table), catalog.indexes_of(index.table)
    for entry in entries:
        if reason := _why_needless(index, entry, table):
            return Obstacle(reason, exists=True)
    if reason := _refusal(index, table):
        return Obstacle(reason)
    widened = (wider for entry in entries if (wider := _widening(index, entry)) and fits_as_well(wider, table, index))
    return with_page_size(next(widened, index), table)


def _why_needless(index: CreateIndex, entry: CatalogEntry, table: CatalogEntry) -> str | None:
    if not entry.index_facts:
        return None
    if is_met_by(index, existing := entry.index_facts.current):
        role = "key" if existing.unique else "dimension"
        name = f"a {role} of {index.table}" if existing.is_key else f"the index {entry.object}"
        order = ", in RANDOM order, which serves only equalities" if existing.is_random else ""
        return f"{name} has these columns already{order}, and the plan does not use it for this"
    if not _seems_met_by(index, existing, table):
        return None
    is_unclustered = existing.clustering is not None and existing.clustering < WELL_CLUSTERED
    cause = f", whose clustering is {existing.clustering:.0%}," if is_unclustered else ""
    return f"the index {entry.object}{cause} seems to be on this column already, and the optimizer did not choose it"


def is_met_by(wanted: CreateIndex, existing: Index) -> bool:
    columns = [IndexKey(key.column.name) if key.column else IndexKey("", False, key.text) for key in existing.columns]
    # An INCLUDE column cannot be a start or stop key.
    keys = [column for column, key in zip(columns, existing.columns, strict=True) if key.descending is not None]
    parts = tuple(tuple(map(_comparable, part)) for part in wanted.parts)
    both = serving_both(tuple((_comparable(key),) for key in keys), parts)
    has_keys = both is not None and sum(map(len, both)) == len(keys)
    return has_keys and _has_directions(wanted, existing) and set(wanted.covered) <= {key.column for key in columns}


def _comparable(key: IndexKey) -> IndexKey:
    spelling = "".join(key.expression.replace('"', "").split())
    return IndexKey("", False, spelling) if spelling else IndexKey(key.column)


def _has_directions(wanted: CreateIndex, existing: Index) -> bool:
    """A reverse scan turns the direction of every key, so all directions must agree, or all be opposite."""
    if not wanted.order:
        return True
    present = {key.column.name: bool(key.descending) for key in existing.columns if key.column}
    agrees = {present.get(key.column) == key.descending for key in wanted.order}
    return not existing.is_random and (agrees == {True} or (agrees == {False} and not existing.forward_only))


def _seems_met_by(wanted: CreateIndex, existing: Index, table: CatalogEntry) -> bool:
    """Extended Statistics do not name an unused index's columns, but its FIRSTKEYCARD is its first column's COLCARD."""
    values = existing.first_key_values or 0
    # Any unique column has as many values as the primary key.
    is_telling = values >= MIN_TELLING_VALUES and not (existing.unique and values >= (table.rows or 0) * 0.9)
    alike = [IndexKey(column.name) for column in table.columns if column.distinct_values == values]
    return is_telling and not existing.columns and alike == list(wanted.keys)


def _widening(index: CreateIndex, entry: CatalogEntry) -> CreateIndex | None:
    """The index as a replacement for an existing one. A unique or clustering index is never replaced."""
    old = entry.index_facts and entry.index_facts.current
    if not old or old.unique is not False or old.is_clustering or old.is_random or old.is_key:
        return None
    present = tuple((IndexKey(key.column.name, bool(key.descending)),) for key in old.columns if key.column)
    both = serving_both(present, index.parts) if present and len(present) == len(old.columns) else None
    return replace(index, parts=both, widens=entry.object.bare) if both else None


def serving_both(one: Parts, other: Parts) -> Parts | None:
    """The keys of an index that serves both, with as much of their order left open as can be. None if there is none."""
    left, right, both = list(one), list(other), []
    while left and right:
        common = tuple(key for key in left[0] if key in right[0])
        if len(common) not in (len(left[0]), len(right[0])):
            return None
        both.append(common)
        for side in (left, right):
            side[:1] = filter(None, [tuple(key for key in side[0] if key not in common)])
    return (*both, *left, *right)


def _key_bytes(index: CreateIndex, table: CatalogEntry) -> int:
    return key_bytes(table, ((key.column, key.expression) for key in index.keys))


def _refusal(index: CreateIndex, table: CatalogEntry) -> str | None:
    if len(index.keys) > MAX_KEY_COLUMNS:
        return f"the index would have {len(index.keys)} columns, and Db2 allows {MAX_KEY_COLUMNS}"
    lobs = {column.name for column in table.definitions if column.type in LOB_TYPES}
    for key in index.keys:
        if key.expression and key.column in lobs:
            return f"no index can hold an expression over {key.column}, which is a LOB"
        if not key.expression and key.column in table.large_columns:
            return f"no index can hold {key.column}, which is a LOB or too long for a key"
    page, size = table.index_page_size or PAGE_SIZES[-1], _key_bytes(index, table)
    if size <= page // KEYS_IN_A_PAGE:
        return None
    return (
        f"an index on {', '.join(key.expression or key.column for key in index.keys)} would have a key of "
        f"{size:,} bytes, and pages of {page // 1024} KB allow {page // KEYS_IN_A_PAGE:,}"
    )


def with_page_size(index: CreateIndex, table: CatalogEntry) -> CreateIndex:
    """Notes the page size that its key needs, if that is over 4 KB and the table's own is not known."""
    least = 0 if table.index_page_size else _key_bytes(index, table) * KEYS_IN_A_PAGE
    needed = next((size for size in PAGE_SIZES if size >= least), None)
    return replace(index, page_size_needed=needed if least > PAGE_SIZES[0] else None)


def fits_as_well(index: CreateIndex, table: CatalogEntry, *narrower: CreateIndex) -> bool:
    """Whether Db2 would accept it, on pages no larger than the `narrower` indexes need, or else on the smallest."""
    own, *others = (with_page_size(item, table).page_size_needed or 0 for item in (index, *narrower))
    return not _refusal(index, table) and own <= max(others, default=0)


def _fitted_reorg(fix: Reorganize, catalog: Catalog) -> Reorganize | Obstacle:
    entry = catalog.table(fix.table)
    indexes = [(item.object, item.index_facts) for item in catalog.indexes_of(fix.table) if item.index_facts]
    if fix.table.is_temporary:
        return Obstacle(f"{fix.table} is a temporary table, which cannot be reorganized")
    if fix.wear is Wear.DELETED_ENTRIES:
        return fix
    if entry.object.kind is ObjectKind.COLUMN_TABLE:
        return Obstacle(f"{fix.table} is organized by column, so this kind of REORG does not apply")
    if fix.by_index and entry.clustered_by_blocks:
        return Obstacle(
            f"{fix.table} is clustered by blocks (MDC or insert time), and cannot be put in an index's order"
        )
    for index, facts in indexes if fix.by_index else ():
        if facts.is_clustering and str(index) != str(fix.by_index):
            return Obstacle(f"{fix.table} already has the clustering index {index}")
    reasons = {
        "is in the catalog": fix.table.is_catalog,
        "is clustered by blocks": entry.clustered_by_blocks,
        "is partitioned by range": entry.object.range_partitioned or (entry.data_partitions or 1) > 1,
        "is in append mode": entry.appends,
        "has an index on an expression": any(not key.column for _, facts in indexes for key in facts.columns),
    }
    return replace(fix, offline_because=next((text for text, holds in reasons.items() if holds), ""))
