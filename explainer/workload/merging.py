"""Make fixes agree: for a table one RUNSTATS and one REORG, and no index that another makes needless."""

from collections.abc import Iterable
from dataclasses import replace

from explainer.ir import Catalog, DataObject
from explainer.ir.actions import CreateIndex, Fix, Stage


def merge(fixes: Iterable[Fix], catalog: Catalog) -> dict[Fix, Fix | str]:
    """For each fix the one that does its work, or why there is none. Of two that conflict, the first wins."""
    result: dict[Fix, Fix | str] = {}
    by_table: dict[DataObject | None, list[tuple[Fix, list[Fix]]]] = {}
    for fix in sorted(dict.fromkeys(fixes), key=_longest_index_first):
        result[fix] = fitted = fix.given(catalog)
        if isinstance(fitted, str):
            continue
        kept = by_table.setdefault(fix.table, [])
        for position, (other, served) in enumerate(kept):
            if both := other.merged(fitted):
                kept[position] = both, [*served, fix]
                break
        else:
            if fitted.stage is Stage.REORGANIZE and any(other.stage is fitted.stage for other, _ in kept):
                result[fix] = f"{fix.table} can be in the order of only one index, and another serves more"
            else:
                kept.append((fitted, [fix]))
    names = set(catalog.indexes)
    for kept in by_table.values():
        _fold_in_narrowed(kept)
        for fix, served in kept:
            result |= dict.fromkeys(served, _among(fix, [other for other, _ in kept], names))
    return result


def _fold_in_narrowed(kept: list[tuple[Fix, list[Fix]]]) -> None:
    for entry in reversed([*kept]):
        lesser = entry[0].narrowed()
        for position, (other, served) in enumerate(kept):
            if entry in kept and other is not entry[0] and (both := other.merged(lesser)):
                kept[position] = both, served + entry[1]
                kept.remove(entry)
                break


def _longest_index_first(fix: Fix) -> int:
    """A short index then joins a long one, where it might else have tied down the order of another."""
    return -sum(map(len, fix.parts)) if isinstance(fix, CreateIndex) else 0


def _among(fix: Fix, others: list[Fix], names: set[str]) -> Fix:
    """As the other fixes for its table leave it. An index adds its name to `names`."""
    if not isinstance(fix, CreateIndex):
        return fix
    while str(fix.name) in names:
        fix = replace(fix, serial=fix.serial + 1)
    names.add(str(fix.name))
    # Db2 refuses an in-place REORG of a table that has an index on an expression.
    is_reorganized = any(other.stage is Stage.REORGANIZE and other.impact.is_safe for other in others)
    return replace(fix, after_reorganizing=is_reorganized and any(key.expression for key in fix.keys))
