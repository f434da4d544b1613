"""What a rule is, and what it is given."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from explainer.findings import Level, Step
from explainer.plan import Operator
from explainer.properties import Analysis

EXPECTATIONS = ("parallel", "any")
_NO_FULLER_FORM = "no explain option shows more; if in doubt, compare the result with a serial run's"


class Options(NamedTuple):
    expect_parallel: bool
    floor: float  # The rule's own.
    running: Collection[str]  # The names of all the rules that run.


class Claim(NamedTuple):
    """What a rule says about an operator. The runner makes a Finding of it."""

    operator: Operator
    message: str
    level: Level = Level.NOTE
    path: tuple[Step, ...] = ()
    help: str | None = None  # The dialect's remedy, unless given.
    line: int | None = None  # The operator's, unless given.
    cause: int | None = None  # The id of the operator at fault, where that is another one.
    unverified: bool = False
    routine: bool = False


Check = Callable[[Analysis, Options], Iterator[Claim]]


class Rule(NamedTuple):
    name: str
    manual: str  # Markdown. Its first line is the summary.
    check: Check | None  # None for a rule that needs more than one plan.
    can_fail: bool = False
    floor: float | None = None
    floor_unit: str = ""

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]


def rule(
    name: str, *, can_fail: bool = False, floor: float | None = None, unit: str = "rows"
) -> Callable[[Check], Rule]:
    """The function's docstring is the rule's manual page."""

    def define(check: Check) -> Rule:
        manual = "\n".join(line.removeprefix("    ") for line in (check.__doc__ or "").strip().splitlines())
        return Rule(name, manual, check, can_fail, floor, unit if floor is not None else "")

    return define


def unverified(analysis: Analysis, operator: Operator, what: str, *, routine: bool = False) -> Claim:
    """A check that the text cannot settle, with the explain option that would settle it if there is one."""
    is_masked = analysis.root.cost.value is None
    has_more = analysis.plan.form.is_outline or analysis.plan.partial or is_masked
    help = f"{analysis.dialect.fuller_form} would show it" if has_more else _NO_FULLER_FORM
    return Claim(operator, f"could not verify {what}", help=help, unverified=True, routine=routine)


def reaches(rows: float | None, floor: float) -> bool:
    return rows is not None and rows >= floor
