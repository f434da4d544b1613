"""Where a change starts to count as a regression."""

from typing import NamedTuple


class Limits(NamedTuple):
    floor: float = 100_000  # The rows of a large table or branch.
    max_cost_ratio: float = 3


DEFAULT_LIMITS = Limits()
