"""A shape as text. Users keep it in snapshots, so every version that was released must stay readable."""

import re

from explainer.compare.shape import Node, Shape
from explainer.errors import ReadError

VERSION = 1
_HEADER = re.compile(r"shape (\d{1,9}) (\w+)")
# Below this depth a line starts with its depth instead, so that the text stays linear in the plan's size.
_DEEPEST_INDENT = 40
_OPERATOR = re.compile(r"( *)(?:\[(\d{1,9})\] )?(\S+(?: \S+)*)((?:  .+)?)")
_FACT = re.compile(r" *\. ([a-z ]+): ?(.*)")


def write_shape(shape: Shape) -> str:
    lines = [f"shape {VERSION} {shape.dialect}"]
    for node in shape.nodes:
        indent = "  " * min(node.depth, _DEEPEST_INDENT)
        depth = f"[{node.depth}] " if node.depth > _DEEPEST_INDENT else ""
        names = (" ".join(name.split()) for name in (node.name, *node.objects))
        lines.append(f"{indent}{depth}{'  '.join(names)}")
        lines.extend(f"{indent}  . {name}: {value}" for name, value in node.facts)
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
            shapes.append(Shape(header[2], []))
        elif shapes and shapes[-1].nodes and (fact := _FACT.fullmatch(line)):
            node = shapes[-1].nodes[-1]
            shapes[-1].nodes[-1] = node._replace(facts=(*node.facts, (fact[1], fact[2])))
        elif shapes and (node_text := _OPERATOR.fullmatch(line)):
            depth = int(node_text[2] or len(node_text[1]) // 2)
            nodes = shapes[-1].nodes
            if not (1 <= depth <= nodes[-1].depth + 1 if nodes else depth == 0):
                raise ReadError("this operator's indent does not fit the shape above it", number)
            nodes.append(Node(depth, node_text[3], tuple(node_text[4].split("  ")[1:])))
        else:
            raise ReadError("this is not a line of a plan's shape", number)
    if not shapes or not all(shape.nodes for shape in shapes):
        raise ReadError("there is no whole shape in this text", 1)
    return shapes
