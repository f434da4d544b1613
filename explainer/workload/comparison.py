"""The difference between two plans, or between the plans of two files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from explainer.compare.causes import Cause, likely_causes
from explainer.compare.changes import comparable_trees, identify
from explainer.compare.equality import same_shape, upgraded
from explainer.compare.limits import DEFAULT_LIMITS, Limits
from explainer.compare.matching import Entry, Matching, Tree, merged_tree
from explainer.compare.pairing import are_unrelated, pair_plans, statement_key
from explainer.compare.regressions import Regressions, cost_ratio
from explainer.compare.sentences import describe
from explainer.compare.shape import Shape
from explainer.compare.shape_text import skeleton
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.workload import CheckedPlan, Workload

_NOTABLE_COST_RATIO = 2


@dataclass(frozen=True, slots=True)
class PlanDiff:
    """False when the shape is the same. An added plan has no `old`, and one that is gone no `new`."""

    before: CheckedPlan | None = None
    after: CheckedPlan | None = None
    regressions: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()  # The regressions first.
    entries: tuple[Entry, ...] = ()
    id: str = ""  # Stands for this change of this statement.
    cost_ratio: float | None = None  # New to old.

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
        def gravity(change: PlanDiff) -> tuple[bool, bool, float]:
            ratio = change.cost_ratio if change.cost_ratio is not None and (change or change.cost_jumped) else 1
            return not change.regressions, not (change.entries or change.cost_jumped), -ratio

        return Diff(tuple(sorted(self.plans, key=gravity)))


def diff_shapes(old: Shape, new: Shape) -> PlanDiff:
    """For a stored shape, which has no figures."""
    before, after = (Tree(Analysis(skeleton(shape)), shape) for shape in (upgraded(old, new), new))
    return _diff_trees(before, after, True, DEFAULT_LIMITS)


def compare(old: Sequence[CheckedPlan], new: Sequence[CheckedPlan], same_file: bool = True) -> list[PlanDiff]:
    checked = {id(item.plan): item for item in (*old, *new)}
    pairs = pair_plans([item.plan for item in old], [item.plan for item in new], same_file)
    return [_diff_pair(checked.get(id(pair.old)), checked.get(id(pair.new)), pair.is_appended) for pair in pairs]


def masked(change: PlanDiff, workload: Workload) -> PlanDiff:
    """The pairing, the verdict and the id of the original plans, in the words of the masked ones."""
    if not workload.privacy.masks:
        return change
    before, after = (side and workload.masked(side) for side in (change.before, change.after))
    change = replace(change, before=before, after=after)
    if not (before and after and change):
        return change
    worded, hidden = _diff_pair(before, after), ("The change lies in text that is masked.",)
    regressions = (worded.regressions or hidden) if change.regressions else ()
    return replace(change, entries=worded.entries, regressions=regressions, sentences=worded.sentences or hidden)


def _diff_pair(old: CheckedPlan | None, new: CheckedPlan | None, is_appended: bool = False) -> PlanDiff:
    if old is None or new is None:
        return PlanDiff(old, new, sentences=("This plan is new." if new else "This plan is gone.",))
    before, after = comparable_trees(old.analysis, new.analysis)
    keys = (statement_key(old.plan), statement_key(new.plan))
    change = _diff_trees(before, after, None in keys or keys[0] == keys[1], new.policy.limits)
    if change and keys[0] != keys[1] and are_unrelated(old.plan, new.plan):
        others = change.sentences[len(change.regressions) :]
        change = replace(change, regressions=(), sentences=("These are plans of unrelated statements.", *others))
    if is_appended and not change:
        return _diff_pair(None, new)
    change = replace(change, before=old, after=new, cost_ratio=cost_ratio(old.analysis, new.analysis))
    return replace(change, id=identify(before, after)) if change else change


def _diff_trees(old: Tree, new: Tree, same_statement: bool, limits: Limits) -> PlanDiff:
    if old.dialect is new.dialect and same_shape(old.shape, new.shape):
        return PlanDiff()
    entries = merged_tree(Matching(old, new))
    worse = tuple(Regressions(old, new, same_statement, limits))
    return PlanDiff(regressions=worse, sentences=(*worse, *describe(old, new, entries)), entries=tuple(entries))
