"""A shape with the links between its nodes, and the plan that it was made from."""

from zlib import crc32

from explainer.compare.shape import Shape, cut_name, steady_name
from explainer.ir import DataObject, Kind
from explainer.properties import Analysis


class Tree:
    """A node is its position, depth first, so a subtree is a range."""

    def __init__(self, analysis: Analysis, shape: Shape, cuts_names: bool = False) -> None:
        self.analysis = analysis
        self.dialect = analysis.dialect
        self.shape = shape
        self.nodes = shape.nodes
        self.operators = [visit.operator for visit in analysis.plan.walk()]
        self.shows_predicates = any(node.facts.has_join_predicate is not None for node in self.nodes)
        self._cuts_names = cuts_names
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

    def name(self, item: DataObject) -> str:
        """As both of the two texts can spell it."""
        return cut_name(steady_name(item), self.dialect.name_width) if self._cuts_names else steady_name(item)

    def kind(self, index: int) -> Kind:
        kind = self.operators[index].kind
        return Kind.SCAN if kind is Kind.FETCH else kind
