"""An exported file to a table, with the texts that EXPORT wrote into LOB files."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath

from explainer.dialects.db2.tables import columns_of_table
from explainer.errors import ReadError
from explainer.read.decoding import decode
from explainer.read.delimited import Delimited, DelimitedRecord, read_delimited
from explainer.read.explain_tables.rows import LOB_COLUMNS, ExplainRow, ExplainTable

_KNOWN_COLUMN = re.compile(r"EXPLAIN_TIME|(?:OPERATOR|STREAM|SOURCE)_ID|OBJECT_NAME|STATEMENT_TEXT|DB2_VERSION")
# Of a line with nothing but names in it, under a title.
_HEADING = rf"""^[\w"' ,;\t|]*\b(?:{_KNOWN_COLUMN.pattern})\b[\w"' ]*[,;\t|][\w"' ,;\t|]*\r?$"""
_FIRST_ROW = r'^"?[^",;|\t\n]*"?[,;|\t]"?\d{4}-\d\d-\d\d'
# Versions, dates, names and SQL can look like fractions, in any locale.
_TEXT_COLUMN = re.compile(r".*(?:VERSION|_TIME|NAME|SCHEMA|TEXT|TAG|ARGUMENT_VALUE|REQUESTER|REMARKS)")


def read_table(name: str, data: bytes, encoding: str | None) -> tuple[ExplainTable, Delimited]:
    file = read_delimited(name, data, encoding, f"{_FIRST_ROW}|{_HEADING}")
    if not file.records:
        return ExplainTable(frozenset(), []), file
    heading, *body = file.records
    columns = [column.strip().upper() for column in heading.cells]
    if not any(map(_KNOWN_COLUMN.fullmatch, columns)):
        columns, body, heading = _in_table_order(name, heading), file.records, DelimitedRecord(0, [])
    rows = []
    for line, cells in body:
        if len(cells) < len(columns) or any(map(str.strip, cells[len(columns) :])):
            raise ReadError(
                f"incomplete export: line {line} of {name} has {len(cells)} values for {len(columns)} columns; "
                "it is cut or wrapped, or a value has lost its quotes"
            )
        # Exports that were appended to each other repeat the header.
        if cells != heading.cells:
            rows.append(ExplainRow(name, line, dict(zip(columns, cells, strict=False))))
    return ExplainTable(frozenset(columns), rows), file


def _in_table_order(name: str, first: DelimitedRecord) -> list[str]:
    """The columns of a file without a header, if it looks like all of the table's."""
    always, later = columns_of_table(name)
    row = ExplainRow(name, first.line, dict(zip(always, first.cells, strict=False)))
    is_whole = len(first.cells) >= len(always) and row.time("EXPLAIN_TIME")
    if not is_whole or ("EXPLAIN_LEVEL" in always and not re.fullmatch("[A-Z]", row.text("EXPLAIN_LEVEL"))):
        raise ReadError(
            f"{name} has no header row, and its line {first.line} is not a row of SELECT *; export all its columns, "
            "or put their names in the first line"
        )
    named = [*always, *later]
    return [named[index] if index < len(named) else str(index) for index in range(len(first.cells))]


def figures_in(table: ExplainTable) -> Iterator[tuple[ExplainRow, str]]:
    columns = [column for column in sorted(table.columns) if not _TEXT_COLUMN.fullmatch(column)]
    return ((row, row.cells[column]) for row in table.rows for column in columns)


_LOCATION = re.compile(r"(?P<file>.+\.lob)\.(?P<start>\d{1,12})\.(?P<length>-?\d{1,12})/", re.I)


def fill_in_lobs(table: ExplainTable, files: Mapping[str, bytes], encoding: str | None) -> None:
    """A text whose file is not at hand keeps its location, and so counts as lost."""
    by_name = {_name(path): data for path, data in files.items()}
    for row in table.rows:
        for column in table.columns.intersection(LOB_COLUMNS):
            if not (place := _LOCATION.fullmatch(row.text(column))):
                continue
            start, length, data = int(place["start"]), int(place["length"]), by_name.get(_name(place["file"]))
            if length <= 0:
                row.cells[column] = ""
            elif data is not None and start + length > len(data):
                raise ReadError(f"incomplete export: the LOB file that line {row.line} of {row.table} names is cut off")
            elif data is not None:
                row.cells[column] = decode(data[start : start + length], encoding).text


def _name(path: str) -> str:
    return PureWindowsPath(path).name.casefold()  # It takes either kind of slash.
