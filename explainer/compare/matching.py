"""Pair the operators of two shapes by structure and objects, never by id, and mark what differs."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from enum import StrEnum, auto
from typing import NamedTuple
from zlib import crc32

from explainer.compare.equality import same_node
from explainer.compare.shape import Shape, ShapeNode, cut_name, steady_name
from explainer.ir import DataObject, Kind
from explainer.properties import Analysis


class ShapeTree:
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
        """The object's name, cut short if either of the two texts cuts names."""
        return cut_name(steady_name(item), self.dialect.name_width) if self._cuts_names else steady_name(item)

    def kind(self, index: int) -> Kind:
        kind = self.operators[index].kind
        return Kind.SCAN if kind is Kind.FETCH else kind


class Matching:
    def __init__(self, old: ShapeTree, new: ShapeTree) -> None:
        self.old, self.new = old, new
        self.to_new = {0: 0}
        self.to_old = {0: 0}
        self._pair_equal_subtrees()
        self._pair_by(lambda tree, i: (tree.scopes[i], tree.nodes[i][1:]))
        self._pair_by(lambda tree, i: (tree.nodes[i].objects, tree.kind(i)) if tree.nodes[i].objects else None)
        self._pair_by(lambda tree, i: (tree.scopes[i], tree.nodes[i].name))
        self._pair_by(lambda tree, i: (tree.scopes[i], tree.kind(i)) if tree.kind(i) is not Kind.SCAN else None)
        self._pair_neighbours()

    def _pair(self, old: int, new: int) -> None:
        self.to_new[old], self.to_old[new] = new, old

    def _pair_equal_subtrees(self) -> None:
        forms: dict[Hashable, int] = {}

        def subtree_forms(tree: ShapeTree) -> list[int]:
            found = [0] * len(tree.nodes)
            for index in reversed(range(len(found))):
                form = (tree.nodes[index][1:], *(found[child] for child in tree.children[index]))
                found[index] = forms.setdefault(form, len(forms))
            return found

        old_forms = subtree_forms(self.old)
        waiting: defaultdict[int, deque[int]] = defaultdict(deque)
        for index, form in enumerate(subtree_forms(self.new)):
            waiting[form].append(index)
        # The largest first, so that a small twin elsewhere cannot take a piece out of one.
        for old in sorted(range(1, len(old_forms)), key=lambda index: -self.old.sizes[index]):
            candidates = waiting[old_forms[old]]
            while candidates and candidates[0] in self.to_old:
                candidates.popleft()
            if candidates and old not in self.to_new:
                new = candidates.popleft()
                for offset in range(self.old.sizes[old]):
                    self._pair(old + offset, new + offset)

    def _pair_by(self, key: Callable[[ShapeTree, int], Hashable | None]) -> None:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for new in range(len(self.new.nodes)):
            if new not in self.to_old and (found := key(self.new, new)) is not None:
                waiting[found].append(new)
        for old in range(len(self.old.nodes)):
            if old not in self.to_new and (candidates := waiting.get(key(self.old, old))):
                self._pair(old, candidates.popleft())

    def _pair_neighbours(self) -> None:
        """Operators of one kind pair up where the operators under or over them have."""

        def pair_if_alike(old: int, new: int) -> None:
            if old not in self.to_new and new not in self.to_old and self.old.kind(old) is self.new.kind(new):
                self._pair(old, new)

        for old in range(len(self.old.nodes) - 1, 0, -1):
            if old in self.to_new:
                pair_if_alike(self.old.parents[old], self.new.parents[self.to_new[old]])
        for old in range(len(self.old.nodes)):
            if old in self.to_new:
                for pair in zip(self.old.children[old], self.new.children[self.to_new[old]], strict=False):
                    pair_if_alike(*pair)

    def moved(self) -> set[int]:
        """The new nodes that hang under another operator than before, or on its other side."""
        old_anchors, new_anchors = _anchors(self.old, self.to_new), _anchors(self.new, self.to_old)
        moved = set()
        latest: dict[int, int] = {}
        for new, (anchor, side) in new_anchors.items():
            old = self.to_old[new]
            old_anchor, old_side = old_anchors[old]
            swapped = side != old_side if self.new.kind(anchor) is Kind.JOIN else old < latest.get(anchor, 0)
            if self.to_new[old_anchor] != anchor or swapped:
                moved.add(new)
            else:
                latest[anchor] = old
        return moved


def _anchors(tree: ShapeTree, paired: dict[int, int]) -> dict[int, tuple[int, int]]:
    """For each paired node, the nearest paired one above it, and under which of its inputs it lies."""
    anchors: dict[int, tuple[int, int]] = {}
    for parent, children in enumerate(tree.children):
        for side, child in enumerate(children):
            anchors[child] = (parent, side) if parent in paired else anchors[parent]
    return {index: anchors[index] for index in sorted(anchors) if index in paired}


class Status(StrEnum):
    SAME = auto()
    ADDED = auto()
    REMOVED = auto()
    MOVED = auto()
    CHANGED = auto()


class DiffLine(NamedTuple):
    """A line of the one tree that shows both plans."""

    depth: int
    status: Status
    old: ShapeNode | None
    new: ShapeNode | None
    old_id: int | None = None
    new_id: int | None = None


def merged_tree(matching: Matching) -> list[DiffLine]:
    """The new tree, with each removed operator over what it read or under what read it."""
    old, new = matching.old, matching.new
    # For each old node, the new node that it stands over; absent where its whole subtree is gone.
    stands_over = dict(matching.to_new)
    wrappers: defaultdict[int, list[int]] = defaultdict(list)
    for index in reversed(range(len(old.nodes))):
        kept = next((child for child in old.children[index] if child in stands_over), None)
        if index not in stands_over and kept is not None:
            stands_over[index] = stands_over[kept]
            wrappers[stands_over[kept]].append(index)

    moved = matching.moved()
    entries: list[DiffLine] = []
    pending = [(0, True, 0)]  # Depth, whether the index is the new tree's, index.
    while pending:
        depth, is_new, index = pending.pop()
        before = matching.to_old.get(index) if is_new else index
        below = [(True, child) for child in new.children[index]] if is_new else []
        if is_new and wrappers[index]:
            before, below, is_new = wrappers[index].pop(), [(True, index)], False
        old_node = None if before is None else old.nodes[before]
        new_node = new.nodes[index] if is_new else None
        ids = (None if before is None else old.operators[before].id, new.operators[index].id if is_new else None)
        entries.append(
            DiffLine(depth, _status(old_node, new_node, is_new and index in moved), old_node, new_node, *ids)
        )
        if before is not None:
            below += [(False, child) for child in old.children[before] if child not in stands_over]
        pending.extend((depth + 1, *item) for item in reversed(below))
    return entries


def _status(old: ShapeNode | None, new: ShapeNode | None, moved: bool) -> Status:
    if old is None or new is None:
        return Status.ADDED if new else Status.REMOVED
    if not same_node(old, new):
        return Status.CHANGED
    return Status.MOVED if moved else Status.SAME
