"""The changes of shape that are clearly for the worse."""

from collections import Counter
from collections.abc import Iterator

from explainer.compare.tree import Tree
from explainer.dialects.vocabulary import Place
from explainer.ir import PARALLEL_ROUTES, Kind, Route
from explainer.sql.statement import StatementKind, read_statement
from explainer.wording.text import listed

# What a remote statement does, and the kind of local operator that would take it over.
_PUSHED = {
    "filters": Kind.ROW_BY_ROW,
    "joins": Kind.JOIN,
    "groups": Kind.GROUP,
    "removes duplicates": Kind.SORT,
    "sorts": Kind.SORT,
    "changes the rows": Kind.WRITE,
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
    filtered: set[str] = set()
    for index, node in enumerate(tree.nodes):
        if tree.kind(index) is Kind.SHIP:
            remote = read_statement(node.fact("remote"))
            filtered |= remote.filtered_columns
            work["joins"] += max(len(node.objects) - 1, 0)
            work["groups"] += remote.groups
            work["removes duplicates"] += remote.distinct
            work["sorts"] += remote.sorts
            work["changes the rows"] += remote.kind is StatementKind.CHANGE
    work["filters"] = len(filtered)
    return work


def _lost_pushdown(old: Tree, new: Tree, same_statement: bool) -> Iterator[str]:
    remote = [[node.fact("remote") for i, node in enumerate(t.nodes) if t.kind(i) is Kind.SHIP] for t in (old, new)]
    if not all(remote):
        return
    before, after = _pushed_work(old), _pushed_work(new)
    # Work may also vanish because the query changed, or because only a parallel fetch's template needed it.
    # An order is often needed by nothing but another join method.
    still_needed = same_statement and fetches(old) == fetches(new)
    lost = [
        work
        for work, kind in _PUSHED.items()
        if before[work] > after[work]
        and (all(map(all, remote)) or work == "joins")
        and (_count(new, kind) > _count(old, kind) or (still_needed and work != "sorts"))
    ]
    if lost:
        yield f"Pushdown was lost: the remote server no longer {' or '.join(lost)} as it did."
