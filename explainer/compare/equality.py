"""When two shapes, or two of their nodes, count as the same."""

from explainer.compare.shape import Node, Shape

# Absent, these are known not to hold, where the form of the text shows them at all.
_SHOWN_ONLY_IF_SET = frozenset({"protection", "shared", "same as"})


def changed_facts(old: Node, new: Node) -> list[tuple[str, str, str]]:
    """Name, old value and new value. What only one of the texts shows is no change."""
    before, after = dict(old.facts), dict(new.facts)
    comparable = (name for name in before | after if name in _SHOWN_ONLY_IF_SET or (name in before and name in after))
    facts = ((name, before.get(name, "none"), after.get(name, "none")) for name in comparable)
    return [(name, was, now) for name, was, now in facts if not _same_value(was, now)]


def _same_value(one: str, other: str) -> bool:
    if "many" in (one, other):  # A summary table can cut a side's partitioning off.
        return one.startswith("many") and other.startswith("many")
    # Where a long value was wrapped depends on the length of its literals.
    return one.replace(" ", "") == other.replace(" ", "")


def same_node(old: Node, new: Node) -> bool:
    return (old.name, old.objects) == (new.name, new.objects) and not changed_facts(old, new)


def same_shape(old: Shape, new: Shape) -> bool:
    return len(old.nodes) == len(new.nodes) and all(
        one.depth == other.depth and same_node(one, other) for one, other in zip(old.nodes, new.nodes, strict=True)
    )
