"""The changes of shape that are clearly for the worse."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from explainer import sql
from explainer.compare.tree import Tree
from explainer.plan import PARALLEL_ROUTES, Kind, Route
from explainer.semantics import Place
from explainer.words import listed

_AGGREGATES = frozenset({"COUNT", "COUNT_BIG", "SUM", "MIN", "MAX", "AVG"})
# What a remote statement does, and the kind of local operator that would take it over.
_PUSHED = {
    "filters": Kind.ROW_BY_ROW,
    "joins": Kind.JOIN,
    "groups": Kind.GROUP,
    "removes duplicates": Kind.SORT,
}


def parallel_routes(tree: Tree, or_unknown: bool = False) -> set[Route]:
    """The kinds of parallelism that a shape has. A side that is not shown counts where the route implies it."""
    implying = PARALLEL_ROUTES | ({Route.FROM_COLUMNS, Route.UNKNOWN} if or_unknown else set())
    routes = set()
    for node, semantics in zip(tree.nodes, tree.semantics, strict=True):
        sides = [node.fact("from"), node.fact("to")]
        if semantics.route and (
            any(side and side.startswith("many") for side in sides) or (None in sides and semantics.route in implying)
        ):
            routes.add(semantics.route)
    return routes


def fetches(tree: Tree) -> dict[str, bool]:
    """For each nickname, whether all its fetches are parallel."""
    covered = [False] * len(tree.nodes)
    parallel: dict[str, bool] = {}
    for index, node in enumerate(tree.nodes[1:], 1):
        parent = tree.parents[index]
        covered[index] = covered[parent] or tree.semantics[parent].route is Route.PROCESSES
        if tree.kind(index) is Kind.SHIP and not tree.children[index]:
            place = node.fact("runs on")
            for name in node.objects:
                parallel[name] = parallel.get(name, True) and (place == "many" if place else covered[index])
    return parallel


def regressions(old: Tree, new: Tree, same_statement: bool) -> Iterator[str]:
    yield from _lost_parallelism(old, new)
    yield from _lost_pushdown(old, new, same_statement)
    was_protected, is_protected = (any(node.fact("protection") for node in tree.nodes) for tree in (old, new))
    if was_protected and not is_protected and (_count(new, Kind.WRITE) or not _count(old, Kind.WRITE)):
        yield "Self-reference protection is gone: the statement may meet its own changes."
    had_product, has_product = (any(item.cross_product for item in tree.semantics) for tree in (old, new))
    if has_product and not had_product and same_statement:
        yield "A cross product appeared."


def _count(tree: Tree, kind: Kind) -> int:
    return sum(item.kind is kind for item in tree.semantics)


def _lost_parallelism(old: Tree, new: Tree) -> Iterator[str]:
    before, after = parallel_routes(old), parallel_routes(new, or_unknown=True)
    if before and not after:
        yield "The parallel plan became serial."
    elif Route.PROCESSES in before - after:
        yield f"The plan no longer runs on several {old.dialect.places[Place.WORKERS]}s."
    was_parallel = fetches(old)
    if serial := [name for name, parallel in fetches(new).items() if was_parallel.get(name) and not parallel]:
        yield f"The parallel fetch of {listed(serial)} fell back to a serial one."


def _pushed_work(tree: Tree) -> Counter[str]:
    work: Counter[str] = Counter()
    for index, node in enumerate(tree.nodes):
        if tree.kind(index) is Kind.SHIP:
            words = [token[0].upper() for token in sql.tokens(node.fact("remote") or "")]
            conditions = sum(word in ("WHERE", "AND", "HAVING", "ON") for word in words) - words.count("BETWEEN")
            aggregates = any(word in _AGGREGATES and after == "(" for word, after in pairwise(words))
            work["filters"] += conditions
            work["joins"] += max(len(node.objects) - 1, words.count("JOIN"), 0)
            work["groups"] += "GROUP" in words or aggregates
            work["removes duplicates"] += "DISTINCT" in words
    return work


def _lost_pushdown(old: Tree, new: Tree, same_statement: bool) -> Iterator[str]:
    remote = [[node.fact("remote") for i, node in enumerate(t.nodes) if t.kind(i) is Kind.SHIP] for t in (old, new)]
    if not all(remote):
        return
    before, after = _pushed_work(old), _pushed_work(new)
    statements_shown = all(map(all, remote))
    # A parallel fetch's template has conditions of its own, which a serial fetch does not need.
    same_fetches = fetches(old) == fetches(new)
    lost = [
        work
        for work, kind in _PUSHED.items()
        if before[work] > after[work]
        and (statements_shown or work == "joins")
        and (_count(new, kind) > _count(old, kind) or (same_statement and (same_fetches or work != "filters")))
    ]
    if lost:
        yield f"Pushdown was lost: the remote server no longer {listed(lost).replace(' and ', ' or ')} as it did."
