"""Cross products that one plan has and the other had not."""

from collections.abc import Iterator

from explainer.compare.matching import ShapeTree
from explainer.ir import JoinType, Operator
from explainer.properties import Analysis
from explainer.properties.cross_products import returns_all_pairs
from explainer.rules.regression.versions import Versions
from explainer.wording.regressions import NewCrossProduct


def find(versions: Versions) -> Iterator[NewCrossProduct]:
    """In a cheaper plan a small one is deliberate, as between the dimensions of a star join."""
    if versions.same_shape:
        return
    (old, new), floor = versions.trees, versions.limits.floor
    # Where the old text shows no predicates, a join may have been a cross product already.
    had = [index for index in range(len(old.nodes)) if _is_product(old, index, floor) or _may_hide(old, new, index)]
    has = [index for index in range(len(new.nodes)) if _is_product(new, index, floor)]
    before, after = _multiplying(old, had), _multiplying(new, has)
    scopes = {old.scopes[index] for index in had}
    largest = max((new.operators[index] for index in has if new.scopes[index] not in scopes), key=_rows, default=None)
    is_further = len(has) > len(had) and len(after) > len(before)
    is_large = largest in after and _rows(largest) >= max(floor, 100 * max(map(_rows, before), default=0))
    if is_large or is_further:
        join = largest if largest and largest in after else max(after, key=_rows)
        if not versions.is_cheaper or _rows(join) >= floor:
            yield NewCrossProduct([side.rows.value or 0 for side in new.analysis.inputs(join)])


def _rows(join: Operator | None) -> float:
    return (join.rows.value if join else None) or 0


def _multiplying(tree: ShapeTree, indexes: list[int]) -> list[Operator]:
    """A side of one row multiplies nothing."""
    joins = (tree.operators[index] for index in indexes)
    return [join for join in joins if all((side.rows.value or 2) > 1 for side in tree.analysis.inputs(join))]


def _is_product(tree: ShapeTree, index: int, floor: float) -> bool:
    join, analysis, has_predicate = tree.operators[index], tree.analysis, tree.nodes[index].facts.has_join_predicate
    if not join.join or has_predicate or len(join.input_ids) != 2:
        return False
    semantics = analysis.semantics[join.id]
    if semantics.cross_product or (has_predicate is False and join.join.type is JoinType.INNER):
        return True
    # Any nested loop returns the product of its inputs' rows, since those of the inner are for one outer row.
    pairs_all = _keeps_whole_inner(analysis, join) if semantics.repeats_inner else semantics.builds_hash_table
    return pairs_all and _rows(join) >= floor and returns_all_pairs(analysis, join)


def _keeps_whole_inner(analysis: Analysis, join: Operator) -> bool:
    access = analysis.accesses.get(analysis.leaves[join.input_ids[1]].id)
    return bool(access and access.is_whole and (access.fraction_kept or 0) > 0.99)


def _may_hide(old: ShapeTree, new: ShapeTree, index: int) -> bool:
    join = old.operators[index]
    if not join.join or old.shows_predicates or not new.shows_predicates:
        return False
    return join.rows.value is None or returns_all_pairs(old.analysis, join)
