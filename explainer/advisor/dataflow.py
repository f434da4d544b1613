"""A parallel plan with its table queues taken out: joins and group-bys, and the rows that flow into them."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from explainer.advisor.traffic import TablePlace
from explainer.ir import DataObject, JoinType, Kind, ObjectKind, Operator, Scheme, Shows
from explainer.properties import Analysis
from explainer.properties.distribution import Evidence
from explainer.properties.sources import ColumnTerm
from explainer.properties.work import TableUse
from explainer.sql.expressions import Column, Expression, columns_of, conjuncts, equality, is_constant

MAX_OPERATORS = 1000  # The search places the queues of a plan hundreds of times.


ColumnId = tuple[int | str, str]  # The source of its table, or else its query block; and its name.


class StepKind(Enum):
    READ = auto()
    JOIN = auto()
    GROUP = auto()
    APPEND = auto()
    RETURN = auto()
    # Rows from elsewhere, such as a nickname or a shared temporary table.
    ARRIVE_ON_ONE = auto()
    ARRIVE_ON_MANY = auto()


class Equijoin(NamedTuple):
    left: ColumnId
    right: ColumnId
    distinct_values: float | None  # On the side that has more.


class FlowStep(NamedTuple):
    kind: StepKind
    inputs: tuple[int, ...] = ()  # Positions of earlier steps.
    rows: float = 0  # That leave it, on all partitions.
    width: int = 1  # In columns.
    table: str = ""  # The one that it reads, or else the largest below it.
    source: int = -1
    equijoins: tuple[Equijoin, ...] = ()
    keeps: tuple[bool, bool] = (False, False)  # The sides whose unmatched rows are kept. They cannot be broadcast.
    probes: bool = False  # Its right side is looked up for each left row, and so stays where it is.
    group_keys: tuple[ColumnId, ...] = ()
    can_preaggregate: bool = True


class TableSeen(NamedTuple):
    object: DataObject
    rows: float
    place: TablePlace | None  # None where the plan does not show it.
    clustering_key: tuple[str, ...]  # Where the text names it. It is unique.
    max_values: dict[str, float]  # For some columns, as far as a predicate's filter factor tells.


class Dataflow(NamedTuple):
    steps: list[FlowStep]  # Each after its inputs.
    tables: dict[int, TableSeen]  # By source.
    partitions: int | None
    shipped: float  # Rows times columns, by the plan's own queues.
    queue_cost_fraction: float


@lru_cache(maxsize=1)
def dataflow_of(analysis: Analysis) -> Dataflow | None:
    """None for a plan that is not spread over partitions, or does not show its join columns."""
    if not analysis.crossings or Shows.PREDICATES not in analysis.plan.shows or len(analysis.operators) > MAX_OPERATORS:
        return None
    counts = (
        side.processes or 0 for _, exchange in analysis.exchanges for side in (exchange.producers, exchange.consumers)
    )
    partitions = analysis.partition_count if analysis.dialect.rows_per_partition else max(counts) or None
    steps: list[FlowStep] = []
    position: dict[int, int] = {}  # Of the step that gives each operator's rows.
    for operator in analysis.bottom_up:
        step = _step(analysis, operator, steps, position)
        if step is None:
            at = position[operator.id] = position[operator.input_ids[0]]
            steps[at] = _passed_through(analysis, operator, steps[at])
        else:
            position[operator.id] = len(steps)
            steps.append(step._replace(rows=_rows(analysis, operator), width=_width(analysis, operator) or 1))
    uses = (use for use in analysis.table_uses if _is_stored(use))
    tables = {use.source: _table_seen(analysis, use) for use in uses}
    tables |= {
        source: tables[source]._replace(place=TablePlace(has_replica=True)) for source in _replicas(analysis, tables)
    }
    shipped = sum(_shipped(analysis, queue, partitions or 1) for queue in analysis.crossings)
    fraction = sum(analysis.cost_fractions.get(queue.id, 0) for queue in analysis.crossings)
    return Dataflow(steps, tables, partitions, shipped, fraction) if tables else None


def _is_stored(use: TableUse) -> bool:
    return use.table is not None and use.table.kind in (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE)


def _replicas(analysis: Analysis, tables: dict[int, TableSeen]) -> Iterator[int]:
    """Db2 does not mark a replica. It has no distribution key, yet joins a larger, hashed table without a queue."""
    if not analysis.dialect.has_replicas:
        return
    uses = [use for use in analysis.table_uses if use.source in tables]
    for use in (use for use in uses if not tables[use.source].place):
        join = analysis.parents.get(use.top.id)
        while join and not join.join:
            join = analysis.parents.get(join.id)
        if join and not any(_comes_by_queue(analysis, side) for side in analysis.inputs(join)):
            others = (tables[other.source] for other in uses if analysis.structure.is_under(other.top.id, join.id))
            if any(other.rows > use.size and other.place and other.place.key for other in others):
                yield use.source


def _comes_by_queue(analysis: Analysis, operator: Operator) -> bool:
    while operator.input_ids and not operator.exchange and not operator.join:
        operator = analysis.inputs(operator)[0]
    return bool(operator.exchange)


def _step(analysis: Analysis, operator: Operator, steps: list[FlowStep], position: dict[int, int]) -> FlowStep | None:
    """None for an operator that only passes rows on."""
    use, ids = analysis.use_at.get(operator.id), operator.input_ids
    if use and _is_stored(use):
        return FlowStep(StepKind.READ, table=use.name, source=use.source)
    # The readers of a shared input give its columns other names.
    if not ids or use or not analysis.structure.shared.isdisjoint(ids) or not all(id in position for id in ids):
        kind = StepKind.ARRIVE_ON_MANY if analysis.placements[operator.id].many else StepKind.ARRIVE_ON_ONE
        return FlowStep(kind, table=str(operator.objects[0]) if operator.objects else "")
    inputs = tuple(position[id] for id in ids)
    table = max((steps[at] for at in inputs), key=lambda step: step.rows).table
    if operator.join and len(ids) == 2:
        type = operator.join.type
        keeps = (0 in type.kept_sides or operator.join.stops_at_match or type is JoinType.UNKNOWN, 1 in type.kept_sides)
        probes = (analysis.runs[analysis.leaves[ids[1]].id] or 1) > (analysis.runs[operator.id] or 1)
        equijoins = tuple(dict.fromkeys(_equijoins(analysis, operator, probes)))
        return FlowStep(StepKind.JOIN, inputs, table=table, equijoins=equijoins, keeps=keeps, probes=probes)
    if operator.group and operator.group.final is not False:
        keys = _group_keys(analysis, operator)
        return FlowStep(
            StepKind.GROUP,
            inputs[:1],
            table=table,
            group_keys=keys,
            can_preaggregate=_can_preaggregate(analysis, operator),
        )
    if operator.kind is Kind.UNION:
        return FlowStep(StepKind.APPEND, inputs, table=table)
    if operator is analysis.root and not any(item.kind is Kind.WRITE for item in analysis.inputs(operator)):
        return FlowStep(StepKind.RETURN, inputs[:1], table=table)
    return None


def _passed_through(analysis: Analysis, operator: Operator, step: FlowStep) -> FlowStep:
    """A filter or a row limit leaves fewer rows to ship, unless its cardinality is for one outer row of a join."""
    reader = analysis.parents.get(operator.id)
    is_merged = reader and analysis.semantics[reader.id].required_order.is_of_merge_join
    is_repeated = analysis.runs[operator.id] != analysis.runs[operator.input_ids[0]]
    if (
        operator.exchange
        or operator.rows.value is None
        or is_repeated
        or (is_merged and operator.kind is Kind.ROW_BY_ROW)
    ):
        return step
    return step._replace(rows=min(step.rows, _rows(analysis, operator)), width=_width(analysis, operator) or step.width)


def _rows(analysis: Analysis, operator: Operator) -> float:
    is_copy = analysis.distributions[operator.id].scheme.copies and analysis.is_per_partition(operator)
    return analysis.rows_out(operator) / ((analysis.partition_count or 1) if is_copy else 1)


def _width(analysis: Analysis, operator: Operator) -> int:
    stream = analysis.structure.outputs.get(operator.id)
    return sum(not key.column or key.column.name != "$RID$" for key in stream.columns) if stream else 0


def _shipped(analysis: Analysis, queue: Operator, partitions: int) -> float:
    copies = partitions if queue.exchange and queue.exchange.consumers.partitioning.scheme is Scheme.BROADCAST else 1
    return sum(_rows(analysis, below) * (_width(analysis, below) or 1) for below in analysis.inputs(queue)) * copies


def column_id(analysis: Analysis, expression: Expression, at: int) -> ColumnId | None:
    if not isinstance(expression, Column):
        return None
    term = analysis.columns.term(expression, at)
    if isinstance(term, ColumnTerm) and term.source is not None:
        return term.source, term.name
    return ".".join(expression.qualifier), expression.name


def _equijoins(analysis: Analysis, join: Operator, probes: bool) -> Iterator[Equijoin]:
    inner = analysis.use_at.get(analysis.leaves[join.input_ids[1]].id) if probes else None
    for operator in (join, *(access.operator for access in (inner.accesses if inner else ()))):
        for predicate in operator.predicates:
            parts = list(conjuncts(predicate.expression))
            values = 1 / predicate.filter_factor if predicate.filter_factor and len(parts) == 1 else None
            for pair in filter(None, map(equality, parts)):
                ids = [id for column in pair if (id := column_id(analysis, column, operator.id))]
                sides = [_side_of(analysis, join, id) for id in ids]
                if len(ids) == 2 and sides[0] != sides[1]:
                    left, right = ids if sides[0] == 0 or sides[1] == 1 else ids[::-1]
                    yield Equijoin(left, right, values)


def _side_of(analysis: Analysis, join: Operator, column: ColumnId) -> int | None:
    owner, name = column
    for side, id in enumerate(join.input_ids):
        if isinstance(owner, int):
            if analysis.structure.is_under(analysis.columns.sources.all[owner].readers[0], id):
                return side
        elif any(key.column == Column(name, tuple(owner.split("."))) for key in analysis.structure.outputs[id].columns):
            return side
    return None


def _group_keys(analysis: Analysis, operator: Operator) -> tuple[ColumnId, ...]:
    """A group-by that does not name its keys groups by the order of its input."""
    assert operator.group
    keys = () if operator.group.scalar else operator.group.keys or operator.inputs[0].order
    return tuple(column_id(analysis, key.expression, operator.id) or ("", key.text) for key in keys)


def _can_preaggregate(analysis: Analysis, operator: Operator) -> bool:
    """Where the plan ships ungrouped rows to a group-by, as for a MEDIAN, it had no other way."""
    has_queue = False
    while len(operator.input_ids) == 1 and not (operator := analysis.inputs(operator)[0]).objects:
        if operator.group:
            return True
        has_queue = has_queue or bool(operator.exchange and operator.exchange.consumers.partitioning.keys)
    return not has_queue


def _table_seen(analysis: Analysis, use: TableUse) -> TableSeen:
    assert use.table
    max_values: dict[str, float] = {}
    for predicate in (item for access in use.accesses for item in access.operator.predicates):
        pair = equality(predicate.expression) or ()
        if predicate.filter_factor and sum(map(is_constant, pair)) == 1:
            max_values |= {item.name: 1 / predicate.filter_factor for item in pair if isinstance(item, Column)}
    scan = use.accesses[-1].operator.scan
    clustering = (key.column.name for key in (scan.key_columns if scan else ()) if key.column)
    key = tuple(name for name in clustering if name != analysis.dialect.salt_column)
    return TableSeen(use.table, use.size, _place(analysis, use), key, max_values)


def _place(analysis: Analysis, use: TableUse) -> TablePlace | None:
    if analysis.dialect.rows_per_partition and analysis.placements[use.top.id].many is False:
        return TablePlace(is_single=True)
    stated = (stream.partitioning for stream in use.top.inputs if isinstance(stream.source, DataObject))
    derived = analysis.distributions[use.top.id]
    partitioning = next(filter(None, stated), derived.partitioning if derived.evidence > Evidence.GUESSED else None)
    if not partitioning or partitioning.scheme is not Scheme.HASHED:
        return None
    columns = [
        column_id(analysis, column, use.top.id) for key in partitioning.keys for column in columns_of(key.expression)
    ]
    names = tuple(id[1] for id in columns if id and id[0] == use.source and id[1] != analysis.dialect.salt_column)
    return TablePlace(names) if names and len(names) == len(columns) else None
