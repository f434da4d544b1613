"""The order that a statement asks for."""

import re
from typing import NamedTuple

from explainer import sql
from explainer.plan import Keys
from explainer.read.expressions import column_key

_QUERY_WORDS = frozenset({"SELECT", "SEL", "WITH", "VALUES", "TABLE"})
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
    is_query = first[0].upper() in _QUERY_WORDS
    if not is_query or "ORDER" not in statement.upper():
        return StatementOrder(is_query, False)
    tokens = list(sql.tokens(statement))
    words = _outer_words(tokens)
    starts = [i + 2 for i in range(len(words) - 1) if words[i] == "ORDER" and words[i + 1] == "BY"]
    if not starts:
        return StatementOrder(True, False)
    items = _items(words[starts[-1] :], _AFTER_ORDER_BY)
    names = [item[:-1] if item[-1:] in (["ASC"], ["DESC"]) else item for item in items]
    selected = _items(words[words.index("SELECT") + 1 :], frozenset({"FROM"})) if "SELECT" in words else []
    by_position = {str(position): item for position, item in enumerate(selected, 1)}
    constants = _constant_columns(tokens)
    columns = [by_position.get("".join(name), name) for name in names]
    if all(column and column[-1].strip('"') in constants for column in columns):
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


def _constant_columns(tokens: list[re.Match[str]]) -> set[str]:
    """The names that stand on one side of an = with a constant on the other."""

    def is_constant(token: re.Match[str]) -> bool:
        return token.lastgroup in ("string", "number") or _folded(token) in (
            "?",
            ":",
            "-",
            "DATE",
            "TIMESTAMP",
        )

    names = set()
    for index, token in enumerate(tokens[1:-1], 1):
        if token[0] != "=":
            continue
        last = index + 1
        while last + 2 < len(tokens) and tokens[last + 1][0] == ".":
            last += 2
        if is_constant(tokens[index + 1]) and tokens[index - 1].lastgroup != "symbol":
            names.add(_folded(tokens[index - 1]).strip('"'))
        elif is_constant(tokens[index - 1]):
            names.add(_folded(tokens[last]).strip('"'))
    return names
