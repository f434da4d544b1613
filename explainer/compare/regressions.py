"""The changes of shape that are clearly for the worse."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from explainer import sql
from explainer.compare.limits import Limits
from explainer.compare.matching import Tree
from explainer.compare.products import new_products
from explainer.compare.pushdown import lost_pushdown, parallel_fetches
from explainer.compare.reads import Read, reads_by_table
from explainer.dialects.vocabulary import Place
from explainer.ir import Kind, Route
from explainer.properties import Analysis
from explainer.properties.parallelism import parallel_routes, runs_in_parallel
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

# The optimizer's own verdict that another way of reading is the better one.
_CLEARLY_CHEAPER = 0.9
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
            *new_products(*self._trees, self._limits.floor, self._is_cheaper),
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
        """Another way of reading now picks out the few rows that many processes had to look for."""
        before, after = self._reads
        rows = [read.rows for reads in after.values() for read in reads]
        rows += [self._new.in_all(operator, operator.rows.value) or 0 for operator in self._new.operators]
        if max(rows) >= self._limits.floor:
            return False
        if self._ratio is None:
            return any(_keyed(reads) > _keyed(before.get(table, reads)) for table, reads in after.items())
        was, now = ({(node.objects, node.facts.keyed_columns) for node in tree.nodes} for tree in self._trees)
        return self._ratio <= _FAR_CHEAPER and was != now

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

    def _lost_keys(self) -> Iterator[str]:
        before, after = self._reads
        for table, reads in {} if self._is_cheaper else after.items():
            was = before.get(table, [])
            size = max((read.size for read in reads if not read.is_keyed), default=0)
            had, has = ([_is_keyed(read, size) for read in some] for some in (was, reads))
            if size >= self._limits.floor and has.count(False) > had.count(False) and has.count(True) < had.count(True):
                what = "index" if all(read.is_index for read in reads if not read.is_keyed) else "table"
                yield f"A keyed read of {table} became a read of the whole {what} ({long_number(size)} rows)."

    def _asks_for_the_same_rows(self) -> bool:
        """Whether an edit left all but the select list alone."""
        does = [(side.statement.aggregates, side.statement.distinct) for side in (self._old, self._new)]
        return does[0] == does[1] and _from_on(self._old) == _from_on(self._new)

    def _higher_cost(self) -> Iterator[str]:
        """Told only where no cause is known."""
        old, new = self._old.total_cost, self._new.total_cost
        if (
            not (self._same_statement or self._asks_for_the_same_rows())
            or old is None
            or new is None
            or new < self._new.dialect.trivial_cost
        ):
            return
        if new > old * self._limits.max_cost_ratio:
            limit = f"{self._limits.max_cost_ratio:g}"
            yield f"The cost rose from {long_number(old)} to {long_number(new)}, more than {limit} times as much."


def _from_on(analysis: Analysis) -> list[str]:
    words = (token[0].casefold() for token in sql.tokens(sql.template(analysis.plan.statement or "")))
    return list(dropwhile(lambda word: word != "from", words)) or [analysis.plan.statement or ""]


def _is_keyed(read: Read, table_rows: float) -> bool | None:
    """Where the text does not say, a scan that reads a hundredth of the table must have had keys."""
    if read.is_keyed is None and read.is_counted and read.size * 100 <= table_rows:
        return True
    return read.is_keyed


def _keyed(reads: list[Read]) -> int:
    return sum(bool(read.is_keyed) for read in reads)
