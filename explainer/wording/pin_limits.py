"""What a pin leaves to the optimizer."""

from collections.abc import Iterator

from explainer.ir import Operator
from explainer.wording.operators import named
from explainer.wording.text import listed


class Limits:
    """Each is told once, with the operators that it concerns."""

    def __init__(self) -> None:
        self._operators: dict[str, dict[int, Operator]] = {}

    def add(self, limit: str, operator: Operator) -> None:
        self._operators.setdefault(limit, {})[operator.id] = operator

    def sentences(self) -> Iterator[str]:
        for limit, operators in self._operators.items():
            yield f"{listed([named(operators[id]) for id in sorted(operators)])}: {limit}"
