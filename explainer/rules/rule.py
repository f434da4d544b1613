"""Rules, their options and their claims, and how like claims on many legs of a union are merged into one."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import Dialect
from explainer.findings import Level, Step
from explainer.ir import Operator, Shows
from explainer.ir.actions import Fix
from explainer.properties import Analysis
from explainer.properties.structure import MANY_LEGS
from explainer.wording.operators import named

_NO_MORE_DETAIL = (
    "the plan's text has no more detail; if in doubt, compare the query's result with that of another plan"
)

# One text for all databases, or one for each. ANY_OTHER is the key for those that have none of their own.
Remedy = str | Mapping[Dialect | None, str]
ANY_OTHER = None


class Options(NamedTuple):
    expect_parallel: bool
    floor: float  # This rule's floor, from the settings or its default.
    running: Collection[str]  # The names of all the rules that run.


class Claim(NamedTuple):
    """What a rule says about an operator. The runner makes a Finding of it."""

    operator: Operator
    message: str
    level: Level = Level.NOTE
    path: tuple[Step, ...] = ()
    remedy: str | None = None  # The rule's, unless given.
    line: int | None = None  # The operator's, unless given.
    subject: Hashable = None  # Tells apart the claims about one operator, such as those on a join's two inputs.
    fixes: tuple[Fix, ...] = ()  # A fix that is unsafe on a live system is quoted in the remedy, with a caution.
    cost_fraction: float | None = None  # How much of the cost the advice could save. A trivial note is dropped.
    rank_fraction: float | None = None  # Ranks a note that has no `cost_fraction`, and never drops it.
    cause: Hashable = None  # What the note is about, for `supersedes`. The operator's id, unless given.
    unverified: bool = False
    counted_only: bool = False


Claims = Iterator[Claim]
Check = Callable[[Analysis, Options], Claims]


class Rule(NamedTuple):
    name: str
    manual: str  # Markdown. Its first line is the summary.
    check: Check | None  # None for a rule that needs more than one plan.
    remedy: Remedy
    dialects: Collection[Dialect] = DIALECTS.values()  # Those that it applies to.
    requires: Shows = Shows.NOTHING
    # Whether a plan that does not show what the rule requires could have failed it, and so counts as not checked.
    could_fail: Callable[[Analysis], bool] | None = None
    can_fail: bool = False
    floor: float | None = None
    floor_unit: str = ""
    supersedes: Collection[str] = ()  # More general rules, whose notes on the same cause this one's replace.
    blames_choice: bool = False  # Its notes criticize an optimizer choice, which a guideline may have forced.

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]

    def remedy_for(self, dialect: Dialect) -> str:
        return self.remedy if isinstance(self.remedy, str) else self.remedy.get(dialect) or self.remedy[ANY_OTHER]


def rule(
    name: str,
    *,
    remedy: Remedy,
    dialects: Collection[Dialect] | None = None,
    requires: Shows = Shows.NOTHING,
    could_fail: Callable[[Analysis], bool] | None = None,
    can_fail: bool = False,
    floor: float | None = None,
    unit: str = "rows",
    supersedes: Collection[str] = (),
    blames_choice: bool = False,
) -> Callable[[Check], Rule]:
    """The function's docstring is the rule's manual page. Without `dialects` it is for every database."""
    if not isinstance(remedy, str) and ANY_OTHER not in remedy and not (dialects and remedy.keys() >= set(dialects)):
        raise TypeError(f"the rule {name} needs a remedy for ANY_OTHER, or one for each of its `dialects`")
    applies_to = DIALECTS.values() if dialects is None else dialects

    def define(check: Check) -> Rule:
        manual = "\n".join(line.removeprefix("    ") for line in (check.__doc__ or "").strip().splitlines())
        return Rule(
            name,
            manual,
            check,
            remedy,
            applies_to,
            requires,
            could_fail,
            can_fail,
            floor,
            unit,
            supersedes,
            blames_choice,
        )

    return define


def unverified(analysis: Analysis, operator: Operator, what: str, *, counted_only: bool = False) -> Claim:
    """A check that the text cannot settle, with the explain option that would settle it if there is one."""
    has_more = (
        Shows.COSTS | Shows.PREDICATES not in analysis.plan.shows
        or not analysis.is_fully_described
        or not operator.shows_variant
    )
    fuller_form = analysis.dialect.fuller_form
    remedy = f"{fuller_form} would show it" if has_more and fuller_form else _NO_MORE_DETAIL
    return Claim(operator, f"could not verify {what}", remedy=remedy, unverified=True, counted_only=counted_only)


def reaches(rows: float | None, floor: float) -> bool:
    return rows is not None and rows >= floor


def group_claims(analysis: Analysis, claims: Iterable[Claim]) -> Iterator[list[Claim]]:
    """Groups one rule's claims: notes on many legs of the same union go together, and any other stays alone."""
    by_union: dict[int, list[Claim]] = {}
    for claim in claims:
        union = analysis.structure.unions.get(claim.operator.id) if claim.cost_fraction is not None else None
        if union is None:
            yield [claim]
        else:
            by_union.setdefault(union, []).append(claim)
    for group in by_union.values():
        yield from [group] if len(group) >= MANY_LEGS else ([claim] for claim in group)


def merged_claim(analysis: Analysis, group: list[Claim]) -> Claim:
    if len(group) == 1:
        return group[0]
    first = max(group, key=lambda claim: claim.cost_fraction or 0)
    union = analysis.plan.operators[analysis.structure.unions[first.operator.id]]
    return first._replace(
        message=f"{first.message}; the same holds in {len(group) - 1} more places under {named(union)}",
        fixes=tuple(dict.fromkeys(fix for claim in (first, *group) for fix in claim.fixes)),
        cost_fraction=min(1.0, sum(claim.cost_fraction or 0 for claim in group)),
    )
