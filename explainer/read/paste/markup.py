"""Undo HTML: entities, line breaks, and the tags around preformatted text."""

import re

BREAK = "\r"  # Ends a line of the plan inside one line of the user's text.
_NAME = r"(?:[A-Za-z][A-Za-z\d]{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});"
_ENTITY = f"&{_NAME}"
# A lone &amp; proves nothing: it means the same either way, outside a literal.
_TELLING_ENTITY = rf"&(?:amp;){{0,3}}(?!amp;){_NAME}"
_TAG_HINT = "</?[BCDPSbcdps]"
_TAG = (
    r"(?im)(?P<break>(?:<br ?/?>)?</(?:div|p)>|<br ?/?>)(?P<end>[ \t]*$)?"
    r"""|</?(?:pre|code|span|p|div)(?: [\w-]+=(?:"[^"\n]*"|'[^'\n]*'))*>"""
)
# An SQL literal or comment, or either end of a literal that is wrapped.
_OPAQUE = r"(?<!=)'[^']*'|='[^']*'(?!>)|(?<!-)-- .*|/\*.*"
_MOST_ESCAPES = 4


def strip_markup(text: str) -> str:
    """Only markup outside SQL's literals and comments shows that a text is HTML; a clean one stays as it is."""
    for _ in range(_MOST_ESCAPES):
        tagged = "<" in text and re.search(_TAG_HINT, text) and _shows(re.compile(_TAG), text)
        escaped = "&" in text and _shows(re.compile(_TELLING_ENTITY), text)
        before = text
        if tagged:
            text = re.sub(_TAG, lambda tag: BREAK if tag["break"] and tag["end"] is None else "", text)
        if escaped:
            text = re.sub(_ENTITY, _character, text)
        if text == before:
            break
    return text


def _character(entity: re.Match[str]) -> str:
    from html import unescape
    from html.entities import html5

    # unescape would find &copy in &copyright;
    known = entity[0][1] == "#" or entity[0][1:] in html5
    return unescape(entity[0]).replace("\r", "").replace("\n", BREAK) if known else entity[0]


def _shows(pattern: re.Pattern[str], text: str) -> bool:
    position = 0
    while match := pattern.search(text, position):
        start = text.rfind("\n", 0, match.start()) + 1
        position = text.find("\n", match.end()) + 1 or len(text)
        line = text[start:position]
        code = re.sub(_OPAQUE, "", line)
        # A quote that is left belongs to a wrapped literal, unless the markup starts the line.
        if pattern.match(line) or ("'" not in code and pattern.search(code)):
            return True
    return False
