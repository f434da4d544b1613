"""What can go wrong with a user's input or call."""

from collections.abc import Collection


class ReadError(ValueError):
    """Text that cannot be read as a whole plan. `line` counts from 1 in the user's text."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


class UsageError(ValueError):
    """A call or a setting that cannot be carried out."""


def require_known(what: str, name: str, known: Collection[str]) -> str:
    """Return `name`, or raise a UsageError that suggests the nearest known one."""
    if name in known:
        return name
    from difflib import get_close_matches

    nearest = get_close_matches(name, known, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    raise UsageError(f"unknown {what} {name!r}; {hint}")
