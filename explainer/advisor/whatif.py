"""What a block would cost with a given set of indexes.

It predicts the plan of an optimizer that avoids random I/O, and then prices that choice in elapsed time, by the
weights in `cost`. For example,

    SELECT ... FROM CUSTOMER C JOIN ORDERS O ON O.CUST_ID = C.ID WHERE C.EMAIL = ?

with 1,000,000 customers, and 8 orders for each:

    no index                scan each once                 1,000,000 + 8,000,000 + 0.7 * 8
    ORDERS (CUST_ID)        scan CUSTOMER, probe ORDERS    1,000,000 + (15 + 8 * 8.7) + 0.7 * 8
    CUSTOMER (EMAIL) too    probe both                     (15 + 8.7) + (15 + 8 * 8.7) + 0.7 * 8
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from explainer.advisor.cost import (
    EARLY_OUT_RISK,
    JOIN_ROW_COST,
    PROBE_COST,
    RANDOM_IO_FACTOR,
    SORT_ROW_COST,
    index_scan_cost,
)
from explainer.advisor.predicates import BoundKind, Condition, filter_factor
from explainer.advisor.query import BaseTable, FirstRows, GroupBy, JoinGraph, Limit, QueryBlock, Relation, UnionAll
from explainer.ir import JoinType
from explainer.ir.actions import CreateIndex, IndexKey

Conditions = tuple[Condition, ...]
# The indexes that a table could be read by, given the predicates at hand and the order that is wanted of it.
Design = Callable[[BaseTable, Sequence[Condition], Sequence[IndexKey]], Iterable[CreateIndex]]


class IndexScan(NamedTuple):
    """A table, read by indexes of the design."""

    table: BaseTable
    indexes: tuple[CreateIndex, ...]  # Several for index ORing.
    entries: float
    cost: float
    covers: bool = False  # Index-only access.
    probes: float = 0  # How often a join probes it.
    first: FirstRows | None = None  # Where the index gives the order, and the scan stops early.


class AccessPath(NamedTuple):
    """One way to run a relation."""

    cost: float = 0
    estimate: float = 0  # The cost as the optimizer would see it.
    scans: tuple[IndexScan, ...] = ()

    def then(self, other: "AccessPath") -> "AccessPath":
        return AccessPath(self.cost + other.cost, self.estimate + other.estimate, self.scans + other.scans)

    def plus(self, cost: float) -> "AccessPath":
        return AccessPath(self.cost + cost, self.estimate + cost, self.scans)

    def times(self, runs: float) -> "AccessPath":
        scans = (
            scan._replace(entries=scan.entries * runs, cost=scan.cost * runs, probes=scan.probes * runs)
            for scan in self.scans
        )
        return AccessPath(self.cost * runs, self.estimate * runs, tuple(scans))


_IMPOSSIBLE = AccessPath(inf, inf)


def best_path(block: QueryBlock, design: Design) -> AccessPath:
    """The cheapest path, over all the block's runs. The optimizer can always keep the plan that it has."""
    path = _Planner(design).best(block.relation).times(block.runs).plus(block.overhead)
    return path if path.cost < block.present_cost else AccessPath(block.present_cost, block.present_cost)


def _cheapest(paths: Iterable[AccessPath]) -> AccessPath:
    return min(paths, key=lambda path: path.estimate, default=_IMPOSSIBLE)


class _Planner:
    """It recurses only as deep as blocks nest, which `rebuilding.MAX_NESTING` bounds."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._known: dict[tuple[Relation, Conditions, FirstRows | None], AccessPath] = {}

    def best(self, relation: Relation, pushed: Conditions = (), first: FirstRows | None = None) -> AccessPath:
        """The cheapest path for one run, with the join predicates `pushed` down to it for one outer row."""
        if (key := (relation, pushed, first)) not in self._known:
            self._known[key] = _cheapest(self._paths(relation, pushed, first))
        return self._known[key]

    def _paths(self, relation: Relation, pushed: Conditions, first: FirstRows | None) -> Iterator[AccessPath]:
        if first:
            yield self.best(relation, pushed).plus(SORT_ROW_COST * _rows(relation, pushed) if first.order else 0)
        match relation:
            case BaseTable():
                yield from self._table_paths(relation, pushed, first)
            case JoinGraph():
                yield from self._join_paths(relation, pushed, first)
            case UnionAll(legs=legs):
                # Predicates, the order and the limit all go down into each leg.
                paths = [self.best(leg, _sargable_in(leg, pushed), first) for leg in legs]
                scans = tuple(scan for path in paths for scan in path.scans)
                yield AccessPath(sum(path.cost for path in paths), sum(path.estimate for path in paths), scans)
            case GroupBy(input=below) if not first:
                # A predicate on a grouping column can be applied before the grouping.
                pushed = _sargable_in(below, pushed)
                yield self.best(below, pushed).plus(JOIN_ROW_COST * _rows(below, pushed))
            case Limit() if not first:
                yield self.best(relation.input, (), relation.first)
            case _ if not first:
                yield AccessPath(relation.rows, relation.rows)

    def _table_paths(self, table: BaseTable, pushed: Conditions, first: FirstRows | None) -> Iterator[AccessPath]:
        order = first.keys_of(table.source) if first else ()
        if order is None:
            return
        present = table.early_cost if first else table.present_cost
        if present is not None and table.probed_by <= set(pushed):
            yield AccessPath(present, present * (1 if table.is_scanned else RANDOM_IO_FACTOR))
        if not first and (indexed := [item for item in pushed if table.source in item.indexed_in]):
            rows = table.cardinality * filter_factor(indexed, table.cardinality, table.sources)
            yield AccessPath(index_scan_cost(rows, rows), index_scan_cost(rows, rows) * RANDOM_IO_FACTOR)
        conditions = [*table.conditions, *pushed]
        scans = [_index_scan(table, index, conditions, first) for index in self._design(table, conditions, order)]
        scans += (self._index_oring(table, item) for item in conditions if table.source in item.branches and not first)
        yield from (AccessPath(scan.cost, scan.cost * RANDOM_IO_FACTOR, (scan,)) for scan in scans if scan)

    def _index_oring(self, table: BaseTable, condition: Condition) -> IndexScan | None:
        chosen = []
        for branch in condition.branches[table.source]:
            scans = (_index_scan(table, index, branch, None) for index in self._design(table, branch, ()))
            if not (scan := min(filter(None, scans), key=lambda scan: scan.entries, default=None)):
                return None
            chosen.append(scan)
        indexes = tuple(dict.fromkeys(scan.indexes[0] for scan in chosen))
        cost = sum(index_scan_cost(scan.entries, scan.entries) for scan in chosen)
        probes = 1 if condition.is_join else 0
        return IndexScan(table, indexes, sum(scan.entries for scan in chosen), cost, probes=probes)

    def _join_paths(self, join: JoinGraph, pushed: Conditions, first: FirstRows | None) -> Iterator[AccessPath]:
        own = [_sargable_in(item.relation, pushed) for item in join.inputs]
        for start, item in enumerate(join.inputs):
            relation = item.relation
            if item.after or (first and all(first.keys_of(source) is None for source in relation.sources)):
                continue
            rest, rows = self._joined_to(join, start, own, keeps_order=first is not None)
            if first is None:
                yield self.best(relation, own[start]).then(rest)
            elif first.rows < rows:
                # The joins run only until the limit is reached, and so the first table is read only so far.
                done = first.rows / rows
                wanted = first._replace(rows=_rows(relation, own[start]) * done)
                path = self.best(relation, own[start], wanted).then(rest.times(done))
                scans = tuple(scan._replace(first=first) if scan.first == wanted else scan for scan in path.scans)
                yield AccessPath(path.cost, path.estimate * EARLY_OUT_RISK, scans)

    def _joined_to(
        self, join: JoinGraph, start: int, own: list[Conditions], keeps_order: bool
    ) -> tuple[AccessPath, float]:
        """Joins the other inputs to `start`, cheapest first. Also returns the result's cardinality."""
        path, rows, joined = AccessPath(), _rows(join.inputs[start].relation, own[start]), {start}
        while len(joined) < len(join.inputs) and path.cost < inf:
            linking = {
                at: tuple(item for named, item in join.conditions if at in named and named - {at} <= joined)
                for at, item in enumerate(join.inputs)
                if at not in joined and item.after <= joined
            }
            linked = [at for at in linking if linking[at] or join.inputs[at].relation.rows <= 1]
            steps = []
            for at in linked or linking:
                relation, type, _, is_correlated = join.inputs[at]
                inner_rows = _rows(relation, own[at])
                nested_loop = self.best(relation, own[at] + linking[at]), max(rows, 1)
                hash_join = self.best(relation, own[at]).plus(JOIN_ROW_COST * (rows + inner_rows)), 1.0
                methods = [nested_loop] if keeps_order or is_correlated else [hash_join, nested_loop]
                inner, runs = min(methods, key=lambda method: method[0].estimate * method[1])
                rows_then = rows * _fanout(type, _rows(relation, own[at] + linking[at]))
                # An input that leaves fewer rows makes every later step cheaper.
                steps.append((inner.estimate * runs + rows_then * PROBE_COST, at, inner, runs, rows_then))
            if not steps:
                return _IMPOSSIBLE, rows
            _, at, inner, runs, rows = min(steps)
            path = path.then(inner.times(runs))
            joined.add(at)
        return path.plus(JOIN_ROW_COST * rows), rows


def _sargable_in(relation: Relation, conditions: Conditions) -> Conditions:
    return tuple(item for item in conditions if not relation.sources.isdisjoint(item.bounds))


def _rows(relation: Relation, pushed: Conditions) -> float:
    cardinality = relation.cardinality if isinstance(relation, BaseTable) else relation.rows
    return relation.rows * filter_factor(pushed, cardinality, relation.sources)


def _fanout(type: JoinType, matches: float) -> float:
    """The rows that a join returns for an outer row with so many matches."""
    if type in (JoinType.ANTI, JoinType.RIGHT_ANTI):
        return 1
    if type is JoinType.SEMI:
        return min(matches, 1)
    return matches if type is JoinType.INNER else max(matches, 1)


def _index_scan(
    table: BaseTable, index: CreateIndex, conditions: Sequence[Condition], first: FirstRows | None
) -> IndexScan | None:
    """One probe. The start and stop keys are the leading columns, up to the first without an equality."""
    by_key: dict[IndexKey, list[Condition]] = {}
    for item in conditions:
        if table.source in item.bounds:
            by_key.setdefault(item.bounds[table.source].key, []).append(item)
    keys: list[Condition] = []
    for column in index.columns:
        keys += (own := by_key.get(column, []))
        if all(item.bounds[table.source].is_range for item in own):
            break
    order = (first.keys_of(table.source) or ()) if first else ()
    fixed = {
        key for key, own in by_key.items() if any(item.bounds[table.source].kind is BoundKind.EQUAL for item in own)
    }
    if not (_gives_order(index, order, fixed) if order else keys):
        return None

    def rows_after(applied: Iterable[Condition]) -> float:
        return table.cardinality * filter_factor(applied, table.cardinality, table.sources)

    done = min(1.0, first.rows / max(rows_after(conditions), 1e-9)) if first else 1
    covers = covers_all(table, index)
    # The other predicates on its columns are applied before the fetch.
    fetches = 0 if covers else rows_after(item for column in index.columns for item in by_key.get(column, ())) * done
    entries = rows_after(keys) * done
    probes = 1 if any(item.is_join for item in keys) else 0
    return IndexScan(
        table, (index,), entries, index_scan_cost(entries, fetches), covers, probes, first if order else None
    )


def covers_all(table: BaseTable, index: CreateIndex) -> bool:
    held = {key.column for key in index.columns if not key.expression}
    return bool(table.needed_columns and table.needed_columns <= held)


def _gives_order(index: CreateIndex, order: Sequence[IndexKey], fixed: set[IndexKey]) -> bool:
    """Forwards or backwards. A key that an equality fixes has no effect on the order."""
    wanted, given = (
        [key for key in keys if key._replace(descending=False) not in fixed] for keys in (order, index.keys)
    )
    return given[: len(wanted)] in (wanted, [key._replace(descending=not key.descending) for key in wanted])
