"""A plan with the figures of one run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from explainer import sql
from explainer.dialects.neoview import NAME_WIDTH, lookup
from explainer.dialects.neoview.fields import runs_operator
from explainer.ir import DataObject, Figure, Operator, Plan, Route, Shows
from explainer.read.neoview.statistics import ExecutorNode, Scratch, TableRows
from explainer.sql.parser import name_parts


def nodes_fit(plan: Plan, nodes: Sequence[ExecutorNode]) -> bool:
    """Whether the executor ran these operators in this tree, on these tables and in as many processes."""
    if {node.operator for node in nodes} - {None} != set(plan.operators):
        return False
    lowest = {node.operator: node for node in nodes}
    readers = {id: operator.id for operator in plan.operators.values() for id in operator.input_ids}
    owners: dict[int | None, int | None] = {}
    for node in nodes:  # The root comes first.
        above = owners.get(node.parent)
        owners[node.id] = node.operator or above
        if node.operator and node.operator != above:
            operator = plan.operators[node.operator]
            if readers.get(operator.id) != above or runs_operator(node.name, operator.name) is False:
                return False
            if not _has_instances(operator, node, lowest[operator.id]):
                return False
    return all(
        _reads(plan, plan.operators[node.operator], node.table) for node in nodes if node.table and node.operator
    )


def _has_instances(operator: Operator, top: ExecutorNode, bottom: ExecutorNode) -> bool:
    if not operator.exchange or operator.route is not Route.PROCESSES:
        return True
    sides = ((operator.exchange.consumers, top), (operator.exchange.producers, bottom))
    return all(None in (side.processes, node.instances) or side.processes == node.instances for side, node in sides)


def _reads(plan: Plan, operator: Operator, table: str) -> bool:
    return not operator.objects or any(_is_named(item, table, plan.statement or "") for item in operator.objects)


@lru_cache(maxsize=4)
def _adjacent_names(statement: str) -> frozenset[tuple[str, str]]:
    """Each word with the next, and so each table with its correlation name."""
    words = (token[0][1:-1] if token.lastgroup == "quoted" else token[0].upper() for token in sql.tokens(statement))
    return frozenset(pairwise(word for word in words if word != "AS"))


def _is_named(item: DataObject, table: str, statement: str) -> bool:
    *schema, name = name_parts(table) or (table,)
    # Either may leave out the catalog.
    if item.schema and schema:
        pairs = zip(reversed(item.schema.split(".")), reversed(".".join(schema).split(".")), strict=False)
        if any(own != other for own, other in pairs):
            return False
    # A summary table cuts a name.
    is_cut = not item.schema and len(item.name) >= NAME_WIDTH - 1
    if name == item.name or (is_cut and name.startswith(item.name)):
        return True
    # It can also show a correlation name in the table's place.
    return not item.schema and (name, item.name) in _adjacent_names(statement)


def tables_fit(plan: Plan, tables: Sequence[TableRows]) -> bool:
    used = [operator for operator in plan.operators.values() if operator.objects]
    accesses = Counter(entry.table for entry in tables)
    return len(used) == len(tables) and all(
        sum(_reads(plan, operator, table) for operator in used) >= count for table, count in accesses.items()
    )


def with_figures(
    plan: Plan, nodes: Sequence[ExecutorNode], tables: Sequence[TableRows], scratch: Sequence[Scratch]
) -> Plan:
    totals = _totals_by_node(nodes) if nodes else _totals_by_table(plan, tables)
    actual, spills = _per_request(plan, totals), _spills(plan, nodes, scratch)
    times: dict[int | None, float] = {}
    for node in nodes:
        if node.cpu_microseconds is not None:
            times[node.operator] = times.get(node.operator, 0) + node.cpu_microseconds
    operators = {
        id: replace(
            operator,
            actual_rows=Figure(actual[id], f"{actual[id]:.10g}") if id in actual else operator.actual_rows,
            cpu_seconds=times[id] / 1e6 if id in times else None,
            spilled=spills.get(id),
        )
        for id, operator in plan.operators.items()
    }
    return replace(plan, operators=operators, shows=plan.shows | Shows.ACTUAL_ROWS if actual else plan.shows)


def _totals_by_node(nodes: Sequence[ExecutorNode]) -> dict[int, float]:
    """An exchange is several nodes, of which the top one delivers its rows."""
    return {node.operator: node.rows for node in reversed(nodes) if node.operator and node.rows is not None}


def _totals_by_table(plan: Plan, tables: Sequence[TableRows]) -> dict[int, float]:
    """Only for a table that is read once."""
    totals: dict[int, float] = {}
    used = [operator for operator in plan.operators.values() if operator.objects]
    for entry in tables:
        readers = [operator for operator in used if _reads(plan, operator, entry.table)]
        if len(readers) == 1 and entry.rows is not None:
            totals[readers[0].id] = entry.rows
    return totals


def _per_request(plan: Plan, totals: dict[int, float]) -> dict[int, float]:
    """The estimates are for one request and one copy of the rows, and the counters are sums."""
    requests: dict[int, float | None] = {plan.root: 1}
    actual: dict[int, float] = {}
    for operator, *_ in plan.walk():
        own, below = requests[operator.id], operator.input_ids
        requests |= dict.fromkeys(below, own)
        if below[1:] and lookup(operator.name).repeats_inner:
            requests[below[1]] = totals.get(below[0])
        is_copied = operator.exchange and operator.exchange.consumers.partitioning.scheme.copies
        total = totals.get(below[0] if is_copied and below else operator.id)
        if total is not None and own is not None:
            actual[operator.id] = total / max(own, 1)
    return actual


def _spills(plan: Plan, nodes: Sequence[ExecutorNode], scratch: Sequence[Scratch]) -> dict[int, bool]:
    """Without the executor's tree, only for the one operator of its kind."""
    if nodes:
        numbers = {node.id: node.operator for node in nodes}
        return {id: entry.spilled for entry in scratch if (id := numbers.get(entry.node))}
    spills = {}
    for name, spilled in {entry.name: entry.spilled for entry in scratch}.items():
        alike = [id for id, operator in plan.operators.items() if runs_operator(name, operator.name)]
        if len(alike) == 1:
            spills[alike[0]] = spilled
    return spills
