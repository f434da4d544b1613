"""Key lists and predicates, as far as order and partitioning depend on them."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lark import Token, UnexpectedInput

from explainer.plan import Key, Keys, Predicate
from explainer.read.parsers import Builder, Parser

_NAME_PART = re.compile(r'(?:"[^"]*"|[^."])+')
_BLOCK = re.compile(r"\bQ\d+(?=\.)")
_CONSTANT_WORDS = frozenset({"NULL", "TRUE", "FALSE", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP"})
# These start a constant of several words, as in INTERVAL '1' DAY. Alone, each can be a column.
_CONSTANT_STARTS = frozenset({"CURRENT", "DATE", "TIME", "TIMESTAMP", "INTERVAL"})


class _Term(NamedTuple):
    text: str  # Empty for brackets.
    start: int
    end: int
    is_name: bool = False
    varies: bool = False
    inside: "list[list[_Term]] | None" = None


class _Terms(Builder):
    def expressions(self, items: list[list[_Term]]) -> list[list[_Term]]:
        return items

    def expression(self, terms: list[_Term]) -> list[_Term]:
        return terms

    def name(self, items: list[Token]) -> _Term:
        return _atom(items[0], is_name=True, varies=items[0].upper() not in _CONSTANT_WORDS)

    def constant(self, items: list[Token]) -> _Term:
        return _atom(items[0])

    def symbol(self, items: list[Token]) -> _Term:
        return _atom(items[0], varies=items[0].type == "BOUND")

    def brackets(self, items: tuple[Token, list[list[_Term]], Token]) -> _Term:
        opening, inside, closing = items
        varies = any(map(_varies, inside))
        return _Term("", opening.start_pos or 0, closing.end_pos or 0, varies=varies, inside=inside)


_PARSER = Parser("expression", _Terms(), "expressions")


def _atom(token: Token, is_name: bool = False, varies: bool = False) -> _Term:
    return _Term(token.value, token.start_pos or 0, token.end_pos or 0, is_name, varies)


def _varies(terms: list[_Term]) -> bool:
    """Whether an expression depends on the row. A name before brackets is a function's."""
    if terms[1:] and terms[0].text.upper() in _CONSTANT_STARTS and (terms[1].is_name or terms[1].text[:1] == "'"):
        return False
    return any(
        term.varies and not (term.is_name and following and following.inside)
        for term, following in zip(terms, [*terms[1:], None], strict=False)
    )


def _parse(text: str) -> list[list[_Term]]:
    try:
        return [terms for terms in _PARSER.parse(text) if terms]
    except UnexpectedInput:
        return []


def _unwrap(terms: list[_Term]) -> list[_Term]:
    while len(terms) == 1 and terms[0].inside and len(terms[0].inside) == 1 and terms[0].inside[0]:
        terms = terms[0].inside[0]
    return terms


def name_parts(name: str) -> list[str]:
    return _NAME_PART.findall(name) or [name]


def column_key(name: str, descending: bool | None = False) -> Key:
    parts = name_parts(name)
    # An index's copy of a column ends in @, and Db2 names computed columns $C0, $C1.
    column = parts[-1].strip('"').removesuffix("@")
    block = parts[0] if len(parts) == 2 and _BLOCK.match(name) else None
    return Key(name, column, block, descending, computed=column.startswith("$C"))


def _key(terms: list[_Term], text: str) -> Key:
    terms = _unwrap(terms)
    printed = text[terms[0].start : terms[-1].end]
    # Db2 prints a name with blanks without its quotes.
    if all(term.is_name for term in terms) and (len(terms) == 1 or _BLOCK.match(printed)):
        return column_key(printed)
    return Key(printed)


def key_list(text: str | None, directed: bool = True) -> Keys:
    """`A, inverse(B)`. A list that cannot be parsed is one expression, which no check can refute."""
    if not text:
        return ()
    keys = []
    for terms in _parse(text):
        descending = False
        while len(terms) == 2 and terms[0].text.lower() == "inverse" and terms[1].inside:
            terms, descending = _unwrap(terms[1:]), not descending
        keys.append(_key(terms, text)._replace(descending=descending if directed else None))
    return tuple(keys) or (Key(text),)


def _split(terms: list[_Term], word: str) -> list[list[_Term]]:
    return [list(run) for found, run in groupby(terms, lambda term: term.text.lower() == word) if not found]


def _conjuncts(text: str) -> Iterator[list[_Term]]:
    """The conditions that hold for every row: those that only `and` joins."""
    pending = _parse(text)[::-1]
    while pending:
        terms = _unwrap(pending.pop())
        if len(_split(terms, "or")) == 1:
            parts = _split(terms, "and")
            if len(parts) == 1:
                yield parts[0]
            else:
                pending.extend(reversed(parts))


def conditions(text: str) -> list[str]:
    return [text[terms[0].start : terms[-1].end] for terms in _conjuncts(text)]


def predicate(text: str, role: str) -> Predicate:
    equal: list[tuple[Key, Key]] = []
    fixed: list[Key] = []
    for terms in _conjuncts(text):
        sides = _split(terms, "=")
        if [term.text.lower() for term in terms[1:]] == ["is", "null"]:
            sides = [terms[:1], terms[2:]]
        if len(sides) == 2:
            keys = [_key(side, text) for side in sides if _varies(side)]
            if len(keys) == 2:
                equal.append((keys[0], keys[1]))
            elif keys:
                fixed.append(keys[0])
    return Predicate(text, role, tuple(equal), tuple(fixed), frozenset(_BLOCK.findall(text)))
