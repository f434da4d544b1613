"""The lines of a large plan's tree that lead to its cost and its findings. The rest is counted."""

from collections import Counter
from collections.abc import Iterator
from heapq import nlargest

from explainer.ir import Operator
from explainer.output.outline import Fold, Line, outline
from explainer.properties import Analysis
from explainer.wording.costs import cost_parts, costliest
from explainer.wording.operators import named, object_names
from explainer.wording.text import counted, listed
from explainer.workload import CheckedPlan

_MAX_COSTLY_OPERATORS = 5
_MIN_COST_FRACTION = 0.05
_MIN_STEPS_FOLDED = 3


def focus(checked: CheckedPlan) -> list[Line]:
    """Depth first. Every operator is either drawn or counted, once."""
    analysis, wanted = checked.analysis, _wanted(checked)
    if not wanted:  # A plan without costs or findings has nothing to focus on.
        return outline(analysis, (), fold=True)
    on_path = {analysis.root.id}
    for id in wanted:
        while id not in on_path:
            on_path.add(id)
            id = analysis.parents[id].id

    def inputs_on_path(operator: Operator) -> list[Operator]:
        return [item for item in _own_inputs(analysis, operator) if item.id in on_path]

    def only_passes_on(operator: Operator) -> bool:
        """Whether it can be folded away. The parent of a wanted operator stays for context, except above a join."""
        below = inputs_on_path(operator)
        return operator.id not in wanted and len(below) == 1 and (below[0].id not in wanted or bool(below[0].join))

    lines: list[Line] = []
    drawn: set[int] = set()
    pending = [Line(analysis.root, 0)]
    while pending:
        line = pending.pop()
        if line.repeat and line.operator.id not in drawn:
            line = line._replace(repeat=False, folded=Fold(f"... {named(line.operator)}, shared", 0))
        if line.repeat or line.folded:
            lines.append(line)
            continue
        end, steps = line.operator, 0
        while line.depth and only_passes_on(end):
            end, steps = inputs_on_path(end)[0], steps + 1
        if steps >= _MIN_STEPS_FOLDED:
            whole, kept = (analysis.structure.span(item.id) for item in (line.operator, end))
            passed = analysis.operators[whole.start : kept.start] + analysis.operators[kept.stop : whole.stop]
            lines.append(line._replace(folded=_fold(analysis, passed, " in between")))
            pending.append(Line(end, line.depth + 1))
        else:
            lines.append(line)
            drawn.add(line.operator.id)
            pending.extend(reversed([*_inputs(analysis, line, on_path)]))
    return lines


def _wanted(checked: CheckedPlan) -> set[int]:
    cost_fractions = checked.analysis.cost_fractions
    largest = nlargest(_MAX_COSTLY_OPERATORS, cost_fractions, key=cost_fractions.__getitem__)
    steps = (step.operator for finding in checked.findings for step in finding.path if step.remark)
    return {
        *(operator.id for operator in costliest(checked.analysis)),
        *(operator.id for part in cost_parts(checked.analysis) for operator in part.operators[:1]),
        *(id for id in largest if cost_fractions[id] >= _MIN_COST_FRACTION),
        *(finding.operator for finding in checked.findings),
        *(id for id in steps if id is not None),
    }


def _own_inputs(analysis: Analysis, operator: Operator) -> list[Operator]:
    """A shared input belongs to its first reader."""
    inputs = {item.id: item for item in analysis.inputs(operator) if analysis.parents.get(item.id) is operator}
    return [*inputs.values()]


def _inputs(analysis: Analysis, line: Line, on_path: set[int]) -> Iterator[Line]:
    """In their order, since that tells a join's outer input from its inner. Neighbours off the path share a line."""
    own = {item.id for item in _own_inputs(analysis, line.operator)}
    aside: list[Operator] = []
    for item in [*analysis.inputs(line.operator), None]:
        is_own = item is not None and item.id in own
        own.discard(item.id if item else -1)
        if item and is_own and item.id not in on_path:
            span = analysis.structure.span(item.id)
            aside += analysis.operators[span.start : span.stop]
            continue
        if aside:
            yield Line(aside[0], line.depth + 1, folded=_fold(analysis, aside) if aside[1:] else None)
            aside = []
        if item:
            yield Line(item, line.depth + 1, repeat=not is_own)


def _fold(analysis: Analysis, operators: list[Operator], where: str = "") -> Fold:
    uses = (analysis.use_at.get(operator.id) for operator in operators)
    names = [*dict.fromkeys(use.name for use in uses if use)] or object_names(operators)
    kinds = [f"{count} {name}" for name, count in Counter(item.name for item in operators).most_common()]
    text = f"... {counted(len(operators), 'operator')}{where}: {listed(names or kinds, 3)}"
    return Fold(text, sum(analysis.cost_fractions.get(operator.id, 0) for operator in operators))
