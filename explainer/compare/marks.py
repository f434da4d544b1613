"""One tree that shows two plans, with what differs marked."""

from collections import defaultdict
from enum import StrEnum, auto
from typing import NamedTuple

from explainer.compare.equality import same_node
from explainer.compare.matching import Matching
from explainer.compare.shape import Node


class Status(StrEnum):
    SAME = auto()
    ADDED = auto()
    REMOVED = auto()
    MOVED = auto()
    CHANGED = auto()


class Entry(NamedTuple):
    """A line of the one tree that shows both plans."""

    depth: int
    status: Status
    old: Node | None
    new: Node | None
    old_id: int | None = None
    new_id: int | None = None


def merged_tree(matching: Matching) -> list[Entry]:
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
    entries: list[Entry] = []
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
        entries.append(Entry(depth, _status(old_node, new_node, is_new and index in moved), old_node, new_node, *ids))
        if before is not None:
            below += [(False, child) for child in old.children[before] if child not in stands_over]
        pending.extend((depth + 1, *item) for item in reversed(below))
    return entries


def _status(old: Node | None, new: Node | None, moved: bool) -> Status:
    if old is None or new is None:
        return Status.ADDED if new else Status.REMOVED
    if not same_node(old, new):
        return Status.CHANGED
    return Status.MOVED if moved else Status.SAME
