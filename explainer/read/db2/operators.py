"""Make operators, and a plan, of cells and blocks, whichever form they were read from."""

from collections.abc import Mapping
from dataclasses import replace

from explainer import sql
from explainer.dialects.db2 import DB2, lookup, split_name
from explainer.dialects.db2.arguments import FINAL_UNLESS_MARKED, GROUP_KEYS
from explainer.ir import (
    CatalogEntry,
    Exchange,
    Field,
    Fields,
    Form,
    Group,
    Isolation,
    Join,
    JoinType,
    Kind,
    Operator,
    Plan,
    Scan,
    Ship,
    Shows,
    Sort,
)
from explainer.read.db2.cells import GraphCell
from explainer.read.db2.details import DetailsBlock
from explainer.read.db2.header import Header
from explainer.read.db2.queues import exchange, is_change, queue_routes, runs_at_source, ship
from explainer.read.db2.values import PAGE_BYTES
from explainer.read.figures import count, local_figure, whole_number
from explainer.read.limits import require_one_plan


def assemble(
    form: Form,
    cells: Mapping[int, GraphCell],
    blocks: Mapping[int, DetailsBlock],
    header: Header,
    catalog: tuple[CatalogEntry, ...],
    original: str | None,
    optimized: str | None,
) -> Plan:
    operators = build_operators(cells, blocks, optimized or original)
    if not operators[1].cost.text:
        operators[1] = replace(operators[1], cost=header.total_cost)
    plan = Plan(
        DB2.name,
        form,
        _shows(operators, blocks, catalog),
        1,
        operators,
        statement=original or optimized,
        rewritten_statement=optimized,
        catalog=catalog,
        explained_at=header.explained_at,
        partitioned_database=header.partitioned_database,
        parallel_agents=header.parallel_agents,
        degree=header.degree,
        optimization_level=header.optimization_level,
        sort_heap_bytes=header.sort_heap_bytes,
        environment=header.environment,
        settings=header.settings,
    )
    require_one_plan(plan)
    return plan


def _shows(
    operators: Mapping[int, Operator], blocks: Mapping[int, DetailsBlock], catalog: tuple[CatalogEntry, ...]
) -> Shows:
    every = operators.values()
    evidence = {
        Shows.FULL_NAMES: True,
        Shows.KEYS: any(block.shows_arguments for block in blocks.values()),
        Shows.PREDICATES: any(block.shows_predicates for block in blocks.values()),
        Shows.PLACES: any(stream.location for operator in every for stream in operator.inputs),
        Shows.COSTS: any(operator.cost.value is not None for operator in every),
        Shows.ACTUAL_ROWS: any(operator.actual_rows.value is not None for operator in every),
        Shows.STATISTICS: any(entry.rows is not None or entry.pages is not None for entry in catalog),
        Shows.SETTINGS: 1 in blocks and blocks[1].shows_arguments,
    }
    return Shows.by(evidence)


NO_DETAILS = DetailsBlock(0, "", 0, {}, {}, [], [])
_REVERSE = {"FORWARD": False, "REVERSE": True}
_NO_LOCK = ("NONE", "REUSE")


def build_operators(
    cells: Mapping[int, GraphCell], blocks: Mapping[int, DetailsBlock], statement: str | None
) -> dict[int, Operator]:
    outputs = {stream.source: stream for cell in cells.values() for stream in cell.inputs}
    exchanges = {
        id: exchange(cells[id], blocks.get(id, NO_DETAILS), outputs.get(id), route)
        for id, route in queue_routes(cells).items()
    }
    ships = _ships(cells, blocks, statement)
    return {
        id: _operator(cells[id], blocks.get(id, NO_DETAILS), exchanges.get(id), ships.get(id)) for id in sorted(cells)
    }


def _ships(
    cells: Mapping[int, GraphCell], blocks: Mapping[int, DetailsBlock], statement: str | None
) -> dict[int, Ship]:
    if 1 in blocks and runs_at_source(blocks[1]):
        return {1: ship(cells[1], blocks[1], cells, makes_change=True)}
    semantics = {id: lookup(cell.name) for id, cell in cells.items()}
    ids = [id for id, meaning in semantics.items() if meaning.kind is Kind.SHIP and not meaning.reads_source]
    # A change that no local operator makes is made by the remote statement.
    remote = (
        bool(ids) and all(meaning.kind is not Kind.WRITE for meaning in semantics.values()) and is_change(statement)
    )
    top = {stream.source for stream in cells[1].inputs}
    return {id: ship(cells[id], blocks.get(id, NO_DETAILS), cells, remote and id in top) for id in ids}


def _operator(cell: GraphCell, block: DetailsBlock, queue: Exchange | None, shipment: Ship | None) -> Operator:
    kind = lookup(cell.name).kind
    reads_object = any(not isinstance(stream.source, int) for stream in cell.inputs)
    return Operator(
        cell.id,
        cell.name,
        kind,
        cell.line,
        tuple(cell.inputs),
        cell.rows,
        cell.actual_rows,
        cell.cost,
        io_cost=cell.io_cost,
        first_row_cost=local_figure(block.costs.get("Cumulative First Row Cost")).value,
        predicates=tuple(block.predicates),
        exchange=queue,
        join=_join(cell, block) if kind is Kind.JOIN else None,
        group=_group(cell, block) if kind is Kind.GROUP else None,
        sort=_sort(block) if kind is Kind.SORT else None,
        scan=_scan(block) if kind is Kind.FETCH or (kind is Kind.SCAN and reads_object) else None,
        ship=shipment,
        one_row=block.argument("MAX CARD") == "1",
        described=block is not NO_DETAILS,
        fields=_fields(block),
        shows_variant=block.shows_arguments,
        actual_rows_by_partition=block.rows_by_partition,
    )


def _fields(block: DetailsBlock) -> Fields:
    values = map(sql.tidy, map(" ".join, block.arguments.values()))
    return (*map(Field, block.costs, block.costs.values()), *map(Field, block.arguments, values))


def _join(cell: GraphCell, block: DetailsBlock) -> Join:
    type = cell.variant.join_type if block.shows_arguments else JoinType.UNKNOWN
    return Join(
        type,
        (block.keys("OUTERCOL"), block.keys("INNERCOL")),
        "^" in split_name(cell.name).before or block.says("EARLYOUT", "LEFT"),
    )


def _group(cell: GraphCell, block: DetailsBlock) -> Group:
    name, early = split_name(cell.name).base, cell.variant.early
    mode = (block.argument("AGGMODE") or block.argument("UNIQUE") or "").split()
    final = None
    if early or "PARTIAL" in mode or "INTERMEDIATE" in mode:
        final = False
    elif "COMPLETE" in mode or "FINAL" in mode or (name in FINAL_UNLESS_MARKED and block.shows_arguments):
        final = True
    keys = block.keys(GROUP_KEYS.get(name, ""))
    scalar, hashed = block.argument("GROUPBYC") == "FALSE", early or "HASHED" in mode
    return Group(final, keys, scalar, hashed, needs_one_row=scalar and block.says("ONEFETCH", "TRUE"))


def _sort(block: DetailsBlock) -> Sort:
    rows, width, spilled = (local_figure(block.argument(name)).value for name in ("NUMROWS", "ROWWIDTH", "SPILLED"))
    return Sort(
        block.keys("SORTKEY"),
        unique=block.says("UNIQUE", "TRUE"),
        bytes=rows * width if rows and width else None,
        spilled_bytes=spilled * (count(block.argument("TEMPSIZE")) or PAGE_BYTES) if spilled else None,
        keeps_first_rows=block.says("TRUNCSRT", "TRUE"),
    )


def _scan(block: DetailsBlock) -> Scan:
    lock = block.argument("TABLOCK")
    partitions = whole_number(block.argument("DPNUMPRT"))
    return Scan(
        reverse=_REVERSE.get(block.argument("SCANDIR") or ""),
        skips_through_key=block.says("JUMPSCAN", "TRUE"),
        data_partitions_read=partitions,
        eliminates_partitions=block.eliminates_partitions or (None if partitions is None else False),
        guesses_partitions=block.says("DPESTFLG", "TRUE"),
        finds_nearest=block.argument("SRCHLSIZ") is not None,
        volatile=block.argument("VOLATILE") not in (None, "FALSE"),
        isolation=Isolation.named(block.argument("TBISOLVL")),
        locks_table=lock if lock and "INTENT" not in lock and lock not in _NO_LOCK else None,
    )
