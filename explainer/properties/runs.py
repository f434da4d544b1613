"""How often each operator runs. Runs flow down from the root."""

from collections.abc import Mapping

from explainer.dialects.vocabulary import Dialect, Semantics
from explainer.ir import Kind, Operator
from explainer.properties.placement import repeated_inputs
from explainer.properties.structure import Structure


def stores_rows(operator: Operator, structure: Structure, semantics: Mapping[int, Semantics]) -> bool:
    """Whether it is filled once, however often it is read. A sort of row ids is made anew for each probe."""
    reader = structure.parents.get(operator.id)
    return operator.kind in (Kind.SORT, Kind.TEMP) and not (reader and semantics[reader.id].reads_row_ids)


def repeats(structure: Structure, dialect: Dialect) -> dict[tuple[int, int], float | None]:
    """By reader and input: how often a repeated input runs for one run of its reader. None if that is not shown."""
    found: dict[tuple[int, int], float | None] = {}
    for operator in structure.operators:
        for id in repeated_inputs(operator, dialect):
            outer = _outer_rows(operator, structure)
            if operator.join or _is_correlated(operator, structure.plan.operators[id], structure):
                found[operator.id, id] = None if outer is None else max(outer, 1)
    return found


def _outer_rows(operator: Operator, structure: Structure) -> float | None:
    first = operator.inputs[0] if operator.kind is not Kind.SCAN or not operator.objects else None
    if first and isinstance(first.source, int):
        return structure.plan.operators[first.source].rows.value
    return next((stream.rows.value for stream in operator.inputs if not isinstance(stream.source, int)), None)


def _is_correlated(operator: Operator, subquery: Operator, structure: Structure) -> bool:
    """A subquery that runs once adds its cost to its reader's once."""
    costs = [below.cost.value for below in structure.inputs(operator)]
    if operator.cost.value is None or subquery.cost.value is None or None in costs:
        return False
    rest = operator.cost.value - sum(cost or 0 for cost in costs)
    # A scan has a cost of its own, so there only a large rest is a sign.
    return rest > subquery.cost.value * (10 if operator.objects else 1)


def count_runs(
    structure: Structure, semantics: Mapping[int, Semantics], repeats: Mapping[tuple[int, int], float | None]
) -> dict[int, float | None]:
    runs: dict[int, float | None] = {structure.root.id: 1}
    for operator in structure.operators:
        if operator.requests:
            runs[operator.id] = operator.requests
        elif stores_rows(operator, structure, semantics):
            runs[operator.id] = 1
        own = runs[operator.id]
        for id in operator.input_ids:
            times = repeats.get((operator.id, id), 1)
            runs.setdefault(id, None if own is None or times is None else own * times)
    return runs
