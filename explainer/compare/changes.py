"""Two plans in the terms that both their texts show, and the id of the change between them."""

from hashlib import sha256

from explainer import sql
from explainer.compare.equality import downgraded, same_shape
from explainer.compare.matching import ShapeTree
from explainer.compare.shape import VERSION, ShapeNode, cut_name, shape_of
from explainer.compare.shape_text import write_shape
from explainer.dialects.vocabulary import Dialect
from explainer.ir import Plan, Shows
from explainer.properties import Analysis


def comparable_trees(old: Analysis, new: Analysis) -> tuple[ShapeTree, ShapeTree]:
    cuts_names = Shows.FULL_NAMES in old.plan.shows ^ new.plan.shows
    drops_variants = _shows_variants(old.plan) != _shows_variants(new.plan)
    return _tree(old, cuts_names, drops_variants), _tree(new, cuts_names, drops_variants)


def identify(old: ShapeTree, new: ShapeTree) -> str:
    """From the shapes in the oldest format that shows the change, since users keep such ids."""
    for version in range(1, VERSION + 1):
        shapes = [downgraded(tree.shape, tree.operators, version) for tree in (old, new)]
        if not same_shape(*shapes):
            break
    statement = sql.fingerprint(sql.plain_template(new.analysis.plan.statement or ""))
    return sha256("\n".join([*map(write_shape, shapes), statement]).encode()).hexdigest()[:10]


def _shows_variants(plan: Plan) -> bool:
    return all(operator.shows_variant for operator in plan.operators.values())


def _tree(analysis: Analysis, cuts_names: bool, drops_variants: bool = False) -> ShapeTree:
    shape = shape_of(analysis)
    if drops_variants:
        shape = shape._replace(nodes=[_without_variant(node, analysis.dialect) for node in shape.nodes])
    if cuts_names:
        shape = shape._replace(nodes=[_with_cut_names(node, analysis.dialect.name_width) for node in shape.nodes])
    return ShapeTree(analysis, shape, cuts_names)


def _without_variant(node: ShapeNode, dialect: Dialect) -> ShapeNode:
    """The kind of a queue or a join is no change where only one of the plans shows it."""
    facts = node.facts._replace(producers=None, consumers=None, producer_keys=None, consumer_keys=None)
    return node._replace(name=dialect.bare_name(node.name), facts=facts)


def _with_cut_names(node: ShapeNode, width: int | None) -> ShapeNode:
    """A summary table cuts names, leaves out schemas, and never shows protection."""
    objects = tuple(cut_name(name, width) for name in node.objects)
    return ShapeNode(node.depth, node.name[:width], objects, node.facts._replace(protection=None))
