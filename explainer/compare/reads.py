"""How two plans read each table."""

from collections import defaultdict
from typing import NamedTuple

from explainer.compare.matching import Tree
from explainer.dialects.vocabulary import OutputOrder
from explainer.ir import Kind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import Access, keyed_columns


class Read(NamedTuple):
    operator: Operator
    is_index: bool
    is_keyed: bool | None
    size: float  # Of the table, over all partitions, or the least that the text proves.
    rows: float  # Those read in all runs, or the least that the text proves.
    is_counted: bool  # Whether the text tells the rows that are read, and not only those that are kept.


Reads = dict[str, list[Read]]


def reads_by_table(old: Tree, new: Tree) -> tuple[Reads, Reads]:
    """Where one text does not name an index's table, the other may."""
    tables = {
        name: tree.name(access.table)
        for tree in (old, new)
        for access in tree.analysis.accesses.values()
        if access.table
        for name in _other_names(tree, access)
    }
    return _reads(old, tables), _reads(new, tables)


def _other_names(tree: Tree, access: Access) -> list[str]:
    alias = [access.object.alias] if tree.dialect.numbered_alias and access.object.alias else []
    return [access.object.name, *alias]


def _reads(tree: Tree, tables: dict[str, str]) -> Reads:
    found: Reads = defaultdict(list)
    for access in tree.analysis.accesses.values():
        if access.operator.kind is Kind.SCAN:
            known = (tables[name] for name in _other_names(tree, access) if name in tables)
            table = tree.name(access.table) if access.table else next(known, tree.name(access.object))
            found[table].append(_read(tree.analysis, access))
    return dict(found)


def _read(analysis: Analysis, access: Access) -> Read:
    operator, kept = access.operator, access.operator.rows.value or 0
    columns = keyed_columns(analysis, access)
    is_keyed = bool(columns) if columns is not None else None if access.is_whole is None else not access.is_whole
    if is_keyed is None and access.object.is_index and kept * 2 <= (access.object_rows or float("inf")):
        is_keyed = True  # The text shows no keys, but an index that returns little was chosen for them.
    if analysis.semantics[operator.id].output_order is OutputOrder.ONE_ROW:
        is_keyed = True
    partitions = analysis.partition_count if analysis.is_per_partition(operator) else 1
    read = max(access.rows_read or 0, kept)
    size = max(access.object_rows or 0, read) * (partitions or 1)
    return Read(
        operator,
        access.object.is_index,
        is_keyed,
        size,
        analysis.in_all(operator, read) or 0,
        access.rows_read is not None,
    )
