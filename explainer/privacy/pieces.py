"""Tell the pieces of SQL text apart by whether they can be data, and say if the text's quoting can be trusted."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from explainer.dialects.vocabulary import Dialect
from explainer.sql.keywords import CONTEXTUAL, FUNCTIONS, RESERVED
from explainer.sql.lexer import TOKEN
from explainer.sql.nesting import SET_OPERATORS

_SYMBOLS = frozenset("()[],.;:?=<>!+-*/|%^~")
# What takes a quote's place when text is escaped, encoded, or typed in a word processor.
_DISGUISED_QUOTE = re.compile(r"\\(?![A-Z][A-Z0-9]*\.\$|:)|%[0-9A-Fa-f]{2}|\*/|\w\?|[\u02b0-\u02ff]|;\s*\S")
# A literal that holds a condition, or ends as code does before a literal, is the gap between two of them.
_LOOKS_LIKE_CODE = re.compile(
    r"""(?: [=(,|] | \s[<>]+ | \b(?:LIKE|IN|THEN|ELSE|AND|BETWEEN|WHEN) ) \s{0,9}'\Z
      | \s(?:AND|OR)\s [\w."()]{1,99} \s (?:[=<>]|LIKE|IN\b|BETWEEN)""",
    re.I | re.X,
)
_STRING_PREFIX = re.compile(r"[NXGU]|[GUBN]X|_[A-Z][A-Z0-9]+", re.I)
_NUMBERED_MARKER = re.compile(r"\?v\d+|:H[VI]?\d+")
_BEFORE_A_VALUE = frozenset({"=", "<", ">", "|", "LIKE", "THEN", "ELSE", "BETWEEN", "ESCAPE"})
_BEFORE_AN_OPERAND = frozenset({*",(=<>+-*/|", "SELECT", "DISTINCT", "WHERE", "AND", "OR", "BY", "ON", "HAVING", "SET"})
_AFTER_AN_OPERAND = frozenset({"", *",);=<>+-*/|", *RESERVED - {"ONLY"}})
_KEYWORD_FUNCTIONS = frozenset({"CAST", "XMLCAST", "EXTRACT", "TRIM", "STRIP", "DATEDIFF"})
_REGISTERS = frozenset({"USER", "SYSDATE"})
_ENDS_ORDER = frozenset(
    {"FETCH", "LIMIT", "FOR", "WITH", "HAVING", "OFFSET", "OPTIMIZE", "ROWS", "RANGE", "VALUES", "INTO", "SET", ";"}
    | SET_OPERATORS
)
_MOST_ITEMS = 999  # Where the text does not show how many a query has.
_XQUERY_SIGN = re.compile(r"\bDB2 - FN :|^(?:FOR|LET) \$")
_XQUERY_WORDS = re.compile(
    r"XQUERY|DB2|FN|XS|XMLCOLUMN|SQLQUERY|DECLARE|DEFAULT|ELEMENT|NAMESPACE|FOR|LET|IN|WHERE|ORDER|BY|RETURN|AND|OR"
)


class Nature(Enum):
    LITERAL = auto()
    COMMENT = auto()
    SYNTAX = auto()  # A keyword, a symbol, the position of an ORDER BY item, or one of the engine's own names.
    CONTEXTUAL = auto()  # A keyword, unless the plan has a column of that name.
    NAME = auto()
    DOUBTFUL = auto()  # A bare name where a value could stand.
    STRANGE = auto()  # A character that SQL has no use for.


class Piece(NamedTuple):
    nature: Nature
    text: str
    start: int

    @property
    def name(self) -> str:
        """As the catalog spells it."""
        return self.text[1:-1] if self.text[0] == '"' else self.text.upper()


class Pieces(NamedTuple):
    all: tuple[Piece, ...]
    # Whether the quotes pair up as they were written. If not, literals and code may have changed places anywhere.
    is_sound: bool


class _Bracket(NamedTuple):
    holds_values: bool = False
    is_ordering: bool = False
    is_parameter: bool = False
    holds_keywords: bool = False  # Such as a cast's type.
    is_selecting: bool = False
    items: int = 0  # Of its query's select list: the highest number that can be a position.


@lru_cache(maxsize=512)
def pieces_of(text: str, dialect: Dialect) -> Pieces:
    matches = list(TOKEN.finditer(text))
    code = [match for match in matches if match.lastgroup != "comment"]
    words = ["", "", *(match[0].upper() for match in code), ""]
    natures: dict[int, Nature] = {}
    brackets = [_Bracket()]
    is_value = is_column = False
    # Of a whole statement, the words that can be a table's name or alias.
    declared = {word for word, after in pairwise(words) if after != "."} if "FROM" in words else None
    if "XQUERY" in words[2:6] or _XQUERY_SIGN.search(" ".join(word for word in words if word[:1] not in "'\"")):
        return Pieces(tuple(map(_xquery_piece, matches)), False)
    for index, match in enumerate(code):
        before_that, before, word, after = words[index : index + 4]
        # A value that has lost its quotes can go on through signs, as a pattern or an address does.
        goes_on = is_value and (before in ("%", "-", ".") or (word in "%-." and match.start() == code[index - 1].end()))
        is_call = is_value and word == "("
        is_value = before in _BEFORE_A_VALUE or (brackets[-1].holds_values and before in "(,") or goes_on
        is_value |= before == "WHEN" and after == "THEN"
        is_value |= before == "AND" and "BETWEEN" in words[max(index - 2, 0) : index + 1]
        nature = _nature(match, before, after, brackets[-1], is_value, dialect)
        if nature is Nature.NAME and is_value and "." in (before, after):
            if before != ".":
                is_column = declared is None or _qualifier(words, index + 2) in declared
            nature = nature if is_column else Nature.DOUBTFUL
        natures[match.start()] = nature
        if word in ("(", "["):
            holds_values = before in ("IN", "VALUES") or (before == "," and before_that == ")") or is_value or is_call
            is_parameter = before == "%" or brackets[-1].is_parameter
            brackets.append(_Bracket(holds_values, False, is_parameter, before in _KEYWORD_FUNCTIONS))
        elif word in (")", "]") and brackets[1:]:
            inner = brackets.pop()
            if inner.items and not brackets[-1].items:  # (SELECT ...) ORDER BY 1
                brackets[-1] = brackets[-1]._replace(items=inner.items)
        elif (before, word) in (("DISTINCT", "FROM"), ("VALUE", "FOR"), ("NEXTVAL", "FOR")):
            pass  # These start no clause.
        elif word in ("SELECT", "FROM", "BY") or word in _ENDS_ORDER:
            has_positions = word == "BY" and (before == "ORDER" or (before == "GROUP" and dialect.groups_by_position))
            items = {"SELECT": 1, "VALUES": _MOST_ITEMS}.get(word, brackets[-1].items)
            brackets[-1] = brackets[-1]._replace(
                holds_values=False, is_ordering=has_positions, is_selecting=word == "SELECT", items=items
            )
        elif brackets[-1].is_selecting and (word == "," or (word == "*" and after in (",", "FROM"))):
            brackets[-1] = brackets[-1]._replace(items=brackets[-1].items + (1 if word == "," else _MOST_ITEMS))
    pieces = tuple(Piece(natures.get(match.start(), Nature.COMMENT), match[0], match.start()) for match in matches)
    return Pieces(pieces, _is_sound(pieces))


def _qualifier(words: list[str], start: int) -> str:
    """The last part but one of the dotted name that starts here."""
    while words[start + 3 : start + 4] == ["."]:
        start += 2
    return words[start]


def _xquery_piece(match: re.Match[str]) -> Piece:
    """Its strings take either quote, and any word can be an element's text. So no name counts unless it is known."""
    natures = {"comment": Nature.COMMENT, "symbol": Nature.SYNTAX if match[0].isascii() else Nature.STRANGE}
    if match.lastgroup == "word":
        return Piece(
            Nature.SYNTAX if _XQUERY_WORDS.fullmatch(match[0].upper()) else Nature.NAME, match[0], match.start()
        )
    return Piece(natures.get(match.lastgroup or "", Nature.LITERAL), match[0], match.start())


def _nature(
    match: re.Match[str], before: str, after: str, bracket: _Bracket, is_value: bool, dialect: Dialect
) -> Nature:
    word = match[0].upper()
    if match.lastgroup == "symbol":
        return Nature.SYNTAX if word in _SYMBOLS or word == "\\" else Nature.STRANGE
    if match.lastgroup == "number":
        is_item = before in ("BY", ",") and (
            after in ("", ",", ")", ";", "ASC", "DESC", "NULLS", "ORDER") or after in _ENDS_ORDER
        )
        is_small = word.isdecimal() and len(word) <= 3
        is_position = is_small and bracket.is_ordering and is_item and 0 < int(word) <= bracket.items
        return Nature.SYNTAX if is_position or (is_small and before in dialect.words_before_counts) else Nature.LITERAL
    if match.lastgroup == "string":
        return Nature.LITERAL
    if "$$" in word:
        return Nature.STRANGE  # Other databases' quotes.
    is_alias = (after == "." and before != ".") or (before == "AS" and not bracket.is_selecting)
    if is_alias and dialect.numbered_alias and dialect.numbered_alias.fullmatch(match[0]):
        return Nature.SYNTAX
    is_marker = _NUMBERED_MARKER.fullmatch(before + match[0])
    if is_marker or dialect.own_name.fullmatch(match[0]) or (after[:1] == "'" and _STRING_PREFIX.fullmatch(word)):
        return Nature.SYNTAX
    if "." in (before, after):
        return Nature.NAME
    if word in RESERVED or (after == "(" and word in FUNCTIONS) or (before == "<" and word in ("MIN", "MAX")):
        return Nature.SYNTAX
    if word in CONTEXTUAL or word in dialect.own_words:
        follows_value = before[:1].isdigit() or before[:1] in ("'", "?", "[")
        is_placed = follows_value or before in ("CURRENT", "FETCH", "NULLS") or after[:1] in ("'", "?", "(")
        if is_placed:
            return Nature.SYNTAX
        is_operand = (before in _BEFORE_AN_OPERAND or before == "AS") and after in _AFTER_AN_OPERAND
        if not is_operand or bracket.holds_keywords or word in _REGISTERS or word in dialect.own_words:
            return Nature.CONTEXTUAL
    if bracket.is_parameter:
        return Nature.LITERAL
    return Nature.DOUBTFUL if is_value and after != "(" else Nature.NAME


def _is_sound(pieces: tuple[Piece, ...]) -> bool:
    operands = 0  # Names and literals in a row, with no operator or keyword between them.
    previous = Piece(Nature.SYNTAX, "(", 0)
    code = []
    for piece in pieces:
        is_string = piece.nature is Nature.LITERAL and piece.text[0] == "'"
        if piece.nature is Nature.STRANGE or (is_string and not _is_whole_literal(piece.text)):
            return False
        if piece.nature is Nature.COMMENT:
            if "/*" in piece.text[2:] and piece.text[0] == "/":
                return False
            continue
        if piece.start > previous.start + len(previous.text):
            code.append(" ")
        code.append("0 " if piece.text[0] in "'\"" else piece.text)
        operands = operands + 1 if piece.nature in (Nature.NAME, Nature.DOUBTFUL, Nature.LITERAL) else 0
        # Two in a row are a name and its alias, unless one of them is a value.
        has_value = is_string or previous.nature is Nature.DOUBTFUL or previous.text[0] == "'"
        if operands > 2 or (operands == 2 and has_value) or (previous.text[0], piece.text) == ("'", "("):
            return False
        previous = piece
    return not _DISGUISED_QUOTE.search("".join(code))


def _is_whole_literal(literal: str) -> bool:
    is_closed = literal.count("'") % 2 == 0 and not literal.endswith("\\'")
    return is_closed and "\n" not in literal and not (len(literal) > 5 and _LOOKS_LIKE_CODE.search(literal))
