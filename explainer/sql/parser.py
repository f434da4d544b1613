"""Predicates, keys and select items as expressions. Nothing here raises: what does not parse is opaque."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from lark import UnexpectedInput

from explainer.parsers import Builder, Parser
from explainer.sql.building import build, column_named, opaque
from explainer.sql.expressions import And, Expression, conjuncts
from explainer.sql.lexer import one_line
from explainer.sql.nesting import Pieces, folded_text, name_parts, nest, split, split_conjuncts, unwrap

__all__ = ["ListedKey", "conjunct_texts", "expression_of", "name_parts", "parse_expression", "parse_keys"]

# Loading the full grammar takes longer than checking a plan, so a small part of it is tried first.
_PARSERS = (Parser("db2_comparison", Builder(), "start"), Parser("expression", Builder(), "start"))
# Db2 prints a key whose name has blanks without its quotes.
_NAME_WITH_BLANKS = r"Q\d+\.[\w$#@]+(?: [\w$#@]+)+"


class ListedKey(NamedTuple):
    text: str
    expression: Expression
    descending: bool


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expression:
    """Where the whole does not parse, the conjuncts that do are kept."""
    text = one_line(text) if "/*" in text else text
    if whole := _parse(text):
        return whole
    terms = tuple(term for part in conjunct_texts(text) for term in conjuncts(_parse(part) or opaque(part)))
    return And(terms) if len(terms) > 1 else terms[0] if terms else opaque(text)


def expression_of(pieces: Pieces) -> Expression:
    return parse_expression(folded_text(pieces))


@lru_cache(maxsize=1024)
def parse_keys(text: str) -> tuple[ListedKey, ...]:
    """`A, inverse(B)`."""
    return tuple(_key(pieces, text) for pieces in split(nest(text)) if pieces)


def conjunct_texts(text: str) -> list[str]:
    """Each condition that must hold on its own, as printed but for the brackets around it."""
    return [_printed(pieces, text) for pieces in split_conjuncts(nest(text))]


def _parse(text: str) -> Expression | None:
    for parser in _PARSERS:
        with suppress(UnexpectedInput):
            return build(parser.parse(text), text)
    return None


def _key(pieces: Pieces, text: str) -> ListedKey:
    pieces, descending = unwrap(pieces), False
    while len(pieces) == 2 and pieces[0].text == "INVERSE" and pieces[1].is_closed:
        pieces, descending = unwrap(pieces[1:]), not descending
    printed = _printed(pieces, text)
    expression = column_named(printed) if re.fullmatch(_NAME_WITH_BLANKS, printed) else parse_expression(printed)
    return ListedKey(printed, expression, descending)


def _printed(pieces: Pieces, text: str) -> str:
    return text[pieces[0].start : pieces[-1].end]
