"""Finds the operators that a sentence names."""

import re
from collections.abc import Iterator

from explainer.ir import Plan
from explainer.wording.operators import named

_NUMBER = re.compile(r"(?<= )[0-9]{1,9}\b(?![.,][0-9])")


def operator_links(text: str, plan: Plan) -> Iterator[tuple[str, int | None]]:
    """The text in pieces, each with the operator that it names, if any."""
    done = 0
    for number in _NUMBER.finditer(text):
        operator = plan.operators.get(int(number[0]))
        if operator and text.endswith(name := named(operator), done, number.end()):
            start = number.end() - len(name)
            if not re.match(r"\w", text[start - 1 : start]):
                yield text[done:start], None
                yield name, operator.id
                done = number.end()
    yield text[done:], None
