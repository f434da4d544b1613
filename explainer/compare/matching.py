"""Pair the operators of two shapes by structure and objects, never by id."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from explainer.compare.tree import Tree
from explainer.ir import Kind


class Matching:
    def __init__(self, old: Tree, new: Tree) -> None:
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

        def subtree_forms(tree: Tree) -> list[int]:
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

    def _pair_by(self, key: Callable[[Tree, int], Hashable | None]) -> None:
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


def _anchors(tree: Tree, paired: dict[int, int]) -> dict[int, tuple[int, int]]:
    """For each paired node, the nearest paired one above it, and under which of its inputs it lies."""
    anchors: dict[int, tuple[int, int]] = {}
    for parent, children in enumerate(tree.children):
        for side, child in enumerate(children):
            anchors[child] = (parent, side) if parent in paired else anchors[parent]
    return {index: anchors[index] for index in sorted(anchors) if index in paired}
