"""Put one plan together from whichever sections its report has."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice, pairwise

from explainer import sql
from explainer.dialects.db2 import lookup
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.errors import ReadError
from explainer.ir import CatalogEntry, Caveat, Form, Kind, Plan
from explainer.read.db2.agreement import reconcile
from explainer.read.db2.appendix import read_catalog, read_diagnostics
from explainer.read.db2.cells import GraphCell, cells_of
from explainer.read.db2.details import DetailsBlock, read_blocks
from explainer.read.db2.graph import Graph, name_lines, read_graph
from explainer.read.db2.header import read_header, with_compilation
from explainer.read.db2.operators import assemble
from explainer.read.db2.queues import runs_at_source
from explainer.read.db2.sections import ReportPart, ReportParts
from explainer.read.page import Page

_AFTER_STATEMENT = re.compile(r"\nExplain level:|(?i:Statement\s+With\s+FGAC\b)|\nRows\n(?:Rows Actual\n)?\Z")


def read_report(page: Page, report: ReportParts) -> Plan:
    if ReportPart.GRAPH not in report and ReportPart.DETAILS not in report:
        last = report[max(section for section in report if section < ReportPart.GRAPH)]
        raise page.error(last.start, "incomplete plan: the report has neither a graph nor Plan Details after this")
    catalog = read_catalog(page, report.get(ReportPart.OBJECTS), report.get(ReportPart.RUNTIME))
    if span := report.get(ReportPart.STATISTICS):
        from explainer.read.db2.statistics import with_statistics

        catalog = with_statistics(catalog, page.stripped(span.start, span.stop))
    described, damaged_line = (
        read_blocks(page, report[ReportPart.DETAILS]) if ReportPart.DETAILS in report else ([], None)
    )
    blocks = _whole_blocks(described)
    header = read_header(page, report, blocks.get(1))
    cells, form, caveats = _cells(page, report, blocks, catalog)
    caveats += _missing_details(page, report, cells, blocks) + _skipped_ids(cells, blocks)
    if damaged_line:
        message = "a stream of Plan Details is damaged here, so an input may be missing or duplicated"
        caveats.append(Caveat(message, damaged_line))

    original, optimized = (_statement(page, report.get(part)) for part in (ReportPart.ORIGINAL, ReportPart.OPTIMIZED))
    plan = assemble(form, cells, blocks, header, catalog, original, optimized)
    diagnostics = read_diagnostics(page, report.get(ReportPart.DIAGNOSTICS))
    if diagnostics or caveats:
        plan = replace(plan, diagnostics=diagnostics, caveats=tuple(caveats))
    return with_compilation(plan, page, report, blocks.get(1))


def _missing_details(
    page: Page, report: ReportParts, cells: Mapping[int, GraphCell], blocks: Mapping[int, DetailsBlock]
) -> list[Caveat]:
    missing = [cell for cell in cells.values() if cell.id not in blocks]
    if missing and ReportPart.DETAILS in report:
        message = (
            f"Plan Details are cut off or incomplete: {len(missing)} of {len(cells)} operators, the first "
            f"being {missing[0].name} {missing[0].id}, are judged from the graph alone"
        )
        return [Caveat(message, page.number(report[ReportPart.DETAILS].stop - 1))]
    if missing and ReportPart.STATEMENT in report:
        message = "Plan Details are cut off or were not asked for, so the plan is judged from the graph alone"
        return [Caveat(message, cells[1].line)]
    return []


def _skipped_ids(cells: Mapping[int, GraphCell], blocks: Mapping[int, DetailsBlock]) -> list[Caveat]:
    """Db2 numbers its operators without gaps. Whole Plan Details would show by themselves that nothing is lost."""
    if cells.keys() <= blocks.keys():
        return []
    message = "the graph's ids go from {} to {}, so an operator may have been lost from the text"
    gaps = ((low, high) for low, high in pairwise(sorted(cells)) if high > low + 1)
    return [Caveat(message.format(low, high), cells[high].line) for low, high in islice(gaps, 1)]


def _statement(page: Page, span: range | None) -> str | None:
    if not span:
        return None
    text = page.stripped(span.start + 2, span.stop)
    text = _AFTER_STATEMENT.split(text, maxsplit=1)[0]
    return sql.tidy(text) or None


def _whole_blocks(blocks: list[DetailsBlock]) -> dict[int, DetailsBlock]:
    """A block ends with its output streams, so a last one without any is cut and proves nothing."""
    if blocks and not blocks[-1].has_output and not runs_at_source(blocks[-1]):
        blocks.pop()
    by_id: dict[int, DetailsBlock] = {}
    for block in blocks:
        if by_id.setdefault(block.id, block) is not block:
            raise ReadError(f"Plan Details describe operator {block.id} twice", block.line)
    return by_id


def _cells(
    page: Page, report: ReportParts, blocks: Mapping[int, DetailsBlock], catalog: tuple[CatalogEntry, ...]
) -> tuple[dict[int, GraphCell], Form, list[Caveat]]:
    described = cells_of(blocks, catalog)
    wanted = {1} | {s.source for cell in described.values() for s in cell.inputs if isinstance(s.source, int)}
    undescribed = sorted(wanted - described.keys())
    if ReportPart.GRAPH not in report:
        if undescribed:
            raise page.error(
                report[ReportPart.DETAILS].stop - 1,
                f"incomplete plan: Plan Details are cut off; operator {undescribed[0]} is not fully described",
            )
        return described, Form.DETAILS, []
    try:
        graph = read_graph(page, report[ReportPart.GRAPH], may_be_lone=1 in blocks and runs_at_source(blocks[1]))
        _require_leaves(graph, described)
    except ReadError as error:
        if undescribed:
            raise
        lines = name_lines(page, report[ReportPart.GRAPH])
        cells = {id: cell._replace(line=lines.get(id, cell.line)) for id, cell in described.items()}
        message = "the graph is damaged or has lost its columns, so the plan is read from Plan Details alone"
        return cells, Form.REPORT, [Caveat(message, error.line or cells[1].line)]
    cells, caveats = reconcile(graph.cells, described, blocks)
    return cells, Form.REPORT if blocks else Form.GRAPH, caveats


def _require_leaves(graph: Graph, described: Mapping[int, GraphCell]) -> None:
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
