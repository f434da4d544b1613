"""A shape as text. Users keep it in snapshots, so every version that was released must stay readable."""

import re

from explainer.compare.facts import SPELLINGS, ExchangeEnd
from explainer.compare.shape import VERSION, Shape, ShapeNode
from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import Semantics
from explainer.errors import ReadError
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

_FIELDS = {spelling.name: field for field, spelling in SPELLINGS.items()}
_HEADER = re.compile(r"shape (\d{1,9}) (\w+)")
# Below this depth a line starts with its depth instead, so that the text stays linear in the plan's size.
_DEEPEST_INDENT = 40
_OPERATOR = re.compile(r"( *)(?:\[(\d{1,9})\] )?(\S+(?: \S+)*)((?:  .+)?)")
_FACT = re.compile(r" *\. ([a-z ]+): ?(.*)")


def write_shape(shape: Shape) -> str:
    lines = [f"shape {shape.version} {shape.dialect}"]
    for node in shape.nodes:
        indent = "  " * min(node.depth, _DEEPEST_INDENT)
        depth = f"[{node.depth}] " if node.depth > _DEEPEST_INDENT else ""
        names = (" ".join(name.split()) for name in (node.name, *node.objects))
        lines.append(f"{indent}{depth}{'  '.join(names)}")
        lines.extend(f"{indent}  . {name}: {value}" for name, value in node.facts.printed().items())
    return "\n".join(lines)


def read_shapes(text: str) -> list[Shape]:
    shapes: list[Shape] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.rstrip()
        if not line or line.startswith("#"):
            continue
        if header := _HEADER.fullmatch(line):
            if int(header[1]) > VERSION:
                raise ReadError(f"this shape has format version {header[1]}; upgrade explainer to read it", number)
            if header[2] not in DIALECTS:
                raise ReadError("this shape is of an unknown database", number)
            shapes.append(Shape(header[2], [], int(header[1])))
        elif shapes and shapes[-1].nodes and (fact := _FACT.fullmatch(line)):
            shapes[-1].nodes[-1] = _with_fact(shapes[-1].nodes[-1], fact[1], fact[2], number)
        elif shapes and (node_text := _OPERATOR.fullmatch(line)):
            depth = int(node_text[2] or len(node_text[1]) // 2)
            nodes = shapes[-1].nodes
            if not (1 <= depth <= nodes[-1].depth + (not nodes[-1].facts.same_as) if nodes else depth == 0):
                raise ReadError("this operator's indent does not fit the shape above it", number)
            nodes.append(ShapeNode(depth, node_text[3], tuple(node_text[4].split("  ")[1:])))
        else:
            raise ReadError("this is not a line of a plan's shape", number)
    if not shapes or not all(map(_is_whole, shapes)):
        raise ReadError("there is no whole shape in this text", 1)
    return shapes


def _with_fact(node: ShapeNode, name: str, text: str, line: int) -> ShapeNode:
    try:
        field = _FIELDS[name]
        return node._replace(facts=node.facts._replace(**{field: SPELLINGS[field].read(text)}))
    except (KeyError, ValueError):
        raise ReadError("this is not a fact of a plan's shape", line) from None


def _is_whole(shape: Shape) -> bool:
    met: set[int | None] = {None}
    for node in shape.nodes:
        if node.facts.same_as not in met:
            return False
        met.add(node.facts.shared)
    return bool(shape.nodes)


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


def _operator(id: int, node: ShapeNode, semantics: Semantics, inputs: list[Stream]) -> Operator:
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


def _side(spread: ExchangeEnd | None) -> Side:
    if spread is None:
        return Side()
    scheme = Scheme.BROADCAST if spread.function == Scheme.BROADCAST else Scheme.UNKNOWN
    return Side(many=spread.many, partitioning=Partitioning(scheme))
