"""From the grammar's parse tree to an expression."""

import re

from lark import Token, Tree

from explainer.sql.expressions import (
    And,
    Call,
    Column,
    Comparison,
    Expression,
    Literal,
    Not,
    Opaque,
    Or,
    Parameter,
    UnionColumn,
)
from explainer.sql.nesting import name_parts

MAX_DEPTH = 60

_ParseTree = Tree[Token]
_SPELLINGS = {"!=": "<>", "^=": "<>", "IS": "IS NULL"}
_MENTION = r"""(?xi)
      \w{0,16}'[^']*'? | %\([^()]*\) | [:?]\w+ | \d[\w.]*
    | (?P<no_column>\b(?:AS|FROM|JOIN|CURRENT)\s+)?
      (?P<name>\\?(?:"[^"]*"|[\w$\#@])+(?:\.(?:"[^"]*"|[\w$\#@])+)*) (?P<call>\s*\()?"""
_KEYWORDS = frozenset(
    """ALL AND ANY AS ASC BETWEEN BY CASE CROSS CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DESC DISTINCT ELSE END
    ESCAPE EXCEPT EXISTS FALSE FOLLOWING FROM FULL GROUP HAVING IN INNER INTERSECT IS JOIN LEFT LIKE NOT NULL NULLS ON
    OR ORDER OUTER OVER PARTITION PRECEDING RANGE RIGHT ROWS SELECT SELECTIVITY THEN TRUE UNBOUNDED UNION VALUES WHEN
    WHERE WITH""".split()  # noqa: SIM905
)


def column_named(name: str) -> Column:
    *qualifier, last = (part.replace('""', "\0").replace('"', "").replace("\0", '"') for part in name_parts(name))
    return Column(last, tuple(qualifier))


def opaque(text: str) -> Opaque:
    """Text that is not understood, with each name in it that may be a column's."""
    names = (match["name"] for match in re.finditer(_MENTION, text) if not (match["no_column"] or match["call"]))
    columns = (column_named(name) for name in names if name and name.upper() not in _KEYWORDS)
    return Opaque(text, tuple(dict.fromkeys(columns)))


def build(node: _ParseTree, text: str, depth: int = 1) -> Expression:
    node = _unbracketed(node)
    words = [child for child in node.children if isinstance(child, Token)]
    match node.data:
        case "column":
            return Call("RANDOMNUM", ()) if words[0] == "randomNum" else column_named(words[0].value)
        case "literal":
            return Literal(words[0].upper() if words[0].type in ("NULL", "TRUTH") else words[0].value)
        case "parameter":
            return Parameter(words[0].value)
        case "next_value":
            return Call("NEXTVAL", (Literal(words[0].split()[-1]),))
    nodes = _operands(node)
    if node.data == "membership":
        candidates = _unbracketed(nodes[1])
        if candidates.data == "subquery":
            return opaque(_text_of(node, text))
        nodes[1:] = _subtrees(candidates) if candidates.data == "row" else [candidates]
    if depth >= MAX_DEPTH or node.data in ("opaque", "subquery"):
        return opaque(_text_of(node, text))
    return _combine(node.data, words, tuple(build(child, text, depth + 1) for child in nodes))


def _combine(rule: str, words: list[Token], operands: tuple[Expression, ...]) -> Expression:
    match rule, operands:
        case "conjunction", _:
            return And(operands)
        case "disjunction", _:
            return Or(operands)
        case "negation", _:
            return Not(operands[0])
        case (("comparison" | "membership"), _):
            operator = next(word.upper() for word in words if word.type != "NOT")
            comparison = Comparison(_SPELLINGS.get(operator, operator), operands[0], operands[1:])
            return Not(comparison) if any(word.type == "NOT" for word in words) else comparison
        case "signed", (Literal(number),) if number[0] in "0123456789.":
            return Literal(words[0] + number)
        case (("case" | "row"), _):
            return Call(rule.upper(), operands)
        case "call", _:
            return _call(words, operands)
    return Call(" ".join(" ".join(words).upper().split()), operands)


def _call(words: list[Token], arguments: tuple[Expression, ...]) -> Expression:
    name = words[0].upper()
    if name == "INDEXCOL" and len(arguments) == 1:
        return arguments[0]
    if name == "VALUEIDUNION" and arguments:
        return UnionColumn(arguments)
    # Without its type or its field, a cast or an EXTRACT would equal one that gives other values.
    details = (Literal(" ".join(word.upper().split())) for word in words if word.type in ("TYPE", "MODIFIER"))
    return Call(name, (*arguments, *details))


def _subtrees(node: _ParseTree) -> list[_ParseTree]:
    return [child for child in node.children if isinstance(child, Tree)]


def _unbracketed(node: _ParseTree) -> _ParseTree:
    while node.data == "brackets":
        node = _subtrees(node)[0]
    return node


def _operands(node: _ParseTree) -> list[_ParseTree]:
    """An AND inside an AND, or an OR inside an OR, gives its own."""
    if node.data not in ("conjunction", "disjunction"):
        return _subtrees(node)
    operands = []
    pending = [node]
    while pending:
        operand = _unbracketed(pending.pop())
        if operand.data == node.data:
            pending += reversed(_subtrees(operand))
        else:
            operands.append(operand)
    return operands


def _text_of(node: _ParseTree, text: str) -> str:
    return text[_edge(node, 0).start_pos : _edge(node, -1).end_pos]


def _edge(node: _ParseTree | Token, side: int) -> Token:
    while isinstance(node, Tree):
        node = node.children[side]
    return node
