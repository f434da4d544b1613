"""How many rows are read and moved, and from which tables, for the notes that quote these figures."""

from collections.abc import Iterable, Iterator

from explainer.advisor.indexable import HOT_EXECUTIONS, is_hot
from explainer.ir import DataObject, Kind, ObjectKind, Operator, Predicate, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.measured import best_figures, counted_rows, refutes
from explainer.wording.conditions import predicate_text
from explainer.wording.properties import data_under
from explainer.wording.text import NEARLY_ALL, listed, long_number, shortened

SELECTIVE = 0.01
_COSTLY_LOOP = 0.3  # Of the cost.
PASSING = (Kind.EXCHANGE, Kind.SORT, Kind.TEMP, Kind.SCAN)
_SHORTEST_CUT_NAME = 20


def subtree_fraction(analysis: Analysis, operator: Operator) -> float | None:
    return analysis.costs.subtree_fractions.get(operator.id)


def large_reads(analysis: Analysis, floor: float) -> Iterator[Access]:
    """The reads that the plan expects to be large, unless a measurement shows that they are not."""
    for access in analysis.accesses.values():
        if (work := analysis.work[access.operator.id]).is_counted and work.read >= floor:
            read = best_figures(analysis, access).read
            if read is None or read >= floor:
                yield access


def read_figures(analysis: Analysis, access: Access, with_kept: bool = True) -> str:
    """`5,000,000 rows of APP.ORDERS in 20 runs to keep 40`. The rows kept are named only if some are discarded."""
    read, kept, runs, origin = best_figures(analysis, access)
    estimate = analysis.work[access.operator.id]
    count = f"an estimated {long_number(estimate.read)}" if read is None else long_number(read)
    text = f"{count} {'entries' if access.object.is_index else 'rows'} of {access.object}"
    if runs >= 2:
        text += f" in {long_number(round(runs))} runs"
    if not with_kept or kept is None or (read is not None and kept >= read * NEARLY_ALL):
        return text
    text += f" to keep {long_number(kept)}"
    if origin and refutes(kept, estimate.kept):
        text += f" {origin} (estimated: {long_number(estimate.kept)})"
    return text


def is_overestimated(analysis: Analysis, operator: Operator) -> bool:
    """Whether a measurement shows that far fewer rows leave it than the plan expects."""
    if (rows := counted_rows(analysis, operator)) is not None:
        return rows < analysis.rows_out(operator) and refutes(rows, analysis.rows_out(operator))
    use = analysis.use_at.get(producer(analysis, operator).id)
    return bool(use and use.measured_rows is not None and use.measured_rows < use.rows_kept)


def filter_texts(
    analysis: Analysis, operator: Operator, predicates: Iterable[Predicate], lead: str = "filtering on"
) -> str:
    """`, filtering on A = 1 and B > 2`, the most selective first. Empty where the text shows none."""
    ranked = sorted(predicates, key=lambda item: item.filter_factor or 1)
    texts = [shortened(predicate_text(analysis, operator, item), 80) for item in ranked]
    return f", {lead} {listed(texts, 3)}" if texts else ""


def costliest_accesses(analysis: Analysis) -> dict[int, Access]:
    """The costliest table or index access under each operator, by the operator's id."""
    found: dict[int, Access] = {}
    for operator in analysis.bottom_up:
        candidates = [found[id] for id in operator.input_ids if id in found]
        candidates += [analysis.accesses[operator.id]] if operator.id in analysis.accesses else []
        if candidates:
            found[operator.id] = max(candidates, key=lambda access: analysis.cost_fractions.get(access.operator.id, 0))
    return found


def producer(analysis: Analysis, operator: Operator) -> Operator:
    """The operator that made these rows, under those that only move, sort or store them."""
    while operator.kind in PASSING and not operator.objects and len(operator.input_ids) == 1:
        below = analysis.inputs(operator)[0]
        if analysis.parents.get(below.id) is not operator:  # It is shared, or closes a cycle.
            break
        operator = below
    return operator


def is_merge_inner(analysis: Analysis, operator: Operator) -> bool:
    """A merge join reads its inner side through a filter, whose rows are those for one outer row."""
    reader = analysis.parents.get(operator.id)
    merges = reader is not None and analysis.semantics[reader.id].required_order.is_of_merge_join
    return merges and reader is not None and operator.id in reader.input_ids[1:]


def tables_behind(analysis: Analysis, operator: Operator) -> list[DataObject]:
    """The tables or nicknames whose rows an operator passes on, if their names are complete. Empty above a join."""
    leaf = analysis.leaves[operator.id]
    access = analysis.accesses.get(leaf.id)
    kinds = (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE, ObjectKind.NICKNAME)
    return [
        table
        for table in ([access.table] if access else leaf.objects)
        if table and table.kind in kinds
        if Shows.FULL_NAMES in analysis.plan.shows or len(table.name) < _SHORTEST_CUT_NAME
    ]


def rows_of(analysis: Analysis, operator: Operator, rows: float | None = None) -> str:
    """`2,000,000 rows of APP.ORDERS`. The figure is the operator's own, unless given."""
    objects = data_under(analysis, operator)
    count = long_number(rows or operator.rows.value or 0)
    return f"{count} {'row' if count == '1' else 'rows'}{f' of {objects}' if objects else ''}"


def costly_loops(analysis: Analysis, min_runs: float) -> Iterator[tuple[Operator, Operator, float, float]]:
    """For each costly input that runs repeatedly: its parent, the input, its runs and its fraction of the cost."""
    for reader_id, id in analysis.repeats:
        reader, repeated = analysis.plan.operators[reader_id], analysis.plan.operators[id]
        runs, cost_fraction = analysis.in_all(repeated, 1) or 0, subtree_fraction(analysis, repeated) or 0
        if runs >= min_runs and cost_fraction >= _COSTLY_LOOP:
            yield reader, repeated, runs, cost_fraction


def loop_cause(analysis: Analysis, repeated: Operator) -> int:
    """The id of the repeated scan. All rules on loops use it as their cause, so that one can supersede another."""
    while repeated.kind is not Kind.SCAN and repeated.input_ids:
        below = analysis.inputs(repeated)[0]
        if analysis.parents.get(below.id) is not repeated:
            break
        repeated = below
    return repeated.id


def floor_per_execution(analysis: Analysis, floor: float) -> float:
    """The floor for one execution. It is lower for a statement that runs very often, where small waste adds up."""
    executions = (analysis.plan.metrics.executions or 0) if analysis.plan.metrics and is_hot(analysis) else 0
    return min(floor, max(floor * HOT_EXECUTIONS / executions / 10, floor / 50)) if executions else floor
