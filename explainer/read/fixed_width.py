"""The tables that Db2's command line processor prints: names, dashes that give the widths, rows, and their count."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.read.delimited import DelimitedRecord

_DASHES = re.compile(r" *-+(?: +-+)+\s*")
_ROW_COUNT = re.compile(r" {0,10}(\d+) (?:record\(s\) selected|[^\W\d][^=,]{1,50})[.\u3002]\s*")  # In any language.
_COLOUR = re.compile(r"\x1b\[[0-?]*[A-Za-z]")
_WARNING = re.compile(r"SQL\d{4,5}W ")
_FIGURE = re.compile(r" *(?:-|[-+]?[\d.,]+(?:E[-+]?\d+)?)|x'[\dA-F]+' *", re.I)


class PrintedColumn(NamedTuple):
    name: str
    start: int
    end: int


class PrintedTable(NamedTuple):
    line: int  # Of its names.
    columns: list[PrintedColumn]
    lines: list[str]  # From under the dashes to the next table.

    def records(self, text_column: str, figures: Collection[str]) -> list[DelimitedRecord]:
        """Only the text column may hold line breaks. The columns of figures show where a row starts or ends."""
        layout = _TableLayout(self.columns, text_column, figures)
        body, count = self._body()
        rows: list[tuple[int, list[str]]] = []
        size, is_after_blank = 0, False
        for number, line in body:
            if rows and layout.continues(rows[-1][1], size, line) and (count is not None or not is_after_blank):
                rows[-1][1].append(line)
                size += len(line.encode(errors="replace")) + 1
            elif line.strip() and (count is not None or not is_after_blank or layout.starts_row(line)):
                rows.append((number, [line]))
                size, is_after_blank = len(line.encode(errors="replace")), False
            # Without the count, what follows an empty line may be a prompt or the next command.
            is_after_blank |= bool(rows) and not line.strip() and not layout.lacks_figures(size)
        if count is not None and count != len(rows):
            message = f"this table has {len(rows):,} rows, but its last line counts {count:,}; it is cut or wrapped"
            raise ReadError(message, self.line)
        return [DelimitedRecord(number, layout.cells("\n".join(lines), number)) for number, lines in rows]

    def _body(self) -> tuple[list[tuple[int, str]], int | None]:
        body: list[tuple[int, str]] = []
        in_warning, previous = False, ""
        for number, line in enumerate(self.lines, self.line + 2):
            if not previous.strip() and (count := _ROW_COUNT.fullmatch(line)):
                return body, int(count[1][:18])
            in_warning = bool(_WARNING.match(line) or (in_warning and line.strip()))
            if not in_warning:
                body.append((number, line))
            previous = line
        return body, None


def printed_tables(text: str) -> Iterator[PrintedTable]:
    text = _COLOUR.sub("", text)
    lines = text.replace("\r\n", "\n").split("\n") if "- -" in text or "-  -" in text else []
    headings = [
        (index - 1, columns)
        for index, line in enumerate(lines)
        if index and _DASHES.fullmatch(line) and (columns := _columns(lines[index - 1], line))
    ]
    for (index, columns), (end, _) in zip(headings, [*headings[1:], (len(lines), [])], strict=False):
        yield PrintedTable(index + 1, columns, lines[index + 2 : end])


def _columns(names: str, dashes: str) -> list[PrintedColumn]:
    columns = [
        PrintedColumn(names[run.start() : run.end()].strip().upper(), *run.span()) for run in re.finditer("-+", dashes)
    ]
    # A statement's comment can be ruled with dashes too, under an empty line or another comment.
    if not all(re.search(r"\w", column.name) for column in columns):
        return []
    return columns if " ".join(column.name for column in columns).split() == names.upper().split() else []


class _TableLayout:
    def __init__(self, columns: list[PrintedColumn], text_column: str, figures: Collection[str]) -> None:
        at = next((at for at, column in enumerate(columns) if column.name == text_column), len(columns))
        self._before, self._after = columns[:at], columns[at + 1 :]
        self._text, self._width = columns[at] if at < len(columns) else None, columns[-1].end
        self._figures_before = [column for column in self._before if column.name in figures]
        self._figures_after = [column for column in self._after if column.name in figures]

    def lacks_figures(self, size: int) -> bool:
        """Whether a row of this many bytes has not yet reached the figures after its text."""
        return bool(self._figures_after) and size <= self._figures_after[0].start

    def starts_row(self, line: str) -> bool:
        if not self._figures_before:
            return not self.lacks_figures(len(line))
        are_apart = not any(line[column.end : column.end + 1].strip() for column in self._before)
        return are_apart and any(_holds_figure(line, column) for column in self._figures_before)

    def continues(self, lines: list[str], size: int, line: str) -> bool:
        if self._figures_after:
            # Each line break may have had a CR, which the padding counted.
            may_be_whole = not self.lacks_figures(size + len(lines) - 1)
            return self.lacks_figures(size) and not (may_be_whole and self._ends_in_figures(lines))
        return self._text is not None and size < self._text.end and not self.starts_row(line)

    def _ends_in_figures(self, lines: list[str]) -> bool:
        figures_width = self._figures_after[-1].end - self._figures_after[0].start
        return len(lines[-1]) > figures_width and self._shift("\n".join(lines)) is not None

    def _shift(self, row: str) -> int | None:
        """Of the columns after the text. It is padded to a number of bytes, and an editor may have trimmed lines."""
        wide = len(row) - len(row.encode(errors="replace"))
        shifts = (0, wide, wide - row.count("\n"), len(row.rstrip()) - self._width)
        return next(
            (by for by in shifts if all(_holds_figure(row, column, by) for column in self._figures_after)), None
        )

    def cells(self, row: str, line: int) -> list[str]:
        cells, shift = [row[column.start : column.end] for column in self._before], self._shift(row)
        if shift is None or any(row[column.end : column.end + 1].strip() for column in self._before):
            raise ReadError("this row does not fit the dashes under the column names; it is cut or wrapped", line)
        if self._text:
            cells.append(row[self._text.start : self._text.end + shift].rstrip())
        return cells + [row[column.start + shift : column.end + shift] for column in self._after]


def _holds_figure(row: str, column: PrintedColumn, shift: int = 0) -> bool:
    start, end = column.start + shift, column.end + shift
    cell = row[start:end].ljust(end - start)
    return start >= 0 and bool(_FIGURE.fullmatch(cell) or cell.rstrip() == "-") and not row[end : end + 1].strip()
