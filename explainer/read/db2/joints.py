"""Join the cells of one band of the graph to those of the band above, by their columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from explainer.errors import ReadError
from explainer.ir import Stream
from explainer.read.db2.cells import GraphCell
from explainer.read.page import Page

SLACK = 3  # Older releases and web pages centre text differently.
_DAMAGED = "its lines are cut, wrapped or have lost their columns"


class PlacedCell(NamedTuple):
    axis: int
    stream: Stream
    cell: GraphCell | None


def damaged(page: Page, index: int) -> ReadError:
    return page.error(index, f"incomplete plan: the graph cannot be followed here; {_DAMAGED}")


def axis_of(token: Token) -> int:
    return (token.column or 0) - 2 + len(token) // 2


def nearest(axes: list[int], column: int) -> int:
    position = bisect_left(axes, column)
    return min(axes[max(position - 1, 0) : position + 1], key=lambda axis: abs(axis - column))


def connect(
    page: Page, parents: dict[int, GraphCell], joints: list[Token], placed: list[PlacedCell], index: int
) -> None:
    """Joints, left to right, take the band's cells, left to right."""
    owners = list(parents)
    if owners and len(joints) < len(owners):
        middles = [axis_of(joint) + 1 for joint in joints]
        owners = [nearest(owners, middle) for middle in middles]
        if any(abs(owner - middle) > SLACK for owner, middle in zip(owners, middles, strict=True)):
            raise damaged(page, index)
    counts = list(_child_counts(joints, [item.axis for item in placed]))
    if len(set(owners)) != len(joints) or sum(counts) != len(placed):
        raise damaged(page, index)
    children = iter(placed)
    for owner, count in zip(owners, counts, strict=True):
        parents[owner].inputs.extend(next(children).stream for _ in range(count))


def _child_counts(joints: list[Token], axes: list[int]) -> Iterator[int]:
    for joint in joints:
        if joint.type == "COMB":
            # A + for each child and one for the parent, unless the parent stands right over a child.
            left = (joint.column or 0) - 1
            under = bisect_right(axes, left + len(joint) + 1) - bisect_left(axes, left - 2)
            yield under if under == joint.count("+") else joint.count("+") - 1
        else:
            yield 1 if joint.type == "BAR" else max(2, joint.count("+") + 1)
