"""How two plans read each table."""

from collections import defaultdict
from collections.abc import Collection

from explainer.compare.matching import ShapeTree
from explainer.compare.shape import steady_name
from explainer.dialects.vocabulary import OutputOrder
from explainer.ir import Shows
from explainer.properties import Analysis
from explainer.properties.accesses import Access, keyed_columns
from explainer.properties.work import TableUse

UsesByTable = dict[str, list[TableUse]]


def uses_by_table(old: ShapeTree, new: ShapeTree) -> tuple[UsesByTable, UsesByTable]:
    """Where one text does not name an index's table, the other may."""
    tables = {
        name: tree.name(access.table)
        for tree in (old, new)
        for access in tree.analysis.accesses.values()
        if access.table
        for name in _other_names(tree, access)
    }
    before, after = _uses(old, tables), _uses(new, tables)
    moved = moved_tables(before, after)
    return {moved.get(name, name): uses for name, uses in before.items()}, after


def moved_tables(before: Collection[str], after: Collection[str]) -> dict[str, str]:
    """The new name of each table that is now in another schema, as between a test system and production."""
    gone = {name.rpartition(".")[2]: name for name in before if name not in after}
    return {gone[last]: name for name in after if name not in before and (last := name.rpartition(".")[2]) in gone}


def _other_names(tree: ShapeTree, access: Access) -> list[str]:
    alias = [access.object.alias] if tree.dialect.numbered_alias and access.object.alias else []
    return [access.object.name, *alias]


def _uses(tree: ShapeTree, tables: dict[str, str]) -> UsesByTable:
    found: UsesByTable = defaultdict(list)
    for use in tree.analysis.table_uses:
        for access in use.scans[:1]:
            known = (tables[name] for name in _other_names(tree, access) if name in tables)
            table = tree.name(access.table) if access.table else next(known, tree.name(access.object))
            found[table].append(use)
    return dict(found)


def is_keyed(analysis: Analysis, access: Access) -> bool | None:
    if access.finds_nearest or analysis.semantics[access.operator.id].output_order is OutputOrder.ONE_ROW:
        return True
    if access.object_rows == 0 and access.operator.described and Shows.PREDICATES in analysis.plan.shows:
        return bool(access.keys)
    columns = keyed_columns(analysis, access, searched_only=True)
    return bool(columns) if columns is not None else None if access.is_whole is None else not access.is_whole


def seems_keyed(analysis: Analysis, access: Access) -> bool | None:
    answer, kept = is_keyed(analysis, access), access.operator.rows.value or 0
    if answer is None and access.object.is_index and kept * 2 <= (access.object_rows or float("inf")):
        return True  # The text shows no keys, but an index that returns little was chosen for them.
    return True if analysis.work[access.operator.id].stops_early and access.object.is_index else answer


def parallel_fetches(analysis: Analysis) -> dict[str, bool]:
    """For each nickname, whether all its fetches are parallel."""
    parallel: dict[str, bool] = {}
    for fetch in analysis.fetches:
        for name in map(steady_name, fetch.ship.objects):
            parallel[name] = parallel.get(name, True) and fetch.is_parallel is not False
    return parallel
