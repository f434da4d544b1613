"""The order of each operator's rows within one process. Order flows up from the leaves."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from explainer.dialects.vocabulary import OutputOrder, RequiredOrder, Semantics
from explainer.ir import CatalogEntry, DataObject, Key, Keys, Operator
from explainer.properties.structure import Structure
from explainer.sql.expressions import Column


class State(StrEnum):
    ORDERED = auto()
    UNORDERED = auto()
    ONE_ROW = auto()  # Has every order.
    UNKNOWN = auto()


class Order(NamedTuple):
    state: State
    source: int  # The operator that made or destroyed the order, or behind which it is not known.
    keys: Keys = ()
    derived_keys: Keys = ()  # If `keys` come from a stream's (A) and (D) marks: their earlier names.
    may_go_on: bool = False  # Further keys may follow these.
    at_best: bool = False  # The keys can confirm a requirement, but not refute one.
    unique: bool = False  # A prefix of the keys is unique, so the keys after it do not affect the order.
    each_process: bool = False  # For ONE_ROW: one row in each process, not one in all.
    promised: bool = False  # Claimed by a merge of a single stream, which only keeps that stream's order.


def ordering_keys(operator: Operator) -> Keys:
    """What an operator sorts or merges on, or the key that it reads a table by."""
    if facts := operator.exchange or operator.union:
        return facts.merge_keys
    if operator.sort:
        return operator.sort.keys
    return operator.scan.key_columns if operator.scan else ()


def order_operators(
    structure: Structure, semantics: Mapping[int, Semantics], indexes: Mapping[str, CatalogEntry]
) -> dict[int, Order]:
    orders: dict[int, Order] = {}
    for operator in structure.bottom_up:
        # An input that has no order yet closes a cycle.
        unknown = Order(State.UNKNOWN, operator.id)
        inputs = [orders.get(id, unknown) for id in operator.input_ids[:2]] or [unknown]
        match semantics[operator.id].output_order:
            case _ if operator.one_row:
                order = Order(State.ONE_ROW, operator.id)
            case OutputOrder.INDEX_KEYS:
                order = _of_index(operator, indexes)
            case OutputOrder.OUTER:
                order = _of_join(operator, semantics[operator.id], inputs, structure)
            case _:
                order = _derive(operator, semantics[operator.id], inputs[0])
        output = structure.outputs.get(operator.id)
        if output and output.order and order.state is not State.ONE_ROW:
            order = _as_marked(order, output.order, operator.id)
        orders[operator.id] = order
    return orders


def _as_marked(order: Order, marks: Keys, id: int) -> Order:
    if order.state is not State.ORDERED:
        return Order(State.ORDERED, id, marks)
    return order._replace(keys=marks, derived_keys=order.derived_keys or order.keys)


def _of_index(scan: Operator, indexes: Mapping[str, CatalogEntry]) -> Order:
    reverse = scan.scan.reverse if scan.scan else None
    for item in scan.objects[:1]:
        if (entry := indexes.get(str(item))) and entry.index_facts:
            keys = tuple(_as_read(key, item, reverse) for key in entry.index_facts.columns)
            return Order(State.ORDERED, scan.id, keys, unique=bool(entry.index_facts.unique))
    return Order(State.ORDERED, scan.id)


def _as_read(key: Key, index: DataObject, reverse: bool | None) -> Key:
    column = key.column and Column(key.column.name, (index.alias,) if index.alias else ())
    descending = None if reverse is None or key.descending is None else key.descending != reverse
    return Key(f"{index.alias}.{key.text}".lstrip("."), column, descending)


def _of_join(join: Operator, semantics: Semantics, inputs: list[Order], structure: Structure) -> Order:
    outer, inner, unknown = inputs[0], inputs[-1], Order(State.UNKNOWN, join.id)
    if outer.state is State.ONE_ROW:
        if not semantics.repeats_inner or len(inputs) < 2:
            return unknown
        return inner._replace(each_process=inner.each_process or outer.each_process)
    rows = structure.inputs(join)[0].rows.value if join.input_ids else None
    if semantics.repeats_inner and rows is not None and rows <= 1:
        # If the estimate is a certainty, the join has its inner side's order.
        return outer._replace(at_best=True) if outer.state is State.ORDERED else unknown
    return outer._replace(may_go_on=True)


def _derive(operator: Operator, semantics: Semantics, below: Order) -> Order:
    unknown = Order(State.UNKNOWN, operator.id)
    own = Order(State.ORDERED, operator.id, ordering_keys(operator))
    exchange = operator.exchange
    match semantics.output_order:
        case OutputOrder.NO_ORDER:
            return Order(State.UNORDERED, operator.id)
        case OutputOrder.ONE_ROW:
            return Order(State.ONE_ROW, operator.id, each_process=operator.group is not None)
        case OutputOrder.UNKNOWN:
            return unknown
        case OutputOrder.KEYS_AT_BEST:
            return own._replace(at_best=True) if own.keys or exchange else unknown
        case OutputOrder.OWN_KEYS if operator.union:
            return own
        case _ if below.state is State.ONE_ROW and not (below.each_process and exchange and exchange.many_senders):
            return below
        case OutputOrder.INPUT:
            return below
        case OutputOrder.INPUT_IF_ORDERED:
            return below if below.state is State.ORDERED else unknown
        case OutputOrder.OWN_KEYS:
            return own._replace(promised=bool(exchange) and semantics.required_order is RequiredOrder.NOTHING)
        case OutputOrder.INTERLEAVED if exchange and exchange.many_senders is False:
            return below
        case OutputOrder.INTERLEAVED if exchange and exchange.many_senders and exchange.merges is False:
            return Order(State.UNORDERED, operator.id)
        case _:
            return unknown
