"""Branches, columns and colours for terminal text."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

WIDTH = 100
# Past this depth the indent stops, so that output stays linear in the plan's size.
_DEEPEST = 36
_QUOTED = re.compile(r"'[^']{0,60}'|\"[^\"]{0,60}\"")
_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "note": "36",
    "boundary": "35",
    "costly": "1;33",
    "strong": "1",
    "added": "32",
    "removed": "31",
}


class Branch(NamedTuple):
    first: str  # What stands before the operator's name.
    more: str  # And before any further lines of the same operator.


def branches(depths: Sequence[int], room: int = WIDTH // 2) -> list[Branch]:
    """The frame of a tree whose nodes, depth first, have these depths. Its steps narrow to fit the room."""
    is_last = [False] * len(depths)
    open_depths: list[int] = []
    for index in reversed(range(len(depths))):
        while open_depths and open_depths[-1] > depths[index]:
            open_depths.pop()
        is_last[index] = not open_depths or open_depths[-1] < depths[index]
        if is_last[index]:
            open_depths.append(depths[index])

    step = max(1, min(3, room // max(1, max(depths, default=0))))
    drawn = []
    indents: list[str] = []  # For each ancestor: what stands before its inputs.
    for index, depth in enumerate(depths):
        del indents[depth:]
        indent = indents[-1] if indents else ""
        joint = "`- " if is_last[index] else "+- "
        first = indent + (f"[{depth}]{joint}" if depth > _DEEPEST else joint[:step] if depth else "")
        if 0 < depth <= _DEEPEST:
            indent += (" " if is_last[index] else "|").ljust(step)
        indents.append(indent)
        has_inputs = index + 1 < len(depths) and depths[index + 1] > depth
        drawn.append(Branch(first, indent + ("|" if has_inputs else " ").ljust(step + 1)))
    return drawn


def paint(text: str, role: str | None, colour: bool) -> str:
    return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if colour and role and text else text


def wrap(text: str, first: str = "", more: str = "", width: int = WIDTH) -> list[str]:
    """Names are never broken, so that they can be searched for."""
    if len(first) + len(text) <= width:
        return [first + text]
    return textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=more,
        break_long_words=False,
        break_on_hyphens=False,
    )


def wrap_sql(text: str, first: str = "", more: str = "", width: int = WIDTH) -> list[str]:
    """A short literal or quoted name is not broken either, so that the lines can be run as they stand."""
    glued = _QUOTED.sub(lambda match: match[0].replace(" ", "\0"), text)
    return [line.replace("\0", " ") for line in wrap(glued, first, more, width)]


def paragraph(sentences: Iterable[str], width: int = WIDTH) -> list[str]:
    text = " ".join(sentences)
    return wrap(text, width=width) if text else []


def printable(text: str) -> str:
    """For file names and other text that did not pass through the reader."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
