"""The clauses of one query block, and the items of its lists."""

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
    "FETCH": {"FIRST", "NEXT"},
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


def order_item(pieces: Pieces) -> tuple[Pieces, bool]:
    """An item of ORDER BY without its direction, and whether that is descending."""
    if word_at(pieces, len(pieces) - 2) == "NULLS":
        pieces = pieces[:-2]
    direction = word_at(pieces, len(pieces) - 1)
    if len(pieces) > 1 and direction in ("ASC", "ASCENDING", "DESC", "DESCENDING"):
        return pieces[:-1], direction.startswith("DESC")
    return pieces, False
