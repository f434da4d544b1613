"""Turn tabs back into the blanks that they stand for."""

import re
from collections.abc import Callable
from functools import partial
from operator import methodcaller

# Editors put a tab for the blanks up to a tab stop; search and replace puts one for a fixed number.
_EXPANSIONS: list[Callable[[str], str]] = [
    *(methodcaller("expandtabs", width) for width in (8, 4, 2)),
    *(methodcaller("replace", "\t", " " * width) for width in (8, 4, 2)),
]
_JOINTS_OVER_FIGURES = r"\n([ \t]*+[|/+][|/+\\ \t-]*+)(?<=[|\\+])(?=\n(.+))"
# Where the figure under each end of a joint stands.
_OFFSETS = {"|": 0, "/": -2, "\\": 2}


def expand_tabs(text: str) -> str:
    """Only a graph depends on the width of a tab, so take the one that puts its joints over its figures."""
    if "\t" not in text:
        return text
    found = re.findall(_JOINTS_OVER_FIGURES, text)
    pairs = [pair for pair in found if "\t" in pair[0] + pair[1]]
    return max(_EXPANSIONS, key=partial(_alignment, pairs))(text)


def _alignment(pairs: list[tuple[str, str]], expand: Callable[[str], str]) -> int:
    score = 0
    for joints, figures in pairs:
        axes = {word.start() + len(word[0]) // 2 - 1 for word in re.finditer(r"\S+", expand(figures))}
        ends = re.finditer(r"[|/\\+]", expand(joints))
        score += sum(end.start() + _OFFSETS.get(end[0], 0) in axes for end in ends)
    return score
