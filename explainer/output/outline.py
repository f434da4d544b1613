"""The lines of a plan's tree, with the many similar legs of a union folded into one."""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from explainer.ir import Kind, Operator
from explainer.properties import Analysis
from explainer.wording.operators import object_names
from explainer.wording.text import listed

_MIN_LEGS_FOLDED = 5


class Fold(NamedTuple):
    """The summary on a line that stands for several operators."""

    text: str
    cost_fraction: float


class Line(NamedTuple):
    operator: Operator
    depth: int
    repeat: bool = False  # A shared or recursive operator, met again.
    folded: Fold | None = None


def outline(analysis: Analysis, keep: Collection[int], fold: bool) -> list[Line]:
    """Depth first. No leg that holds one of the operators to `keep` is folded."""
    forms = _forms(analysis, keep) if fold and any(op.kind is Kind.UNION for op in analysis.operators) else {}
    lines: list[Line] = []
    seen: set[int] = set()
    unfolded: set[int] = set()
    pending = [Line(analysis.root, 0)]
    while pending:
        line = pending.pop()
        operator = line.operator
        lines.append(line._replace(repeat=operator.id in seen))
        if line.folded or operator.id in seen:
            continue
        seen.add(operator.id)
        below = [Line(item, line.depth + 1) for item in analysis.inputs(operator)]
        if forms and operator.kind is Kind.UNION and operator.id not in unfolded:
            legs, nested = _legs(analysis, operator, keep)
            folded = _folded(analysis, legs, forms, line.depth + 1)
            below = folded if len(folded) < len(legs) else below
            unfolded.update(nested)
        pending.extend(reversed(below))
    return lines


def _forms(analysis: Analysis, keep: Collection[int]) -> dict[int, int]:
    """Equal for two subtrees of the same operators, whichever objects they read."""
    known: dict[object, int] = {}
    forms: dict[int, int] = {}
    for operator in analysis.bottom_up:
        is_special = operator.id in keep or operator.id in analysis.structure.shared
        form = (operator.name, is_special and operator.id, *(forms.get(id, -id) for id in operator.input_ids))
        forms[operator.id] = known.setdefault(form, len(known))
    return forms


def _legs(analysis: Analysis, union: Operator, keep: Collection[int]) -> tuple[list[Operator], list[int]]:
    """The legs of a union and of the unions nested directly under it, and the ids of those nested unions."""
    legs, nested, pending = [], [], analysis.inputs(union)[::-1]
    while pending:
        operator = pending.pop()
        if operator.name == union.name and operator.id not in keep and operator.id not in analysis.structure.shared:
            nested.append(operator.id)
            pending.extend(reversed(analysis.inputs(operator)))
        else:
            legs.append(operator)
    return legs, nested


def _folded(analysis: Analysis, legs: list[Operator], forms: dict[int, int], depth: int) -> list[Line]:
    lines = []
    for _, run in groupby(legs, lambda leg: forms[leg.id]):
        first, *rest = run
        lines.append(Line(first, depth))
        lines += (
            [Line(rest[0], depth, folded=_similar_legs(analysis, rest))]
            if len(rest) + 1 >= _MIN_LEGS_FOLDED
            else [Line(leg, depth) for leg in rest]
        )
    return lines


def _similar_legs(analysis: Analysis, legs: list[Operator]) -> Fold:
    names, cost_fractions = object_names(analysis.leaves[leg.id] for leg in legs), analysis.costs.subtree_fractions
    text = f"{len(legs):,} more legs like this" + (f": {listed(names, 3)}" if names else "")
    return Fold(text, sum(cost_fractions.get(leg.id, 0) for leg in legs))
