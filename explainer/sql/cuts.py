"""Whether a statement's text is visibly truncated."""

import re

from explainer.sql.lexer import opaque_spans

_NEEDS_MORE = frozenset(
    """ALL AND AS BETWEEN BY CASE CONCAT CROSS DISTINCT ELSE EXCEPT EXISTS FETCH FOR FROM FULL GROUP HAVING IN INNER
    INSERT INTERSECT INTO IS JOIN LEFT LIKE NOT ON OR ORDER OUTER OVER RIGHT SELECT SET THEN UNION VALUES WHEN WHERE
    WITH""".split()  # noqa: SIM905
)
_LAST_WORD = re.compile(r"[\w$#@.:?]*\Z")
_NUMBER = re.compile(r"\d+\.")
_SELECT_OR_FROM = re.compile(r"(?<![\w$#@.])(?:(SELECT(?![\w$#@])|\ASEL\b)|FROM(?![\w$#@]))")


def ends_early(text: str) -> bool:
    code = _code(text)
    if code is None or '"' in code or code.count("(") > code.count(")") or code.count("[") > code.count("]"):
        return True
    if not code or code.endswith(";"):
        return False
    last = _LAST_WORD.findall(code[-40:])[0]
    if last in _NEEDS_MORE or (code[-1] in ",+-*/=<>|!:." and not _NUMBER.fullmatch(last)):
        return True
    return _lacks_from(code)


def _code(text: str) -> str | None:
    """In capitals, with ? for each string and quoted name. None if a string or a comment is left open."""
    parts = []
    position = 0
    for start, end in opaque_spans(text):
        span = text[start:end]
        if (span[0] == "'" and span.count("'") % 2) or (span[0] == "/" and not span[2:].endswith("*/")):
            return None
        parts += [text[position:start], " " if span[0] in "-/" else " ? "]
        position = end
    return "".join([*parts, text[position:]]).strip().upper()


def _lacks_from(code: str) -> bool:
    """Whether the text ends inside a select list. The FROM of a function or a subquery does not end one."""
    in_select_list = False
    depth = position = 0
    for keyword in _SELECT_OR_FROM.finditer(code):
        depth += code.count("(", position, keyword.start()) - code.count(")", position, keyword.start())
        position = keyword.start()
        if depth == 0:
            in_select_list = keyword[1] is not None
    return in_select_list
