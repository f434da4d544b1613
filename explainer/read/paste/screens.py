"""Undo what pagers, printers and terminal clients add: prompts, footers and box drawing."""

import re

# A pager wipes its prompt with blanks, and goes on in the same line.
_MORE = re.compile(r"(?<![^\n])-- ?More ?--(?: ?\(\d+%\))?(?:[\r\x08]+ +[\r\x08]+(?!\n))?", re.I)
_MARGIN = r"(?:(?!--)[\w \t.,:/()|-]){0,100}?"
_FURNITURE = re.compile(
    rf"""[ \t]*+(?:
        : | \(END\) | --\ ?More\ ?--(?:\ ?\(\d+%\))? | lines\ \d+-\d+\S*(?:\ \d+%|\ \(END\))?
      | Press\ (?:any\ key|<?(?:enter|return|space)>?)\ [\w ,]*\.*(?:\ \.)*
      | -\ \d+\ - | [-\[ ]*+Page:?\ +\d+[-\] ]*+ | {_MARGIN}\bPage\ +\d+\ *(?:of|/)\ *\d+{_MARGIN}
    )[ \t]*+""",
    re.X | re.I,
)
_FURNITURE_HINT = re.compile(r"(?:age|AGE):? +\d|More|MORE|END\)|lines \d|Press |- \d+ -|:(?<![\w)]:)")
_LONGEST_FURNITURE = 240
_BOX = re.compile("[\u2500-\u257f]")
_STROKES = {"─━╌╍┄┅┈┉": "-", "│┃║": "|", "┌┏╭": "/", "┐┓╮": "\\", "┴┻┬┳┼╋": "+", "═": "="}
_ASCII = str.maketrans({stroke: plain for strokes, plain in _STROKES.items() for stroke in strokes})


def strip_prompts(text: str) -> str:
    text = text.replace("\n\f", "\n")
    return _MORE.sub("", text) if "More" in text else text


def strip_furniture(lines: list[str]) -> list[str]:
    return [
        "" if len(line) < _LONGEST_FURNITURE and _FURNITURE_HINT.search(line) and _FURNITURE.fullmatch(line) else line
        for line in lines
    ]


def redraw_boxes(line: str) -> str:
    if line.isascii() or "'" in line or '"' in line or not _BOX.search(line):
        return line
    # Only a listing's heading is drawn with =.
    return line.translate(_ASCII) if "SEQ_NO" in line else line.replace("═", "-").translate(_ASCII)
