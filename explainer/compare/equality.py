"""When two shapes, or two of their nodes, count as the same."""

from explainer.compare.facts import Facts, Spread
from explainer.compare.shape import Node, Shape
from explainer.compare.version_1 import upgraded

# Absent, these are known not to hold, where the form of the text shows them at all.
_SHOWN_ONLY_IF_SET = frozenset({"protection", "shared", "same_as"})


def changed_facts(old: Node, new: Node) -> list[tuple[str, object, object]]:
    """Field, old value and new value. What only one of the texts shows is no change."""
    return [
        (field, was, now)
        for field, was, now in zip(Facts._fields, old.facts, new.facts, strict=True)
        if was != now and (field in _SHOWN_ONLY_IF_SET or None not in (was, now)) and not _is_respelt(was, now)
    ]


def _is_respelt(one: object, other: object) -> bool:
    if isinstance(one, Spread) and isinstance(other, Spread):  # A summary table can cut the function off.
        return one.many == other.many and "" in (one.function, other.function)
    # Where a long value was wrapped depends on the length of its literals.
    return isinstance(one, str) and isinstance(other, str) and one.replace(" ", "") == other.replace(" ", "")


def same_node(old: Node, new: Node) -> bool:
    return (old.name, old.objects) == (new.name, new.objects) and not changed_facts(old, new)


def same_shape(old: Shape, new: Shape) -> bool:
    old = upgraded(old, new)
    return len(old.nodes) == len(new.nodes) and all(
        one.depth == other.depth and same_node(one, other) for one, other in zip(old.nodes, new.nodes, strict=True)
    )
