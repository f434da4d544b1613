"""Key lists, and the keys that a merge join's predicate pairs."""

from explainer import sql
from explainer.dialects.neoview import INDEX_COPY_MARK
from explainer.ir import Key, Keys
from explainer.sql.expressions import Column, Comparison, Literal, Parameter
from explainer.sql.parser import conjunct_texts, parse_expression, parse_keys


def key_list(text: str | None, directed: bool = True) -> Keys:
    """`A, inverse(B)`. A list that cannot be parsed is one expression, which no check can refute."""
    if not text:
        return ()
    keys = tuple(
        Key(
            key.text,
            _original(key.expression) if isinstance(key.expression, Column) else None,
            key.descending if directed else None,
        )
        for key in parse_keys(text)
    )
    return keys or (Key(text),)


def _original(column: Column) -> Column:
    return Column(column.name.removesuffix(INDEX_COPY_MARK), column.qualifier)


def equated_keys(predicate: str) -> tuple[Keys, Keys]:
    """The first and the second operands of `(A = B) and (C = D)`, with their printed texts."""
    firsts: list[Key] = []
    seconds: list[Key] = []
    for condition in conjunct_texts(predicate):
        comparison = parse_expression(condition)
        if not isinstance(comparison, Comparison) or comparison.operator != "=":
            continue
        sides = [key_list(side) for side in _operands(condition)]
        constant = any(isinstance(side, Literal | Parameter) for side in (comparison.left, *comparison.right))
        if len(sides) == 2 and len(sides[0]) == len(sides[1]) and not constant:
            firsts += sides[0]
            seconds += sides[1]
    return tuple(firsts), tuple(seconds)


def _operands(equality: str) -> list[str]:
    depth = 0
    for token in sql.tokens(equality):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == "=":
            return [equality[: token.start()], equality[token.end() :]]
    return []
