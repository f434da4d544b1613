"""Undo what terminals do: prompts, page footers, box drawing and tabs."""

import re
from collections.abc import Callable
from functools import partial
from operator import methodcaller

from explainer.read.page import lines_matching

# A pager wipes its prompt with blanks, and goes on in the same line.
_MORE = r"(?i)(?<![^\n])-- ?More ?--(?: ?\(\d+%\))?(?:[\r\x08]+ +[\r\x08]+(?!\n))?"
_MARGIN = r"(?:(?!--)[\w \t.,:/()|-]){0,100}?"
_PROMPT_OR_FOOTER = rf"""(?xi)[ \t]*+(?:
        : | \(END\) | --\ ?More\ ?--(?:\ ?\(\d+%\))? | lines\ \d+-\d+\S*(?:\ \d+%|\ \(END\))?
      | Press\ (?:any\ key|<?(?:enter|return|space)>?)\ [\w ,]*\.*(?:\ \.)*
      | -\ \d+\ - | [-\[ ]*+Page:?\ +\d+[-\] ]*+ | {_MARGIN}\bPage\ +\d+\ *(?:of|/)\ *\d+{_MARGIN}
    )[ \t]*+"""
_PROMPT_OR_FOOTER_HINTS = (
    r"age:? +\d",
    "AGE",
    "More",
    "MORE",
    r"END\)",
    r"lines \d",
    "Press ",
    r"- \d+ -",
    r":(?<!\S:)(?<!\w :)[ \t]*+(?!.)",
)
_LONGEST_FOOTER = 240
BOX_DRAWING = "\u2500-\u257f"
_STROKES = {"─━╌╍┄┅┈┉": "-", "│┃║": "|", "┌┏╭": "/", "┐┓╮": "\\", "┴┻┬┳┼╋": "+", "═": "="}
_ASCII = str.maketrans({stroke: plain for strokes, plain in _STROKES.items() for stroke in strokes})


def strip_prompts(text: str) -> str:
    text = text.replace("\n\f", "\n") if "\f" in text else text
    return re.sub(_MORE, "", text) if "More" in text else text


def prompts_and_footers(text: str) -> set[str]:
    hinted = lines_matching(text, *_PROMPT_OR_FOOTER_HINTS)
    return {line for line in hinted if len(line) < _LONGEST_FOOTER and re.fullmatch(_PROMPT_OR_FOOTER, line)}


def redraw_boxes(line: str) -> str:
    if line.isascii() or "'" in line or '"' in line or not re.search(f"[{BOX_DRAWING}]", line):
        return line
    # Only a listing's heading is drawn with =.
    return line.translate(_ASCII) if "SEQ_NO" in line else line.replace("═", "-").translate(_ASCII)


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
