"""A FROM clause: what it reads, on which conditions, and where an outer join supplies nulls."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from explainer.sql.nesting import Pieces, word_at

_OUTER = frozenset({"LEFT", "RIGHT", "FULL"})
_JOIN_WORDS = _OUTER | {"INNER", "OUTER", "CROSS", "NATURAL"}


class FromPart(NamedTuple):
    """A table with its alias, or the condition of an ON."""

    pieces: Pieces
    is_condition: bool
    # An outer join can give rows that hold no row of this table, or of which this condition is not true.
    is_optional: bool = False


class _Join(NamedTuple):
    words: frozenset[str]
    left: int  # Where each operand starts among the parts.
    right: int


@dataclass(slots=True)
class _Level:
    """The whole clause, or the joins inside one pair of brackets."""

    pieces: Pieces
    operand: int = 0
    position: int = 0
    open_joins: list[_Join] = field(default_factory=list)


def from_parts(pieces: Pieces) -> list[FromPart]:
    parts: list[FromPart] = []
    optional: list[range] = []
    levels = [_Level(pieces)]
    while levels:
        level = levels[-1]
        opener, words, run = _next_run(level)
        if opener in (",", None):
            while level.open_joins:
                optional += _optional_parts(level.open_joins.pop(), len(parts))
            level.operand = len(parts)
        if opener is None:
            levels.pop()
        elif opener in ("ON", "USING"):
            join = level.open_joins.pop() if level.open_joins else _Join(frozenset(), level.operand, len(parts))
            optional += _optional_parts(join, len(parts))
            level.operand = join.left
            if opener == "ON":
                parts.append(FromPart(run, True, bool(join.words & _OUTER)))
        elif run:
            if opener == "JOIN" and (words & _OUTER or not words & {"CROSS", "NATURAL"}):
                level.open_joins.append(_Join(words, level.operand, len(parts)))
                level.operand = len(parts)
            if run[0].inside and not run[0].is_query:
                levels.append(_Level(run[0].inside, len(parts)))
            else:
                parts.append(FromPart(run, False))
    return _mark(parts, optional)


def _next_run(level: _Level) -> tuple[str | None, frozenset[str], Pieces]:
    """The next comma, JOIN, ON or USING (None at the end), the words before a JOIN, and the pieces that follow."""
    pieces, start = level.pieces, level.position
    if start >= len(pieces):
        return None, frozenset(), []
    while word_at(pieces, start) in _JOIN_WORDS:
        start += 1
    words = frozenset(piece.text for piece in pieces[level.position : start])
    opener = word_at(pieces, start) if _ends_run(pieces, start) else ""
    end = start = start + bool(opener)
    while end < len(pieces) and not _ends_run(pieces, end):
        end += 1
    level.position = end
    return opener, words, pieces[start:end]


def _ends_run(pieces: Pieces, index: int) -> bool:
    word, after = word_at(pieces, index), word_at(pieces, index + 1)
    return word in (",", "JOIN", "ON", "USING") or (word in _JOIN_WORDS and (after == "JOIN" or after in _JOIN_WORDS))


def _optional_parts(join: _Join, end: int) -> list[range]:
    sides = {"LEFT": range(join.right, end), "RIGHT": range(join.left, join.right), "FULL": range(join.left, end)}
    return [sides[word] for word in join.words & _OUTER]


def _mark(parts: list[FromPart], optional: list[range]) -> list[FromPart]:
    steps = [0] * (len(parts) + 1)
    for span in optional:
        steps[span.start] += 1
        steps[span.stop] -= 1
    covered = accumulate(steps)
    return [part._replace(is_optional=True) if count else part for part, count in zip(parts, covered, strict=False)]
