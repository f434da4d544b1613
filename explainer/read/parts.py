"""Cut a large input into parts that are read one after the other, so that memory holds only one as lines."""

from collections.abc import Iterator
from typing import Any

_PART_SIZE = 2**19
# Nothing before this line of db2exfmt's bears on what follows it.
_REPORT_START = "\n******************** EXPLAIN INSTANCE ********************"


def parts_of(source: str | bytes) -> Iterator[tuple[str | bytes, int]]:
    """Each with the number of lines before it."""
    mark: Any = _REPORT_START.encode() if isinstance(source, bytes) else _REPORT_START
    start = lines = 0
    while end := source.find(mark, start + _PART_SIZE) + 1:
        yield source[start:end], lines
        lines += source.count(mark[:1], start, end)
        start = end
    yield source[start:], lines
