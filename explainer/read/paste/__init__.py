"""Undo what editors, terminals, mail and logs do to a text, so that no reader has to know of it."""

import re
from collections.abc import Sequence
from itertools import compress

from explainer.errors import ReadError
from explainer.read.decoding import NOT_TEXT
from explainer.read.limits import require_line_count, without_long_lines
from explainer.read.page import Page
from explainer.read.paste.markup import BREAK, strip_markup
from explainer.read.paste.prefixes import strip_prefixes
from explainer.read.paste.quotes import strip_quotes
from explainer.read.paste.screens import redraw_boxes, strip_furniture, strip_prompts
from explainer.read.paste.tabs import expand_tabs

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B])")
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff"
_ODD_BLANKS = "\xa0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_INVISIBLES = "\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_ODD = re.compile(f"[{_CONTROLS}{_ODD_BLANKS}{_INVISIBLES}]")
_EM_DASH = "\u2014"  # A word processor makes one of every two hyphens.
_RULER = re.compile(rf"[\s|/+\\-]*{_EM_DASH}")
_QUOTE_AT_THE_START = re.compile(r'\n[ \t]*+"')
_FENCE = r"(?:```|\{code[^}\n]{0,40}\}|\{noformat\})"
_FENCE_ON_A_LINE_OF_THE_PLAN = re.compile(rf"^{_FENCE}(?![\w`]*$)|(?<=[^`\n]){_FENCE}$", re.M)


def clean(text: str) -> tuple[Page, list[ReadError]]:
    """The page, and the refusals of lines that were left out of it."""
    head = _TERMINAL_CODE.sub("", text[:4096])
    if len(_CONTROL.findall(head)) > len(head) / 16 + 8:
        raise ReadError(NOT_TEXT, 1)
    if "\n" not in text:
        text = text.replace("\r", "\n")
    require_line_count(text.count("\n"))
    text, errors = without_long_lines(text)
    text = strip_prompts(_TERMINAL_CODE.sub("", text)).replace("\r", "")
    text = _plain_characters(strip_markup(text))
    if any(mark in text for mark in ("```", "{code", "{noformat}")):
        text = _FENCE_ON_A_LINE_OF_THE_PLAN.sub("", text)
    lines, numbers = _split(text)
    if _QUOTE_AT_THE_START.search(text):
        # JSON's escapes can stand for any character.
        lines = [_plain_characters(line.replace("\r", "").replace("\n", " ")) for line in strip_quotes(lines)]
    if not text.isascii():
        lines = [line.replace(_EM_DASH, "--") if _RULER.match(line) else line for line in map(redraw_boxes, lines)]
    lines = strip_furniture(lines)
    strip_prefixes(lines)
    # No format needs its empty lines, and pastes add and drop them.
    lines = list(map(str.rstrip, lines))
    return Page(expand_tabs(list(filter(None, lines))), list(compress(numbers, lines))), errors


def _split(text: str) -> tuple[list[str], Sequence[int]]:
    """The lines, and their numbers in the user's text."""
    lines = text.split("\n")
    if BREAK not in text:
        return lines, range(1, len(lines) + 1)
    require_line_count(len(lines) + text.count(BREAK))
    numbers = [number for number, line in enumerate(lines, 1) for _ in range(line.count(BREAK) + 1)]
    return text.replace(BREAK, "\n").split("\n"), numbers


def _plain_characters(text: str) -> str:
    """No control character gets past this, so none can reach a terminal or a page."""
    if not _ODD.search(text):
        return text
    return _ODD.sub(" ", re.sub(f"[{_INVISIBLES}]", "", text))
