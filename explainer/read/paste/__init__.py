"""Undo what editors, terminals, mail and logs do to a text, so that no reader has to know of it."""

import re
from itertools import compress, count

from explainer.errors import ReadError
from explainer.read.limits import require_input_size, require_line_count
from explainer.read.page import Page
from explainer.read.paste.prefixes import strip_prefixes
from explainer.read.paste.tabs import expand_tabs

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B])")
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff"
_ODD_BLANKS = "\xa0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_INVISIBLES = "\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_ODD = re.compile(f"[{_CONTROLS}{_ODD_BLANKS}{_INVISIBLES}]")
_FENCE = r"(?:```|\{code[^}\n]{0,40}\}|\{noformat\})"
_FENCE_ON_A_LINE_OF_THE_PLAN = re.compile(rf"^{_FENCE}(?![\w`]*$)|(?<=[^`\n]){_FENCE}$", re.M)
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_NOT_TEXT = "this is binary data, not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark"


def clean(source: str | bytes) -> Page:
    require_input_size(len(source))
    text = _plain_characters(source if isinstance(source, str) else _decode(source))
    require_line_count(text.count("\n"))
    if any(mark in text for mark in ("```", "{code", "{noformat}")):
        text = _FENCE_ON_A_LINE_OF_THE_PLAN.sub("", text)
    lines = text.split("\n")
    strip_prefixes(lines)
    # No format needs its empty lines, and pastes add and drop them.
    lines = list(map(str.rstrip, lines))
    return Page(expand_tabs(list(filter(None, lines))), list(compress(count(1), lines)))


def _decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Rulers and graphs look like noise to its statistics, so it is given no sample: the first
    # encoding that fits all the bytes wins.
    best = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if best is None:
        raise ReadError(_NOT_TEXT, 1)
    return str(best)


def _plain_characters(text: str) -> str:
    """No control character gets past this, so none can reach a terminal or a page."""
    head = _TERMINAL_CODE.sub("", text[:4096])
    if len(_CONTROL.findall(head)) > len(head) / 16 + 8:
        raise ReadError(_NOT_TEXT, 1)
    text = _TERMINAL_CODE.sub("", text.replace("\r", "" if "\n" in text else "\n"))
    if not _ODD.search(text):
        return text
    return _ODD.sub(" ", re.sub(f"[{_INVISIBLES}]", "", text))
