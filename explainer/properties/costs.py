"""How often each operator runs, and where the cost is spent. Both flow down from the root, so fractions add up.

An operator's own cost is its cumulative cost, less each input's cumulative cost times the runs of that input. If the
inputs add up to more than the operator's cost, the repeated inputs are reduced first, then all in proportion.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from explainer.dialects.vocabulary import Dialect, Semantics
from explainer.ir import Kind, ObjectKind, Operator, Shows
from explainer.properties.columns import Columns
from explainer.properties.placement import repeated_inputs
from explainer.properties.sources import columns_in
from explainer.properties.structure import Structure


def find_stored(structure: Structure, semantics: Mapping[int, Semantics], correlated: Collection[int]) -> set[int]:
    """The SORTs and TEMPs that are filled once, however often read. A sort of row ids is redone for each probe."""
    return {
        operator.id
        for operator in structure.operators[1:]
        if operator.kind in (Kind.SORT, Kind.TEMP) and operator.id not in correlated
        if not semantics[structure.parents[operator.id].id].reads_row_ids
    }


def find_correlated(structure: Structure, columns: Columns) -> set[int]:
    """The operators whose subtree has a correlated predicate: one that names a table read before the subtree."""
    earliest: dict[int, int] = {}
    for operator in structure.bottom_up:
        terms = (columns.term(item.expression, operator.id) for item in operator.predicates)
        named = (column.source for term in terms for column in columns_in(term) if column.source is not None)
        places = [structure.span(columns.sources.all[source].readers[0]).start for source in named]
        places += [earliest[id] for id in _first_read(operator, structure)]
        earliest[operator.id] = min([structure.span(operator.id).start, *places])
    return {id for id, place in earliest.items() if place < structure.span(id).start} - structure.shared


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
    # A scan has a cost of its own, so there only a large remainder indicates correlation.
    return rest > subquery.cost.value * (10 if operator.objects else 1)


def count_runs(
    structure: Structure, stored: Collection[int], repeats: Mapping[tuple[int, int], float | None]
) -> dict[int, float | None]:
    runs: dict[int, float | None] = {structure.root.id: 1}
    for operator in structure.operators:
        if operator.requests:
            runs[operator.id] = operator.requests
        elif operator.id in stored:
            runs[operator.id] = 1
        own = runs[operator.id]
        for id in operator.input_ids:
            times = repeats.get((operator.id, id), 1)
            runs.setdefault(id, None if own is None or times is None else own * times)
    return runs


class Cost(NamedTuple):
    """A subtree's cost, in the part that is paid once and the part that is paid on each run."""

    once: float = 0
    each_run: float = 0

    @property
    def total(self) -> float:
        return self.once + self.each_run


class Costs(NamedTuple):
    own: dict[int, float]
    fractions: dict[int, float]
    subtree_fractions: dict[int, float]  # Inputs included.


def allot_costs(
    structure: Structure, stored: Collection[int], repeats: Mapping[tuple[int, int], float | None]
) -> Costs:
    printed = _printed_costs(structure, stored)
    total = printed[structure.root.id].total
    if not total or Shows.COSTS not in structure.plan.shows:
        return Costs({}, {}, {})
    allotted = {structure.root.id: printed[structure.root.id]}
    own: dict[int, float] = {}
    for operator in structure.operators:
        has, claims = allotted[operator.id], {}
        once_scale, run_scale = (_ratio(*pair) for pair in zip(has, printed[operator.id], strict=True))
        for id in _first_read(operator, structure):
            # An operator that states its requests has the cost of them all.
            times = 1 if structure.plan.operators[id].requests else repeats.get((operator.id, id)) or 1
            if (operator.id, id) in repeats and _only_tests_a_constant(operator, structure):
                times = max(times, _ratio(has.total, printed[id].total))
            each_run = printed[id].each_run * (once_scale if operator.id in stored else run_scale)
            claims[id] = Cost(printed[id].once * once_scale, each_run * times)
        allotted |= (claims := _scaled_to_fit(claims, has.total, {id for id in claims if (operator.id, id) in repeats}))
        own[operator.id] = max(0.0, has.total - sum(claim.total for claim in claims.values()))
    for operator in structure.operators:
        # A scan with no printed cost is included in its join's cost, and accounts for most of that.
        hidden = [below for below in structure.inputs(operator) if below.cost.value is None and below.objects]
        if len(hidden) == 1 and operator.join and operator.cost.value is not None:
            id, moved, own[operator.id] = hidden[0].id, own[operator.id], 0
            own[id] += moved
            allotted[id] = Cost(allotted[id].once, allotted[id].each_run + moved)
    fractions = {id: cost / total for id, cost in own.items()}
    return Costs(own, fractions, {id: cost.total / total for id, cost in allotted.items()})


def under_row_limits(costs: Costs, structure: Structure, done: Mapping[int, float]) -> Costs:
    """Reduce costs that assume reading to the end. `done` is the fraction of each operator's work that is done."""
    own = {id: cost * done.get(id, 1) for id, cost in costs.own.items()}
    total = sum(own.values())
    if not total:
        return costs
    fractions = {id: cost / total for id, cost in own.items()}
    subtree_fractions = dict(fractions)
    for operator in structure.bottom_up[:-1]:
        subtree_fractions[structure.parents[operator.id].id] += subtree_fractions[operator.id]
    return Costs(own, fractions, subtree_fractions)


def _only_tests_a_constant(join: Operator, structure: Structure) -> bool:
    """A join with one generated row does no work of its own, whatever it is charged."""
    outer = structure.inputs(join)[0]
    is_generated = bool(outer.objects) and all(item.kind is ObjectKind.OTHER for item in outer.objects)
    return join.join is not None and is_generated and (outer.rows.value or 0) <= 1


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0


def _first_read(operator: Operator, structure: Structure) -> list[int]:
    """A shared input is charged to its first reader alone."""
    return [id for id in dict.fromkeys(operator.input_ids) if structure.parents.get(id) is operator]


def _scaled_to_fit(claims: dict[int, Cost], available: float, repeated: set[int]) -> dict[int, Cost]:
    excess = sum(claim.total for claim in claims.values()) - available
    if excess <= 0:
        return claims
    reducible = sum(claims[id].each_run for id in repeated)
    kept = max(0.0, 1 - _ratio(excess, reducible))
    claims = {
        id: Cost(once, each_run * kept if id in repeated else each_run) for id, (once, each_run) in claims.items()
    }
    scale = min(1.0, _ratio(available, sum(claim.total for claim in claims.values())))
    return {id: Cost(once * scale, each_run * scale) for id, (once, each_run) in claims.items()}


def _printed_costs(structure: Structure, stored: Collection[int]) -> dict[int, Cost]:
    """The cumulative costs, less what they count again for a shared input."""
    costs: dict[int, Cost] = {}
    counted_again: dict[int, float] = {}
    for operator in structure.bottom_up:
        first = _first_read(operator, structure)
        below = sum(costs[id].total for id in first)
        # An input that has no cost yet closes a cycle.
        again = sum(costs[id].total + counted_again[id] for id in operator.input_ids if id in costs and id not in first)
        again += sum(counted_again[id] for id in first)
        cumulative = below if operator.cost.value is None else operator.cost.value
        counted_again[operator.id] = min(again, max(0.0, cumulative - below))
        cumulative -= counted_again[operator.id]
        once = sum(costs[id].once for id in first) * min(1.0, _ratio(cumulative, below))
        once = cumulative if operator.id in stored else once
        costs[operator.id] = Cost(once, max(0.0, cumulative - once))
    return costs
