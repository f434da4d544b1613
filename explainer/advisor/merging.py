"""Merge fixes, so that each table gets one RUNSTATS, one REORG, and no index that another makes redundant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from explainer.advisor.catalog import Obstacle, fits_as_well, fitted, serving_both, with_page_size
from explainer.ir import Catalog, CatalogEntry, DataObject
from explainer.ir.actions import CollectStatistics, CreateIndex, Fix, IndexKey, Reorganize, Set, Stage

MAX_MERGED_COLUMNS = 5  # An index that is made of two, and is wider than this, is slow for both statements.


@dataclass(eq=False)
class _Merged:
    fix: Fix
    serves: list[Fix]
    starts: frozenset[IndexKey | None]  # The columns that an index can start with.


def merge(fixes: Iterable[Fix], catalog: Catalog) -> dict[Fix, Fix | Obstacle]:
    """For each fix the one that does its work, or why there is none. Of two that conflict, the first wins."""
    result: dict[Fix, Fix | Obstacle] = {}
    kept: list[_Merged] = []
    # Only fixes of one table merge, and only indexes that can start with the same column.
    mergeable: dict[tuple[DataObject | None, IndexKey | None], list[_Merged]] = {}
    for fix in sorted(dict.fromkeys(fixes), key=_longest_index_first):
        result[fix] = own = fitted(fix, catalog)
        if isinstance(own, Obstacle):
            continue
        starts: Sequence[IndexKey | None] = own.parts[0] if isinstance(own, CreateIndex) else (None,)
        start_set = frozenset(starts)
        places = [mergeable.setdefault((fix.table, start), []) for start in starts]
        others = [other for place in places for other in place if _may_merge(start_set, other)]
        for other in others:
            if both := _merged(other.fix, own, catalog):
                other.fix, other.starts = both, other.starts & start_set
                other.serves.append(fix)
                break
        else:
            if own.stage is Stage.REORGANIZE and any(other.fix.stage is own.stage for other in others):
                result[fix] = Obstacle(f"{fix.table} can be clustered by only one index, and another helps more")
            else:
                new = _Merged(own, [fix], start_set)
                for place in (kept, *places):
                    place.append(new)
    names = set(catalog.indexes)
    reorganized = {item.fix.table for item in kept if item.fix.stage is Stage.REORGANIZE and item.fix.impact.is_safe}
    for item in kept:
        if isinstance(item.fix, CreateIndex):
            # Db2 refuses an in-place REORG of a table that has an index on an expression.
            waits = item.fix.table in reorganized and any(key.expression for key in item.fix.keys)
            item.fix = _with_free_name(replace(item.fix, after_reorganizing=waits), names)
        result |= dict.fromkeys(item.serves, item.fix)
    return result


def _may_merge(starts: frozenset[IndexKey | None], other: _Merged) -> bool:
    """A quick test, which spares most of the work where thousands of statements share a table."""
    return starts <= other.starts or starts >= other.starts


def _longest_index_first(fix: Fix) -> int:
    """A short index then merges into a long one. Taken first, it could fix a column order that suits no other."""
    return -sum(map(len, fix.parts)) if isinstance(fix, CreateIndex) else 0


def _with_free_name(index: CreateIndex, names: set[str]) -> CreateIndex:
    index = replace(index, serial=1)
    while str(index.name) in names:
        index = replace(index, serial=index.serial + 1)
    names.add(str(index.name))
    return index


def _merged(one: Fix, other: Fix, catalog: Catalog) -> Fix | None:
    """One fix that does the work of both."""
    match one, other:
        case CreateIndex() as one, CreateIndex() as other:
            return _merged_index(one, other, catalog.table(one.table))
        case CollectStatistics() as one, CollectStatistics() as other:
            # A second RUNSTATS on a table would drop the column groups of the first.
            groups = {frozenset(group): group for group in (*one.groups, *other.groups)}
            return CollectStatistics(
                one.table,
                tuple(groups.values()),
                one.every_column or other.every_column,
                one.has_groups or other.has_groups,
                one.after_reorganizing or other.after_reorganizing,
            )
        case Reorganize() as one, Reorganize() as other if one.stage == other.stage:
            has_one_order = len({one.by_index, other.by_index} - {None}) <= 1
            return max(one, other, key=lambda fix: fix.wear) if has_one_order else None
        case Set() as one, Set() as other if (one.knob, one.server) == (other.knob, other.server):
            return replace(one, value=max(one.value, other.value))
    return one if one == other else None


def _merged_index(one: CreateIndex, other: CreateIndex, table: CatalogEntry) -> CreateIndex | None:
    if not (parts := serving_both(one.parts, other.parts)):
        return None
    covered, order = tuple(dict.fromkeys(one.covered + other.covered)), max(one.order, other.order, key=len)
    both = replace(one, parts=parts, covered=covered, widens=one.widens or other.widens, order=order)
    is_narrow = len(both.keys) <= max(MAX_MERGED_COLUMNS, len(one.keys), len(other.keys))
    return with_page_size(both, table) if is_narrow and fits_as_well(both, table, one, other) else None
