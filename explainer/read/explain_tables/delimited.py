"""An exported file to a table."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import compress

from explainer.errors import ReadError
from explainer.read.decoding import decode
from explainer.read.explain_tables.rows import Row, Table
from explainer.read.limits import MAX_INPUT_BYTES, require_input_size

_PREAMBLE = re.compile(r"\ufeff?(?:sep=.\r?\n)?\s*")
_KNOWN_COLUMN = re.compile(r"EXPLAIN_TIME|(?:OPERATOR|STREAM|SOURCE)_ID|OBJECT_NAME|STATEMENT_TEXT|DB2_VERSION")
# Versions, dates, names and SQL can look like fractions, in any locale.
_TEXT_COLUMN = re.compile(r".*(?:VERSION|_TIME|NAME|SCHEMA|TEXT|TAG|ARGUMENT_VALUE|REQUESTER|REMARKS)")
_FRACTION = re.compile(r"[-+]?(?:[\d.,]*\d([.,])(?:\d{1,2}|\d{4,}|\d+[eE][-+]?\d+)|0([.,])\d{3})")


def read_table(name: str, data: bytes, encoding: str | None) -> tuple[Table, bool]:
    """The table, and whether its encoding was a guess."""
    try:
        require_input_size(len(data))
        text, guessed, error = decode(data, encoding)
        if error:
            raise error
    except ReadError as error:
        raise ReadError(f"{name}: {error.message}") from None
    preamble = _PREAMBLE.match(text)
    assert preamble, "every part of the pattern is optional"
    text = text[preamble.end() :]
    delimiter = max(",;\t|", key=text.partition("\n")[0].count)
    # The limit is the whole process's, and a statement can be longer than its default.
    limit = csv.field_size_limit(MAX_INPUT_BYTES)
    try:
        records = list(_records(name, text, delimiter, preamble[0].count("\n")))
    finally:
        csv.field_size_limit(limit)
    return _table(name, records, delimiter), guessed


def _records(name: str, text: str, delimiter: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip(" \t\x1a") for cell in cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise ReadError(f"incomplete export: {name} is cut off, or has a stray quote, from its line {line}") from None


def _table(name: str, records: list[tuple[int, list[str]]], delimiter: str) -> Table:
    if not records:
        return Table(frozenset(), [])
    (_, heading), *body = records
    columns = [column.strip().upper() for column in heading]
    if not any(map(_KNOWN_COLUMN.fullmatch, columns)):
        raise ReadError(f"{name} has no header row; export it with the names of its columns in the first line")
    has_figures = [not _TEXT_COLUMN.fullmatch(column) for column in columns]
    figures = (cell for _, cells in body for cell in compress(cells, has_figures))
    fractions = (_FRACTION.fullmatch(cell) for cell in figures if len(cell) < 40)
    mark = next((found[1] or found[2] for found in fractions if found), "," if delimiter == ";" else ".")
    rows = []
    for line, cells in body:
        if len(cells) < len(columns) or any(map(str.strip, cells[len(columns) :])):
            raise ReadError(
                f"incomplete export: line {line} of {name} has {len(cells)} values for {len(columns)} columns; "
                "it is cut or wrapped, or a value has lost its quotes"
            )
        # Exports that were appended to each other repeat the header.
        if cells != heading:
            rows.append(Row(name, line, dict(zip(columns, cells, strict=False)), mark == ","))
    return Table(frozenset(columns), rows)
