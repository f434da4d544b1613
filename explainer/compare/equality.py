"""When two shapes, or two of their nodes, count as the same, whichever format versions they have."""

import re
from collections.abc import Sequence
from typing import Any

from explainer import sql
from explainer.compare.facts import SPELLINGS, ExchangeEnd, Facts
from explainer.compare.shape import VERSION, Shape, ShapeNode
from explainer.ir import Operator

# Absent, these are known not to hold, where the form of the text shows them at all.
_SHOWN_ONLY_IF_SET = frozenset({"protection", "shared", "same_as"})


def changed_facts(old: ShapeNode, new: ShapeNode) -> list[tuple[str, object, object]]:
    """Field, old value and new value. What only one of the texts shows is no change."""
    return [
        (field, was, now)
        for field, was, now in zip(Facts._fields, old.facts, new.facts, strict=True)
        if was != now
        and (field in _SHOWN_ONLY_IF_SET or None not in (was, now))
        and not _differs_only_in_spelling(was, now)
    ]


def _differs_only_in_spelling(one: object, other: object) -> bool:
    if isinstance(one, ExchangeEnd) and isinstance(other, ExchangeEnd):  # A summary table can cut the function off.
        return one.many == other.many and "" in (one.function, other.function)
    # Where a long value was wrapped depends on the length of its literals.
    return isinstance(one, str) and isinstance(other, str) and one.replace(" ", "") == other.replace(" ", "")


def same_node(old: ShapeNode, new: ShapeNode) -> bool:
    return (old.name, old.objects) == (new.name, new.objects) and not changed_facts(old, new)


def same_shape(old: Shape, new: Shape) -> bool:
    old = upgraded(old, new)
    return len(old.nodes) == len(new.nodes) and all(
        one.depth == other.depth and same_node(one, other) for one, other in zip(old.nodes, new.nodes, strict=True)
    )


# Format 1 kept the first five letters of a function that it did not know.
_CUT_FUNCTIONS = ("no gr", "subpa", "horiz", "repar")
_QUOTED_NAME = re.compile(r'"[^"]*"')


def upgraded(stored: Shape, current: Shape) -> Shape:
    """The stored shape in today's spelling. It gains no fact."""
    if stored.version >= current.version:
        return stored
    if stored.version > 1:
        return stored._replace(version=current.version)
    remotes = {_without_quoted(text): text for node in current.nodes if '"?' in (text := node.facts.remote or "")}
    return Shape(
        stored.dialect, [node._replace(facts=_upgraded(node.facts, remotes)) for node in stored.nodes], VERSION
    )


def _upgraded(facts: Facts, masked_remotes: dict[str, str]) -> Facts:
    remote = facts.remote and sql.template(facts.remote)
    return facts._replace(
        producers=_known(facts.producers),
        consumers=_known(facts.consumers),
        # Format 1 kept a quoted word that may be a value, where a shape now masks it.
        remote=remote and masked_remotes.get(_without_quoted(remote), remote),
    )


def _known(side: ExchangeEnd | None) -> ExchangeEnd | None:
    return ExchangeEnd(True) if side and side.function in _CUT_FUNCTIONS else side


def _without_quoted(text: str) -> str:
    return _QUOTED_NAME.sub('""', text).replace(" ", "")


def downgraded(shape: Shape, operators: Sequence[Operator], version: int) -> Shape:
    later: dict[str, Any] = {field: None for field, spelling in SPELLINGS.items() if spelling.since > version}
    nodes = []
    for node, operator in zip(shape.nodes, operators, strict=True):
        facts = node.facts._replace(**later)
        if version == 1:
            statement = facts.remote and operator.ship and operator.ship.statement
            facts = facts._replace(remote=sql.plain_template(statement) if statement else None)
        nodes.append(node._replace(facts=facts))
    return Shape(shape.dialect, nodes, version)
