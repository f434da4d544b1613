"""Text with a record on each line, as SQL clients, spreadsheets and Db2's EXPORT write it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.read.decoding import decode
from explainer.read.limits import MAX_INPUT_BYTES, require_input_size

_PREAMBLE = re.compile(r"\ufeff?(?:sep=.\r?\n)?\s*")
_FRACTION = re.compile(r"[-+]?(?:[\d.,]*\d([.,])(?:\d{1,2}|\d{4,}|\d+[eE][-+]?\d+)|(?:0|\d{4,})([.,])\d{3})")
_GROUPED_TWICE = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})+")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class DelimitedRecord(NamedTuple):
    line: int
    cells: list[str]


class Delimited(NamedTuple):
    records: list[DelimitedRecord]
    delimiter: str
    guessed: bool  # Whether its encoding was a guess.


def read_delimited(name: str, data: bytes, encoding: str | None, heading: str) -> Delimited:
    """From the first line that fits the pattern `heading`, or else from the top."""
    text, guessed = decoded(name, data, encoding)
    return Delimited(*records_of(name, text, heading), guessed)


def decoded(name: str, data: bytes, encoding: str | None) -> tuple[str, bool]:
    """The text, and whether its encoding was a guess."""
    try:
        require_input_size(len(data))
        text, guessed, error = decode(data, encoding)
        if error:
            raise error
    except ReadError as error:
        raise ReadError(f"{name}: {error.message}") from None
    return text, guessed


def records_of(name: str, text: str, heading: str) -> tuple[list[DelimitedRecord], str]:
    """With their delimiter."""
    preamble = _PREAMBLE.match(text)
    assert preamble, "every part of the pattern is optional"
    start = preamble.end()
    if found := re.compile(heading, re.I | re.M).search(text, start, start + 4000):
        start = max(start, text.rfind("\n", 0, found.start()) + 1)
    delimiter = max(",;\t|", key=text[start:].partition("\n")[0].count)
    # The limit is the whole process's, and a statement can be longer than its default.
    limit = csv.field_size_limit(MAX_INPUT_BYTES)
    try:
        return list(_records(name, text[start:], delimiter, text.count("\n", 0, start))), delimiter
    finally:
        csv.field_size_limit(limit)


def _records(name: str, text: str, delimiter: str, skipped: int) -> Iterator[DelimitedRecord]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip(" \t\x1a") for cell in cells):
                yield DelimitedRecord(line, cells)
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise ReadError(f"incomplete export: {name} is cut off, or has a stray quote, from its line {line}") from None


def decimal_mark(figures: Iterable[str]) -> str | None:
    """By the first figure that can be read in only one way."""
    for figure in (figure.strip() for figure in figures if len(figure) < 40):
        if found := _FRACTION.fullmatch(figure):
            return found[1] or found[2]
        if found := _GROUPED_TWICE.fullmatch(figure):
            return "," if found[1] == "." else "."
    return None


def reads_either_way(figure: str) -> bool:
    """Such as 250.000."""
    return bool(_EITHER_WAY.fullmatch(figure.strip()))
