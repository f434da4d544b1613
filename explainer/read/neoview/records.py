"""What the three forms have in common: operators as untyped records."""

import re
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.ir import NO_FIGURE, Fields, Figure, Form

LINES_DROPPED = re.compile(r"\*\*\* ?LINES DROPPED ?\*\*\*$")


def ends_in_cut_mark(text: str) -> bool:
    """The engine ends a description that is too long with *, and an operator of too many lines with a notice."""
    return text.endswith("*")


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
    cut_key: str | None = None  # The field that the cut fell in.

    @property
    def intact_fields(self) -> Fields:
        return tuple(field for field in self.fields if field.name != self.cut_key) if self.cut_key else self.fields

    @property
    def values(self) -> dict[str, str]:
        """A cut field is there, but without a value."""
        return dict(self.fields) | ({self.cut_key: ""} if self.cut_key else {})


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
