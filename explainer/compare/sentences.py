"""Say in plain words how two shapes differ."""

from collections import Counter
from collections.abc import Iterator

from explainer.compare.equality import changed_facts
from explainer.compare.marks import Entry, Status
from explainer.compare.regressions import fetches, parallel_routes
from explainer.compare.shape import Node
from explainer.compare.tree import Tree
from explainer.ir import Kind
from explainer.wording.text import counted, listed

_MOST_NAMES = 8


def describe(old: Tree, new: Tree, entries: list[Entry]) -> list[str]:
    """What is not a regression; those have their own sentences."""
    sentences = [*_gained_parallelism(old, new), *_join_order(old, new), *_broadcasts(old, new)]
    for entry in entries:
        if entry.status is Status.CHANGED and entry.old and entry.new:
            sentences.extend(_changed(old, new, entry.old, entry.new))
    sentences = [
        sentence if times == 1 else f"{sentence[:-1]} ({times} times)."
        for sentence, times in Counter(sentences).items()
    ]
    if len(sentences) > _MOST_NAMES:
        sentences[_MOST_NAMES:] = [f"The tree marks {counted(len(sentences) - _MOST_NAMES, 'more change')}."]
    for status, verb in ((Status.ADDED, "Added"), (Status.REMOVED, "Removed")):
        nodes = (entry.new or entry.old for entry in entries if entry.status is status)
        names = Counter(_name(node) for node in nodes if node)
        if names:
            shown = [name if times == 1 else f"{name} ({times} times)" for name, times in names.items()]
            sentences.append(f"{verb}: {listed(shown, _MOST_NAMES)}.")
    return sentences or ["The same operators are arranged differently."]


def _name(node: Node) -> str:
    to = node.fact("to")
    if to and (to, node.fact("from")) != ("one", "one"):
        role = "gather" if to == "one" else "broadcast" if to == "many broadcast" else "repartition"
        return f"{node.name} ({role})"
    return f"{node.name} of {listed(node.objects)}" if node.objects else node.name


def _gained_parallelism(old: Tree, new: Tree) -> Iterator[str]:
    if parallel_routes(new) and not parallel_routes(old, or_unknown=True):
        yield "The serial plan became parallel."
    before = fetches(old)
    if gained := [name for name, parallel in fetches(new).items() if parallel and before.get(name) is False]:
        yield f"The serial fetch of {listed(gained)} became a parallel one."


def _join_order(old: Tree, new: Tree) -> Iterator[str]:
    before, after = ([name for node in tree.nodes for name in node.objects] for tree in (old, new))
    common = set(before) & set(after)
    before, after = (list(dict.fromkeys(name for name in names if name in common)) for names in (before, after))
    if before != after and any(item.kind is Kind.JOIN for item in new.semantics):
        first = next(position for position, name in enumerate(before) if name != after[position])
        start = first if len(before) > _MOST_NAMES else 0
        was, now = (listed(names[start:], _MOST_NAMES) for names in (before, after))
        yield f"The join order changed from {was} to {now}."


def _broadcasts(old: Tree, new: Tree) -> Iterator[str]:
    def count(tree: Tree) -> int:
        consumers = (node.fact("to") for node in tree.nodes)
        return sum(
            to == "many broadcast" if to else item.broadcasts
            for to, item in zip(consumers, tree.semantics, strict=True)
        )

    before, after = count(old), count(new)
    if after > before:
        yield "A broadcast appeared." if after - before == 1 else f"{after - before} broadcasts appeared."
    elif before > after:
        yield "A broadcast is gone." if before - after == 1 else f"{before - after} broadcasts are gone."


def _access(tree: Tree, node: Node) -> str:
    semantics = tree.dialect.lookup(node.name)
    return "index scan" if semantics.kind is Kind.FETCH else semantics.what


def _changed(old_tree: Tree, new_tree: Tree, old: Node, new: Node) -> Iterator[str]:
    before, after = _access(old_tree, old), _access(new_tree, new)
    kind = new_tree.dialect.lookup(new.name).kind
    if before != after and kind in (Kind.SCAN, Kind.FETCH):
        article = "an" if after.startswith("index") else "a"
        target = f" of {listed(new.objects)}" if new.objects != old.objects and new.objects else ""
        yield f"The {before} of {listed(old.objects) or 'an interim result'} became {article} {after}{target}."
    elif before != after and kind is Kind.JOIN:
        yield f"The join method changed from {before} to {after}."
    elif (old.name, old.objects) != (new.name, new.objects):
        yield f"{_name(old)} became {_name(new)}."
    for fact, was, now in changed_facts(old, new):
        if fact == "remote":
            yield f"The remote statement for {listed(new.objects) or new.name} changed."
        elif fact in _FACT_NAMES:
            yield f"The {_FACT_NAMES[fact]} of {new.name} changed from {was} to {now}."


_FACT_NAMES = {
    "from": "producers",
    "from keys": "producers' partitioning keys",
    "to": "consumers",
    "to keys": "partitioning keys",
    "merge": "merging",
    "merge keys": "merge keys",
    "protection": "self-reference protection",
    "server": "server",
}
