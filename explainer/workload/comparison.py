"""The difference between two plans, or between the plans of two files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from explainer.compare.causes import Cause, likely_causes
from explainer.compare.changes import comparable_trees, identify
from explainer.compare.equality import same_shape, upgraded
from explainer.compare.matching import DiffLine, Matching, ShapeTree, merged_tree
from explainer.compare.pairing import are_unrelated, pair_plans, statement_key
from explainer.compare.remarks import not_compared, remarks
from explainer.compare.sentences import describe
from explainer.compare.shape import Shape
from explainer.compare.shape_text import skeleton
from explainer.findings import Finding, Level
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.rules.regression import Limits, plan_regression, regressions
from explainer.rules.regression.cost import rise_in_cost
from explainer.rules.regression.keys import demotions
from explainer.rules.regression.versions import Versions
from explainer.workload import CheckedPlan, Workload

if TYPE_CHECKING:
    from explainer.workload.timing import StatementTime

_NOTABLE_COST_RATIO = 2
_MAX_COST_DRIFT = 1.1


@dataclass(frozen=True, slots=True)
class PlanDiff:
    """False when the shape is the same and nothing is worse. An added plan has no `old`, a deleted one no `new`."""

    before: CheckedPlan | None = None
    after: CheckedPlan | None = None
    regressions: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()  # The regressions first.
    entries: tuple[DiffLine, ...] = ()
    id: str = ""  # Stands for this change of this statement.
    cost_ratio: float | None = None  # New to old.
    new_faults: tuple[Finding, ...] = ()  # The errors and warnings that only the new plan has.
    remarks: tuple[str, ...] = ()  # On changes outside the shape, such as the cost or the isolation level.
    not_compared: str | None = None
    is_better: bool = False
    work_ratio: float = 0  # Of a regression.
    is_further_section: bool = False  # The statement has gained a section, and the old plan has another partner.
    time: "StatementTime | None" = None  # It does not affect the verdict on the plan.

    @property
    def crosses_the_top(self) -> bool:
        """Its statement is in only one of two captures, which hold just the top of the package cache."""
        return bool(self.time and not (self.time.before and self.time.after) and not (self.before and self.after))

    @property
    def is_unrelated(self) -> bool:
        """Its two plans differ, and are of unrelated statements."""
        return bool(self and self.old and self.new and are_unrelated(self.old, self.new))

    @property
    def is_worse(self) -> bool:
        return bool(self.regressions or self.new_faults)

    def __bool__(self) -> bool:
        return bool(self.sentences)

    @property
    def old(self) -> Plan | None:
        return self.before.plan if self.before else None

    @property
    def new(self) -> Plan | None:
        return self.after.plan if self.after else None

    @property
    def causes(self) -> list[Cause]:
        """What else differs between the two texts, the likeliest first: name, old and new value."""
        return likely_causes(self.old, self.new) if self.old and self.new else []

    @property
    def cost_moved(self) -> bool:
        return self.cost_ratio is not None and not 1 / _MAX_COST_DRIFT < self.cost_ratio < _MAX_COST_DRIFT

    @property
    def cost_jumped(self) -> bool:
        ratio = self.cost_ratio
        return ratio is not None and not 1 / _NOTABLE_COST_RATIO < ratio < _NOTABLE_COST_RATIO


@dataclass(frozen=True, slots=True)
class Diff:
    """False when every plan has its partner, with the same shape."""

    plans: tuple[PlanDiff, ...]

    def __bool__(self) -> bool:
        return any(self.plans)

    def __iter__(self) -> Iterator[PlanDiff]:
        """The plans that changed, were added or are gone."""
        return filter(None, self.plans)

    def worst_first(self) -> "Diff":
        def severity(change: PlanDiff) -> tuple[int, float]:
            ratio = 1 if change.cost_ratio is None else change.cost_ratio
            is_unwelcome = not change.is_better and (bool(change.entries) or (change.cost_moved and ratio > 1))
            is_slower, is_faster = (bool(change.time and change.time.pace == pace) for pace in ("slower", "faster"))
            is_welcome = change.is_better or change.cost_moved or is_faster
            kinds = (change.is_worse, is_slower, is_unwelcome, is_welcome, bool(change), True)
            return kinds.index(True), -max(ratio, change.work_ratio)

        return Diff(tuple(sorted(self.plans, key=severity)))


def diff_shapes(old: Shape, new: Shape) -> PlanDiff:
    """For a stored shape, which has no figures."""
    before, after = (ShapeTree(Analysis(skeleton(shape)), shape) for shape in (upgraded(old, new), new))
    return _diff_trees(_versions(before, after, True, Limits()))


def compare(old: Sequence[CheckedPlan], new: Sequence[CheckedPlan], same_file: bool = True) -> list[PlanDiff]:
    checked = {id(item.plan): item for item in (*old, *new)}
    pairs = pair_plans([item.plan for item in old], [item.plan for item in new], same_file)
    return [diff_pair(checked.get(id(pair.old)), checked.get(id(pair.new)), pair.is_appended) for pair in pairs]


def masked(change: PlanDiff, workload: Workload) -> PlanDiff:
    """The pairing, the verdict and the id of the original plans, in the words of the masked ones."""
    if not workload.privacy.masks:
        return change
    before, after = (side and workload.masked(side) for side in (change.before, change.after))
    change = replace(change, before=before, after=after)
    if not (before and after and change):
        return change
    worded, hidden = diff_pair(before, after), ("The change is in text that is masked.",)
    regressions = (worded.regressions or hidden) if change.regressions else ()
    sentences = worded.sentences or hidden
    return replace(
        change, entries=worded.entries, regressions=regressions, sentences=sentences, new_faults=worded.new_faults
    )


def diff_pair(old: CheckedPlan | None, new: CheckedPlan | None, is_appended: bool = False) -> PlanDiff:
    if old is None or new is None:
        return PlanDiff(old, new, sentences=("This plan is new." if new else "This plan is gone.",))
    before, after = comparable_trees(old.analysis, new.analysis)
    keys = (statement_key(old.plan), statement_key(new.plan))
    versions = _versions(before, after, None in keys or keys[0] == keys[1], new.policy.limits)
    is_unrelated = keys[0] != keys[1] and not versions.same_shape and are_unrelated(old.plan, new.plan)
    change = _diff_trees(versions, judges=not is_unrelated and plan_regression.name not in new.policy.ignore)
    if is_appended and not change:
        return diff_pair(None, new)
    change = replace(change, before=old, after=new, cost_ratio=versions.cost_ratio)
    if is_unrelated:
        change = replace(change, sentences=("These are plans of unrelated statements.", *change.sentences))
    else:
        change = _judged(change, versions, old, new)
    return replace(change, id=identify(before, after)) if change else change


def _versions(old: ShapeTree, new: ShapeTree, same_statement: bool, limits: Limits) -> Versions:
    return Versions(old, new, same_statement, old.dialect is new.dialect and same_shape(old.shape, new.shape), limits)


def _diff_trees(versions: Versions, judges: bool = True) -> PlanDiff:
    worse = tuple(map(str, regressions(versions))) if judges else ()
    if versions.same_shape:
        return PlanDiff(regressions=worse, sentences=worse)
    entries = merged_tree(Matching(*versions.trees))
    return PlanDiff(regressions=worse, sentences=(*worse, *describe(*versions.trees, entries)), entries=tuple(entries))


def _judged(change: PlanDiff, versions: Versions, old: CheckedPlan, new: CheckedPlan) -> PlanDiff:
    faults = _faults_only_of(new, old)
    fault_sentences = tuple(f"Only the new plan has {item.level}[{item.rule}]: {item.message}." for item in faults)
    cost_remarks = map(str, rise_in_cost(versions)) if not change.regressions else ()
    return replace(
        change,
        sentences=(*change.sentences, *fault_sentences),
        new_faults=faults,
        work_ratio=versions.effort_ratio if change.regressions else 0,
        remarks=(*cost_remarks, *remarks(versions.old, versions.new)),
        not_compared=not_compared(versions.old, versions.new, versions.same_shape),
        is_better=not (faults or change.regressions) and bool(change) and _is_better(versions, old, new),
    )


def _faults_only_of(checked: CheckedPlan, other: CheckedPlan) -> tuple[Finding, ...]:
    faults = [finding for finding in checked.findings if finding.level is not Level.NOTE]
    had = Counter(item.rule for item in other.findings if item.level is not Level.NOTE) if faults else Counter()
    added = Counter(item.rule for item in faults) - had
    return tuple(item for rule, count in added.items() for item in [one for one in faults if one.rule == rule][-count:])


def _is_better(versions: Versions, old: CheckedPlan, new: CheckedPlan) -> bool:
    """Going back would be worse, or the cost has halved. A gain due to a collapsed estimate does not count."""
    if any(demotions(versions)):
        return False
    backwards = Versions(
        versions.trees[1], versions.trees[0], versions.same_statement, versions.same_shape, versions.limits
    )
    return versions.costs_under(1 / _NOTABLE_COST_RATIO) or bool(regressions(backwards) or _faults_only_of(old, new))
