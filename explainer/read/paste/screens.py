"""Undo what pagers, printers and terminal clients add: prompts, footers and box drawing."""

import re

from explainer.read.page import lines_matching

# A pager wipes its prompt with blanks, and goes on in the same line.
_MORE = r"(?i)(?<![^\n])-- ?More ?--(?: ?\(\d+%\))?(?:[\r\x08]+ +[\r\x08]+(?!\n))?"
_MARGIN = r"(?:(?!--)[\w \t.,:/()|-]){0,100}?"
_FURNITURE = rf"""(?xi)[ \t]*+(?:
        : | \(END\) | --\ ?More\ ?--(?:\ ?\(\d+%\))? | lines\ \d+-\d+\S*(?:\ \d+%|\ \(END\))?
      | Press\ (?:any\ key|<?(?:enter|return|space)>?)\ [\w ,]*\.*(?:\ \.)*
      | -\ \d+\ - | [-\[ ]*+Page:?\ +\d+[-\] ]*+ | {_MARGIN}\bPage\ +\d+\ *(?:of|/)\ *\d+{_MARGIN}
    )[ \t]*+"""
_FURNITURE_HINTS = (
    r"age:? +\d",
    "AGE",
    "More",
    "MORE",
    r"END\)",
    r"lines \d",
    "Press ",
    r"- \d+ -",
    r":(?<!\S:)[ \t]*+(?!.)",
)
_LONGEST_FURNITURE = 240
BOX_DRAWING = "\u2500-\u257f"
_STROKES = {"─━╌╍┄┅┈┉": "-", "│┃║": "|", "┌┏╭": "/", "┐┓╮": "\\", "┴┻┬┳┼╋": "+", "═": "="}
_ASCII = str.maketrans({stroke: plain for strokes, plain in _STROKES.items() for stroke in strokes})


def strip_prompts(text: str) -> str:
    text = text.replace("\n\f", "\n") if "\f" in text else text
    return re.sub(_MORE, "", text) if "More" in text else text


def furniture(text: str) -> set[str]:
    """The lines that are prompts and footers."""
    hinted = lines_matching(text, *_FURNITURE_HINTS)
    return {line for line in hinted if len(line) < _LONGEST_FURNITURE and re.fullmatch(_FURNITURE, line)}


def redraw_boxes(line: str) -> str:
    if line.isascii() or "'" in line or '"' in line or not re.search(f"[{BOX_DRAWING}]", line):
        return line
    # Only a listing's heading is drawn with =.
    return line.translate(_ASCII) if "SEQ_NO" in line else line.replace("═", "-").translate(_ASCII)
