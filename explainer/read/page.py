"""The text that readers see."""

import re
from collections.abc import Iterator

from explainer.errors import ReadError


class Page:
    """Lines that are neither empty nor mangled, each with its number in the user's text."""

    def __init__(self, text: str, numbers: list[int], distinct_lines: str) -> None:
        self.text = text  # With a line break before its first line and after its last.
        self.lines = text.split("\n")[1:-1]
        self._numbers = numbers
        self._distinct_lines = distinct_lines

    def may_hold(self, *phrases: str) -> bool:
        """False only if no line has any of them. Far faster than a search of the text."""
        return any(phrase in self._distinct_lines for phrase in phrases)

    def number(self, index: int) -> int:
        return self._numbers[index if index < len(self._numbers) else -1]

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

    def lines_with(self, pattern: str) -> Iterator[int]:
        """The index of each line on which a match starts. A pattern that starts with a literal is found fast."""
        index, position, search = -1, 0, re.compile(pattern).search
        while match := search(self.text, position):
            index += self.text.count("\n", position, match.start())
            yield index
            position = self.text.index("\n", match.start())


def lines_matching(text: str, *patterns: str) -> set[str]:
    """The lines on which a match starts, in a text that starts and ends with a line break."""
    found = set()
    for pattern in patterns:
        position, search = 0, re.compile(pattern).search
        while match := search(text, position):
            position = text.index("\n", match.start())
            found.add(text[text.rindex("\n", 0, match.start()) + 1 : position])
    return found


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
