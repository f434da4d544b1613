"""What steered the optimizer, and what it had to say."""

from enum import StrEnum, auto
from typing import NamedTuple

from explainer.ir.objects import DataObject
from explainer.ir.text import Name


class ForcedBy(StrEnum):
    """What made the plan other than the optimizer's free choice."""

    GUIDELINE = auto()
    SHAPE = auto()


class CompileWarning(NamedTuple):
    """Db2's SQLCA from the compile."""

    code: int
    reason: int | None = None
    refuses_guideline: bool = False


class Profile(NamedTuple):
    """What became of an optimization profile or an embedded guideline."""

    in_effect: bool = False
    matched: bool = False  # A part of it is for this statement.
    has_error: bool = False


NO_PROFILE = Profile()


class Unmeasured(NamedTuple):
    """A table, some of its columns, or an index, that has no statistics."""

    object: DataObject
    columns: tuple[Name, ...] = ()
