"""Recover a statement's blocks from its plan, leaving out how the optimizer chose to run them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

from explainer.advisor.cost import JOIN_ROW_COST, SORT_ROW_COST, STATEMENT_COST, processing_cost, read_cost
from explainer.advisor.indexable import is_hot
from explainer.advisor.origins import Origins, origins
from explainer.advisor.predicates import Condition, calibrate, conditions_of
from explainer.advisor.query import (
    BaseTable,
    FirstRows,
    GroupBy,
    JoinGraph,
    JoinInput,
    Limit,
    QueryBlock,
    Relation,
    UnionAll,
    Write,
)
from explainer.advisor.tables import mark_indexed, note_distinct_values, rows_per_run, table_of
from explainer.ir import JoinType, Kind, ObjectKind, Operator
from explainer.ir.actions import IndexKey
from explainer.properties import Analysis
from explainer.properties.measured import counted_rows, refutes
from explainer.properties.row_limits import tests_row_numbers
from explainer.sql.expressions import Column

# These keep the search quick. Each input of a larger join or union is a block by itself, as is what is nested deeper.
MAX_JOIN_INPUTS, MAX_UNION_LEGS, MAX_NESTING = 12, 100, 6
_PASS_ROWS_ON = (Kind.EXCHANGE, Kind.SORT, Kind.TEMP, Kind.SCAN, Kind.ROW_BY_ROW)


def blocks_of(analysis: Analysis) -> Iterator[QueryBlock]:
    """A block starts at a row limit, a join or a table. Without one above a union, each leg is a block by itself."""
    taken: set[int] = set()
    for top in analysis.operators:
        if top.id not in taken and (
            _is_reorderable_join(top) or _is_table(analysis, top) or _first_rows(analysis, top)
        ):
            builder = _BlockBuilder(analysis)
            block = builder.block(top)
            taken.update(operator.id for operator in builder.between)
            taken.update(table.operator for table in block.tables)
            yield block


def writes_of(analysis: Analysis) -> Iterator[Write]:
    for operator in analysis.operators:
        if operator.kind is Kind.WRITE and operator.objects:
            kind = analysis.semantics[operator.id].what
            columns = analysis.as_written.updated_columns if kind == "update" else None
            rows, fraction = analysis.rows_out(operator), analysis.cost_fractions.get(operator.id, 1)
            yield Write(str(operator.objects[0]), kind, columns, rows, fraction)


class _Input(NamedTuple):
    top: Operator
    relation: Relation


class _BlockBuilder:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._tables: list[BaseTable] = []
        self._conditions: list[Condition] = []
        self._cost = 0.0  # Of the joins, groups and limits, as they are run now.
        self.between: list[Operator] = []  # The block's operators that read no table.

    def block(self, top: Operator) -> QueryBlock:
        analysis, relation = self._analysis, self._relation(top, 0)
        if first := _first_rows_without_sort(analysis, top):
            relation = Limit(first.rows, relation.sources, relation, first)
        uses = [analysis.use_at[table.operator] for table in self._tables]
        # The fixed cost would hide a small waste, which does add up in a statement that runs very often.
        overhead = STATEMENT_COST / 10 if is_hot(analysis) else STATEMENT_COST
        cost = overhead + self._cost + sum(read_cost(analysis, use) for use in uses)
        operators = (*self.between, *_trivial_parents(analysis, top))
        fractions = (
            *(analysis.cost_fractions.get(item.id) for item in operators),
            *(use.cost_fraction for use in uses),
        )
        fraction = min(1.0, sum(filter(None, fractions))) if analysis.cost_fractions else None
        return QueryBlock(relation, self._tables, analysis.runs[top.id] or 1, overhead, cost, fraction)

    def _relation(self, top: Operator, depth: int) -> Relation:
        analysis = self._analysis
        top, passed = _producer(analysis, top)
        self.between += passed
        can_expand = depth <= MAX_NESTING and (depth == 0 or top.id not in analysis.structure.shared)
        if can_expand and (first := _first_rows(analysis, top)):
            below = self._input(top, depth, SORT_ROW_COST)
            return Limit(min(first.rows, below.rows), below.sources, below, first)
        if depth and (limit := _row_limit(analysis, top)):
            return Relation(limit, _sources_under(analysis, top))
        if can_expand and _is_table(analysis, top):
            self._tables.append(table := table_of(analysis, analysis.use_at[top.id]))
            self._conditions += table.conditions
            note_distinct_values(table, table.conditions)
            return table
        if can_expand and _is_reorderable_join(top) and (join := self._join(top, depth)):
            return join
        if can_expand and top.kind is Kind.UNION and len(top.input_ids) <= MAX_UNION_LEGS:
            self.between.append(top)
            legs = [self._relation(leg, depth + 1) for leg in analysis.inputs(top)]
            return UnionAll(sum(leg.rows for leg in legs), _all_sources(legs), legs)
        rows = _rows_of(analysis, top)
        if can_expand and _groups(top) and len(top.input_ids) == 1:
            below = self._input(top, depth, JOIN_ROW_COST)
            # The predicates above a group-by are its HAVING clause.
            kept = prod(item.filter_factor or 1 for above in passed for item in above.predicates)
            return GroupBy(min(rows, max(below.rows, 1)) * kept, below.sources, below)
        return Relation(rows, _sources_under(analysis, top))

    def _input(self, operator: Operator, depth: int, row_cost: float) -> Relation:
        below = self._analysis.inputs(operator)[0]
        self.between.append(operator)
        self._cost += row_cost * self._analysis.rows_out(below)
        return self._relation(below, depth + 1)

    def _join(self, top: Operator, depth: int) -> JoinGraph | None:
        analysis = self._analysis
        operators, leaves = _join_tree(analysis, top)
        self.between += operators
        if len(leaves) > MAX_JOIN_INPUTS:
            return None
        joins = [operator for operator in operators if operator.join]
        hashed = (join for join in joins if not analysis.semantics[join.id].repeats_inner)
        moved = (top, *(side for join in hashed for side in analysis.inputs(join)))
        self._cost += JOIN_ROW_COST * sum(map(analysis.rows_out, moved))
        first_table, first_condition = len(self._tables), len(self._conditions)
        inputs, inside = list[_Input](), []
        for leaf in leaves:
            start = len(self._conditions)
            inputs.append(_Input(leaf, self._relation(leaf, depth + 1)))
            inside.append(self._conditions[start:])
        applied = {item.text for item in self._conditions[first_condition:]}
        by_operator = {operator.id: list(conditions_of(analysis, operator)) for operator in operators}
        printed = {item.text: item for items in by_operator.values() for item in items}
        self._conditions += printed.values()
        # A join predicate that names only one input is left out: in an outer join, it does not filter that input.
        conditions = _linking(analysis, (item for text, item in printed.items() if text not in applied), inputs)
        for table in (item.relation for item in inputs if isinstance(item.relation, BaseTable)):
            if probing := _linking(analysis, table.conditions, inputs):
                conditions += probing
                table.probed_by = frozenset(item for _, item in probing)
                table.conditions = [item for item in table.conditions if item not in table.probed_by]
                table.rows = table.cardinality * prod(item.filter_factor for item in table.conditions)
        for _, item in conditions:
            item.is_join = True
        for table in self._tables[first_table:]:
            note_distinct_values(table, (item for _, item in conditions))
            mark_indexed(analysis, table, [item for _, item in conditions], joins)
        for join in joins:
            texts = {item.text for item in by_operator[join.id]} - applied
            _calibrate_join(analysis, join, [item for _, item in conditions if item.text in texts])
        joined = [_join_input(analysis, at, inputs, inside[at], joins) for at in range(len(inputs))]
        return JoinGraph(_rows_of(analysis, top), _all_sources([item.relation for item in inputs]), joined, conditions)


def _rows_of(analysis: Analysis, operator: Operator) -> float:
    """For one run. Actual rows can only raise the estimate, since its parent may have stopped reading early."""
    estimated, counted = rows_per_run(analysis, operator), counted_rows(analysis, operator) or 0
    return counted if counted > estimated and refutes(counted, estimated) else estimated


def _calibrate_join(analysis: Analysis, join: Operator, conditions: list[Condition]) -> None:
    """Corrects the filter factors of its predicates, where the actual rows that went in and came out refute them."""
    returned, *sides = (counted_rows(analysis, operator) for operator in (join, *analysis.inputs(join)))
    pairs, semantics = prod(rows or 0 for rows in sides), analysis.semantics[join.id]
    source = min((source for item in conditions for source in item.bounds), default=None)
    if not join.join or semantics.repeats_inner or returned is None or not pairs or source is None:
        return
    expected = pairs * prod(item.filter_factor for item in conditions)
    # An outer join returns unmatched rows too, and a merge join may leave its inputs unread.
    unmatched = sum(sides[side] or 0 for side in join.join.type.kept_sides)
    matches = max(returned - unmatched, 1)
    is_exact = join.join.type is JoinType.INNER and semantics.builds_hash_table
    # A predicate that no index can apply may have dropped the missing rows.
    can_be_lowered = is_exact and all(source in item.bounds for item in conditions)
    if refutes(matches, expected) and (matches > expected or can_be_lowered):
        calibrate(conditions, source, matches / pairs)


def _trivial_parents(analysis: Analysis, top: Operator) -> Iterator[Operator]:
    """A sort or a group-by of a handful of rows does no work, so any cost that it shows comes from below."""
    reader = analysis.parents.get(top.id)
    while reader and (reader.sort or reader.group) and processing_cost(analysis, [reader]) < STATEMENT_COST:
        yield reader
        reader = analysis.parents.get(reader.id)


def _is_table(analysis: Analysis, operator: Operator) -> bool:
    use = analysis.use_at.get(operator.id)
    return use is not None and use.top is operator and operator.objects[0].kind is not ObjectKind.OTHER


def _is_reorderable_join(operator: Operator) -> bool:
    return bool(operator.join and operator.join.type is not JoinType.FULL and len(set(operator.input_ids)) == 2)


def _groups(operator: Operator) -> bool:
    return bool(operator.group or (operator.sort and operator.sort.unique))


def _producer(analysis: Analysis, operator: Operator) -> tuple[Operator, list[Operator]]:
    """The operator that makes these rows, and those above it that only move, sort, store or filter them."""
    passed = []
    while operator.kind in _PASS_ROWS_ON and not operator.objects and len(operator.input_ids) == 1:
        is_top_n = operator.sort and operator.id in analysis.row_limits.wanted
        if is_top_n or _groups(operator) or operator.id in analysis.structure.shared:
            break
        passed.append(operator)
        operator = analysis.inputs(operator)[0]
    return operator, passed


def _row_limit(analysis: Analysis, operator: Operator) -> float | None:
    """An early-out join also takes just one row of its inner input, but that is no row limit in the statement."""
    limit = analysis.row_limits.wanted.get(operator.id)
    return limit if limit != 1 or operator.sort or 1 in analysis.as_written.inner_limits else None


def _join_tree(analysis: Analysis, top: Operator) -> tuple[list[Operator], list[Operator]]:
    """The joins with what lies between them, and their inputs from left to right."""
    operators, leaves, pending = [top], list[Operator](), analysis.inputs(top)[::-1]
    while pending:
        side = pending.pop()
        producer, passed = _producer(analysis, side)
        if (
            _is_reorderable_join(producer)
            and producer.id not in analysis.structure.shared
            and not _row_limit(analysis, producer)
        ):
            operators += [*passed, producer]
            pending += reversed(analysis.inputs(producer))
        elif _is_table(analysis, producer):
            operators += passed
            leaves.append(producer)
        else:
            leaves.append(side)
    return operators, leaves


def _join_input(
    analysis: Analysis, at: int, inputs: list[_Input], inside: list[Condition], joins: list[Operator]
) -> JoinInput:
    """`inside` has the predicates that are applied within this input."""
    is_under, (top, relation) = analysis.structure.is_under, inputs[at]
    type, after = JoinType.INNER, set[int]()
    for join in joins:
        for side in join.join.type.kept_sides if join.join else ():
            if join.join and is_under(top.id, join.input_ids[1 - side]):
                after.update(other for other, item in enumerate(inputs) if is_under(item.top.id, join.input_ids[side]))
                type = join.join.type
    # What is sorted or stored once is not read again, however often the join asks for it.
    is_repeated = (analysis.runs[_first_read(analysis, top).id] or 1) > (analysis.runs[joins[0].id] or 1)
    # A table's join predicates can be taken out of its read. Those in a subquery tie it to the inputs that they name.
    outer = {other for item in inside for other in _named_inputs(analysis, item, inputs) if other < at}
    is_subquery = not isinstance(relation, BaseTable)
    if is_subquery and (outer or is_repeated):
        after.update(outer or range(at))
    return JoinInput(relation, type, frozenset(after), is_subquery and is_repeated)


def _first_read(analysis: Analysis, top: Operator) -> Operator:
    span = analysis.structure.span(top.id)
    return next((item for at in span if (item := analysis.operators[at]).objects), top)


def _linking(
    analysis: Analysis, conditions: Iterable[Condition], inputs: list[_Input]
) -> list[tuple[frozenset[int], Condition]]:
    return [(named, item) for item in conditions if len(named := _named_inputs(analysis, item, inputs)) > 1]


def _named_inputs(analysis: Analysis, condition: Condition, inputs: list[_Input]) -> frozenset[int]:
    """A column from outside the join is a constant to it."""
    named = {at for at, item in enumerate(inputs) if condition.sources & item.relation.sources}
    subqueries = [at for at, item in enumerate(inputs) if not isinstance(item.relation, BaseTable)]
    for column in condition.subquery_columns:
        producer = _producers_of_columns(analysis).get(column)
        named.update(
            at for at in subqueries if producer is None or analysis.structure.is_under(producer, inputs[at].top.id)
        )
    return frozenset(named)


@lru_cache(maxsize=1)
def _producers_of_columns(analysis: Analysis) -> dict[Column | None, int]:
    """For each column, the lowest operator whose output stream has it."""
    streams = ((item.id, analysis.structure.outputs.get(item.id)) for item in reversed(analysis.bottom_up))
    return {key.column: id for id, stream in streams if stream for key in stream.columns}


def _all_sources(relations: Sequence[Relation]) -> frozenset[int]:
    return frozenset(source for relation in relations for source in relation.sources)


def _sources_under(analysis: Analysis, top: Operator) -> frozenset[int]:
    span, read_by = analysis.structure.span(top.id), analysis.columns.sources.read_by
    return frozenset(read_by[item.id] for item in analysis.operators[span.start : span.stop] if item.id in read_by)


def _first_rows(analysis: Analysis, operator: Operator) -> FirstRows | None:
    """For a sort that keeps its first rows, or a MIN or MAX, where indexes could give those rows."""
    is_top_n = operator.sort and not operator.sort.unique and operator.id in analysis.row_limits.wanted
    if not (is_top_n or (operator.group and operator.group.scalar)) or len(operator.input_ids) != 1:
        return None
    below = _producer(analysis, analysis.inputs(operator)[0])[0]
    if operator.sort:
        order = [(origins(analysis, key.expression, operator.id), bool(key.descending)) for key in operator.sort.keys]
        is_usable = order and not _groups(below)
        return _in_order(analysis, analysis.row_limits.wanted[operator.id], order) if is_usable else None
    legs = [_producer(analysis, leg)[0] for leg in analysis.inputs(below)] if below.kind is Kind.UNION else [below]
    if not all(_is_table(analysis, leg) for leg in legs):
        return None
    sources = [analysis.use_at[leg.id].source for leg in legs]
    for column in (origins(analysis, item, None) for item in analysis.statement.min_max_columns):
        if column.keys() >= set(sources):
            return FirstRows(1, tuple((source, (IndexKey(column[source]),)) for source in sources), is_min_or_max=True)
    return None


def _first_rows_without_sort(analysis: Analysis, top: Operator) -> FirstRows | None:
    """The statement's own row limit, where the plan has the order already or needs none."""
    reader, order = analysis.parents.get(top.id), analysis.statement.order
    while reader and reader.exchange:
        reader = analysis.parents.get(reader.id)
    if not reader or top.sort or top.group or top.id not in analysis.row_limits.wanted or order is None:
        return None
    if reader is not analysis.root and not (analysis.as_written.first_n and tests_row_numbers(analysis, reader)):
        return None
    columns = [(origins(analysis, item.expression, None), item.descending) for item in order]
    return _in_order(analysis, analysis.row_limits.wanted[top.id], columns)


def _in_order(analysis: Analysis, rows: float, order: Sequence[tuple[Origins, bool]]) -> FirstRows | None:
    """An index can give an order only if all its columns are of one table, and nulls sort high."""
    if not order:
        return FirstRows(rows)
    sources = sorted(set.intersection(*(set(column) for column, _ in order)))
    keys = tuple((source, _order_keys(order, source)) for source in sources)
    return FirstRows(rows, keys) if keys and not analysis.as_written.places_nulls else None


def _order_keys(order: Sequence[tuple[Origins, bool]], source: int) -> tuple[IndexKey, ...]:
    """A repeated sort column does not change the order, and Db2 refuses it in an index."""
    keys: dict[str, IndexKey] = {}
    for column, is_descending in order:
        keys.setdefault(column[source], IndexKey(column[source], is_descending))
    return tuple(keys.values())
