"""Dates and timestamps as Db2, SQL clients and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from explainer.errors import ReadError

_TIME = r"(?:[-T ,]+(\d\d?)[.:](\d\d)(?:[.:](\d\d)(?:[.,]\d+)?)? ?([AP]M)?(?: ?(?:Z|UTC|[-+]\d\d:?(?:\d\d)?))?)?"
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))" + _TIME, re.I)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})" + _TIME, re.I)
# Db2's 0001-01-01, which some programs print without its zeros.
_NEVER = re.compile(r"0{0,3}1([-/.])0?1\1(?:0?1|0001)")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_NAMED = re.compile(rf"(?:(\d\d?)[- ])?({'|'.join(_MONTHS)})[a-z]*\.?[- ](?:(\d\d?),? )?(\d{{4}}|1\b){_TIME}", re.I)


def is_day_first(cells: Iterable[str]) -> bool | None:
    """Decided by the first date that can be read in only one way."""
    for found in filter(None, map(_YEAR_LAST.fullmatch, cells)):
        if found[2] == "." or max(int(found[1]), int(found[3])) > 12:
            return int(found[3]) <= 12
    return None


def read_timestamp(name: str, text: str, line: int, day_first: bool | None) -> datetime:
    """`name` is the column's, for messages. Raises ReadError."""
    if _NEVER.fullmatch(text):
        return datetime.min
    if found := _NAMED.fullmatch(text):
        year, month, day = found[4], str(_MONTHS.index(found[2].upper()) + 1), found[1] or found[3] or "0"
    elif found := _YEAR_FIRST.fullmatch(text):
        year, month, day = found[1], found[2] or found[4], found[3] or found[5]
    elif found := _YEAR_LAST.fullmatch(text):
        if day_first is None and int(found[1]) != int(found[3]):
            raise ReadError(
                f"{name} is ambiguous: either the day or the month could come first; write dates as in 2026-03-31", line
            )
        year, month, day = found[4], found[3 if day_first else 1], found[1 if day_first else 3]
    if found:
        *clock, half = found.groups()[-4:]
        hour, minute, second = (int(part or 0) for part in clock)
        if half:
            hour = hour % 12 + (12 if half.upper() == "PM" else 0)
        with suppress(ValueError):
            return datetime(int(year), int(month), int(day), hour, minute, second)
    raise ReadError(f"{name} is not a date in this row; write dates as in 2026-03-31", line)
