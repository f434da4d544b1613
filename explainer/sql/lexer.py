"""Just enough of SQL's lexical rules to tell code from literals, and a statement's text without its values."""

import re
from collections.abc import Iterator

_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
# An unclosed literal runs to the end, so that masking a cut statement leaks nothing.
_STRING = r"'[^']*(?:''[^']*)*'?"
_QUOTED = r'"[^"\n]*"'
_OPAQUE = re.compile(f"{_COMMENT}|{_STRING}|{_QUOTED}", re.S)
_BLANKS = re.compile(rf"({_STRING}|{_QUOTED})|(--[^\n]*)|(?! \S)\s+")
TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT}) | (?P<string>{_STRING}) | (?P<quoted>{_QUOTED})
    | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*) | (?P<word>[\w$\#@]+) | (?P<symbol>\S)""",
    re.S | re.X,
)
_HINT = rf"(?s){_COMMENT}|{_STRING}|{_QUOTED}|(<<\+[^<>]*>>)"


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Each token but the comments; `lastgroup` is string, quoted, number, word or symbol."""
    return (token for token in TOKEN.finditer(text) if token.lastgroup != "comment")


def opaque_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the literals, quoted names and comments lie."""
    return (match.span() for match in _OPAQUE.finditer(text))


def code_only(text: str) -> str:
    """Blank out literals, quoted names and comments, keeping every position."""
    return _OPAQUE.sub(lambda match: " " * len(match[0]), text)


def tidy(text: str) -> str:
    """One blank, or one line break, between tokens, whatever a paste did to the layout."""
    if "  " not in text and "\n" not in text:
        return text.strip()
    return _BLANKS.sub(
        lambda match: match[1] or (" ".join(match[2].split()) if match[2] else "\n" if "\n" in match[0] else " "),
        text.strip(),
    )


def one_line(text: str) -> str:
    without_comments = _OPAQUE.sub(lambda match: " " if match[0][0] in "-/" else match[0], text)
    return tidy(without_comments.replace("\n", " "))


def without_hints(text: str) -> str:
    """Blank out Trafodion's `<<+ cardinality 10 >>`, keeping every position."""
    return re.sub(_HINT, lambda match: " " * len(match[0]) if match[1] else match[0], text) if "<<+" in text else text


_LITERAL_LIST = r"\?(?: ?, ?\?)+"
# DATE ?, N?, DATE(?) or CAST(? AS DATE), and the same again.
_TYPED_LIST = r"(?i)\b([A-Z_]\w* ?(?:\?|\(\?(?>[^()]|\(\?\)){0,40}\)))(?: ?, ?\1)+(?= ?[,)])"
_SIGNED_LITERAL = r"(?i)(?:(?<=[=<>(,])|(?<=[=<>(,] )|(?<=AND )|(?<=BETWEEN ))[-+]\?"


def mask_literals(text: str) -> str:
    """Put ? for each string and number. Comments go too, since they often repeat the values."""
    masks = {"comment": "", "string": "?", "number": "?"}
    return TOKEN.sub(lambda token: masks.get(token.lastgroup or "", token[0]), text)


def template(text: str) -> str:
    """The statement on one line, the same whatever its literals' values, signs and number."""
    return re.sub(_TYPED_LIST, r"\1", plain_template(text))


def plain_template(text: str) -> str:
    """Lists of typed literals keep their length. Stored ids are made from this."""
    masked = re.sub(_SIGNED_LITERAL, "?", one_line(mask_literals(text)))
    return re.sub(_LITERAL_LIST, "?", masked).rstrip("; ")


def fingerprint(text: str) -> str:
    """Equal for two statements that differ only in layout, case and comments."""
    return "".join(token[0].casefold() if token.lastgroup == "word" else token[0] for token in tokens(text)).rstrip(";")


def contains(statement: str, part: str) -> bool:
    """Whether the statement holds these whole tokens, in any layout and case."""
    haystack, needle = ("".join(f" {token[0]} " for token in tokens(text)).casefold() for text in (statement, part))
    return needle.removesuffix(" ; ") in haystack
