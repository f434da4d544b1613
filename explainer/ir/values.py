"""The strings, figures, keys and predicates that operators are described with."""

from enum import Enum, StrEnum, auto
from typing import Annotated, NamedTuple

from explainer.sql.expressions import Column, Expression
from explainer.sql.parser import parse_expression


class Holds(Enum):
    KEYWORD = auto()  # The database's own words and figures.
    NAME = auto()  # One identifier of the user's, without data.
    SQL = auto()  # Names, and data in literals.


Keyword = Annotated[str, Holds.KEYWORD]
Name = Annotated[str, Holds.NAME]
Sql = Annotated[str, Holds.SQL]


class Figure(NamedTuple):
    """A number with its printed text. A masked or unavailable one has no value."""

    value: float | None = None
    text: Keyword = ""


NO_FIGURE = Figure()


class Key(NamedTuple):
    """A column or an expression in a key list."""

    text: Sql  # As printed, without its direction.
    column: Column | None = None  # None for an expression.
    descending: bool | None = False  # None where the text gives no direction.

    @property
    def expression(self) -> Expression:
        return self.column or parse_expression(self.text)


Keys = tuple[Key, ...]


class Role(StrEnum):
    """What an operator does with a predicate."""

    JOIN = auto()  # Pairs the rows of two inputs.
    FILTER = auto()  # Tested on each row that is read, or on each row that a join has made.
    START_KEY = auto()
    STOP_KEY = auto()
    # The two ends of a key range, each printed as equalities. Only what both say holds of the rows.
    RANGE_START = auto()
    RANGE_END = auto()
    ALTERNATIVE = auto()  # A row meets at least one of the operator's predicates of this role.


class Predicate(NamedTuple):
    text: Sql
    role: Role
    label: Keyword  # The role as printed.
    filter_factor: float | None = None  # The fraction of the rows that pass it.
    needs_subquery: bool = False
    masks_literals: bool = False  # Each ? in it stands for a literal, and none is a parameter marker.

    @property
    def expression(self) -> Expression:
        return parse_expression(self.text)
