"""The clauses of one query block, the items of its lists, and the parts of its FROM."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from explainer.sql.building import column_named
from explainer.sql.nesting import Pieces, find, split, word_at

# A word that can also be a name, or stand inside a clause, starts one only before these.
_STARTS_BEFORE = {
    "GROUP": {"BY"},
    "ORDER": {"BY"},
    "SEQUENCE": {"BY"},
    "CONNECT": {"BY"},
    "START": {"WITH"},
    "FETCH": {"FIRST", "NEXT", "APPROX", "EXACT"},
    "FOR": {"UPDATE", "READ", "FETCH", "BROWSE", "STABLE", "REPEATABLE", "SERIALIZABLE", "SKIP"},
    "OPTIMIZE": {"FOR"},
    "WITH": {"UR", "CS", "RS", "RR"},
    "SKIP": {"LOCKED", "CONFLICT"},
    "READ": {"UNCOMMITTED", "COMMITTED"},
    "BROWSE": {"ACCESS"},
    "SERIALIZABLE": {"ACCESS"},
    "IN": {"SHARE", "EXCLUSIVE"},
}
_STARTS_BEFORE_COUNT = frozenset({"LIMIT", "OFFSET", "QUERYNO"})
_ALWAYS_STARTS = frozenset({"WHERE", "HAVING", "INTO", "TRANSPOSE"})
_BEFORE_OPERAND = frozenset({"AND", "OR", "NOT", "IS", "LIKE", "ESCAPE", "CONCAT", "CURRENT", "FOR", "TO"})
_UNITS = frozenset({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "MICROSECOND"})


class SelectItem(NamedTuple):
    name: str | None
    pieces: Pieces

    @property
    def is_star(self) -> bool:
        return word_at(self.pieces, 0).endswith("*")


def split_clauses(pieces: Pieces) -> dict[str, Pieces]:
    """Each clause under its first word, and what comes before them all under the empty word."""
    current: Pieces = []
    clauses = {"": current}
    for index, piece in enumerate(pieces):
        if _starts_clause(piece.text, word_at(pieces, index - 1), word_at(pieces, index + 1)):
            current = clauses.setdefault(piece.text, [])
        elif current or piece.text != "BY":
            current.append(piece)
    return clauses


def _starts_clause(word: str, before: str, after: str) -> bool:
    if word == "FROM":
        return before != "DISTINCT"
    if word in _STARTS_BEFORE_COUNT:
        return after[:1].isdigit() or after.startswith(("?", ":"))
    return word in _ALWAYS_STARTS or after in _STARTS_BEFORE.get(word, ())


def select_items(pieces: Pieces) -> list[SelectItem]:
    """The list that follows the word SELECT."""
    if word_at(pieces, 0) == "[":
        pieces = pieces[find(pieces, ("]",)) + 1 :]
    if word_at(pieces, 0) in ("ALL", "DISTINCT"):
        pieces = pieces[1:]
    return [_select_item(item) for item in split(pieces) if item]


def _select_item(pieces: Pieces) -> SelectItem:
    name = column_named(pieces[-1].text).name if pieces[-1].is_name else None
    if name is None or len(pieces) == 1:
        return SelectItem(name, pieces)
    if pieces[-2].text == "AS":
        return SelectItem(name, pieces[:-2])
    return SelectItem(name, pieces[:-1]) if _ends_in_alias(pieces) else SelectItem(None, pieces)


def _ends_in_alias(pieces: Pieces) -> bool:
    before, last = pieces[-2].text, pieces[-1].text
    is_symbol = len(before) == 1 and not before.isalnum() and before not in "(?"
    is_duration = last.removesuffix("S") in _UNITS and find(pieces, ("+", "-", "INTERVAL")) < len(pieces)
    return not (is_symbol or is_duration or before in _BEFORE_OPERAND or last in ("END", "NULL"))


_OUTER = frozenset({"LEFT", "RIGHT", "FULL"})
_JOIN_WORDS = _OUTER | {"INNER", "OUTER", "CROSS", "NATURAL"}


class FromPart(NamedTuple):
    """A table with its alias, or the condition of an ON."""

    pieces: Pieces
    is_condition: bool
    # An outer join can give rows that hold no row of this table, or of which this condition is not true.
    is_optional: bool = False


class _OpenJoin(NamedTuple):
    words: frozenset[str]
    left: int  # Where each operand starts among the parts.
    right: int


@dataclass(slots=True, eq=False, repr=False)
class _JoinLevel:
    """The whole clause, or the joins inside one pair of brackets."""

    pieces: Pieces
    operand: int = 0
    position: int = 0
    open_joins: list[_OpenJoin] = field(default_factory=list)


def from_parts(pieces: Pieces) -> list[FromPart]:
    parts: list[FromPart] = []
    optional: list[range] = []
    levels = [_JoinLevel(pieces)]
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
            join = level.open_joins.pop() if level.open_joins else _OpenJoin(frozenset(), level.operand, len(parts))
            optional += _optional_parts(join, len(parts))
            level.operand = join.left
            if opener == "ON":
                parts.append(FromPart(run, True, bool(join.words & _OUTER)))
        elif run:
            if opener == "JOIN" and (words & _OUTER or not words & {"CROSS", "NATURAL"}):
                level.open_joins.append(_OpenJoin(words, level.operand, len(parts)))
                level.operand = len(parts)
            if run[0].inside and not run[0].is_query:
                levels.append(_JoinLevel(run[0].inside, len(parts)))
            else:
                parts.append(FromPart(run, False))
    return _mark(parts, optional)


def _next_run(level: _JoinLevel) -> tuple[str | None, frozenset[str], Pieces]:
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


def _optional_parts(join: _OpenJoin, end: int) -> list[range]:
    sides = {"LEFT": range(join.right, end), "RIGHT": range(join.left, join.right), "FULL": range(join.left, end)}
    return [sides[word] for word in join.words & _OUTER]


def _mark(parts: list[FromPart], optional: list[range]) -> list[FromPart]:
    steps = [0] * (len(parts) + 1)
    for span in optional:
        steps[span.start] += 1
        steps[span.stop] -= 1
    covered = accumulate(steps)
    return [part._replace(is_optional=True) if count else part for part, count in zip(parts, covered, strict=False)]
