"""What all exports of Db2's monitor functions share: their counts, as clients and spreadsheets write them."""

import math
import re
from collections.abc import Sequence

from explainer.errors import ReadError
from explainer.read.delimited import DelimitedRecord, decimal_mark, decoded

NULLS = ("", "-", "NULL", "(NULL)", "[NULL]", "<NULL>")
_GROUPED = re.compile(r"\d{1,3}([.,])\d{3}(?:\1\d{3})*")
_LAKHS = re.compile(r"\d{1,2}(,)(?:\d\d,)+\d{3}(?:\.\d+)?")
_SPACED = re.compile(r"\d{1,3}([ '\u2019\u00a0\u2009\u202f])\d{3}(?:\1\d{3})*(?:[.,]\d+)?")
_RULE_OR_COUNT = re.compile(r"[-+:=\s]{3,}|\s*\(?\d+ (?:record|row)[\w .()]*", re.I)


def export_text(name: str, data: bytes, encoding: str | None) -> str:
    # Each of several exports in one file may start with a byte order mark.
    text = re.sub(r"\r\r\n", "\r\n", decoded(name, data, encoding)[0].replace("\ufeff", ""))
    return re.sub(r"\r(?!\n)", "\n", text)


def is_rule_or_row_count(record: DelimitedRecord) -> bool:
    """Whether this is the line of dashes under the header, or the row count that clients print at the end."""
    return all(_RULE_OR_COUNT.fullmatch(cell) for cell in record.cells if cell)


def mark_of(figures: Sequence[tuple[str, bool]]) -> str | None:
    """The decimal mark of a file's figures, each with whether it is a mean."""
    mark = decimal_mark(figure for figure, _ in figures)
    # A mean of 1,234 can be read either way, unless a whole number shows which mark groups the digits.
    wholes = (_GROUPED.fullmatch(figure) for figure, is_mean in figures if not is_mean)
    if not mark and (grouped := next(filter(None, wholes), None)):
        return "." if grouped[1] == "," else ","
    return mark


def without_spaces(figure: str) -> str:
    """Blanks and apostrophes only ever group digits, as do the commas of India's 12,34,567."""
    spaced = _SPACED.fullmatch(figure) or _LAKHS.fullmatch(figure)
    return figure.replace(spaced[1], "") if spaced else figure


def count(name: str, text: str, line: int, mark: str | None, is_mean: bool = False) -> float | None:
    if text.upper() in NULLS:
        return None
    # The counters are whole numbers, so 250.000 is grouped unless the file has fractions. A mean is not whole.
    grouped = None if is_mean else _GROUPED.fullmatch(text)
    plain = text.replace(grouped[1], "") if grouped and grouped[1] != mark else text
    if mark:
        plain = plain.replace("." if mark == "," else ",", "")
    try:
        value = float(plain.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < 1e30:
        raise ReadError(f"{name} is not a count in this row", line)
    return value


def by_column(header: Sequence[str], cells: Sequence[str], line: int) -> dict[str, str]:
    if len(cells) != len(header):
        raise ReadError(f"this row has {len(cells)} values, but the header has {len(header)}", line)
    return dict(zip(header, cells, strict=True))
