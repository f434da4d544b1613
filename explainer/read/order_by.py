"""The order that a statement asks for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explainer import sql
from explainer.plan import Key, Keys
from explainer.read.expressions import column_key, predicate

_QUERY_WORDS = frozenset({"SELECT", "SEL", "VALUES", "TABLE"})
_CHANGE_WORDS = frozenset({"INSERT", "UPDATE", "DELETE", "MERGE", "UPSERT"})
_AFTER_CONDITION = frozenset(
    {"WHERE", "GROUP", "HAVING", "ORDER", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "UNION", ","}
)
_AFTER_ORDER_BY = frozenset({"FETCH", "FOR", "LIMIT", "OFFSET", "OPTIMIZE", "WITH", "SKIP", "READ", "IN", ";"})
_NAME = r'(?:"[^"]*"|[^\W\d][\w$#@]*|\$[\w$]+)'
_COLUMN = re.compile(rf"{_NAME}(?: \. {_NAME})*")


class StatementOrder(NamedTuple):
    is_query: bool | None
    ordered: bool | None
    keys: Keys = ()  # Only where every item is a plain column.


def statement_order(statement: str | None) -> StatementOrder:
    first = next((token for token in sql.tokens(statement or "") if token[0] != "("), None)
    if not statement or not first:
        return StatementOrder(None, None)
    lead = first[0].upper()
    if lead in _QUERY_WORDS and "ORDER" not in statement.upper():
        return StatementOrder(True, False)
    tokens = list(sql.tokens(statement))
    words = _outer_words(tokens)
    if lead == "WITH" or (lead == "DECLARE" and "CURSOR" in words):
        lead = next((word for word in words if word in _QUERY_WORDS | _CHANGE_WORDS), "SELECT")
    if lead not in _QUERY_WORDS:
        return StatementOrder(False, False)
    starts = [i + 2 for i in range(len(words) - 1) if words[i] == "ORDER" and words[i + 1] == "BY"]
    if not starts:
        return StatementOrder(True, False)
    items = _items(words[starts[-1] :], _AFTER_ORDER_BY)
    names = [item[:-1] if item[-1:] in (["ASC"], ["DESC"]) else item for item in items]
    selected = _items(words[words.index("SELECT") + 1 :], frozenset({"FROM"})) if "SELECT" in words else []
    by_position = {str(position): item for position, item in enumerate(selected, 1)}
    constants = _constant_columns(tokens)
    columns = [by_position.get("".join(name), name) for name in names]
    if all(
        _COLUMN.fullmatch(" ".join(column[-1:])) and column[-1].strip('"').upper() in constants for column in columns
    ):
        return StatementOrder(True, None)
    if not all(_COLUMN.fullmatch(" ".join(name)) for name in names):
        return StatementOrder(True, True)
    keys = (column_key("".join(name), "DESC" in item) for name, item in zip(names, items, strict=True))
    return StatementOrder(True, True, tuple(keys))


def _folded(token: re.Match[str]) -> str:
    return token[0].upper() if token.lastgroup == "word" else token[0]


def _outer_words(tokens: list[re.Match[str]]) -> list[str]:
    """The tokens outside all brackets; a closing bracket stands for each bracketed part."""
    words = []
    depth = 0
    for token in tokens:
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0:
            words.append(_folded(token))
    return words


def _items(words: list[str], enders: frozenset[str]) -> list[list[str]]:
    items: list[list[str]] = [[]]
    for word in words:
        if word in enders:
            break
        if word == ",":
            items.append([])
        else:
            items[-1].append(word)
    return items


def _conditions(tokens: list[re.Match[str]]) -> Iterator[str]:
    """The WHERE, ON and HAVING clauses, but not those of a subquery inside one."""
    clause: list[str] | None = None
    depth = end = 0
    for token in tokens:
        word = _folded(token)
        if clause is not None and depth == 0 and (word == ")" or word in _AFTER_CONDITION):
            yield "".join(clause)
            clause = None
        if clause is not None:
            depth += (word == "(") - (word == ")")
            clause.append(" " * (token.start() > end) + token[0])
        elif word in ("WHERE", "ON", "HAVING"):
            clause = []
        end = token.end()


def _constant_columns(tokens: list[re.Match[str]]) -> set[str]:
    """The columns that the conditions fix, directly or through an equal column."""
    predicates = [predicate(text, "") for text in _conditions(tokens)]
    equals: dict[str | None, list[Key]] = {}
    for pair in (pair for item in predicates for pair in item.equal):
        for key in pair:
            equals.setdefault(key.column and key.column.upper(), []).extend(pair)
    pending = [key for item in predicates for key in item.fixed]
    names = set()
    while pending:
        if column := pending.pop().column:
            names.add(column.upper())
            pending += equals.pop(column.upper(), ())
    return names
