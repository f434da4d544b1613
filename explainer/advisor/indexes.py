"""The indexes that a block could use, and how large they would be."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import prod

from explainer.advisor.catalog import fits_as_well
from explainer.advisor.predicates import Bound, BoundKind, Condition
from explainer.advisor.query import BaseTable, QueryBlock
from explainer.advisor.whatif import IndexScan, best_path, covers_all
from explainer.ir import Catalog, CatalogEntry
from explainer.ir.actions import CreateIndex, IndexKey
from explainer.ir.keys import key_bytes

MAX_KEY_FILTER_FACTOR = 0.5  # A predicate that keeps more is not worth a key column.
MAX_FRACTION_READ = 0.1  # Beyond this, a table scan with its prefetching does about as well as any index.
# How far a join's cardinality can be off, as when a dimension has far more values than are in use.
ESTIMATE_ERROR = 100
MAX_EQUALITY_KEYS = 4  # Further columns hardly narrow a scan, and every write pays for them.
# Index-only access is worth a few more columns, if it saves many fetches.
MAX_COVERED_COLUMNS, MANY_FETCHES = 2, 3000
# A column-organized scan is so fast that an index wins only with a very small filter factor.
MAX_COLUMNAR_FILTER_FACTOR = 1e-5
# Db2 stores each distinct key once, with a row id for each of its rows. The last figure is for an unknown data type.
ROW_ID_BYTES, KEY_OVERHEAD_BYTES, USUAL_COLUMN_BYTES = 7, 9, 8


def candidates(block: QueryBlock, catalog: Catalog) -> list[CreateIndex]:
    """Those that the best plan would use, if every table had the ideal index for every way of reading it."""

    def ideal(table: BaseTable, conditions: Sequence[Condition], order: Sequence[IndexKey]) -> Iterator[CreateIndex]:
        if order and _fixes_a_unique_key(table, conditions, catalog):
            return  # One row needs no order.
        for index in _ideal_indexes(table, conditions, order):
            if not index.covered or fits_as_well(index, catalog.table(table.object)):
                yield index

    found = []
    for scan in best_path(block, ideal).scans:
        if scan.entries > MAX_FRACTION_READ * max(scan.table.cardinality * block.runs, scan.table.present_rows):
            continue
        for index in scan.indexes:
            index = index if scan.covers and scan.entries >= MANY_FETCHES else replace(index, covered=())
            # The plan reads by these keys already, through an index whose columns the text may not name.
            if index.order or not all(
                key.column in scan.table.present_keys and not key.expression for key in index.keys
            ):
                missing = tuple(key for key in kept_keys(scan) if key not in index.columns)
                found.append(replace(index, parts=(*index.parts, missing)) if missing else index)
    return found


def _fixes_a_unique_key(table: BaseTable, conditions: Sequence[Condition], catalog: Catalog) -> bool:
    bounds = {item.bounds.get(table.source) for item in conditions}
    indexes = (entry.index_facts.current for entry in catalog.indexes_of(table.object) if entry.index_facts)
    keys = ([key.column for key in index.key_columns] for index in indexes if index.unique)
    return any(
        key and all(column and Bound(IndexKey(column.name), BoundKind.EQUAL) in bounds for column in key)
        for key in keys
    )


def kept_keys(scan: IndexScan) -> list[IndexKey]:
    """The join columns by which the plan now probes the table for many rows, if a new order may be no better.

    With these columns too, a new index is good for either join order.
    """
    table = scan.table
    keys = (item.bounds.get(table.source) for item in table.probed_by if item.is_key_now)
    is_close = MANY_FETCHES <= table.present_rows <= scan.entries * ESTIMATE_ERROR
    return sorted({bound.key for bound in keys if bound}) if is_close and not scan.first else []


def _ideal_indexes(
    table: BaseTable, conditions: Sequence[Condition], order: Sequence[IndexKey]
) -> Iterator[CreateIndex]:
    if not table.is_indexable or (table.is_columnar and order):
        return
    sargable = [item for item in conditions if table.source in item.bounds and not (table.is_columnar and item.is_join)]
    if order:
        yield from _ordering_index(
            table, [item for item in sargable if item.bounds[table.source].kind is BoundKind.EQUAL], order
        )
        return
    equalities, ranges = _key_predicates(table, sargable)
    parts = tuple(tuple(item.bounds[table.source].key for item in part) for part in (equalities, ranges) if part)
    if not parts or (
        table.is_columnar and prod(item.filter_factor for item in equalities + ranges) > MAX_COLUMNAR_FILTER_FACTOR
    ):
        return
    yield (index := CreateIndex(table.object, parts))
    needed, keys = table.needed_columns or frozenset(), {key.column for key in index.keys}
    can_cover = keys <= needed and not table.is_columnar and not any(key.expression for key in index.keys)
    # How often a join that is yet to be chosen would fetch is too uncertain to pay for a wide index.
    is_certain = all(item in table.probed_by for item in equalities + ranges if item.is_join)
    if can_cover and is_certain and not covers_all(table, index) and len(needed - keys) <= MAX_COVERED_COLUMNS:
        yield replace(index, covered=tuple(sorted(needed - keys)))


def _key_predicates(table: BaseTable, sargable: list[Condition]) -> tuple[list[Condition], list[Condition]]:
    """The equalities, the most selective first, and then one range: a column after it would not narrow the scan."""
    usable = sorted(
        (item for item in sargable if item.filter_factor <= MAX_KEY_FILTER_FACTOR), key=lambda item: item.filter_factor
    )
    # A column's own index serves more statements than one on an expression.
    usable[1:] = (item for item in usable[1:] if not item.bounds[table.source].key.expression)
    keys: dict[IndexKey, Condition] = {}
    for item in sorted(usable, key=lambda item: item.bounds[table.source].is_range):
        bound = item.bounds[table.source]
        if keys and round(table.cardinality * prod(other.filter_factor for other in keys.values())) <= 1:
            break
        if bound.is_range and bound.key not in keys:
            return _present_keys_first(keys.values()), [item]
        if len(keys) < MAX_EQUALITY_KEYS:
            keys.setdefault(bound.key, item)
    return _present_keys_first(keys.values()), []


def _present_keys_first(equalities: Iterable[Condition]) -> list[Condition]:
    """The present start and stop keys go first, so that the new index can replace the one in use."""
    return sorted(equalities, key=lambda item: not item.is_key_now)


def _ordering_index(table: BaseTable, equalities: list[Condition], order: Sequence[IndexKey]) -> Iterator[CreateIndex]:
    """The equalities, and then the order."""
    leading = tuple(item.bounds[table.source].key for item in _key_predicates(table, equalities)[0])
    fixed = {key.column for item in equalities if not (key := item.bounds[table.source].key).expression}
    wanted = tuple(key for key in order if key.column not in fixed)
    # An index can be read backwards, so only a change of direction needs a descending key.
    flip = any(key.descending and key.column not in table.forward_only for key in wanted[:1])
    if parts := tuple(filter(None, (leading, *((IndexKey(key.column, key.descending != flip),) for key in wanted)))):
        yield CreateIndex(table.object, parts, order=wanted)


class Sizes:
    """The bytes of an index, from what a workload's plans and its catalog show of the table."""

    def __init__(self, blocks: Iterable[QueryBlock], catalog: Catalog) -> None:
        self._catalog = catalog
        self._rows: dict[str, float] = {}
        self._distinct: dict[tuple[str, IndexKey], float] = {}
        for block in blocks:
            for table in block.tables:
                name = str(table.object)
                self._rows[name] = max(self._rows.get(name, 0), table.cardinality)
                for key, values in table.distinct_values.items():
                    self._distinct[name, key] = min(self._distinct.get((name, key), values), values)

    def of(self, index: CreateIndex) -> int:
        name, entry = str(index.table), self._catalog.table(index.table)
        rows = self._rows.get(name, 0)
        counted = {IndexKey(column.name): column.distinct_values for column in entry.columns}
        keys = prod(counted.get(key) or self._distinct.get((name, key), rows) for key in index.columns)
        width = sum(average_bytes(entry, key) for key in index.columns)
        return round(rows * ROW_ID_BYTES + min(keys, rows) * (width + KEY_OVERHEAD_BYTES))


def average_bytes(table: CatalogEntry, key: IndexKey) -> float:
    """A string of varying length is taken to be half full."""
    declared = key_bytes(table, [(key.column, key.expression)]) or USUAL_COLUMN_BYTES
    varies = any(column.name == key.column and column.type.startswith("VAR") for column in table.definitions)
    return declared / 2 if varies else declared
