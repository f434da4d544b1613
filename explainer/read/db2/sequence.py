"""Join the bands of a graph that has lost its columns, where only one tree fits their sequence."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from explainer.dialects.db2 import lookup
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.ir import Kind
from explainer.read.db2.cells import GraphCell
from explainer.read.db2.joints import PlacedCell, damaged
from explainer.read.page import Page

LOST_COLUMNS = (
    "the graph has lost its columns (its indentation was removed or its blanks collapsed), and there are no "
    "complete Plan Details to show its structure; paste it as preformatted text, or attach the file"
)
_CELL = re.compile(r"\( *\d+\)|[A-Z][A-Z_-]*: *\S+|\S+")
_MOST_READINGS = 64  # Of a part of one band.


class _Assignment(NamedTuple):
    """A way to give the joints and cells so far to the operators so far."""

    joints: int
    cells: int
    choices: int  # Its key among the chains of choices.


def respace(lines: list[str]) -> list[str]:
    """Set cells two blanks apart again. A name with a blank becomes two cells, and its band will not add up."""
    if any("  " in re.sub(r"\( +|: +", "", line.strip()) for line in lines):
        return lines
    return ["  ".join(_CELL.findall(line)) for line in lines]


def connect_in_sequence(
    page: Page, parents: list[GraphCell], joints: list[Token], placed: list[PlacedCell], index: int, drawn: Counter[int]
) -> None:
    """`drawn` counts each id's cells in the whole graph: a shared operator can be drawn without its inputs."""
    fits = _fits(parents, joints, placed, drawn, by_ids=False)
    if not fits:
        raise damaged(page, index)
    if len(fits) > 1:
        fits = _fits(parents, joints, placed, drawn, by_ids=True)
    if len(fits) != 1:
        raise page.error(index, LOST_COLUMNS)
    children = iter(placed)
    remaining = iter(parents)
    for id, count in fits[0]:
        parent = next(cell for cell in remaining if cell.id == id)
        parent.inputs.extend(next(children).stream for _ in range(count))


def _fits(
    parents: list[GraphCell], joints: list[Token], placed: list[PlacedCell], drawn: Counter[int], by_ids: bool
) -> list[list[tuple[int, int]]]:
    """Each way to give the operators their inputs, as their ids with how many each takes."""
    chains: dict[tuple[int, int, int], int] = {}
    readings = {_Assignment(0, 0, 0)}
    for position, parent in enumerate(parents):
        semantics = lookup(parent.name)
        may_be_leaf = drawn[parent.id] > 1 or semantics.kind is Kind.VALUES or semantics is UNKNOWN_OPERATOR
        later = len(parents) - position - 1
        following = {reading for reading in readings if may_be_leaf and len(joints) - reading.joints <= later}
        for joint, cell, chain in readings:
            for count in _counts(joints[joint]) if joint < len(joints) else ():
                inputs = placed[cell : cell + count]
                enough = len(inputs) == count >= semantics.least_inputs
                if enough and (not by_ids or _depth_first(parent, inputs, parents[position + 1 : position + 2], drawn)):
                    key = chains.setdefault((chain, parent.id, count), len(chains) + 1)
                    following.add(_Assignment(joint + 1, cell + count, key))
        if len(following) > _MOST_READINGS:
            return [[], []]
        readings = following
    links = list(chains)
    return [_unchain(links, chain) for joint, cell, chain in readings if (joint, cell) == (len(joints), len(placed))]


def _unchain(links: list[tuple[int, int, int]], chain: int) -> list[tuple[int, int]]:
    choices = []
    while chain:
        chain, id, count = links[chain - 1]
        choices.append((id, count))
    return choices[::-1]


def _counts(joint: Token) -> Iterator[int]:
    if joint.type == "COMB":
        # The parent has a + of its own, unless it stands right over a child.
        yield from (count for count in (joint.count("+") - 1, joint.count("+")) if count > 1)
    else:
        yield 1 if joint.type == "BAR" else max(2, joint.count("+") + 1)


def _depth_first(parent: GraphCell, inputs: list[PlacedCell], neighbour: list[GraphCell], drawn: Counter[int]) -> bool:
    """Ids are given depth first. Those of shared operators were given elsewhere, and tell nothing."""
    ids = [item.cell.id for item in inputs if item.cell]
    own = [id for id in ids if drawn[id] == 1]
    if own and own[0] == ids[0] and own[0] != parent.id + 1:
        return False
    bounds = [cell.id for cell in neighbour if drawn[cell.id] == drawn[parent.id] == 1 and cell.id > parent.id]
    return all(parent.id < id < bound for id in own for bound in bounds)
