"""What each string in a plan can hold. Redaction masks a string whose field declares none of these."""

from enum import Enum, auto
from typing import Annotated


class Holds(Enum):
    KEYWORD = auto()  # The database's own words and figures.
    NAME = auto()  # One identifier of the user's, without data.
    SQL = auto()  # Names, and data in literals.


Keyword = Annotated[str, Holds.KEYWORD]
Name = Annotated[str, Holds.NAME]
Sql = Annotated[str, Holds.SQL]
