"""The difference between two plans, or between the plans of two files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from explainer.compare.equality import same_shape
from explainer.compare.marks import Entry, merged_tree
from explainer.compare.matching import Matching
from explainer.compare.pairing import pair_plans, statement_key
from explainer.compare.regressions import regressions
from explainer.compare.sentences import describe
from explainer.compare.shape import Node, Shape, shape_of
from explainer.compare.shape_text import write_shape
from explainer.compare.tree import Tree
from explainer.dialects import DIALECTS
from explainer.ir import Plan, Shows


@dataclass(frozen=True, slots=True)
class PlanDiff:
    """False when the shape is the same. An added plan has no `old`, and one that is gone no `new`."""

    old: Plan | None = None
    new: Plan | None = None
    regressions: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()  # The regressions first.
    entries: tuple[Entry, ...] = ()
    id: str = ""  # Stands for this change of this statement.

    def __bool__(self) -> bool:
        return bool(self.sentences)

    @property
    def causes(self) -> list[tuple[str, str, str]]:
        """What else differs between the two texts, and could have changed the plan: name, old and new value."""
        return list(_causes(self.old, self.new)) if self.old and self.new else []


@dataclass(frozen=True, slots=True)
class Diff:
    """False when every plan has its partner, with the same shape."""

    plans: tuple[PlanDiff, ...]

    def __bool__(self) -> bool:
        return any(self.plans)

    def __iter__(self) -> Iterator[PlanDiff]:
        """The plans that changed, were added or are gone."""
        return filter(None, self.plans)


def diff_shapes(old: Shape, new: Shape, same_statement: bool = True) -> PlanDiff:
    if old.dialect == new.dialect and same_shape(old, new):
        return PlanDiff()
    before, after = Tree(old), Tree(new)
    entries = merged_tree(Matching(before, after))
    worse = tuple(regressions(before, after, same_statement))
    return PlanDiff(regressions=worse, sentences=(*worse, *describe(before, after, entries)), entries=tuple(entries))


def diff_plans(old: Sequence[Plan], new: Sequence[Plan], same_file: bool = True) -> Diff:
    return Diff(tuple(_diff_pair(*pair) for pair in pair_plans(old, new, same_file)))


def _diff_pair(old: Plan | None, new: Plan | None) -> PlanDiff:
    if old is None or new is None:
        return PlanDiff(old, new, sentences=("This plan is new." if new else "This plan is gone.",))
    shapes = [shape_of(old), shape_of(new)]
    if Shows.FULL_NAMES in old.shows ^ new.shows:
        shapes = [
            Shape(shape.dialect, [_with_cut_names(node, shape.dialect) for node in shape.nodes]) for shape in shapes
        ]
    before, after = statement_key(old), statement_key(new)
    change = diff_shapes(shapes[0], shapes[1], same_statement=before is None or after is None or before == after)
    if not change:
        return PlanDiff(old, new)
    identity = "\n".join([*map(write_shape, shapes), after or ""])
    return replace(change, old=old, new=new, id=sha256(identity.encode()).hexdigest()[:10])


def _with_cut_names(node: Node, dialect: str) -> Node:
    """A summary table cuts names, leaves out schemas, and never shows protection."""
    width = DIALECTS[dialect].name_width
    objects = tuple(name.rpartition(".")[2][: width and width - 1] for name in node.objects)
    facts = tuple(fact for fact in node.facts if fact[0] != "protection")
    return Node(node.depth, node.name[:width], objects, facts)


def _causes(old: Plan, new: Plan) -> Iterator[tuple[str, str, str]]:
    before, after = dict(old.context), dict(new.context)
    for name in before | after:
        # Only settings are known to be unset when the text does not name them.
        comparable = (name in before and name in after) or (
            name.startswith("setting ") and Shows.SETTINGS not in old.shows ^ new.shows
        )
        if comparable and before.get(name) != after.get(name):
            yield name, before.get(name, "unset"), after.get(name, "unset")
    if old.statement and new.statement and statement_key(old) != statement_key(new):
        yield "statement", "one text", "another"
