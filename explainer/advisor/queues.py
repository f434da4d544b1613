"""Put the cheapest table queues back into a dataflow, for a given distribution of its tables.

For each step it keeps the cheapest way to have its rows in each place. Take SALES, 1,000 rows of 3 columns on SALE_ID,
joined on CUST_ID to CUSTOMER, 50 rows of 2 columns on CUST_ID, over 16 partitions:

    direct SALES to CUSTOMER's partitions    1,000 * 3        the result lies on CUST_ID
    broadcast CUSTOMER                       50 * 2 * 16      the result lies on SALE_ID
    SALES on CUST_ID, or CUSTOMER replicated nothing
"""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from explainer.advisor.dataflow import ColumnId, Dataflow, FlowStep, StepKind
from explainer.advisor.traffic import TablePlace

MAX_PLACES = 6  # Kept for each step. The costlier ways to place its rows hardly ever win later.

Layout = Mapping[str, TablePlace]  # By table.


class Whole(Enum):
    ON_ONE = auto()
    ON_EACH = auto()


class Spread(NamedTuple):
    key: tuple[frozenset[ColumnId], ...] = ()  # For each key column, those that are equal to it. Empty if unknown.
    group: str = ""


class PlacedRows(NamedTuple):
    """A step's rows in some place, with what was shipped to get them there."""

    where: Whole | Spread
    shipped: float = 0  # Rows times columns, by this step and those below it.
    own_rows: float = 0  # Shipped for this step.
    inputs: "tuple[PlacedRows, ...]" = ()


class Shipment(NamedTuple):
    shipped: float  # Rows times columns.
    rows: dict[int, float]  # For each step that ships any.


def cheapest_queues(flow: Dataflow, layout: Layout, partitions: int) -> Shipment:
    ways: list[list[PlacedRows]] = []
    for step in flow.steps:
        best: dict[Whole | Spread, PlacedRows] = {}
        inputs = [(flow.steps[at], ways[at]) for at in step.inputs]
        for way in sorted(_ways(step, inputs, layout, partitions), key=lambda way: way.shipped):
            best.setdefault(way.where, way)
        ways.append([*best.values()][:MAX_PLACES])
    read = {at for step in flow.steps for at in step.inputs}
    pending = [(at, own[0]) for at, own in enumerate(ways) if at not in read]
    shipped, rows = sum(way.shipped for _, way in pending), {}
    while pending:
        at, way = pending.pop()
        if way.own_rows:
            rows[at] = way.own_rows
        pending += zip(flow.steps[at].inputs, way.inputs, strict=True)
    return Shipment(shipped, rows)


def _ways(
    step: FlowStep, inputs: list[tuple[FlowStep, list[PlacedRows]]], layout: Layout, partitions: int
) -> Iterator[PlacedRows]:
    match step.kind:
        case StepKind.READ:
            place = layout[step.table]
            key = tuple(frozenset({(step.source, name)}) for name in place.key)
            if place.has_replica:
                yield PlacedRows(Whole.ON_EACH)
            yield PlacedRows(Whole.ON_ONE if place.is_single else Spread(key, place.group))
        case StepKind.JOIN:
            (left, lefts), (right, rights) = inputs
            for pair in product(lefts, rights):
                for where, copies in _join_methods(step, pair[0].where, pair[1].where, partitions):
                    if not (step.probes and copies[1]):
                        yield _after(where, pair, (left, right), copies)
        case StepKind.GROUP:
            yield from (way for below in inputs[0][1] for way in _groupings(step, inputs[0][0], below, partitions))
        case StepKind.APPEND:
            steps, cheapest = [item for item, _ in inputs], tuple(ways[0] for _, ways in inputs)
            is_spread = all(isinstance(way.where, Spread) for way in cheapest)
            gathered = tuple(0 if is_spread else _to_one(way.where) for way in cheapest)
            yield _after(Spread() if is_spread else Whole.ON_ONE, cheapest, tuple(steps), gathered)
        case StepKind.RETURN:
            yield from (_after(Whole.ON_ONE, (way,), (inputs[0][0],), (_to_one(way.where),)) for way in inputs[0][1])
        case _:
            yield PlacedRows(Spread() if step.kind is StepKind.ARRIVE_ON_MANY else Whole.ON_ONE)


def _after(
    where: Whole | Spread, ways: tuple[PlacedRows, ...], steps: tuple[FlowStep, ...], copies: tuple[int, ...]
) -> PlacedRows:
    """`copies` says how many times each input's rows are shipped."""
    rows = shipped = 0.0
    for way, step, count in zip(ways, steps, copies, strict=True):
        rows += step.rows * count
        shipped += way.shipped + step.rows * count * step.width
    return PlacedRows(where, shipped, rows, ways)


def _to_one(where: Whole | Spread) -> int:
    return 1 if isinstance(where, Spread) else 0


def _join_methods(
    step: FlowStep, left: Whole | Spread, right: Whole | Spread, partitions: int
) -> Iterator[tuple[Whole | Spread, tuple[int, int]]]:
    """Where the result lies, and how many times each side's rows are shipped."""
    keeps_left, keeps_right = step.keeps
    pairs = [(item.left, item.right) for item in step.equijoins]

    def together(one: Spread, other: Spread) -> Spread:
        """The unmatched rows of an outer join have nulls for the other side's key."""
        if keeps_left or keeps_right:
            return Spread() if keeps_left and keeps_right else one if keeps_left else other
        return Spread(tuple(map(frozenset.union, one.key, other.key)), one.group or other.group)

    if left is right and isinstance(left, Whole):
        yield left, (0, 0)
    if isinstance(left, Spread) and (wanted := _matching(left, pairs)) and right is not Whole.ON_EACH:
        is_collocated = isinstance(right, Spread) and _is_on(right, wanted)
        yield (
            together(left, right if is_collocated and isinstance(right, Spread) else wanted),
            (0, 0 if is_collocated else 1),
        )
    if (
        isinstance(right, Spread)
        and (wanted := _matching(right, [(b, a) for a, b in pairs]))
        and left is not Whole.ON_EACH
    ):
        yield together(wanted, right), (1, 0)
    if Whole.ON_EACH not in (left, right):
        yield from ((together(Spread((frozenset({a}),)), Spread((frozenset({b}),))), (1, 1)) for a, b in pairs)
    if isinstance(left, Spread) and not keeps_right:
        yield left, (0, 0 if right is Whole.ON_EACH else partitions)
    if isinstance(right, Spread) and not keeps_left:
        yield right, (0 if left is Whole.ON_EACH else partitions, 0)
    yield Whole.ON_ONE, (_to_one(left), _to_one(right))
    if step.probes:  # The outer rows can always go to every partition, with a later step for those without a match.
        yield Spread(), (partitions, 0)


def _matching(spread: Spread, pairs: list[tuple[ColumnId, ColumnId]]) -> Spread | None:
    """Where the other side must lie to be collocated with it. That takes an equijoin on every key column."""
    key = tuple(frozenset(other for own, other in pairs if own in columns) for columns in spread.key)
    return Spread(key, spread.group) if key and all(key) else None


def _is_on(spread: Spread, wanted: Spread) -> bool:
    is_one_group = spread.group == wanted.group or not spread.group or not wanted.group
    return (
        is_one_group and len(spread.key) == len(wanted.key) and all(map(frozenset.intersection, spread.key, wanted.key))
    )


def _groupings(step: FlowStep, input: FlowStep, way: PlacedRows, partitions: int) -> Iterator[PlacedRows]:
    where, keys = way.where, step.group_keys
    if isinstance(where, Whole) or (where.key and all(not columns.isdisjoint(keys) for columns in where.key)):
        yield PlacedRows(where, way.shipped, 0, (way,))
        return
    if step.can_preaggregate:
        input = input._replace(rows=min(input.rows, step.rows * partitions), width=len(keys) + 1)
    yield _after(Whole.ON_ONE, (way,), (input,), (1,))
    if keys:
        yield _after(Spread((frozenset({keys[0]}),)), (way,), (input,), (1,))
