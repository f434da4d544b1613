"""What the three forms have in common: operators as untyped records."""

from typing import NamedTuple

from explainer.errors import ReadError
from explainer.plan import NO_FIGURE, Fields, Figure, Form


class Record(NamedTuple):
    id: int
    name: str
    line: int
    children: tuple[int, ...]
    rows: Figure = NO_FIGURE
    own_cost: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE
    table: str = ""
    fields: Fields = ()
    whole: bool = True  # False where fields were cut off, so that an absent one proves nothing.


class Printout(NamedTuple):
    """One plan's records."""

    form: Form
    line: int
    records: list[Record]
    statement: str | None = None
    statement_name: str | None = None


class Found(NamedTuple):
    """What a form's reader made of the lines before `end`."""

    end: int
    printouts: list[Printout | ReadError]
