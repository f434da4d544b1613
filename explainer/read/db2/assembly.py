"""Make a plan of cells and blocks, whichever form they were read from."""

from collections.abc import Mapping
from dataclasses import replace

from explainer.dialects.db2 import DB2
from explainer.ir import CatalogEntry, Form, Operator, Plan, Shows
from explainer.read.db2.cells import Cell
from explainer.read.db2.details import Block
from explainer.read.db2.header import Header
from explainer.read.db2.operators import build_operators
from explainer.read.limits import require_one_plan


def assemble(
    form: Form,
    cells: Mapping[int, Cell],
    blocks: Mapping[int, Block],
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


def _shows(operators: Mapping[int, Operator], blocks: Mapping[int, Block], catalog: tuple[CatalogEntry, ...]) -> Shows:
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
