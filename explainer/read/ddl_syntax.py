"""The statements that are read, and the pieces that they are parsed into."""

import re
from typing import Any, NamedTuple

from lark import Token

from explainer.ascii import printable
from explainer.ir import Key, Keys
from explainer.parsers import Builder, Parser
from explainer.sql.expressions import Column
from explainer.sql.keywords import identifier

WANTED = re.compile(
    r"""(?: CREATE \s (?:OR\sREPLACE\s)? (?:
            (?:SUMMARY\s|GLOBAL\sTEMPORARY\s)? TABLE
          | (?:(?:UNIQUE|WHERE\sNOT\sNULL|VECTOR|\w*CLUSTERED|BITMAP|TYPE\s\d)\s)* INDEX (?!\sEXTENSION\s(?!ON\b))
          | (?:LARGE\s|REGULAR\s)? TABLESPACE | ALIAS | SYNONYM | DISTINCT\sTYPE
          | DATABASE\sPARTITION\sGROUP | NODEGROUP )
      | ALTER\sTABLE | DROP\s(?:TABLE|TABLESPACES?|INDEX|ALIAS|SYNONYM) | RENAME (?!\s(?:TABLESPACE|STOGROUP)\b)
      | SET\s(?:CURRENT[\s_])?(?:SCHEMA|SQLID) )\b""",
    re.I | re.X,
)

Item = list[Any]  # Tokens, and lists of items for brackets.


class QualifiedName(NamedTuple):
    schema: str
    name: str


class _Statements(Builder):
    def name(self, parts: list[Token]) -> QualifiedName:
        return QualifiedName(plain(parts[-2]).rstrip() if parts[1:] else "", plain(parts[-1]))

    def item(self, pieces: Item) -> Item:
        return pieces

    brackets = options = item


PARSER = Parser("db2_ddl", _Statements(), "start")


def leading_name(pieces: Item) -> QualifiedName:
    if pieces[2:] and pieces[1] == ".":
        return QualifiedName(plain(pieces[0]).rstrip(), plain(pieces[2]))
    return QualifiedName("", plain(pieces[0]))


def plain(piece: Any) -> str:
    """A name as the catalog has it."""
    if isinstance(piece, list):
        return ""
    return printable(piece[1:-1].replace('""', '"') if piece.startswith('"') else piece.upper())


def word(piece: Any) -> str:
    """In capitals, with ( for a pair of brackets and " for a quoted name or a text."""
    return "(" if isinstance(piece, list) else '"' if piece[0] in "\"'" else str(piece).upper()


def words(pieces: Item) -> str:
    """One for each piece, between blanks."""
    return f" {' '.join(map(word, pieces))} "


def after(pieces: Item, phrase: str) -> Item:
    """What follows the first of these words, which are a pattern."""
    text = words(pieces)
    found = re.search(f" (?:{phrase}) ", text)
    return pieces[text.count(" ", 1, found.end()) :] if found else []


def keys_of(items: list[Item]) -> Keys:
    keys = []
    for item in filter(None, items):
        direction = word(item[-1]) if item[1:] else ""
        pieces = item[:-1] if direction in ("ASC", "DESC", "RANDOM") else item
        descending = direction == "DESC"
        name = plain(pieces[0]) if len(pieces) == 1 else ""
        keys.append(Key(identifier(name), Column(name), descending) if name else Key(_text(pieces), None, descending))
    return tuple(keys)


def _text(pieces: Item) -> str:
    """Tokens that touch stay together, as in || and 1.5."""
    text, end = "", None
    for piece in pieces:
        if isinstance(piece, list):
            text += "" if text[-1:].isalnum() or text[-1:] == "_" else " "
            text, end = f"{text}({', '.join(map(_text, piece))})", None
        else:
            text, end = f"{text}{'' if piece.start_pos == end else ' '}{piece}", piece.end_pos
    return printable(text.lstrip())
