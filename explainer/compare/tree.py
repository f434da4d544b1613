"""A shape with the links between its nodes."""

from zlib import crc32

from explainer.compare.shape import Shape
from explainer.dialects import DIALECTS
from explainer.ir import Kind


class Tree:
    """A shape with its links. A node is its position, depth first, so a subtree is a range."""

    def __init__(self, shape: Shape) -> None:
        self.dialect = DIALECTS[shape.dialect]
        self.nodes = shape.nodes
        self.semantics = [self.dialect.lookup(node.name) for node in self.nodes]
        self.parents: list[int] = []
        self.children: list[list[int]] = [[] for _ in self.nodes]
        path: list[int] = []
        for index, node in enumerate(self.nodes):
            del path[node.depth :]
            self.parents.append(path[-1] if path else -1)
            if path:
                self.children[path[-1]].append(index)
            path.append(index)
        self.sizes = [1] * len(self.nodes)
        # Equal for two subtrees over the same objects, however they are joined.
        self.scopes = [sum(crc32(name.encode()) for name in node.objects) for node in self.nodes]
        for index in range(len(self.nodes) - 1, 0, -1):
            self.sizes[self.parents[index]] += self.sizes[index]
            self.scopes[self.parents[index]] += self.scopes[index]

    def kind(self, index: int) -> Kind:
        kind = self.semantics[index].kind
        return Kind.SCAN if kind is Kind.FETCH else kind
