"""The changes of shape that are clearly for the worse."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from explainer.compare.limits import Limits
from explainer.compare.pushdown import lost_pushdown, parallel_fetches
from explainer.compare.reads import Read, reads_by_table
from explainer.compare.tree import Tree
from explainer.dialects.vocabulary import Place
from explainer.ir import JoinType, Kind, Route
from explainer.properties import Analysis
from explainer.properties.cross_products import returns_all_pairs
from explainer.properties.parallelism import parallel_routes, runs_in_parallel
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

# The optimizer's own verdict that another way of reading is the better one.
_CLEARLY_CHEAPER = 0.8
_FAR_CHEAPER = 1 / 3


class _Work(NamedTuple):
    what: str
    rows: float
    is_parallel: bool | None


def cost_ratio(old: Analysis, new: Analysis) -> float | None:
    return new.total_cost / old.total_cost if old.total_cost and new.total_cost is not None else None


class Regressions:
    def __init__(self, old: Tree, new: Tree, same_statement: bool, limits: Limits) -> None:
        self._trees = (old, new)
        self._old, self._new = old.analysis, new.analysis
        self._same_statement = same_statement
        self._limits = limits
        self._reads = reads_by_table(old, new)
        self._ratio = cost_ratio(self._old, self._new)
        self._is_cheaper = self._ratio is not None and self._ratio < _CLEARLY_CHEAPER

    def __iter__(self) -> Iterator[str]:
        causes = [
            *self._lost_parallelism(),
            *lost_pushdown(self._old, self._new, self._same_statement),
            *self._lost_protection(),
            *self._cross_products(),
            *self._lost_keys(),
        ]
        return iter(causes or self._higher_cost())

    def _lost_parallelism(self) -> Iterator[str]:
        was_parallel = parallel_fetches(self._old)
        serial = [name for name, now in parallel_fetches(self._new).items() if was_parallel.get(name) and not now]
        before, after = parallel_routes(self._old), parallel_routes(self._new, or_unknown=True)
        if serial or not self._needs_no_parallelism():
            if before and not after:
                yield "The parallel plan became serial."
            elif Route.PROCESSES in before - after:
                yield f"The plan no longer runs on several {self._old.dialect.places[Place.WORKERS]}s."
            elif branches := list(self._serial_branches()):
                yield f"A large branch lost its parallelism: {listed(branches, 4)}."
        if serial:
            yield f"The parallel fetch of {listed(serial)} fell back to a serial one."

    def _needs_no_parallelism(self) -> bool:
        """Keys now pick out the few rows that many processes had to look for."""
        before, after = self._reads
        gained = any(_keyed(reads) > _keyed(before.get(table, reads)) for table, reads in after.items())
        rows = [read.rows for reads in after.values() for read in reads]
        rows += [self._new.in_all(operator, operator.rows.value) or 0 for operator in self._new.operators]
        return gained and max(rows) < self._limits.floor and (self._ratio or 0) <= _FAR_CHEAPER

    def _serial_branches(self) -> Iterator[str]:
        if self._is_cheaper:
            return
        before, after = (self._large_work(*side) for side in zip(self._trees, self._reads, strict=True))
        for key, works in after.items():
            had, has = (Counter(work.is_parallel for work in some) for some in (before.get(key, []), works))
            if has[True] < had[True] and has[False] > had[False]:
                work = max((work for work in works if work.is_parallel is False), key=lambda work: work.rows)
                yield f"{work.what} ({long_number(work.rows)} rows)"

    def _large_work(self, tree: Tree, reads: dict[str, list[Read]]) -> dict[Hashable, list[_Work]]:
        analysis, is_parallel = tree.analysis, runs_in_parallel(tree.analysis)
        works: list[tuple[Hashable, _Work]] = [
            (table, _Work(f"the scan of {table}", read.rows, is_parallel[read.operator.id]))
            for table, some in reads.items()
            for read in some
        ]
        for operator, scope in zip(tree.operators, tree.scopes, strict=True):
            if operator.kind in (Kind.JOIN, Kind.GROUP, Kind.SORT):
                rows = max((analysis.in_all(op, op.rows.value) or 0 for op in analysis.inputs(operator)), default=0)
                works.append(((operator.kind, scope), _Work(named(operator), rows, is_parallel[operator.id])))
        found: dict[Hashable, list[_Work]] = {}
        for key, work in works:
            if work.rows >= self._limits.floor:
                found.setdefault(key, []).append(work)
        return found

    def _lost_protection(self) -> Iterator[str]:
        was_protected, is_protected = (any(node.facts.protection for node in tree.nodes) for tree in self._trees)
        wrote, writes = (any(op.kind is Kind.WRITE for op in tree.operators) for tree in self._trees)
        if was_protected and not is_protected and (writes or not wrote):
            yield "Self-reference protection is gone: the statement may meet its own changes."

    def _cross_products(self) -> Iterator[str]:
        old, new = self._trees
        # A join that the old text leaves open may have been one already.
        had = [i for i in range(len(old.nodes)) if self._is_product(old, i) or _may_hide_product(old, new, i)]
        has = [i for i in range(len(new.nodes)) if self._is_product(new, i)]
        if len(has) > len(had) and _of_many_rows(new, has) > _of_many_rows(old, had):
            yield "A cross product appeared."

    def _is_product(self, tree: Tree, index: int) -> bool:
        join, analysis, has_predicate = tree.operators[index], tree.analysis, tree.nodes[index].facts.has_join_predicate
        if not join.join or has_predicate:
            return False
        semantics = analysis.semantics[join.id]
        if semantics.cross_product or (has_predicate is False and join.join.type is JoinType.INNER):
            return True
        is_large = (join.rows.value or 0) >= self._limits.floor
        return semantics.builds_hash_table and is_large and returns_all_pairs(analysis, join)

    def _lost_keys(self) -> Iterator[str]:
        before, after = self._reads
        for table, reads in {} if self._is_cheaper else after.items():
            was = before.get(table, [])
            whole = [read for read in reads if read.is_keyed is False]
            size = max((read.size for read in whole), default=0)
            more_whole = len(whole) > sum(read.is_keyed is False for read in was)
            if more_whole and size >= self._limits.floor and _keyed(reads) < _keyed(was):
                what = "index" if all(read.is_index for read in whole) else "table"
                yield f"A keyed read of {table} became a read of the whole {what} ({long_number(size)} rows)."

    def _higher_cost(self) -> Iterator[str]:
        """Told only where no cause is known."""
        is_trivial = (self._new.total_cost or 0) < self._new.dialect.trivial_cost
        if self._same_statement and self._ratio and self._ratio > self._limits.max_cost_ratio and not is_trivial:
            times = long_number(self._ratio) if self._ratio >= 10 else f"{self._ratio:.1f}"
            yield f"The new plan costs {times} times as much as the old one."


def _keyed(reads: list[Read]) -> int:
    return sum(bool(read.is_keyed) for read in reads)


def _of_many_rows(tree: Tree, joins: list[int]) -> int:
    """A side of one row multiplies nothing."""
    sides = (tree.analysis.inputs(tree.operators[index]) for index in joins)
    return sum(all(side.rows.value is None or side.rows.value > 1 for side in pair) for pair in sides)


def _may_hide_product(old: Tree, new: Tree, index: int) -> bool:
    join = old.operators[index]
    if not join.join or old.nodes[index].facts.has_join_predicate is not None or old.shows_predicates:
        return False
    is_settled = join.rows.value is not None and not returns_all_pairs(old.analysis, join)
    return new.shows_predicates and not is_settled
