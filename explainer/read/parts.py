"""Cut a large input into parts that are read one after the other, so that memory holds only one as lines."""

import re
from collections.abc import Iterator
from typing import Any

_PART_SIZE = 2**19
_REPORT_START = "\n******************** EXPLAIN INSTANCE ********************"
# Nothing before a report's start bears on what follows it, except in an input that holds one of these.
_REACHES_ACROSS_REPORTS = (
    r"\x00",  # A change of encoding ends the reading.
    r"&#?\w{1,31};",  # One entity can show that all the others are HTML too.
    # A Neoview plan takes its statement, settings and statistics from anywhere in its session.
    " root ",
    r"SEQ_NO +\d",
    "LEFT_CHILD_SEQ",
)


def parts_of(source: str | bytes) -> Iterator[tuple[str | bytes, int]]:
    """Each with the number of lines before it."""
    spelled: Any = str.encode if isinstance(source, bytes) else str
    if len(source) <= _PART_SIZE or any(re.search(spelled(sign), source) for sign in _REACHES_ACROSS_REPORTS):
        yield source, 0
        return
    mark = spelled(_REPORT_START)
    start = lines = 0
    while end := source.find(mark, start + _PART_SIZE) + 1:
        yield source[start:end], lines
        lines += source.count(mark[:1], start, end)
        start = end
    yield source[start:], lines
