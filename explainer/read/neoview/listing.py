"""The full listing of explain, normal or expert."""

import re
from typing import Any

from lark import Token, UnexpectedInput

from explainer import sql
from explainer.dialects.neoview import lookup
from explainer.errors import ReadError
from explainer.ir import Field, Form, Kind
from explainer.parsers import Builder, Parser
from explainer.read.figures import grouped_figure
from explainer.read.ledger import unreadable
from explainer.read.limits import require_operator_count
from explainer.read.neoview.fields import full_key
from explainer.read.neoview.records import LINES_DROPPED, Found, OperatorRecord, Printout, ends_in_cut_mark
from explainer.read.page import Page, indent_of

_RULER = re.compile(r" *-+ +(PLAN SUMMARY|NODE LISTING)")
HEADING = re.compile(r" *(\w+) +=+ +SEQ_NO +(\d+)(.*)")
_STATUS = re.compile(r"--- |```|~~~|LC +RC +OP ")
_PROMPT = re.compile(r">>|SQL>")
_FIELD = re.compile(r" *(\S+) *(?:\.{3,}(?= |$))? *(.*)")
_WRAP_INDENT = 12
# A value is broken after a comma or at a blank in a full line's last 28 characters, else inside a token.
_FULL_PIECE, _BREAK_ZONE = 50, 28


class _Listing(Builder):
    def _list(self, items: list[Any]) -> list[Any]:
        return items

    listing = operator = lines = _list


_PARSER = Parser("neoview_listing", _Listing(), "listing")


def read_listing(page: Page, start: int) -> Found:
    end, indexes = _extent(page, start)
    try:
        return Found(end, [_printout(page, start, indexes)])
    except Exception as error:
        return Found(end, [unreadable(error, page.number(start))])


def _extent(page: Page, start: int) -> tuple[int, list[int]]:
    """Where the listing ends, and its lines but for the rulers."""
    margin = indent_of(page.lines[start])
    in_summary = page.lines[start].endswith("PLAN SUMMARY")
    awaited: set[str] = set()
    indexes: list[int] = []
    for index in range(start, len(page.lines)):
        line = page.lines[index]
        if indent_of(line) < margin + _WRAP_INDENT and index > start:
            if ruler := _RULER.fullmatch(line):
                if not in_summary or ruler[1] == "PLAN SUMMARY":
                    return index, indexes
                in_summary = False
                continue
            # A wrapped statement that has lost its indent can start with >>, the end of a hint.
            if _STATUS.match(line.lstrip()) or (not in_summary and _PROMPT.match(line.lstrip())):
                return index, indexes
        if heading := HEADING.match(line):
            if awaited and lookup(heading[1]).kind is Kind.ROOT and heading[2] not in awaited:
                return index, indexes
            awaited.update(re.findall(r"\d+", heading[3]))
        if heading or index > start:
            indexes.append(index)
    return len(page.lines), indexes


def _printout(page: Page, start: int, indexes: list[int]) -> Printout:
    lines = [page.lines[index] for index in indexes]
    headings = [line for line in lines if "SEQ_NO" in line and HEADING.match(line)]
    require_operator_count(len(headings), page.number(start))
    margin = indent_of(headings[-1]) if headings else 0
    lines = [line.lstrip() if HEADING.match(line) else line[min(margin, indent_of(line)) :] for line in lines]
    try:
        summary, *operators = _PARSER.parse("\n".join([*lines, ""]))
    except UnexpectedInput as error:
        index = indexes[min(max(error.line, 1), len(indexes)) - 1]
        raise page.error(index, "incomplete plan: this operator's heading is cut off or damaged") from None
    has_indents = any(line.startswith("  ") for line in lines)
    records = [_record(items, page.number(indexes[items[0].line - 1]), has_indents) for items in operators]
    described = [any(line.strip() == "DESCRIPTION" for line in items[-1]) for items in operators]
    if any(described) and not described[-1]:
        raise ReadError(f"incomplete plan: the listing is cut off inside {records[-1].name}", records[-1].line)
    head = dict(_fields(summary, has_indents))
    statement = LINES_DROPPED.sub("*", head.get("STATEMENT", "")) or None
    return Printout(Form.LISTING, page.number(start), records, statement, head.get("STATEMENT_NAME"))


def _record(items: list[Any], line: int, has_indents: bool) -> OperatorRecord:
    name, id, *children, lines = items
    fields = _fields(lines, has_indents)
    values = dict(fields)
    dropped = any(line.type == "DROPPED" or LINES_DROPPED.search(line) for line in lines)
    cut = dropped or bool(fields and ends_in_cut_mark(fields[-1].value))
    has_description = any(line.strip() == "DESCRIPTION" for line in lines) or any(key.islower() for key in values)
    typed = ("ROWS_OUT", "ROWS/REQUEST", "EST_OPER_COST", "EST_TOTAL_COST", "TABLE_NAME")
    return OperatorRecord(
        int(id),
        name.strip(),
        line,
        tuple(map(int, children)),
        grouped_figure(values.get("ROWS_OUT") or values.get("ROWS/REQUEST")),
        grouped_figure(values.get("EST_OPER_COST")),
        grouped_figure(values.get("EST_TOTAL_COST")),
        values.get("TABLE_NAME", ""),
        tuple(field for field in fields if field.name not in typed),
        whole=has_description and not cut,
        cut_key=fields[-1].name if cut and fields else None,
    )


def _fields(lines: list[Token], has_indents: bool) -> list[Field]:
    fields: list[tuple[str, list[str]]] = []
    open_field = False
    for line in lines:
        text = line.strip()
        may_wrap = open_field and (fields[-1][0] == "STATEMENT" or len(fields[-1][1][-1]) >= _FULL_PIECE - _BREAK_ZONE)
        lost_indent = line.type == "OTHER" and not has_indents and may_wrap and text != "DESCRIPTION"
        if (line.type == "WRAPPED" and open_field) or lost_indent:
            fields[-1][1].append(text)
        elif line.type == "FIELD" and (field := _FIELD.fullmatch(text)):
            fields.append((full_key(field[1]), [field[2]]))
            open_field = True
        else:
            open_field = False
    return [Field(key, _unwrapped(pieces, "\n" if key == "STATEMENT" else " ")) for key, pieces in fields]


def _unwrapped(pieces: list[str], blank: str) -> str:
    def glue(piece: str) -> str:
        inside_token = len(piece) >= _FULL_PIECE and not {" ", ","} & set(piece[-_BREAK_ZONE:])
        return piece if inside_token else piece + blank

    return sql.tidy("".join(map(glue, pieces)))
