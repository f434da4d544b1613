"""SQL as words and brackets: enough to cut it into clauses, lists and conjuncts without understanding them."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from explainer.sql.lexer import tokens

QUERY_WORDS = frozenset({"SELECT", "SEL", "VALUES", "TABLE"})
CHANGE_WORDS = frozenset({"INSERT", "UPDATE", "DELETE", "MERGE", "UPSERT", "LOAD"})
SET_OPERATORS = frozenset({"UNION", "EXCEPT", "INTERSECT", "MINUS"})
_AFTER_QUERY = SET_OPERATORS | {"", "ORDER", "FETCH", "LIMIT"}
_NAME_PART = re.compile(r'(?:"[^"]*"|[^."])+')


@dataclass(slots=True, eq=False, repr=False)
class Piece:
    """A token, a dotted name, or a pair of brackets, whose text is `(`. Unquoted words are in capitals."""

    text: str
    start: int
    end: int
    is_name: bool = False
    inside: "list[Piece] | None" = None
    is_closed: bool = False
    is_query: bool = False


Pieces = list[Piece]


def name_parts(text: str) -> list[str]:
    """The parts of a dotted name, with their quotes."""
    return _NAME_PART.findall(text) or [text]


def nest(text: str) -> Pieces:
    outermost: Pieces = []
    current = outermost
    enclosing: list[Pieces] = []
    for piece in _flat(text):
        if piece.text == ")" and enclosing:
            current = enclosing.pop()
            _end_brackets(current[-1], piece.end, is_closed=True)
            continue
        current.append(piece)
        if piece.text == "(":
            enclosing.append(current)
            current = piece.inside = []
    for pieces in reversed(enclosing):
        _end_brackets(pieces[-1], len(text), is_closed=False)
    return outermost


def _flat(text: str) -> Iterator[Piece]:
    """A dotted name or a named parameter is one piece, so that no part of it passes for a keyword."""
    parts: list[str] = []
    start = end = 0
    is_name = False
    for token in tokens(text):
        word = token[0].upper() if token.lastgroup == "word" else token[0]
        names = token.lastgroup in ("word", "quoted")
        last = parts[-1] if parts else ""
        continues_name = is_name and (word == "." or (last == "." and (names or word == "*")))
        follows_prefix = names and token.start() == end and last in (":", "?", "\\")
        if not (continues_name or follows_prefix):
            if parts:
                yield Piece("".join(parts), start, end, is_name)
            parts, start, is_name = [], token.start(), names or word == "\\"
        parts.append(word)
        end = token.end()
    if parts:
        yield Piece("".join(parts), start, end, is_name)


def _end_brackets(brackets: Piece, end: int, is_closed: bool) -> None:
    brackets.end, brackets.is_closed = end, is_closed
    if inside := brackets.inside:
        first, second = inside[0], word_at(inside, 1)
        # INSERT( and TABLE( are functions, and SEL or LOAD before an operator is a column.
        brackets.is_query = (
            first.text in ("SELECT", "VALUES", "WITH")
            or (first.text in QUERY_WORDS | CHANGE_WORDS and len(inside) > 1 and inside[1].is_name)
            or (first.is_query and second in _AFTER_QUERY)
        )


def word_at(pieces: Pieces, index: int) -> str:
    return pieces[index].text if 0 <= index < len(pieces) else ""


def find(pieces: Pieces, words: Container[str], start: int = 0) -> int:
    """Where one of the words first stands outside brackets, or else the end."""
    return next((i for i in range(start, len(pieces)) if pieces[i].text in words), len(pieces))


def split(pieces: Pieces, separators: Container[str] = (",",)) -> list[Pieces]:
    parts: list[Pieces] = [[]]
    for piece in pieces:
        if piece.text in separators:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def unwrap(pieces: Pieces) -> Pieces:
    """Without the brackets around the whole, but for those that make a subquery or a row."""
    while len(pieces) == 1 and pieces[0].is_closed and not pieces[0].is_query and (inside := pieces[0].inside):
        if find(inside, (",",)) < len(inside):
            break
        pieces = inside
    return pieces


def split_conjuncts(pieces: Pieces) -> Iterator[Pieces]:
    """The conditions that only AND, or the commas of a list, join."""
    pending = split(pieces)[::-1]
    while pending:
        parts = _split_at_and(unwrap(pending.pop()))
        if len(parts) > 1:
            pending += reversed(parts)
        elif parts[0]:
            yield parts[0]


def _split_at_and(pieces: Pieces) -> list[Pieces]:
    parts: list[Pieces] = [[]]
    open_cases = 0
    in_between = False
    for index, piece in enumerate(pieces):
        if piece.text == "CASE":
            # Trafodion prints a CASE as a function, which has no END.
            arguments = pieces[index + 1].inside if index + 1 < len(pieces) else None
            open_cases += word_at(arguments or [], 0) != "IF_THEN_ELSE"
        elif open_cases:
            open_cases -= piece.text == "END"
        elif piece.text == "OR":
            return [pieces]
        elif piece.text == "AND" and not in_between:
            parts.append([])
            continue
        elif piece.text in ("AND", "BETWEEN"):
            in_between = piece.text == "BETWEEN"
        parts[-1].append(piece)
    return parts


def subqueries(pieces: Pieces) -> Iterator[Piece]:
    """The bracketed queries, but not those inside another."""
    pending = pieces[::-1]
    while pending:
        piece = pending.pop()
        if piece.is_query:
            yield piece
        elif piece.inside:
            pending += reversed(piece.inside)


def folded_text(pieces: Pieces, subquery_levels: int = 1) -> str:
    """In capitals and without comments. Deeper subqueries are left out, so that none is read again and again."""
    words: list[str] = []
    end = pieces[0].start if pieces else 0
    pending = [(piece, 0) for piece in reversed(pieces)]
    while pending:
        piece, level = pending.pop()
        words.append(f" {piece.text}" if piece.start > end else piece.text)
        end = piece.end
        if piece.is_query and level == subquery_levels:
            words.append("SELECT ...)")
        elif piece.inside is not None:
            end = piece.start + 1
            if piece.is_closed:
                pending.append((Piece(")", piece.end - 1, piece.end), level))
            pending += ((inner, level + piece.is_query) for inner in reversed(piece.inside))
    return "".join(words)
