"""Match the drawing to the tree that was built from the steps, and copy its ids, rows and costs to that tree."""

from collections.abc import Iterator

from explainer.dialects.db2 import lookup, split_name
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.errors import ReadError
from explainer.ir import Caveat, DataObject, Figure, Kind
from explainer.read.db2expln.drawing import HIDDEN, Box
from explainer.read.db2expln.nodes import ExplnNode

# How many operators in a row one of the two may have that the other lacks.
_MOST_SKIPPED = 4


class Agreement:
    """Raises ReadError where they differ in joins, objects or merges."""

    def __init__(self, root: ExplnNode, drawn: Box) -> None:
        self.object_rows: dict[DataObject, Figure] = {}
        self.caveats: list[Caveat] = []
        self._seen: set[ExplnNode] = set()
        pending = self._match(root, drawn)
        while pending:
            pending += self._pair(*pending.pop())

    def _pair(self, reader: ExplnNode, position: int, box: Box) -> list[tuple[ExplnNode, int, Box]]:
        node = reader.inputs[position]
        if node in self._seen:
            return []
        is_hidden = box.name == HIDDEN
        if is_hidden and len(box.inputs) == 1 and not box.inputs[0].label:
            box = box.inputs[0]
        if same := next((below for below in _chain(node) if _is_same(below, box)), None):
            if same is not node and not is_hidden and lookup(node.name) is not UNKNOWN_OPERATOR:
                self._doubt(f"this {node.name} is in the steps, but not in the Optimizer Plan graph", node.line)
            return self._match(same, box)
        is_extra = len(box.inputs) == 1 and not box.label and not box.inputs[0].label
        if lookup(node.name) is UNKNOWN_OPERATOR and not box.label and not (is_extra and _is_lower(node, box)):
            return self._match(node, box)
        if box.name == HIDDEN or not is_extra or lookup(box.name).kind is Kind.EXCHANGE:
            raise _difference(node, box)
        if lookup(box.name).kind is not Kind.ROW_BY_ROW:  # A filter can be the predicates of the step before it.
            self._doubt("this operator is in the Optimizer Plan graph, but not in the steps", box.line)
        extra = reader.inputs[position] = ExplnNode(
            box.name, box.line, [node], subsection=node.subsection, described=False
        )
        return self._match(extra, box)

    def _match(self, node: ExplnNode, box: Box) -> list[tuple[ExplnNode, int, Box]]:
        self._seen.add(node)
        node.id, node.rows, node.cost = box.id, box.rows, box.cost
        if node.kind is Kind.EXCHANGE and box.name != HIDDEN:
            _match_queue(node, box)
        if node.kind is Kind.VALUES or (lookup(node.name) is UNKNOWN_OPERATOR and not node.inputs):
            return []
        below = [item for item in box.inputs if not item.label]
        if node.kind is Kind.SHIP and not node.inputs:
            below = []  # The request to a non-relational source has no step.
        elif len(below) != len(node.inputs):
            raise _difference(node, box)
        self._match_objects(node, box)
        return [(node, position, item) for position, item in enumerate(below)][::-1]

    def _match_objects(self, node: ExplnNode, box: Box) -> None:
        drawn = [item for item in box.inputs if item.label]
        for item in node.objects:
            # A long name is drawn cut.
            same = [
                other for other in drawn if item.name.startswith(other.name) and item.schema.startswith(other.schema)
            ]
            if not same and node.kind is not Kind.SHIP and (drawn or node.kind is not Kind.WRITE):
                raise _difference(node, box)
            if same and not item.is_index:  # The figure over an index counts its distinct keys, not its entries.
                self.object_rows[item] = same[0].rows

    def _doubt(self, message: str, line: int) -> None:
        self.caveats.append(Caveat(message, line))


def _chain(node: ExplnNode) -> Iterator[ExplnNode]:
    for _ in range(_MOST_SKIPPED):
        yield node
        if len(node.inputs) != 1 or node.objects or node.kind is Kind.EXCHANGE:
            return
        node = node.inputs[0]


def _is_same(node: ExplnNode, box: Box) -> bool:
    has_objects = any(item.label for item in box.inputs)
    if box.name == HIDDEN:
        return len(node.inputs) + len(node.objects) == len(box.inputs) and bool(node.objects) == has_objects
    if node.kind is Kind.VALUES and any(item.name == node.name for item in [box, *box.inputs] if item.label):
        return True  # It is drawn as a function's result, with or without a scan.
    if box.label or split_name(node.name).base != split_name(box.name).base:
        return False
    return node.kind is not Kind.SCAN or bool(node.objects) == has_objects


def _is_lower(node: ExplnNode, box: Box) -> bool:
    """Whether an unknown step has more inputs than this box, and so stands for one further down."""
    return len(node.inputs) > len(box.inputs)


def _match_queue(node: ExplnNode, box: Box) -> None:
    own, drawn = split_name(node.name), split_name(box.name)
    if not drawn.queue_letters:
        return
    if node.merges not in (None, drawn.merges) or (own.queue_letters and own.queue.route is not drawn.queue.route):
        raise _difference(node, box)
    node.name, node.merges = box.name, drawn.merges


def _difference(node: ExplnNode, box: Box) -> ReadError:
    return ReadError(
        f"damaged plan: the steps and the graph disagree on this {node.name} or its inputs; see line {box.line}",
        node.line,
    )
