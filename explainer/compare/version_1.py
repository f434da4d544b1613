"""Users keep shapes of format 1 in snapshots, and ids that were made from them in their settings."""

import re
from collections.abc import Sequence

from explainer import sql
from explainer.compare.facts import SPELLINGS, Facts, Spread
from explainer.compare.shape import VERSION, Shape
from explainer.ir import Operator

_LATER_FACTS = {field: None for field, spelling in SPELLINGS.items() if spelling.since > 1}
# Format 1 kept the first five letters of a function that it did not know.
_CUT_FUNCTIONS = ("no gr", "subpa", "horiz", "repar")
_QUOTED_NAME = re.compile(r'"[^"]*"')


def upgraded(stored: Shape, current: Shape) -> Shape:
    """The stored shape in today's spelling. It gains no fact."""
    if stored.version >= current.version:
        return stored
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


def _known(side: Spread | None) -> Spread | None:
    return Spread(True) if side and side.function in _CUT_FUNCTIONS else side


def _without_quoted(text: str) -> str:
    return _QUOTED_NAME.sub('""', text).replace(" ", "")


def downgraded(shape: Shape, operators: Sequence[Operator]) -> Shape:
    nodes = []
    for node, operator in zip(shape.nodes, operators, strict=True):
        statement = node.facts.remote and operator.ship and operator.ship.statement
        remote = sql.plain_template(statement) if statement else None
        nodes.append(node._replace(facts=node.facts._replace(**_LATER_FACTS)._replace(remote=remote)))
    return Shape(shape.dialect, nodes, 1)
