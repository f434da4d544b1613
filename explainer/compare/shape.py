"""What stays the same when a plan is explained again and only its figures drift."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explainer.dialects import DIALECTS
from explainer.ir import Exchange, Key, Keys, Operator, Partitioning, Plan, Side
from explainer.privacy import is_name, safe_template

# The digits of names that the databases make up.
_GENERATED = re.compile(r"(?<=SQL|SYN)\d{12,}|(?<=_)\d{9}_\d{4}\b|(?<=MXID)\w+")
_BLOCK = re.compile(r"\bQ\d+\.")


class Node(NamedTuple):
    """An operator in a shape. A fact that the text does not show is absent."""

    depth: int
    name: str
    objects: tuple[str, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()

    def fact(self, name: str) -> str | None:
        return dict(self.facts).get(name)


class Shape(NamedTuple):
    dialect: str
    nodes: list[Node]  # Depth first.


def shape_of(plan: Plan) -> Shape:
    visits = list(plan.walk())
    shared = {id: str(number) for number, id in enumerate(dict.fromkeys(v.operator.id for v in visits if v.repeat), 1)}
    locations = {stream.source: stream.location for visit in visits for stream in visit.operator.inputs}
    nodes = []
    for operator, depth, _, repeat in visits:
        name = DIALECTS[plan.dialect].plain_name(operator.name)
        if repeat:
            nodes.append(Node(depth, name, facts=(("same as", shared[operator.id]),)))
            continue
        facts = list(_facts(plan, operator))
        if operator.ship and (location := locations.get(operator.id)):
            facts.insert(0, ("runs on", str(location)))
        if operator.id in shared:
            facts.append(("shared", shared[operator.id]))
        objects = tuple(_GENERATED.sub("#", str(item)) for item in operator.objects)
        nodes.append(Node(depth, name, objects, tuple(facts)))
    return Shape(plan.dialect, nodes)


def _facts(plan: Plan, operator: Operator) -> Iterator[tuple[str, str]]:
    if operator.exchange:
        yield from _exchange_facts(plan, operator.exchange)
    if operator.protection:
        yield "protection", operator.protection
    if operator.ship and operator.ship.server:
        yield "server", operator.ship.server
    if operator.ship and operator.ship.statement:
        yield "remote", safe_template(plan, operator.ship.statement)


def _exchange_facts(plan: Plan, exchange: Exchange) -> Iterator[tuple[str, str]]:
    for name, side in (("from", exchange.producers), ("to", exchange.consumers)):
        if text := _side(side):
            yield name, text
        if side.partitioning.keys:
            yield f"{name} keys", _keys(plan, side.partitioning.keys)
    if exchange.merges is not None:
        yield "merge", "yes" if exchange.merges else "no"
    if exchange.merges and exchange.merge_keys:
        yield "merge keys", _keys(plan, exchange.merge_keys)


def _side(side: Side) -> str:
    if side.many is None:
        return ""
    return f"many {_function(side.partitioning)}".rstrip() if side.many else "one"


def _function(partitioning: Partitioning) -> str:
    return str(partitioning.scheme) if partitioning.scheme.copies else partitioning.tag


def _key_name(plan: Plan, key: Key) -> str:
    # Stored shapes spell a Guardian name, and a column inside indexcol(), as an expression.
    if key.column and is_name(key.column.name) and not key.text.startswith(("\\", "indexcol(")):
        return key.column.name
    return _BLOCK.sub("", safe_template(plan, key.text))


def _keys(plan: Plan, keys: Keys) -> str:
    names = (_key_name(plan, key) for key in keys)
    return ", ".join(name + " desc" * bool(key.descending) for name, key in zip(names, keys, strict=True))
