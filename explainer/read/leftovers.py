"""Refuse whatever looks like part of a plan, and that no reader has answered for.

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


class _Shape(NamedTuple):
    what: str
    pattern: str
    is_top: bool = False


_NEAR = r"(?s:.{0,240}?)"
_NEXT_LINE = r".{0,240}?(?:\n.{0,160}?)?"
_ID = r"\( {0,4}\d{1,5}\)"
_FIGURE_LINES = r"(?>\n[^\dN\n]*+[\dN].*){1,2}"
_JOINT = r"(?:\||/-*\+|\+-+\+-)"
_CARD = r"[\d#]\.[\d#]{2}E[-+][\d#]{2,3}"
_ROW_START = r"(?<![\w.])[\d.]{1,5} {1,8}[\d.]{1,5} {1,8}"
_WIDE_ROW = r" {1,80}\d{1,9} {1,80}[A-Z][A-Z_]{2,40} {1,80}[\d?]{1,9} {1,80}[\d?]{1,9} "
# Every pattern starts with a literal, which makes its search fast.
_SHAPES = (
    _Shape("a graph", rf"RETURN{_NEXT_LINE}\( {{1,4}}1\)(?![,;])", is_top=True),
    _Shape(
        "a graph",
        rf"{_ID}(?<![\w)]\(\d\))[^(\n]*+{_FIGURE_LINES}\n.{{0,160}}? *+{_JOINT}[^\w\n]*\n",
    ),
    _Shape("a graph", r"\( {1,4}\d{1,3}\)(?:\W{1,80}\d[\d.e+-]*+){1,2}\W{0,80}(?:\||/-+\+)"),
    _Shape("Plan Details", rf"\) +[A-Z]{{2,8}} *: *\({_NEXT_LINE}Cumulative "),
    _Shape("Plan Details", rf"Operator #\d{_NEAR}Estimated number of rows"),
    _Shape("db2expln's steps", rf"Estimated Cardinality ={_NEAR}(?:Access|Table|Join|Subsection)\b", is_top=True),
    _Shape("db2expln's steps", rf"Access T(?:able Name|emp Table|able Queue) {_NEXT_LINE}\| +[#A-Z]"),
    _Shape("db2expln's steps", r"\| +(?:#[A-Z][a-z]+|Lock Intents|Relation Scan|Sargable )[^|]{0,160}\| +[#A-Z|]"),
    _Shape("db2expln's steps", rf"Return Data (?:to Application|Completion){_NEAR}End of section"),
    _Shape("db2expln's steps", rf"#(?:Output )?Columns = \d{_NEAR}End of section"),
    _Shape("a table", rf"LC +RC +OP +OPERATOR{_NEAR}(?:---- -|\d +root )", is_top=True),
    _Shape("a table", rf"root (?>.{{0,80}}?{_CARD}){_NEXT_LINE}{_ROW_START}\d+ +[a-z]", is_top=True),
    _Shape("a listing", rf"SEQ_NO +\d{_NEXT_LINE}(?:REQUESTS_IN|ROWS_OUT|ROWS/REQUEST|DESCRIPTION)"),
    _Shape("wide rows", r"SEQ_NUM[\s=]+OPERATOR[\s=]+LEFT_CHILD_SEQ(?s:.{0,9000}?)(?:-----|\sROOT\s)", is_top=True),
    _Shape("wide rows", r"CPU_TIME: [\d.#]+ IO_TIME: (?s:.{0,9000}?)CPU_TIME: "),
    _Shape("wide rows", rf"COMPILED .{{0,200}}?{_WIDE_ROW}(?s:.{{0,9000}}?)COMPILED .{{0,200}}?{_WIDE_ROW}"),
)
_CARD_MARK = r"E[-+][\d#]{2}"
_ROW = rf"(?<![\w.])([\d.]{{1,5}}) +([\d.]{{1,5}}) +(\d{{1,5}}) +([a-z]\w+).{{0,80}}?{_CARD}"


def leftovers(page: Page, ledger: Ledger) -> Iterator[ReadError]:
    """One error for each plan: what follows a refusal, up to the next top or whole plan, is the same fault."""
    refused, position, last_top = False, 0, -9
    for index, is_top, what in sorted({*_shapes(page, ledger), *_table_rows(page, ledger)}):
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


def _shapes(page: Page, ledger: Ledger) -> Iterator[tuple[int, bool, str]]:
    for what, pattern, is_top in _SHAPES:
        word = re.split(r"[^\w #]", pattern, maxsplit=1)[0]
        # Most texts lack a pattern's first words, and are spared compiling it.
        if page.may_hold(word):
            yield from ((index, is_top, what) for index in _open_lines(page, ledger, pattern))


def _open_lines(page: Page, ledger: Ledger, pattern: str) -> Iterator[int]:
    """Each line that is not entered and on which a match starts."""
    return filter(ledger.is_open, page.lines_with(pattern))


def _table_rows(page: Page, ledger: Ledger) -> Iterator[tuple[int, bool, str]]:
    """A row with its input under it, or a leaf that ends a table."""
    for index in _open_lines(page, ledger, _CARD_MARK) if page.may_hold("E+", "E-") else ():
        row = re.search(_ROW, page.lines[index][:400])
        following = page.lines[index + 1][:400] if index + 1 < len(page.lines) else ""
        below = re.search(_ROW, following)
        # A grep for one operator can leave a row and its input too.
        linked = row and below and below[3] in row.group(1, 2) and below[4] != row[4]
        if linked or (row and row.group(1, 2) == (".", ".") and "--- SQL operation" in following):
            yield index, False, "a table"
