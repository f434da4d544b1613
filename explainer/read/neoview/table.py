"""The summary table of explain options 'f'."""

import re
from typing import Any

from lark import Token, UnexpectedInput

from explainer.dialects.neoview import NAME_WIDTH, lookup
from explainer.dialects.neoview.fields import OPTION_CODES
from explainer.errors import ReadError
from explainer.ir import Field, Form, Kind, Partitioning, Scheme, Side
from explainer.parsers import Builder, Parser
from explainer.read.figures import count, figure
from explainer.read.ledger import unreadable
from explainer.read.limits import MAX_OPERATORS, require_operator_count
from explainer.read.neoview.fields import tagged
from explainer.read.neoview.records import Found, OperatorRecord, Printout
from explainer.read.page import Page

_ROW = re.compile(r" *([\d.*]+) +([\d.*]+) +([\d*]+) +([A-Za-z_]\S*)")
_BETWEEN_ROWS = re.compile(r" *(?:-+(?: +-+){3,}|<group_\w+>|\*)")
_CARD_IN_CELLS = re.compile(r" \d\.\d\dE[-+]\d{3}")
_OPT_CODES = frozenset(option.code for option in OPTION_CODES)
# Where OPT, DESCRIPTION and CARD start, from the start of OPERATOR.
_OPT, _DESCRIPTION, _CARD = 22, 32, 54
_MERGE_MARK_FITS = 18


class _Rows(Builder):
    def _list(self, items: list[Any]) -> list[Any]:
        return items

    table = row = child = _list

    def side(self, items: list[Token]) -> Side:
        processes = count(items[0])
        if processes == 1:
            return Side(1, False, Partitioning(Scheme.SINGLE))
        tag = items[-1][1:-1] if items[-1].type == "TAG" else ""
        return Side(processes, True if processes else None, tagged(tag))

    def exchange(self, items: list[Any]) -> tuple[list[Side], bool]:
        return [item for item in items if isinstance(item, Side)], isinstance(items[-1], Token)


_PARSER = Parser("neoview_table", _Rows(), "table", "exchange")


def read_table(page: Page, start: int) -> Found:
    """`start` is the header's index, or the first row's."""
    indexes: list[int] = []
    awaited: set[str] = set()
    has_root = False
    end = start if _ROW.match(page.lines[start]) else start + 1
    while end < len(page.lines):
        if row := _ROW.match(page.lines[end]):
            if has_root and _is_root(row[4]) and row[3] not in awaited:
                break
            has_root |= _is_root(row[4])
            indexes.append(end)
            if len(indexes) <= MAX_OPERATORS:
                awaited.update(row.group(1, 2))
        elif not _BETWEEN_ROWS.fullmatch(page.lines[end]):
            break
        end += 1
    try:
        return Found(end, [Printout(Form.TABLE, page.number(start), _records(page, start, indexes))])
    except Exception as error:
        return Found(end, [unreadable(error, page.number(start))])


def _is_root(name: str) -> bool:
    return lookup(name).kind is Kind.ROOT


def _records(page: Page, start: int, indexes: list[int]) -> list[OperatorRecord]:
    require_operator_count(len(indexes), page.number(start))
    if not indexes:
        return []
    try:
        rows = _PARSER.parse("".join(f"{page.lines[index]}\n" for index in indexes), "table")
    except UnexpectedInput as error:
        index = indexes[min(max(error.line, 1), len(indexes)) - 1]
        cause = "the table prints **** for numbers above 9999" if "****" in page.lines[index] else "it is damaged"
        raise page.error(index, f"incomplete plan: this row cannot be read; {cause}") from None
    records = [_record(row, page.number(index)) for row, index in zip(rows, indexes, strict=True)]
    for row, record in zip(rows, records, strict=True):
        if _CARD_IN_CELLS.search(row[3]):
            raise ReadError("damaged plan: this row has text after its CARD", record.line)
    shortest, *others = sorted(records, key=lambda record: len(record.rows.text))
    if others and len(shortest.rows.text) < len(others[0].rows.text) and shortest.rows.text != "?":
        which = "the table's last row" if shortest is records[-1] else "this row"
        raise ReadError(f"incomplete plan: {which} is cut off", shortest.line)
    return records


def _record(row: list[Any], line: int) -> OperatorRecord:
    left, right, id, cells, *card = row
    name, options, description = _split_cells(cells, bool(card) and card[0].column - cells.column == _CARD)
    fields = tuple(Field(label, text) for label, text in (("OPT", options), ("DESCRIPTION", description)) if text)
    children = tuple(int(child) for child in left + right)
    return OperatorRecord(int(id), name, line, children, figure(card[0].value if card else None), fields=fields)


def _split_cells(cells: str, aligned: bool) -> tuple[str, str, str]:
    gaps = cells[_OPT - 2 : _OPT] + cells[_DESCRIPTION - 2 : _DESCRIPTION]
    if aligned and not gaps.strip():
        return cells[:NAME_WIDTH].strip(), cells[_OPT:_DESCRIPTION].strip(), cells[_DESCRIPTION:].strip()
    name, *words = cells.split()
    codes = 0
    # The root's r is its DESCRIPTION, not a code.
    while codes < len(words) and words[codes] in _OPT_CODES and not (_is_root(name) and words[codes] == "r"):
        codes += 1
    return name, " ".join(words[:codes]), " ".join(words[codes:])


def exchange_sides(description: str) -> tuple[Side, Side, bool | None]:
    """The consumers, the producers, and whether the description has a merge mark."""
    try:
        sides, marked = _PARSER.parse(description, "exchange")
    except UnexpectedInput:
        return Side(), Side(), None
    if len(sides) < 2:
        return sides[0], Side(), None
    return sides[0], sides[1], marked or (False if len(description) <= _MERGE_MARK_FITS else None)
