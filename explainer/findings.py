"""What a rule reports."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from explainer.ir.actions import Fix


class Level(StrEnum):
    ERROR = auto()
    WARNING = auto()
    NOTE = auto()

    @property
    def rank(self) -> int:
        """0 for the most severe."""
        return _LEVELS.index(self)

    def reaches(self, threshold: "Level") -> bool:
        return self.rank <= threshold.rank


_LEVELS = list(Level)


class Step(NamedTuple):
    """An operator on the path from the one that requires a property to the one that fails to deliver it."""

    operator: int | None  # None stands for the middle of a long path.
    label: str
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    """What one rule says about one operator."""

    rule: str
    level: Level
    operator: int
    line: int
    message: str
    help: str = ""
    path: tuple[Step, ...] = ()
    commands: tuple[str, ...] = ()  # Safe on a live system, and without terminators. The help ends with them.
    cost_share: float | None = None  # The fraction of the plan's cost that the advice concerns.
    unverified: bool = False  # A check that the text cannot settle.
    counted_only: bool = False  # Unverified in most plans of this form: counted, and listed only on request.
    fixes: tuple[Fix, ...] = ()  # The fixes that its commands carry out.

    @property
    def advice(self) -> str:
        """The help without its commands."""
        return self.help.removesuffix(help_with_commands("", self.commands))


def help_with_commands(advice: str, commands: tuple[str, ...]) -> str:
    return f"{advice}: {'; '.join(commands)}" if commands else advice
