"""Branches, columns and colours for terminal text."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

WIDTH = 100
# Above this depth an only input stands right under its reader, and only forks indent.
_DEEPEST_ROOMY = 8
# Indentation stops here, so that output stays linear in the plan's size.
_MOST_LEVELS = 10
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


def branches(depths: Sequence[int]) -> list[Branch]:
    """The frame of a tree whose nodes, depth first, have these depths."""
    is_last = [False] * len(depths)
    open_depths: list[int] = []
    for index in reversed(range(len(depths))):
        while open_depths and open_depths[-1] > depths[index]:
            open_depths.pop()
        is_last[index] = not open_depths or open_depths[-1] < depths[index]
        if is_last[index]:
            open_depths.append(depths[index])

    compact = max(depths, default=0) > _DEEPEST_ROOMY
    drawn = []
    indents: list[tuple[str, int]] = []  # For each ancestor: what stands before its inputs, and how many levels.
    for index, depth in enumerate(depths):
        del indents[depth:]
        indent, levels = indents[-1] if indents else ("", 0)
        is_only = depth == 0 or (is_last[index] and depths[index - 1] < depth)
        if is_only and (compact or depth == 0):
            first = indent + (f"[{levels}] " if levels > _MOST_LEVELS else "")
        elif levels >= _MOST_LEVELS:
            levels += 1
            first = f"{indent}[{levels}]{'`-' if is_last[index] else '+-'} "
        else:
            first = indent + ("`- " if is_last[index] else "+- ")
            indent, levels = indent + ("   " if is_last[index] else "|  "), levels + 1
        indents.append((indent, levels))
        has_inputs = index + 1 < len(depths) and depths[index + 1] > depth
        drawn.append(Branch(first, indent + ("|   " if has_inputs else "    ")))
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


def paragraph(sentences: Iterable[str]) -> list[str]:
    text = " ".join(sentences)
    return wrap(text) if text else []


def printable(text: str) -> str:
    """For file names and other text that did not pass through the reader."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
