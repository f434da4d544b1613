"""Refuse whatever looks like part of a plan, and that no reader has read or refused.

The shapes are looser than the readers': anything may stand around a line, and lines may have been joined.
Each takes two lines of a plan, so that the lone lines which a grep leaves are passed over.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.read.ledger import Ledger
from explainer.read.page import Page
from explainer.read.paste.prefixes import ECHOED_COMMENT


class _Fragment(NamedTuple):
    what: str
    start: str  # A pattern within one line. It begins with a literal, which makes its search fast.
    rest: str
    is_top: bool = False


_NEAR = r"(?s:.{0,240}?)"
_NEXT_LINE = r".{0,240}?(?:\n.{0,160}?)?"
_ID = r"\( {0,4}\d{1,5}\)"
_FIGURE_LINES = r"(?>\n[^\dN\n]*+[\dN].*){1,2}"
_JOINT = r"(?:\||/-*\+|\+-+\+-)"
_CARD = r"[\d#]\.[\d#]{2}E[-+][\d#]{2,3}"
_ROW_START = r"(?<![\w.])[\d.]{1,5} {1,8}[\d.]{1,5} {1,8}"
_WIDE_ROW = r" {1,80}\d{1,9} {1,80}[A-Z][A-Z_]{2,40} {1,80}[\d?]{1,9} {1,80}[\d?]{1,9} "
_SHAPES = (
    _Fragment("a graph", "RETURN(?![A-Z_])", rf"{_NEXT_LINE}\( {{1,4}}1\)(?![,;])", is_top=True),
    _Fragment("a graph", rf"{_ID}(?<![\w)]\(\d\))", rf"[^(\n]*+{_FIGURE_LINES}\n.{{0,160}}? *+{_JOINT}[^\w\n]*\n"),
    _Fragment("a graph", r"\( {1,4}\d{1,3}\)", r"(?:\W{1,80}\d[\d.e+-]*+){1,2}\W{0,80}(?:\||/-+\+)"),
    _Fragment("Plan Details", r"\) +[A-Z]{2,8} *: *\(", f"{_NEXT_LINE}Cumulative "),
    _Fragment("Plan Details", "Operator #", rf"\d{_NEAR}Estimated number of rows"),
    _Fragment(
        "db2expln's steps", "Estimated Cardinality =", rf"{_NEAR}(?:Access|Table|Join|Subsection)\b", is_top=True
    ),
    _Fragment("db2expln's steps", "Access T(?:able Name|emp Table|able Queue) ", rf"{_NEXT_LINE}\| +[#A-Z]"),
    _Fragment(
        "db2expln's steps", r"\| +(?:#[A-Z][a-z]+|Lock Intents|Relation Scan|Sargable )", r"[^|]{0,160}\| +[#A-Z|]"
    ),
    _Fragment("db2expln's steps", "Return Data (?:to Application|Completion)", f"{_NEAR}End of section"),
    _Fragment("db2expln's steps", r"#(?:Output )?Columns = \d", f"{_NEAR}End of section"),
    _Fragment("a table", "LC +RC +OP +OPERATOR", rf"{_NEAR}(?:---- -|\d +root )", is_top=True),
    _Fragment("a table", "root ", rf"(?>.{{0,80}}?{_CARD}){_NEXT_LINE}{_ROW_START}\d+ +[a-z]", is_top=True),
    _Fragment("a listing", r"SEQ_NO +\d", f"{_NEXT_LINE}(?:REQUESTS_IN|ROWS_OUT|ROWS/REQUEST|DESCRIPTION)"),
    _Fragment(
        "wide rows", "SEQ_NUM", r"[\s=]+OPERATOR[\s=]+LEFT_CHILD_SEQ(?s:.{0,9000}?)(?:-----|\sROOT\s)", is_top=True
    ),
    _Fragment("wide rows", "CPU_TIME: ", r"[\d.#]+ IO_TIME: (?s:.{0,9000}?)CPU_TIME: "),
    _Fragment("wide rows", "COMPILED ", rf".{{0,200}}?{_WIDE_ROW}(?s:.{{0,9000}}?)COMPILED .{{0,200}}?{_WIDE_ROW}"),
)
_CARD_MARK = r"E[-+][\d#]{2}"
_ROW = rf"(?<![\w.])([\d.]{{1,5}}) +([\d.]{{1,5}}) +(\d{{1,5}}) +([a-z]\w+).{{0,80}}?{_CARD}"


def leftovers(page: Page, ledger: Ledger) -> Iterator[ReadError]:
    """One error for each plan: what follows a refusal, up to the next top or whole plan, is the same fault."""
    refused, position, last_top = False, 0, -9
    # These few distinct lines show which shapes are worth a search of the whole text. Usually none is.
    unread = "\n".join(set(ledger.open_among(page.lines)))
    for index, is_top, what in sorted({*_shapes(page, ledger, unread), *_table_rows(page, ledger, unread)}):
        if re.match(ECHOED_COMMENT, page.lines[index].lstrip()):
            continue
        entered = ledger.last_was_refused(position, index)
        refused = refused if entered is None else entered
        # A table's heading and its root are one top.
        if not refused or (is_top and index > last_top + 2):
            cause = "whose lines are changed or joined" if is_top else "whose top is missing or whose lines are changed"
            yield page.error(index, f"incomplete plan: this looks like part of {what} {cause}")
            last_top = index
        refused, position = True, index


def _shapes(page: Page, ledger: Ledger, unread: str) -> Iterator[tuple[int, bool, str]]:
    for what, start, rest, is_top in _SHAPES:
        words = re.split(r"[^\w #]", start, maxsplit=1)[0]
        # Most texts lack a pattern's first words, and are spared compiling it.
        if words in unread and re.search(start, unread):
            yield from ((index, is_top, what) for index in _open_lines(page, ledger, start + rest))


def _open_lines(page: Page, ledger: Ledger, pattern: str) -> Iterator[int]:
    """Each line that is not entered and on which a match starts."""
    return filter(ledger.is_open, page.lines_with(pattern))


def _table_rows(page: Page, ledger: Ledger, unread: str) -> Iterator[tuple[int, bool, str]]:
    """A row with its input under it, or a leaf that ends a table."""
    for index in _open_lines(page, ledger, _CARD_MARK) if re.search(_CARD_MARK, unread) else ():
        row = re.search(_ROW, page.lines[index][:400])
        following = page.lines[index + 1][:400] if index + 1 < len(page.lines) else ""
        below = re.search(_ROW, following)
        # A grep for one operator can leave a row and its input too.
        linked = row and below and below[3] in row.group(1, 2) and below[4] != row[4]
        if linked or (row and row.group(1, 2) == (".", ".") and "--- SQL operation" in following):
            yield index, False, "a table"
