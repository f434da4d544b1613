"""A statement without what does not identify it: its values, layout, case and comments."""

import re

from explainer.sql.lexer import TOKEN, one_line, tokens

_LITERAL_LIST = re.compile(r"\?(?: ?, ?\?)+")
# DATE ?, N?, DATE(?) or CAST(? AS DATE), and the same again.
_TYPED_LIST = re.compile(r"\b([A-Z_]\w* ?(?:\?|\(\?(?>[^()]|\(\?\)){0,40}\)))(?: ?, ?\1)+(?= ?[,)])", re.I)
_SIGNED_LITERAL = re.compile(r"(?:(?<=[=<>(,])|(?<=[=<>(,] )|(?<=AND )|(?<=BETWEEN ))[-+]\?", re.I)


def mask_literals(text: str) -> str:
    """Put ? for each string and number. Comments go too, since they often repeat the values."""
    masks = {"comment": "", "string": "?", "number": "?"}
    return TOKEN.sub(lambda token: masks.get(token.lastgroup or "", token[0]), text)


def template(text: str) -> str:
    """The statement on one line, the same whatever its literals' values, signs and number."""
    return _TYPED_LIST.sub(r"\1", plain_template(text))


def plain_template(text: str) -> str:
    """Lists of typed literals keep their length. Stored ids are made from this."""
    masked = _SIGNED_LITERAL.sub("?", one_line(mask_literals(text)))
    return _LITERAL_LIST.sub("?", masked).rstrip("; ")


def fingerprint(text: str) -> str:
    """Equal for two statements that differ only in layout, case and comments."""
    return "".join(token[0].casefold() if token.lastgroup == "word" else token[0] for token in tokens(text)).rstrip(";")


def contains(statement: str, part: str) -> bool:
    """Whether the statement holds these whole tokens, in any layout and case."""
    haystack, needle = ("".join(f" {token[0]} " for token in tokens(text)).casefold() for text in (statement, part))
    return needle.removesuffix(" ; ") in haystack
