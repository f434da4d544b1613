"""The order of each operator's rows within one process. Order flows up from the leaves."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from explainer.plan import Keys, Operator, Stream
from explainer.properties.columns import Columns, Match
from explainer.semantics import Gives, Needs, Semantics


class State(StrEnum):
    ORDERED = auto()
    UNORDERED = auto()
    ONE_ROW = auto()  # Has every order.
    UNKNOWN = auto()


class Order(NamedTuple):
    state: State
    source: int  # The operator that made or destroyed the order, or behind which it is not known.
    keys: Keys = ()
    derived_keys: Keys = ()  # Where `keys` are a stream's marks: the keys under their earlier names.
    may_go_on: bool = False  # Further keys may follow these.
    at_best: bool = False  # The keys can confirm a need, but not refute one.
    each_process: bool = False  # The one row is one in each process.
    unproven: bool = False  # Promised by a merge of one stream that is not in that order.


def order_operators(
    bottom_up: list[Operator],
    semantics: Mapping[int, Semantics],
    outputs: Mapping[int, Stream],
    columns: Columns,
) -> dict[int, Order]:
    orders: dict[int, Order] = {}
    for operator in bottom_up:
        unknown = Order(State.UNKNOWN, operator.id)
        # An input that has no order yet closes a cycle.
        below = orders.get(operator.input_ids[0], unknown) if operator.input_ids else unknown
        order = _derive(operator, semantics[operator.id], below, columns)
        output = outputs.get(operator.id)
        if operator.one_row:
            order = Order(State.ONE_ROW, operator.id)
        elif output and output.order and order.state is not State.ONE_ROW:
            order = _as_marked(order, output.order, operator.id)
        orders[operator.id] = order
    return orders


def _as_marked(order: Order, marks: Keys, id: int) -> Order:
    if order.state is not State.ORDERED:
        return Order(State.ORDERED, id, marks)
    return order._replace(keys=marks, derived_keys=order.derived_keys or order.keys)


def _derive(operator: Operator, semantics: Semantics, below: Order, columns: Columns) -> Order:
    unknown = Order(State.UNKNOWN, operator.id)
    own = Order(State.ORDERED, operator.id, operator.keys)
    exchange = operator.exchange
    match semantics.gives:
        case Gives.NO_ORDER:
            return Order(State.UNORDERED, operator.id)
        case Gives.ONE_ROW:
            return Order(State.ONE_ROW, operator.id, each_process=operator.group is not None)
        case Gives.UNKNOWN:
            return unknown
        case Gives.OUTER:
            return unknown if below.state is State.ONE_ROW else below._replace(may_go_on=True)
        case Gives.KEYS_AT_BEST:
            return own._replace(at_best=True) if operator.keys or exchange else unknown
        case _ if below.state is State.ONE_ROW and not (below.each_process and exchange and exchange.many_senders):
            return below
        case Gives.INPUT:
            return below
        case Gives.INPUT_IF_ORDERED:
            return below if below.state is State.ORDERED else unknown
        case Gives.OWN_KEYS if exchange and semantics.needs is Needs.NOTHING:
            return own._replace(unproven=_contradicts(below, operator.keys, columns))
        case Gives.OWN_KEYS:
            return own
        case Gives.INTERLEAVED if exchange and exchange.many_senders is False:
            return below
        case Gives.INTERLEAVED if exchange and exchange.many_senders and exchange.merges is False:
            return Order(State.UNORDERED, operator.id)
        case _:
            return unknown


def _contradicts(order: Order, keys: Keys, columns: Columns) -> bool:
    if order.unproven or order.state is State.UNORDERED:
        return True
    return bool(order.keys) and not order.at_best and columns.compare(keys, order.keys).match is not Match.HOLDS
