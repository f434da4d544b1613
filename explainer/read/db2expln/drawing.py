"""The Optimizer Plan drawing.

Its branches run out of step, but each line has one word for every branch that is still open, in order. So it is
read without its columns, which pastes lose.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from explainer.dialects.db2.expln import RESULT
from explainer.ir import NO_FIGURE, Figure
from explainer.read.figures import local_figure
from explainer.read.page import Page

HIDDEN = "*"
_WORD = re.compile(
    r"""(?P<id>\(\ *(?:\d{1,9}|-+)\))
      | (?P<joint>\|(?!\S)|/[-/+|\ ]*\\(?:-*\\)?|\+[-+]*\+)
      | (?P<figure>-?\d[\d.,]*(?:[eE][-+]?\d+)?(?!\S))
      | (?P<label>(?:[A-Z][a-z]+\ )?[A-Za-z-]+:(?!\S))
      | (?P<name>"[^"]*"|\S+)""",
    re.X,
)
_LEGEND = ("Optimizer Plan:", "Rows", "Operator", "(ID)", "Cost")


@dataclass(eq=False)
class Box:
    """An operator, an object, or the mark for operators that are not drawn."""

    line: int
    name: str = ""
    id: int | None = None
    rows: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE
    label: str = ""  # Only an object has one.
    schema: str = ""
    inputs: list["Box"] = field(default_factory=list)


class Drawing(NamedTuple):
    lines: range
    root: Box | None  # None where it is cut off or damaged, which shows at its last line.
    is_certain: bool  # It is db2expln's, and no other text under the same heading.


class _Next(Enum):
    TOP = auto()
    ID = auto()
    COST = auto()
    JOINT = auto()
    SCHEMA = auto()
    OBJECT = auto()


class _OpenBranch(NamedTuple):
    box: Box
    wants: _Next
    column: float = 0


class _Damaged(Exception):
    pass


def read_drawing(page: Page, heading: int) -> Drawing:
    index = heading
    while index < len(page.lines) and " ".join(page.lines[index].split()) in _LEGEND:
        index += 1
    has_legend = any(line.strip() == "(ID)" for line in page.lines[heading:index])
    if all(line.strip() != RESULT for line in page.lines[index : index + 2]):
        return Drawing(range(heading, index), None, False)
    root = Box(page.number(index))
    branches = [_OpenBranch(root, _Next.TOP)]
    try:
        while branches:
            words = _words(page, index)
            if all(branch.wants is _Next.JOINT for branch in branches) and not _are_joints(words):
                break
            branches = _advance(page, index, _without_leaves(branches, words), words)
            index += 1
    except _Damaged:
        return Drawing(range(heading, index), None, has_legend)
    return Drawing(range(heading, index), root, has_legend or bool(root.inputs))


def _words(page: Page, index: int) -> list[re.Match[str]]:
    return list(_WORD.finditer(page.lines[index])) if index < len(page.lines) else []


def _are_joints(words: list[re.Match[str]]) -> bool:
    return bool(words) and all(word["joint"] for word in words)


def _middle(word: re.Match[str]) -> float:
    return (word.start() + word.end()) / 2


def _without_leaves(branches: list[_OpenBranch], words: list[re.Match[str]]) -> list[_OpenBranch]:
    """An operator with nothing under it ends without a sign. Only here do the columns have to tell which."""
    if len(branches) <= len(words):
        return branches
    joints = [word for word in words if word["joint"]]
    waiting = [branch for branch in branches if branch.wants is _Next.JOINT]
    if len(waiting) < len(joints):
        raise _Damaged
    kept = {min(waiting, key=lambda branch: abs(branch.column - _middle(joint))).box for joint in joints}
    return [branch for branch in branches if branch.wants is not _Next.JOINT or branch.box in kept]


def _advance(page: Page, index: int, branches: list[_OpenBranch], words: list[re.Match[str]]) -> list[_OpenBranch]:
    if len(branches) != len(words):
        raise _Damaged
    following: list[_OpenBranch] = []
    combs: list[tuple[int, Box]] = []
    for (box, wants, _), word in zip(branches, words, strict=True):
        if wants is _Next.JOINT and word["joint"]:
            if word[0][0] == "+":
                combs.append((len(following), box))
            box.inputs = [Box(page.number(index + 1)) for _ in range(_prongs(word[0]))]
            following += [_OpenBranch(below, _Next.TOP) for below in box.inputs]
        elif then := _fill(box, wants, word, page.number(index)):
            following.append(_OpenBranch(box, then, _middle(word)))
    # One of a comb's marks can be the parent's own, so the next line tells how many inputs it has.
    if len(combs) == 1 and len(_words(page, index + 1)) == len(following) - 1 and len(combs[0][1].inputs) > 3:
        del following[combs[0][0]], combs[0][1].inputs[0]
    return following


def _prongs(joint: str) -> int:
    if joint[0] == "+":
        return len(re.findall(r"\++", joint))
    return 1 if joint == "|" else 2 + joint.count("|")


def _fill(box: Box, wants: _Next, word: re.Match[str], line: int) -> _Next | None:
    """Put the word into its box, and say what comes under it."""
    match wants, word.lastgroup:
        case _Next.TOP, "figure" if not box.rows.text:
            box.rows = local_figure(word[0])
            return _Next.TOP
        case _Next.TOP, "label":
            box.label = word[0]
            return _Next.SCHEMA
        case _Next.TOP, "name":
            box.name, box.line = word[0], line
            return _Next.JOINT if box.name == HIDDEN else _Next.ID
        case _Next.ID, "id":
            digits = word[0].strip("( -)")
            box.id = int(digits) if digits else None
            # Older releases print neither rows nor costs.
            return _Next.COST if box.rows.text else _Next.JOINT
        case _Next.COST, "figure":
            box.cost = local_figure(word[0])
            return _Next.JOINT
        case _Next.SCHEMA, "name" | "figure":
            box.schema = word[0].strip('"')
            return _Next.OBJECT
        case _Next.OBJECT, "name" | "figure":
            box.name = word[0].strip('"')
            return None
    raise _Damaged
