"""What stays the same when a plan is explained again and only its figures drift."""

import re
from typing import NamedTuple

from explainer import sql
from explainer.compare.facts import ExchangeEnd, Facts
from explainer.ir import Exchange, Key, Keys, Operator, Plan, Ship, Side
from explainer.privacy import is_name, safe_template
from explainer.properties import Analysis
from explainer.properties.accesses import Access, eliminates_partitions, keyed_columns
from explainer.sql.statement import read_statement

VERSION = 3
# The digits of names that the databases make up.
_GENERATED = re.compile(r"(?<=SQL|SYN)\d{12,}|(?<=_)\d{9}_\d{4}\b|(?<=MXID)\w+")
_BLOCK = re.compile(r"\bQ\d+\.")


class ShapeNode(NamedTuple):
    """An operator in a shape."""

    depth: int
    name: str
    objects: tuple[str, ...] = ()
    facts: Facts = Facts()


class Shape(NamedTuple):
    dialect: str
    nodes: list[ShapeNode]  # As `Plan.walk` visits them.
    version: int = VERSION

    @property
    def fact_names(self) -> set[str]:
        return {name for node in self.nodes for name in node.facts.printed()}


def steady_name(name: object) -> str:
    return _GENERATED.sub("#", str(name))


def cut_name(name: str, width: int | None) -> str:
    """As a form without full names prints it."""
    return name.rpartition(".")[2][: width and width - 1]


def shape_of(analysis: Analysis) -> Shape:
    visits = list(analysis.plan.walk())
    shared = {id: number for number, id in enumerate(dict.fromkeys(v.operator.id for v in visits if v.repeat), 1)}
    nodes = []
    for operator, depth, _, repeat in visits:
        name = analysis.dialect.plain_name(operator.name)
        if repeat:
            nodes.append(ShapeNode(depth, name, facts=Facts(same_as=shared[operator.id])))
        else:
            facts = _facts(analysis, operator)._replace(shared=shared.get(operator.id))
            nodes.append(ShapeNode(depth, name, tuple(map(steady_name, operator.objects)), facts))
    return Shape(analysis.plan.dialect, nodes)


def _facts(analysis: Analysis, operator: Operator) -> Facts:
    facts = Facts(protection=operator.protection or None, has_join_predicate=analysis.join_predicates.get(operator.id))
    if operator.exchange:
        return _with_exchange(facts, analysis.plan, operator.exchange)
    if operator.ship:
        output = analysis.outputs.get(operator.id)
        return _with_remote(facts._replace(runs_on=output.location if output else None), analysis.plan, operator.ship)
    if access := analysis.accesses.get(operator.id):
        columns = keyed_columns(analysis, access)
        return facts._replace(
            index_on=_generated_index(analysis, access),
            keyed_columns=columns and tuple(map(_stored_name, columns)),
            eliminates_partitions=eliminates_partitions(analysis, access),
        )
    return facts


def _with_remote(facts: Facts, plan: Plan, ship: Ship) -> Facts:
    if not ship.statement:
        return facts._replace(server=ship.server or None)
    order = read_statement(ship.statement).order or ()
    positions = [item.text for item in order if item.text.isdecimal()]
    return facts._replace(
        server=ship.server or None,
        remote=safe_template(plan, ship.statement),
        remote_order=", ".join(positions) or None,
    )


def _generated_index(analysis: Analysis, access: Access) -> str | None:
    if not access.object.is_index or not _GENERATED.search(access.object.name):
        return None
    entry = analysis.catalog.entry(access.object)
    index = entry.index_facts if entry else None
    if not index or not index.table or not index.columns:
        return None
    return sql.one_line(f"{steady_name(index.table)} ({_keys(analysis.plan, index.columns)})")


def _with_exchange(facts: Facts, plan: Plan, exchange: Exchange) -> Facts:
    return facts._replace(
        producers=_spread(exchange.producers),
        producer_keys=_keys(plan, exchange.producers.partitioning.keys),
        consumers=_spread(exchange.consumers),
        consumer_keys=_keys(plan, exchange.consumers.partitioning.keys),
        merges=exchange.merges,
        merge_keys=_keys(plan, exchange.merge_keys) if exchange.merges else None,
    )


def _spread(side: Side) -> ExchangeEnd | None:
    if not side.many:
        return None if side.many is None else ExchangeEnd(False)
    return ExchangeEnd(
        True, str(side.partitioning.scheme) if side.partitioning.scheme.copies else side.partitioning.tag
    )


def _stored_name(column: str) -> str:
    """Shapes have never held a name's final @."""
    return sql.one_line(column).removesuffix("@")


def _key_name(plan: Plan, key: Key) -> str:
    # Stored shapes spell a Guardian name, and a column inside indexcol(), as an expression.
    if key.column and is_name(key.column.name) and not key.text.startswith(("\\", "indexcol(")):
        return key.column.name.removesuffix("@")
    return _BLOCK.sub("", safe_template(plan, key.text))


def _keys(plan: Plan, keys: Keys) -> str | None:
    return ", ".join(_key_name(plan, key) + (" desc" if key.descending else "") for key in keys) or None
