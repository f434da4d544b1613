"""The changes of shape that are clearly for the worse."""

import re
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
    "sorts": Kind.SORT,
    "changes the rows": Kind.WRITE,
}
# Whether each word starts a condition or ends one.
_CLAUSES = dict.fromkeys(("WHERE", "ON", "HAVING"), True) | dict.fromkeys(
    ("SELECT", "FROM", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "GROUP", "ORDER", "UNION", "FOR", "FETCH", "WITH"),
    False,
)
# A nested-loop join sends each outer row's value along. Another join method has no need to.
_PROBE = re.compile(r'[\w."]{1,300} ?= ?:H\d+|:H\d+ ?= ?[\w."]+')
_CONDITION_WORDS = frozenset({"AND", "OR", "NOT", "IN", "IS", "NULL", "LIKE", "BETWEEN", "EXISTS"})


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


def _filtered_columns(words: list[str]) -> set[str]:
    """Not the conditions themselves, since the same one can be spelt in many ways."""
    columns = set()
    in_condition = False
    for word, after in pairwise([*words, ""]):
        in_condition = _CLAUSES.get(word, in_condition)
        is_name = word[0] == '"' or (word[0].isalpha() and word not in _CLAUSES and word not in _CONDITION_WORDS)
        if in_condition and is_name and after not in (".", "(", "?"):
            columns.add(word.strip('"'))
    return columns


def _pushed_work(tree: Tree) -> Counter[str]:
    work: Counter[str] = Counter()
    filtered: set[str] = set()
    for index, node in enumerate(tree.nodes):
        if tree.kind(index) is Kind.SHIP:
            words = [token[0].upper() for token in sql.tokens(_PROBE.sub("", node.fact("remote") or ""))]
            aggregates = any(word in _AGGREGATES and after == "(" for word, after in pairwise(words))
            filtered |= _filtered_columns(words)
            work["joins"] += max(len(node.objects) - 1, 0)
            work["groups"] += "GROUP" in words or aggregates
            work["removes duplicates"] += "DISTINCT" in words
            work["sorts"] += "ORDER" in words
            work["changes the rows"] += words[:1] in (["UPDATE"], ["DELETE"], ["INSERT"], ["MERGE"])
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
