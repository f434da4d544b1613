"""A listing's field as lines: the key, its filler, and the value wrapped so that it can be joined again."""

import re
from collections.abc import Iterator

from explainer.dialects.neoview.fields import LONG_KEYS

_VALUE_COLUMN, _WRAP_COLUMN, _WIDTH = 27, 29, 79
_KEY_WIDTH = 23
# A piece of this length whose end has neither a comma nor a blank is joined to the next without a blank.
_FULL_PIECE, _BREAK_ZONE = 50, 28
_NUMBER = re.compile(r"(-?[\d,]+|#+)(?:\.\d+)?")
_WORD = re.compile(r"[A-Za-z_][\w()/]*")


def field_lines(key: str, value: str, indent: str = "") -> Iterator[str]:
    number = _NUMBER.fullmatch(value)
    # A number has its last whole digit where a text starts.
    column = _VALUE_COLUMN - (len(number[1]) - 1 if number else 0)
    first, *others = _pieces(value, at_blanks=True)
    yield (_label(indent, key[:_KEY_WIDTH] if key in LONG_KEYS else key, column) + first).rstrip()
    yield from (" " * _WRAP_COLUMN + piece for piece in others)


def statement_lines(statement: str, keep_lines: bool) -> Iterator[str]:
    """A break at a blank reads back as a line's end, so a statement that was wrapped once keeps its lines."""
    pieces: list[str] = []
    for line in statement.split("\n"):
        if pieces and _runs_on(pieces[-1]):
            line = f"{pieces.pop()} {line}"
        pieces += _pieces(line, at_blanks=not keep_lines)
    yield _label("", "STATEMENT", _VALUE_COLUMN) + pieces[0]
    yield from (" " * _WRAP_COLUMN + piece for piece in pieces[1:])


def _label(indent: str, key: str, column: int) -> str:
    dots = column - len(indent + key) - 2
    if dots < 3 and _WORD.fullmatch(key) and (indent or len(key) >= 16):
        return f"{indent}{key}  ".ljust(column)
    return f"{indent}{key} {'.' * max(dots, 3)} "


def _runs_on(piece: str) -> bool:
    return len(piece) >= _FULL_PIECE and not {" ", ","} & set(piece[-_BREAK_ZONE:])


def _pieces(text: str, at_blanks: bool) -> list[str]:
    pieces = []
    start, room = 0, _WIDTH - _VALUE_COLUMN
    while len(text) - start > room and (end := _break(text, start, start + room, at_blanks)):
        pieces.append(text[start:end])
        start, room = end + (text[end] == " "), _WIDTH - _WRAP_COLUMN
    return [*pieces, text[start:]]


def _break(text: str, start: int, limit: int, at_blanks: bool) -> int | None:
    """The best place up to `limit`, or else the first one after it, where a break loses and adds nothing."""

    def is_safe(end: int) -> bool:
        runs_on = _runs_on(text[max(start, end - _FULL_PIECE) : end])
        if text[end] == " ":
            return at_blanks and not runs_on and " " not in (text[end - 1], text[end + 1 : end + 2] or " ")
        return runs_on

    safe = [end for end in range(limit, start, -1) if is_safe(end)]
    after_commas = (end for end in safe if text[end - 1] == "," and end > limit - _BREAK_ZONE)
    if safe:
        return next(after_commas, safe[0])
    return next((end for end in range(limit + 1, len(text)) if is_safe(end)), None)
