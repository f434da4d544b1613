"""Put one plan together from whichever sections its report has."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from explainer import sql
from explainer.dialects.db2 import DB2, lookup
from explainer.errors import ReadError
from explainer.plan import Caveat, Form, Key, Keys, Kind, Operator, Plan, Stream
from explainer.read.db2.agreement import reconcile
from explainer.read.db2.appendix import read_diagnostics, read_objects
from explainer.read.db2.cells import cells_of
from explainer.read.db2.details import Block, Labelled, labelled, read_blocks
from explainer.read.db2.graph import Cell, Graph, name_lines, read_graph
from explainer.read.db2.operators import PAGE_BYTES, build_operator
from explainer.read.db2.sections import Report, Section
from explainer.read.figures import count, local_figure
from explainer.read.order_by import statement_order
from explainer.read.page import Page
from explainer.read.structure import require_one_plan
from explainer.semantics import UNKNOWN_OPERATOR

_CONTEXT = {
    "DB2_VERSION": "version",
    "Optimization Level": "optimization level",
    "Parallelism": "parallelism",
    "Query Degree": "degree",
    "Sort Heap size": "sort heap",
    "Buffer Pool size": "buffer pool",
    "CPU Speed": "CPU speed",
    "Comm Speed": "communication speed",
    "Isolation Level": "isolation level",
}
_HEADER_LINES = 60
_AFTER_STATEMENT = re.compile(r"\nExplain level:|\nRows\n(?:Rows Actual\n)?\Z")


def read_report(page: Page, report: Report) -> Plan:
    if Section.GRAPH not in report and Section.DETAILS not in report:
        last = report[max(section for section in report if section < Section.GRAPH)]
        raise page.error(last.start, "incomplete plan: the report has neither a graph nor Plan Details after this")
    header = _header(page, report)
    objects = read_objects(page, report.get(Section.OBJECTS))
    blocks = _whole_blocks(page, report)
    cells, form, caveats = _cells(page, report, blocks, objects)
    caveats += _missing_details(page, report, cells, blocks)

    original, optimized = (_statement(page, report.get(part)) for part in (Section.ORIGINAL, Section.OPTIMIZED))
    order = statement_order(optimized or original)
    operators = _operators(cells, blocks, order.is_query)
    root = operators[1]
    cost = root.cost if root.cost.text else local_figure(header.get("Total Cost") or _cost_of(blocks.get(1)))
    operators[1] = replace(root, cost=cost, keys=_qualified(order.keys, root.inputs))
    sort_heap = count(header.get("Sort Heap size"))
    plan = Plan(
        DB2.name,
        form,
        1,
        operators,
        statement=original or optimized,
        rewritten_statement=optimized,
        is_query=order.is_query,
        ordered=bool(order.ordered),
        degree=count(header.get("Query Degree")),
        sort_heap_bytes=sort_heap * PAGE_BYTES if sort_heap else None,
        context=tuple(_context(header, blocks.get(1), objects)),
        diagnostics=read_diagnostics(page, report.get(Section.DIAGNOSTICS)),
        caveats=tuple(caveats),
        partial=0 < len(blocks) < len(cells),
    )
    require_one_plan(plan)
    return plan


def _missing_details(
    page: Page, report: Report, cells: Mapping[int, Cell], blocks: Mapping[int, Block]
) -> list[Caveat]:
    missing = [cell for cell in cells.values() if cell.id not in blocks]
    if missing and Section.DETAILS in report:
        message = (
            f"Plan Details are cut off or incomplete: {len(missing)} of {len(cells)} operators, the first "
            f"being {missing[0].name} {missing[0].id}, are judged from the graph alone"
        )
        return [Caveat(message, page.number(report[Section.DETAILS].stop - 1))]
    if missing and Section.STATEMENT in report:
        message = "Plan Details are cut off or were not asked for, so the plan is judged from the graph alone"
        return [Caveat(message, cells[1].line)]
    return []


def _cost_of(block: Block | None) -> str | None:
    return block.costs.get("Cumulative Total Cost") if block else None


def _header(page: Page, report: Report) -> Labelled:
    """The degree that the optimizer chose, under Access Plan, replaces the one asked for."""
    header: Labelled = {}
    for section in (Section.INSTANCE, Section.STATEMENT, Section.ACCESS_PLAN):
        if span := report.get(section):
            header |= labelled(page.stripped(span.start, min(span.stop, span.start + _HEADER_LINES)))
    return header


def _statement(page: Page, span: range | None) -> str | None:
    if not span:
        return None
    text = page.stripped(span.start + 2, span.stop)
    text = _AFTER_STATEMENT.split(text, maxsplit=1)[0]
    return sql.tidy(text) or None


def _whole_blocks(page: Page, report: Report) -> dict[int, Block]:
    """A block ends with its output streams, so a last one without any is cut and proves nothing."""
    blocks = read_blocks(page, report[Section.DETAILS]) if Section.DETAILS in report else []
    if blocks and not blocks[-1].has_output:
        blocks.pop()
    by_id: dict[int, Block] = {}
    for block in blocks:
        if by_id.setdefault(block.id, block) is not block:
            raise ReadError(f"Plan Details describe operator {block.id} twice", block.line)
    return by_id


def _cells(
    page: Page, report: Report, blocks: Mapping[int, Block], objects: list[Labelled]
) -> tuple[dict[int, Cell], Form, list[Caveat]]:
    described = cells_of(blocks, objects)
    wanted = {1} | {s.source for cell in described.values() for s in cell.inputs if isinstance(s.source, int)}
    undescribed = sorted(wanted - described.keys())
    if Section.GRAPH not in report:
        if undescribed:
            raise page.error(
                report[Section.DETAILS].stop - 1,
                f"incomplete plan: Plan Details are cut off; operator {undescribed[0]} is not wholly described",
            )
        return described, Form.DETAILS, []
    try:
        graph = read_graph(page, report[Section.GRAPH])
        _require_leaves(graph, described)
    except ReadError as error:
        if undescribed:
            raise
        lines = name_lines(page, report[Section.GRAPH])
        cells = {id: cell._replace(line=lines.get(id, cell.line)) for id, cell in described.items()}
        message = "the graph is damaged or has lost its columns, so the plan is read from Plan Details alone"
        return cells, Form.REPORT, [Caveat(message, error.line or cells[1].line)]
    cells, caveats = reconcile(graph.cells, described, blocks)
    return cells, Form.REPORT if blocks else Form.GRAPH, caveats


def _require_leaves(graph: Graph, described: Mapping[int, Cell]) -> None:
    """An operator with nothing under it means a cut, unless something shows that it is a leaf."""
    for cell in graph.cells.values():
        semantics = lookup(cell.name)
        is_leaf = (
            semantics.kind is Kind.VALUES
            or (cell.id in described and not described[cell.id].inputs)
            or (semantics is UNKNOWN_OPERATOR and cell.id not in graph.last_band)
        )
        if not cell.inputs and not is_leaf:
            raise ReadError(f"incomplete plan: the graph is cut off under {cell.name} {cell.id}", cell.line)


def _operators(cells: Mapping[int, Cell], blocks: Mapping[int, Block], is_query: bool | None) -> dict[int, Operator]:
    outputs = {stream.source: stream for cell in cells.values() for stream in cell.inputs}
    # A change that no local operator makes is made by the remote statement.
    remote_change = is_query is False and not any(lookup(cell.name).kind is Kind.WRITE for cell in cells.values())
    top = {stream.source for stream in cells[1].inputs}
    return {
        id: build_operator(cells[id], blocks.get(id), outputs.get(id), remote_change and id in top)
        for id in sorted(cells)
    }


def _qualified(keys: Keys, streams: tuple[Stream, ...]) -> Keys:
    """Give each ORDER BY item that has no Q number that of the result's column of the same name."""
    blocks = {column.column: column.block for stream in streams for column in stream.columns}

    def qualify(key: Key) -> Key:
        block = key.block or blocks.get(key.column)
        return key._replace(block=block, computed=key.computed or block is None)

    return tuple(map(qualify, keys))


def _context(header: Labelled, root: Block | None, objects: list[Labelled]) -> Iterator[tuple[str, str]]:
    yield from ((name, header[label]) for label, name in _CONTEXT.items() if header.get(label))
    for setting in root.arguments.get("ENVVAR", ()) if root else ():
        name, _, value = setting.partition("=")
        yield f"setting {name.strip()}", value.strip()
    for item in objects:
        if date := item.get("Last statistics update"):
            yield f"statistics date of {item['Schema']}.{item.get('Name')}", date
