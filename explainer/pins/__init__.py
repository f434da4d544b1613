"""Pins: what makes a database choose a plan again. Each database has a module here."""

from collections.abc import Iterator
from typing import NamedTuple

from explainer.ir import Operator
from explainer.wording.operators import named
from explainer.wording.text import listed


class Pin(NamedTuple):
    lines: list[str]
    limits: list[str]  # What it cannot hold, and what else must be done for it to work.


class PinLimits:
    """What a pin leaves to the optimizer. Each is reported once, with the operators that it concerns."""

    def __init__(self) -> None:
        self._operators: dict[str, dict[int, Operator]] = {}

    def add(self, limit: str, operator: Operator) -> None:
        self._operators.setdefault(limit, {})[operator.id] = operator

    def sentences(self) -> Iterator[str]:
        for limit, operators in self._operators.items():
            yield f"{listed([named(operators[id]) for id in sorted(operators)])}: {limit}"
