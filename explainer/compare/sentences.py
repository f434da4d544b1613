"""Say in plain words how two shapes differ."""

from collections import Counter
from collections.abc import Iterator

from explainer.compare.equality import changed_facts
from explainer.compare.facts import fact_text
from explainer.compare.matching import DiffLine, ShapeTree, Status
from explainer.compare.reads import UsesByTable, parallel_fetches, uses_by_table
from explainer.compare.shape import ShapeNode
from explainer.ir import Kind, Scheme
from explainer.properties.parallelism import parallel_routes
from explainer.wording.text import counted, listed

_MAX_NAMES = 8


def describe(old: ShapeTree, new: ShapeTree, entries: list[DiffLine]) -> list[str]:
    """The changes other than regressions, which have their own sentences."""
    sentences = [*_gained_parallelism(old, new), *_join_order(old, new), *_broadcasts(old, new)]
    for entry in entries:
        if entry.status is Status.CHANGED and entry.old and entry.new:
            sentences.extend(_changed(old, new, entry.old, entry.new))
    sentences = [
        sentence if times == 1 else f"{sentence[:-1]} ({times} times)."
        for sentence, times in Counter(sentences).items()
    ]
    if len(sentences) > _MAX_NAMES:
        sentences[_MAX_NAMES:] = [f"The tree marks {counted(len(sentences) - _MAX_NAMES, 'more change')}."]
    for status, verb in ((Status.ADDED, "Added"), (Status.REMOVED, "Removed")):
        nodes = (entry.new or entry.old for entry in entries if entry.status is status)
        names = Counter(_name(node) for node in nodes if node)
        if names:
            shown = [name if times == 1 else f"{name} ({times} times)" for name, times in names.items()]
            sentences.append(f"{verb}: {listed(shown, _MAX_NAMES)}.")
    return sentences or ["The same operators are arranged differently."]


def _name(node: ShapeNode) -> str:
    producers, to = node.facts.producers, node.facts.consumers
    if to and (to.many or not producers or producers.many):
        role = "gather" if not to.many else "broadcast" if to.function == Scheme.BROADCAST else "repartition"
        return f"{node.name} ({role})"
    return f"{node.name} of {listed(node.objects)}" if node.objects else node.name


def _gained_parallelism(old: ShapeTree, new: ShapeTree) -> Iterator[str]:
    if parallel_routes(new.analysis) and not parallel_routes(old.analysis, or_unknown=True):
        yield "The serial plan became parallel."
    before, after = parallel_fetches(old.analysis), parallel_fetches(new.analysis)
    if gained := [name for name, parallel in after.items() if parallel and before.get(name) is False]:
        yield f"The serial fetch of {listed(gained)} became a parallel one."


def _join_order(old: ShapeTree, new: ShapeTree) -> Iterator[str]:
    before, after = (_tables(*side) for side in zip((old, new), uses_by_table(old, new), strict=True))
    common = set(before) & set(after)
    before, after = (list(dict.fromkeys(name for name in names if name in common)) for names in (before, after))
    if before != after and any(operator.kind is Kind.JOIN for operator in new.operators):
        first = next(position for position, name in enumerate(before) if name != after[position])
        start = first if len(before) > _MAX_NAMES else 0
        was, now = (_in_order(names[start:]) for names in (before, after))
        yield f"The join order changed from ({was}) to ({now})."


def _in_order(names: list[str]) -> str:
    return listed(names, _MAX_NAMES) if len(names) > _MAX_NAMES else ", ".join(names)


def _tables(tree: ShapeTree, uses: UsesByTable) -> list[str]:
    scanned = {use.scans[0].operator.id: table for table, some in uses.items() for use in some}
    return [
        name
        for operator in tree.operators
        for name in ([scanned[operator.id]] if operator.id in scanned else map(tree.name, operator.objects))
    ]


def _broadcasts(old: ShapeTree, new: ShapeTree) -> Iterator[str]:
    def count(tree: ShapeTree) -> int:
        return sum(
            exchange.consumers.partitioning.scheme is Scheme.BROADCAST for _, exchange in tree.analysis.exchanges
        )

    before, after = count(old), count(new)
    if after > before:
        yield "A broadcast appeared." if after - before == 1 else f"{after - before} broadcasts appeared."
    elif before > after:
        yield "A broadcast is gone." if before - after == 1 else f"{before - after} broadcasts are gone."


def _access(tree: ShapeTree, node: ShapeNode) -> str:
    semantics = tree.dialect.lookup(node.name)
    return "index scan" if semantics.kind is Kind.FETCH else semantics.what


def _changed(old_tree: ShapeTree, new_tree: ShapeTree, old: ShapeNode, new: ShapeNode) -> Iterator[str]:
    before, after = _access(old_tree, old), _access(new_tree, new)
    kind = new_tree.dialect.lookup(new.name).kind
    if before != after and kind in (Kind.SCAN, Kind.FETCH):
        article = "an" if after.startswith("index") else "a"
        target = f" of {listed(new.objects)}" if new.objects != old.objects and new.objects else ""
        yield f"The {before} of {listed(old.objects) or 'an intermediate result'} became {article} {after}{target}."
    elif before != after and kind is Kind.JOIN:
        yield f"The join method changed from {before} to {after}."
    elif (old.name, old.objects) != (new.name, new.objects):
        yield f"{_name(old)} became {_name(new)}."
    for fact, was, now in changed_facts(old, new):
        if fact in ("remote", "remote_order"):
            yield f"The remote statement for {listed(new.objects) or new.name} changed."
        elif fact == "has_join_predicate":
            yield f"A {after} now has {'a' if now else 'no'} predicate."
        elif fact == "eliminates_partitions":
            yield f"Data partitions of {listed(new.objects)} are {'now' if now else 'no longer'} eliminated."
        elif fact == "keyed_columns":
            objects = listed(new.objects)
            yield f"The start and stop keys on {objects} changed from ({fact_text(was)}) to ({fact_text(now)})."
        elif fact in _FACT_NAMES:
            yield f"The {_FACT_NAMES[fact]} of {new.name} changed from {fact_text(was)} to {fact_text(now)}."


_FACT_NAMES = {
    "producers": "producers",
    "producer_keys": "producers' partitioning keys",
    "consumers": "consumers",
    "consumer_keys": "partitioning keys",
    "merges": "merging",
    "merge_keys": "merge keys",
    "protection": "self-reference protection",
    "server": "server",
    "index_on": "index",
}
