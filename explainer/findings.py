"""What a rule reports."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple


class Level(StrEnum):
    ERROR = auto()
    WARNING = auto()
    NOTE = auto()

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        return list(Level).index(self)

    def reaches(self, threshold: "Level") -> bool:
        return self.rank <= threshold.rank


class Step(NamedTuple):
    """An operator on the path from the one that needs to the one that fails to give."""

    operator: int | None  # None stands for the middle of a long path.
    label: str
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    level: Level
    operator: int
    line: int
    message: str
    help: str = ""
    path: tuple[Step, ...] = ()
    unverified: bool = False  # A check that the text cannot settle.
    counted_only: bool = False  # Unverified in most plans of this form: counted, and listed only on request.
