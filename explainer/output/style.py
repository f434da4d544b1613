"""The options that every output format takes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from explainer.ascii import WIDTH
from explainer.workload.outcome import Problem


class Style(NamedTuple):
    colour: bool = False
    details: bool = False
    focus: bool = False
    problems: Sequence[Problem] = ()
    width: int = WIDTH
    masked: bool = False  # The plans' literals are masked.
    renamed: bool = False  # Their names are stand-ins.


def joined(blocks: Iterable[Iterable[str]]) -> str:
    """Blocks of lines, with an empty line between them."""
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)
