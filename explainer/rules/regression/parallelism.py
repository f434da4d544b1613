"""A plan, a fetch or a large branch that is no longer parallel."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from explainer.compare.matching import ShapeTree
from explainer.compare.reads import parallel_fetches
from explainer.dialects.vocabulary import Place
from explainer.ir import Kind, Operator, Route
from explainer.properties.parallelism import parallel_routes, runs_in_parallel
from explainer.rules.regression.versions import Read, Versions
from explainer.wording.regressions import LostParallelism, Regression, SerialBranches, SerialFetch

_MAX_SERIAL_COST_RATIO = 1 / 3


class _Branch(NamedTuple):
    what: str | Operator  # A scanned table, or a join, sort or group-by.
    rows: float
    is_parallel: bool | None


def find(versions: Versions) -> Iterator[Regression]:
    if versions.same_shape:
        return
    was_parallel = parallel_fetches(versions.old)
    serial = [name for name, now in parallel_fetches(versions.new).items() if was_parallel.get(name) and not now]
    before, after = parallel_routes(versions.old), parallel_routes(versions.new, or_unknown=True)
    if serial or not _needs_no_parallelism(versions):
        if before and not after:
            yield LostParallelism()
        elif Route.PROCESSES in before - after:
            yield LostParallelism(versions.old.dialect.places[Place.WORKERS])
        elif branches := list(_serial_branches(versions)):
            yield SerialBranches(branches)
    if serial:
        yield SerialFetch(serial)


def _needs_no_parallelism(versions: Versions) -> bool:
    """Whether another access path now goes straight to the few rows that many processes had to scan for."""
    before, after = versions.reads
    rows = [read.rows for reads in after.values() for read in reads]
    rows += [versions.new.in_all(operator, operator.rows.value) or 0 for operator in versions.new.operators]
    if max(rows) >= versions.limits.floor:
        return False
    if versions.cost_ratio is None:
        return any(_keyed(reads) > _keyed(before.get(table, reads)) for table, reads in after.items())
    was, now = ({(node.objects, node.facts.keyed_columns) for node in tree.nodes} for tree in versions.trees)
    return versions.cost_ratio <= _MAX_SERIAL_COST_RATIO and was != now


def _serial_branches(versions: Versions) -> Iterator[tuple[str | Operator, float]]:
    if versions.is_cheaper:
        return
    before, after = (_large_branches(versions, *side) for side in zip(versions.trees, versions.reads, strict=True))
    for key, works in after.items():
        had, has = (Counter(work.is_parallel for work in some) for some in (before.get(key, []), works))
        if has[True] < had[True] and has[False] > had[False]:
            work = max((work for work in works if work.is_parallel is False), key=lambda work: work.rows)
            yield work.what, work.rows


def _large_branches(versions: Versions, tree: ShapeTree, reads: dict[str, list[Read]]) -> dict[Hashable, list[_Branch]]:
    analysis, is_parallel = tree.analysis, runs_in_parallel(tree.analysis)
    works: list[tuple[Hashable, _Branch]] = [
        (table, _Branch(table, read.rows, is_parallel[read.use.scans[0].operator.id]))
        for table, some in reads.items()
        for read in some
    ]
    for operator, scope in zip(tree.operators, tree.scopes, strict=True):
        if operator.kind in (Kind.JOIN, Kind.GROUP, Kind.SORT):
            rows = max((analysis.in_all(op, op.rows.value) or 0 for op in analysis.inputs(operator)), default=0)
            works.append(((operator.kind, scope), _Branch(operator, rows, is_parallel[operator.id])))
    found: dict[Hashable, list[_Branch]] = {}
    for key, work in works:
        if work.rows >= versions.limits.floor:
            found.setdefault(key, []).append(work)
    return found


def _keyed(reads: list[Read]) -> int:
    return sum(bool(read.is_keyed) for read in reads)
