"""Which lines a reader has read or refused, and the notices and errors that it can give instead of a plan."""

from collections.abc import Iterable, Iterator
from itertools import compress
from operator import not_
from typing import NamedTuple

from explainer.errors import ReadError


class Notice(NamedTuple):
    message: str
    line: int
    failed_explain: bool = False
    needs_no_plan: bool = False  # It stands for a statement that cannot have one.


_OPEN, _READ, _REFUSED = 0, 1, 2


class Ledger:
    def __init__(self, lines: int) -> None:
        self._states = bytearray(lines)

    def enter(self, indexes: Iterable[int], refused: bool = False) -> None:
        state = _REFUSED if refused else _READ
        if isinstance(indexes, range):
            self._states[indexes.start : indexes.stop] = bytes([state]) * len(indexes)
        else:
            for index in indexes:
                self._states[index] = state

    def is_open(self, index: int) -> bool:
        """Whether no reader has read or refused this line yet."""
        return self._states[index] == _OPEN

    def open_among(self, lines: list[str]) -> Iterator[str]:
        return compress(lines, map(not_, self._states))

    def last_was_refused(self, start: int, end: int) -> bool | None:
        """What became of the last of these lines that was entered, if any was."""
        entered = self._states[start:end].rstrip(bytes([_OPEN]))
        return entered[-1] == _REFUSED if entered else None


def unreadable(error: Exception, line: int) -> ReadError:
    """The refusal for a failure inside one plan. Another exception's own text can quote the plan, so it is left out."""
    if isinstance(error, ReadError):
        return error
    return ReadError(
        "damaged plan: the text from here on cannot be read; "
        f"if it is complete, please report this {type(error).__name__}",
        line,
    )
