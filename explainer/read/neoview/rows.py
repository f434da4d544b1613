"""The wide rows of explain options 'm' and of the EXPLAIN function."""

import re
from collections.abc import Iterator

from explainer import sql
from explainer.errors import ReadError
from explainer.ir import Field, Form
from explainer.read.figures import figure
from explainer.read.limits import MAX_OPERATORS, require_operator_count
from explainer.read.neoview.fields import description_fields
from explainer.read.neoview.records import Found, OperatorRecord, Printout, ends_in_cut_mark
from explainer.read.page import Page

_CHILD = r"\d{1,9}|\?"
_FIGURE = r"[-+\d.E#]+|\?"
_CELLS = {
    "MODULE_NAME": r"DYNAMICALLY COMPILED|\S+",
    "STATEMENT_NAME": r"NOT NAMED|\S+",
    "PLAN_ID": r"-?\d+|#+|\?",
    "SEQ_NUM": r"\d{1,9}",
    "OPERATOR": r"[A-Za-z_]\w*",
    "LEFT_CHILD_SEQ_NUM": _CHILD,
    "RIGHT_CHILD_SEQ_NUM": _CHILD,
    "TNAME": r"|\S+(?: \S+){0,8}?",
    "CARDINALITY": _FIGURE,
    "OPERATOR_COST": _FIGURE,
    "TOTAL_COST": _FIGURE,
    "DETAIL_COST": r"(?>(?:[A-Z_]+: +[-+\d.eE#]+ *)*)|\?",
    "DESCRIPTION": r".*",
}
_CHILDREN = ("LEFT_CHILD_SEQ_NUM", "RIGHT_CHILD_SEQ_NUM")
_STRUCTURE = ("SEQ_NUM", "OPERATOR", *_CHILDREN)
_NUMBERS = ("CARDINALITY", "OPERATOR_COST", "TOTAL_COST")
_CHECKED = {name: re.compile(_CELLS[name]) for name in _STRUCTURE + _NUMBERS}

Row = dict[str, str]


class _RowLayout:
    """Cuts a row at the ruler's bounds or, where a paste has lost those, by what each column can hold."""

    def __init__(self, names: list[str], ruler: str) -> None:
        self._names = names
        self._bounds = [run.span() for run in re.finditer("-+", ruler)]
        known = len(set(names)) == len(names) and _CELLS.keys() >= set(names)
        cells = (f"(?P<{name}>{_CELLS.get(name)})(?: ++|$|(?<= ))" for name in names)
        self._by_words = re.compile(" *+" + "".join(cells)) if known else None

    def cut(self, line: str) -> Row | None:
        if row := self._by_ruler(line):
            return row
        match = self._by_words and self._by_words.fullmatch(line)
        return {name: text.strip() for name, text in match.groupdict().items()} if match else None

    def _by_ruler(self, line: str) -> Row | None:
        starts = [start for start, _ in self._bounds]
        if len(starts) != len(self._names) or any(line[start - 1 : start].strip() for start in starts[1:]):
            return None
        texts = (line[start:end].strip() for start, end in zip([0, *starts[1:]], [*starts[1:], None], strict=True))
        row = dict(zip(self._names, texts, strict=True))
        return row if all(cell.fullmatch(row[name]) for name, cell in _CHECKED.items() if name in row) else None

    def fills_description(self, row: Row) -> bool:
        widths = dict(zip(self._names, (end - start for start, end in self._bounds), strict=False))
        return 0 <= widths.get("DESCRIPTION", -1) - len(row.get("DESCRIPTION", "")) <= 1


def read_rows(page: Page, start: int) -> Found:
    names = page.lines[start].split()
    if not set(_STRUCTURE) <= set(names):
        return Found(start + 1, [])
    layout = _RowLayout(names, page.lines[start + 1])
    plans: dict[tuple[str, ...], list[tuple[Row, int]]] = {}
    end = start + 2
    while end < len(page.lines) and (row := layout.cut(page.lines[end])):
        key = tuple(row.get(name, "") for name in ("MODULE_NAME", "STATEMENT_NAME", "PLAN_ID"))
        rows = plans.setdefault(key, [])
        rows.append((row if len(rows) < MAX_OPERATORS else rows[0][0], page.number(end)))
        end += 1
    if not plans and not (end < len(page.lines) and page.lines[end].lstrip().startswith("--- ")):
        message = "incomplete plan: no row can be read under this header; the rows are cut, wrapped or misaligned"
        return Found(end, [page.error(start, message)])
    told_apart = "PLAN_ID" in names or "STATEMENT_NAME" in names
    return Found(end, list(_printouts(list(plans.values()), layout, told_apart)))


def _printouts(
    plans: list[list[tuple[Row, int]]], layout: _RowLayout, told_apart: bool
) -> Iterator[Printout | ReadError]:
    for rows in plans:
        first, line = rows[0]
        try:
            require_operator_count(len(rows), line)
        except ReadError as error:
            yield error
            continue
        # Repeated numbers with nothing to tell the plans apart are a query's result about many plans.
        if told_apart or len({row["SEQ_NUM"] for row, _ in rows}) == len(rows):
            records = [_record(row, number, layout) for row, number in rows]
            statements = (value for record in records for key, value in record.fields if key == "statement")
            yield Printout(Form.ROWS, line, records, next(statements, None), first.get("STATEMENT_NAME"))


def _record(cells: Row, line: int, layout: _RowLayout) -> OperatorRecord:
    row = {name: text for name, text in cells.items() if text != "?"}
    description = row.get("DESCRIPTION", "")
    code = sql.code_only(description)
    marked = ends_in_cut_mark(description)
    cut = marked or layout.fills_description(row) or code.count("(") > code.count(")")
    fields = description_fields(description)
    costs = description_fields(row.get("DETAIL_COST", ""))
    rows, own_cost, cost = (figure(row.get(name)) for name in _NUMBERS)
    return OperatorRecord(
        int(row["SEQ_NUM"]),
        row["OPERATOR"],
        line,
        tuple(int(row[name]) for name in _CHILDREN if name in row),
        rows,
        own_cost,
        cost,
        row.get("TNAME", ""),
        (
            *(Field("REQUESTS_IN", value) for key, value in costs if key == "PROBES"),
            # Without the mark, a cut value would look whole.
            *(fields[:-1] if cut and not marked else fields),
        ),
        whole=bool(description) and not cut,
        cut_key=fields[-1].name if cut and fields else None,
    )
