"""A plan with no more than a stored shape tells, so that the same analysis serves snapshots."""

from explainer.compare.facts import Spread
from explainer.compare.shape import Node, Shape
from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import Semantics
from explainer.ir import (
    DataObject,
    Exchange,
    Form,
    Join,
    JoinType,
    Kind,
    ObjectKind,
    Operator,
    Partitioning,
    Plan,
    Route,
    Scheme,
    Ship,
    Shows,
    Side,
    Stream,
)


def skeleton(shape: Shape) -> Plan:
    """Each operator's id is its node's position."""
    nodes, dialect = shape.nodes, DIALECTS[shape.dialect]
    shared = {node.facts.shared: id for id, node in enumerate(nodes) if node.facts.shared}
    inputs: dict[int, list[Stream]] = {}
    path: list[int] = []
    for id, node in enumerate(nodes):
        del path[node.depth :]
        source = shared[node.facts.same_as] if node.facts.same_as else id
        inputs.setdefault(source, [])
        if path:
            inputs[path[-1]].append(Stream(source, location=nodes[source].facts.runs_on))
        path.append(source)
    operators = {id: _operator(id, nodes[id], dialect.lookup(nodes[id].name), below) for id, below in inputs.items()}
    return Plan(shape.dialect, Form.GRAPH, Shows.NOTHING, 0, operators)


def _operator(id: int, node: Node, semantics: Semantics, inputs: list[Stream]) -> Operator:
    facts = node.facts
    route = semantics.route or (Route.UNKNOWN if semantics.kind is Kind.EXCHANGE else None)
    kind = ObjectKind.INDEX if semantics.reads_index else ObjectKind.TABLE
    return Operator(
        id,
        node.name,
        semantics.kind,
        0,
        (*inputs, *(Stream(DataObject("", name, kind)) for name in node.objects)),
        exchange=Exchange(route, _side(facts.producers), _side(facts.consumers), facts.merges, None) if route else None,
        join=Join(JoinType.INNER) if semantics.kind is Kind.JOIN else None,
        ship=Ship(facts.server, facts.remote, bool(inputs)) if semantics.kind is Kind.SHIP or facts.remote else None,
        protection=facts.protection,
        described=False,
    )


def _side(spread: Spread | None) -> Side:
    if spread is None:
        return Side()
    scheme = Scheme.BROADCAST if spread.function == Scheme.BROADCAST else Scheme.UNKNOWN
    return Side(many=spread.many, partitioning=Partitioning(scheme))
