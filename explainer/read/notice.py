"""A message about an input that leaves the exit status alone."""

from typing import NamedTuple


class Notice(NamedTuple):
    message: str
    line: int
    failed_explain: bool = False
    needs_no_plan: bool = False  # It stands for a statement that cannot have one.
