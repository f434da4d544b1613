"""The text that readers see."""

import re
from collections.abc import Iterator

from explainer.errors import ReadError


class Page:
    """Lines that are neither empty nor mangled, each with its number in the user's text."""

    def __init__(self, lines: list[str], numbers: list[int]) -> None:
        self.lines = lines
        self._numbers = numbers
        self.text = "\n".join(["", *lines, ""])

    def number(self, index: int) -> int:
        return self._numbers[min(index, len(self._numbers) - 1)]

    def error(self, index: int, message: str) -> ReadError:
        return ReadError(message, self.number(index))

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match with its line's index. Patterns start with a line break, which is faster than ^."""
        index = position = 0
        for match in pattern.finditer(self.text):
            index += self.text.count("\n", position, match.start())
            position = match.start()
            yield index, match

    def stripped(self, start: int, end: int) -> str:
        """These lines without their indents, each with its line break."""
        return "\n".join([*map(str.lstrip, self.lines[start:end]), ""])


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
