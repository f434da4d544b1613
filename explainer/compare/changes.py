"""The difference between two plans, or between the plans of two files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from explainer import sql
from explainer.compare.causes import Cause, likely_causes
from explainer.compare.equality import same_shape
from explainer.compare.likeness import are_unrelated
from explainer.compare.limits import DEFAULT_LIMITS, Limits
from explainer.compare.marks import Entry, merged_tree
from explainer.compare.matching import Matching
from explainer.compare.pairing import Pair, pair_plans, statement_key
from explainer.compare.regressions import Regressions, cost_ratio
from explainer.compare.sentences import describe
from explainer.compare.shape import Node, Shape, cut_name, shape_of
from explainer.compare.shape_text import write_shape
from explainer.compare.skeleton import skeleton
from explainer.compare.tree import Tree
from explainer.compare.version_1 import downgraded, upgraded
from explainer.dialects.vocabulary import Dialect
from explainer.ir import Plan, Shows
from explainer.properties import Analysis

_NOTABLE_COST_RATIO = 2


@dataclass(frozen=True, slots=True)
class PlanDiff:
    """False when the shape is the same. An added plan has no `old`, and one that is gone no `new`."""

    old: Plan | None = None
    new: Plan | None = None
    regressions: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()  # The regressions first.
    entries: tuple[Entry, ...] = ()
    id: str = ""  # Stands for this change of this statement.
    cost_ratio: float | None = None  # New to old.
    files: tuple[str | None, str | None] = (None, None)
    limits: Limits = DEFAULT_LIMITS  # Those that it was judged by.

    def __bool__(self) -> bool:
        return bool(self.sentences)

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


def diff_plans(
    old: Sequence[Plan], new: Sequence[Plan], same_file: bool = True, limits: Callable[[Plan], Limits] | None = None
) -> Diff:
    return Diff(
        tuple(
            _diff_pair(pair, limits(pair.new) if limits and pair.new else DEFAULT_LIMITS)
            for pair in pair_plans(old, new, same_file)
        )
    )


def _diff_pair(pair: Pair, limits: Limits) -> PlanDiff:
    old, new, is_appended = pair
    if old is None or new is None:
        return PlanDiff(old, new, sentences=("This plan is new." if new else "This plan is gone.",))
    cuts_names, bares_names = Shows.FULL_NAMES in old.shows ^ new.shows, _shows_variants(old) != _shows_variants(new)
    before, after = (_tree(Analysis(plan), cuts_names, bares_names) for plan in (old, new))
    keys = (statement_key(old), statement_key(new))
    change = _diff_trees(before, after, None in keys or keys[0] == keys[1], limits)
    if change and keys[0] != keys[1] and are_unrelated(old, new):
        others = change.sentences[len(change.regressions) :]
        change = replace(change, regressions=(), sentences=("These are plans of unrelated statements.", *others))
    if is_appended and not change:
        return _diff_pair(Pair(None, new), limits)
    change = replace(change, old=old, new=new, cost_ratio=cost_ratio(before.analysis, after.analysis), limits=limits)
    return replace(change, id=_identify(before, after)) if change else change


def _diff_trees(old: Tree, new: Tree, same_statement: bool, limits: Limits) -> PlanDiff:
    if old.dialect is new.dialect and same_shape(old.shape, new.shape):
        return PlanDiff()
    entries = merged_tree(Matching(old, new))
    worse = tuple(Regressions(old, new, same_statement, limits))
    return PlanDiff(regressions=worse, sentences=(*worse, *describe(old, new, entries)), entries=tuple(entries))


def _identify(old: Tree, new: Tree) -> str:
    """From the shapes in format 1 wherever that shows the change, since users keep such ids."""
    shapes = [downgraded(tree.shape, tree.operators) for tree in (old, new)]
    if same_shape(*shapes):
        shapes = [old.shape, new.shape]
    statement = sql.fingerprint(sql.plain_template(new.analysis.plan.statement or ""))
    return sha256("\n".join([*map(write_shape, shapes), statement]).encode()).hexdigest()[:10]


def _shows_variants(plan: Plan) -> bool:
    return all(operator.shows_variant for operator in plan.operators.values())


def _tree(analysis: Analysis, cuts_names: bool, bares_names: bool = False) -> Tree:
    shape = shape_of(analysis)
    if bares_names:
        shape = shape._replace(nodes=[_without_variant(node, analysis.dialect) for node in shape.nodes])
    if cuts_names:
        shape = shape._replace(nodes=[_with_cut_names(node, analysis.dialect.name_width) for node in shape.nodes])
    return Tree(analysis, shape, cuts_names)


def _without_variant(node: Node, dialect: Dialect) -> Node:
    """The kind of a queue or a join is no change where only one of the plans shows it."""
    facts = node.facts._replace(producers=None, consumers=None, producer_keys=None, consumer_keys=None)
    return node._replace(name=dialect.bare_name(node.name), facts=facts)


def _with_cut_names(node: Node, width: int | None) -> Node:
    """A summary table cuts names, leaves out schemas, and never shows protection."""
    objects = tuple(cut_name(name, width) for name in node.objects)
    return Node(node.depth, node.name[:width], objects, node.facts._replace(protection=None))
