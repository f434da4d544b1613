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
from explainer.read.paste.screens import BOX_DRAWING, expand_tabs, prompts_and_footers, redraw_boxes, strip_prompts

# Patterns are left to re's cache where most inputs never need them.
_TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B])"
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff"
_ODD_BLANKS = "\xa0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_INVISIBLES = "\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
_ODD = f"[{_CONTROLS}{_ODD_BLANKS}{_INVISIBLES}]"
_PLAIN_BYTES = bytes(range(32, 127)) + b"\t\n\r"
_EM_DASH = "\u2014"  # A word processor makes one of every two hyphens.
_RULER = rf"[\s|/+\\-]*{_EM_DASH}"
_QUOTE_AT_THE_START = r'\n[ \t]*+"'
_FENCE = r"(?:```|\{code[^}\n]{0,40}\}|\{noformat\})"
_FENCE_ON_A_LINE_OF_THE_PLAN = rf"(?m)^{_FENCE}(?![\w`]*$)|(?<=[^`\n]){_FENCE}$"


def clean(text: str, lines_before: int = 0) -> tuple[Page, list[ReadError]]:
    """The page, and the refusals of lines that were left out of it."""
    unusual = _unusual_characters(text)
    # Only an input's start tells whether it is text. Noise further on spoils no more than its own plan.
    if unusual and not lines_before:
        head = re.sub(_TERMINAL_CODE, "", text[:4096])
        if len(re.findall(f"[{_CONTROLS}]", head)) > len(head) / 16 + 8:
            raise ReadError(NOT_TEXT, 1)
    if "\n" not in text:
        text = text.replace("\r", "\n")
    require_line_count(lines_before + text.count("\n"))
    text, errors = without_long_lines(text, lines_before)
    text = strip_prompts(re.sub(_TERMINAL_CODE, "", text) if "\x1b" in unusual else text).replace("\r", "")
    unmarked = strip_markup(text)
    text = _plain_characters(unmarked) if unmarked is not text or (unusual and re.search(_ODD, unusual)) else text
    if any(mark[0] in text and mark in text for mark in ("```", "{code", "{noformat}")):
        text = re.sub(_FENCE_ON_A_LINE_OF_THE_PLAN, "", text)
    lines, numbers = _split(text, lines_before + 1)
    distinct = _distinct(lines)
    if re.search(_QUOTE_AT_THE_START, distinct):
        from explainer.read.paste.quotes import strip_quotes

        # JSON's escapes can stand for any character.
        lines = [_plain_characters(line.replace("\r", "").replace("\n", " ")) for line in strip_quotes(lines)]
        distinct = _distinct(lines)
    if not distinct.isascii() and re.search(f"[{_EM_DASH}{BOX_DRAWING}]", distinct):
        lines = [line.replace(_EM_DASH, "--") if re.match(_RULER, line) else line for line in map(redraw_boxes, lines)]
        distinct = _distinct(lines)
    if unwanted := prompts_and_footers(distinct):
        lines = ["" if line in unwanted else line for line in lines]
    strip_prefixes(lines, distinct)
    # No format needs its empty lines, and pastes add and drop them.
    lines = list(map(str.rstrip, lines))
    text = expand_tabs("\n".join(["", *filter(None, lines), ""]))
    return Page(text, list(compress(numbers, lines)), distinct.replace("\t", " ")), errors


def _distinct(lines: list[str]) -> str:
    """Each line once. Plans repeat most of theirs, so this is the fast place to learn what a text lacks."""
    return "\n".join(["", *set(lines), ""])


def _unusual_characters(text: str) -> str:
    """Those beside plain ASCII. A search of these few is far faster than one of the text."""
    return text.encode(errors="surrogatepass").translate(None, _PLAIN_BYTES).decode(errors="surrogatepass")


def _split(text: str, first: int) -> tuple[list[str], Sequence[int]]:
    """The lines, and their numbers in the user's text."""
    lines = text.split("\n")
    if BREAK not in text:
        return lines, range(first, first + len(lines))
    require_line_count(len(lines) + text.count(BREAK))
    numbers = [number for number, line in enumerate(lines, first) for _ in range(line.count(BREAK) + 1)]
    return text.replace(BREAK, "\n").split("\n"), numbers


def _plain_characters(text: str) -> str:
    """No control character gets past this, so none can reach a terminal or a page."""
    if not re.search(_ODD, _unusual_characters(text)):
        return text
    return re.sub(_ODD, " ", re.sub(f"[{_INVISIBLES}]", "", text))
