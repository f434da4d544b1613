"""Turn the access plan graph into cells and edges."""

import re
from collections import Counter
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from explainer.dialects.db2 import OBJECT_KINDS
from explainer.errors import ReadError
from explainer.ir import NO_FIGURE, Stream
from explainer.parsers import Builder, Parser
from explainer.read.db2.cells import GraphCell, drawn_variant
from explainer.read.db2.joints import SLACK, PlacedCell, axis_of, connect, damaged, nearest
from explainer.read.db2.values import data_object
from explainer.read.figures import local_figure
from explainer.read.limits import require_operator_count
from explainer.read.page import Page, indent_of

_JOINTS = re.compile(r"(?>(?: *(?:\||/[-+]*\\|\+[-+]*\+))+)")
_FIGURES = re.compile(r"(?>(?: *(?:-?\d[\d.,]*+(?:[eE][-+]?\d+)?|NA|inf|Q\d+)(?!\S))+)")
_LABEL = re.compile(r" *[A-Za-z][A-Za-z/ -]{0,20}")
_WORD = re.compile(r"\S+")
_ID = re.compile(r"\( *(\d{1,9})\)")


class Graph(NamedTuple):
    cells: dict[int, GraphCell]
    last_band: set[int]


class _DrawnName(NamedTuple):
    text: str  # An operator's name, or an object's kind.
    schema: str | None  # None for an operator.
    line: int
    axis: int


_Figure = tuple[str, int]  # A figure or a Q number, and its axis.


class _Band(NamedTuple):
    joints: list[Token]
    above: list[list[_Figure]]
    names: list[_DrawnName]
    ids: list[Token]
    below: list[list[_Figure]]


class _Bands(Builder):
    def band(self, items: list[Any]) -> _Band:
        return _Band(*items)

    def names(self, items: list[Token | _DrawnName]) -> list[_DrawnName]:
        return [
            item if isinstance(item, _DrawnName) else _DrawnName(item.value, None, item.line or 1, axis_of(item))
            for item in items
        ]

    def object(self, items: list[Token]) -> _DrawnName:
        kind, schema = items
        width = (schema.end_pos or 0) - (kind.start_pos or 0)
        return _DrawnName(kind.value, schema.value, kind.line or 1, (kind.column or 0) - 2 + width // 2)

    def _list(self, items: list[Any]) -> list[Any]:
        return items

    def _figures(self, lines: list[Token]) -> list[list[_Figure]]:
        return [
            [(word[0], (line.column or 0) - 2 + word.start() + len(word[0]) // 2) for word in _WORD.finditer(line)]
            for line in lines
        ]

    graph = joints = ids = _list
    above = below = _figures


_PARSER = Parser("db2_graph", _Bands(), "graph")


def read_graph(page: Page, span: range, may_be_lone: bool) -> Graph:
    """`span` starts at the root, which stands alone only where the whole statement runs at a remote source."""
    labels = _labels(page, span)
    start = span.start + 2 + len(labels)
    lines = page.lines[start : _end(page, start, span.stop)]
    has_columns = _has_columns(lines)
    if not has_columns:
        # Imported late, since few graphs have lost their columns.
        from explainer.read.db2.sequence import connect_in_sequence, respace

        lines = respace(lines)
    bands = _parse(page, span, start, lines)
    ids = [] if has_columns else [int(id[1:-1]) for band in bands for id in band.ids if id.type == "ID"]
    times_drawn = Counter(ids)
    if not bands and not may_be_lone:
        raise page.error(span.start, "incomplete plan: the graph ends at RETURN")
    drawn = [GraphCell(1, page.lines[span.start].strip(), page.number(span.start), [])]
    parents = {0: drawn[0]}
    for band in bands:
        index = start + band.names[0].line - 1
        short = band is not bands[-1] and len(band.below) != len(labels or bands[0].below)
        if short or len(band.above) != len(bands[0].above):
            raise page.error(index, "incomplete plan: a line of the graph is missing near here")
        placed = _place(page, band, index, labels, has_columns)
        if has_columns:
            connect(page, parents, band.joints, placed, index)
        else:
            connect_in_sequence(page, list(parents.values()), band.joints, placed, index, times_drawn)
        parents = {item.axis: item.cell for item in placed if item.cell}
        drawn.extend(parents.values())
    return Graph(_by_id(drawn), {cell.id for cell in parents.values()})


def graph_end(page: Page, span: range) -> int:
    return _end(page, span.start + 2 + len(_labels(page, span)), span.stop)


def name_lines(page: Page, span: range) -> dict[int, int]:
    """The line of each operator's name, which even a graph without columns shows."""
    lines: dict[int, int] = {}
    for index in span:
        for id in _ID.findall(page.lines[index]):
            lines.setdefault(int(id), page.number(index - 1))
    return lines


def _labels(page: Page, span: range) -> list[str]:
    """What stands under RETURN's id tells which figures stand under the other ids."""
    labels = []
    for line in page.lines[span.start + 2 : min(span.stop, span.start + 6)]:
        if not _LABEL.fullmatch(line):
            break
        labels.append(line.strip())
    return labels


def _end(page: Page, start: int, stop: int) -> int:
    """The graph ends with the first band that has no joints under it."""

    def after_figures(index: int) -> int:
        limit = min(stop, index + 3)
        while index < limit and _FIGURES.fullmatch(page.lines[index]):
            index += 1
        return index

    end = start
    while end < stop and _JOINTS.fullmatch(page.lines[end]):
        names = after_figures(end + 1)
        if names + 2 > stop:
            raise page.error(stop - 1, "incomplete plan: the graph is cut off after this line")
        end = after_figures(names + 2)
    return end


def _has_columns(lines: list[str]) -> bool:
    """A graph that never forks needs none."""
    forked = any(line.strip() != "|" and _JOINTS.fullmatch(line) for line in lines)
    indents = set(map(indent_of, lines)) if forked else ()
    return not forked or max(indents) - min(indents) > 1


def _parse(page: Page, span: range, start: int, lines: list[str]) -> list[_Band]:
    if not lines:
        return []
    text = "\n".join([*lines, ""])
    require_operator_count(len(set(_ID.findall(text))), page.number(span.start))
    try:
        bands: list[_Band] = _PARSER.parse(text)
    except UnexpectedInput as error:
        raise damaged(page, start + max(error.line, 1) - 1) from None
    return bands


def _place(page: Page, band: _Band, index: int, labels: list[str], has_columns: bool) -> list[PlacedCell]:
    """Put each cell's texts together. They go by sequence, since wide characters shift the columns."""
    is_operator = [name.schema is None for name in band.names]
    costs = [[text for text, _ in line if text[0] != "Q"] for line in band.below]
    costs = [line for line in costs if line]
    if (
        is_operator != [id.type == "ID" for id in band.ids]
        or any(len(line) != len(band.names) for line in band.above)
        or any(len(line) != sum(is_operator) for line in costs if any(is_operator))
    ):
        raise damaged(page, index)
    # A figure is plain ASCII, so it marks the axis best.
    axes = [axis for _, axis in band.above[0]] if band.above else [name.axis for name in band.names]
    objects = {axis: name for axis, name in zip(axes, band.names, strict=True) if name.schema is not None}
    aliases = _aliases(band, objects, has_columns)
    below = (dict(zip(labels or ("Cost", "I/O"), texts, strict=False)) for texts in zip(*costs, strict=True))
    placed = []
    for position, (axis, name, id) in enumerate(zip(axes, band.names, band.ids, strict=True)):
        rows = [local_figure(line[position][0]) for line in band.above] + [NO_FIGURE] * 2
        if name.schema is None:
            texts = next(below, {})
            cost, io_cost = (local_figure(texts.get(label, "")) for label in ("Cost", "I/O"))
            variant = drawn_variant(name.text)
            cell = GraphCell(int(id[1:-1]), name.text, page.number(index), [], variant, rows[0], rows[1], cost, io_cost)
            placed.append(PlacedCell(axis, Stream(cell.id, cell.rows), cell))
        else:
            # With no Q number under it, a line that is far off the axis is the text after a cut.
            off_axis = id.isascii() and name.schema.isascii() and abs(axis_of(id) - axis) > 2 * SLACK
            if axis not in aliases and (off_axis if has_columns else name.text in OBJECT_KINDS and not band.below):
                raise damaged(page, index)
            source = data_object(name.schema, id.value, name.text, aliases.get(axis, ""))
            placed.append(PlacedCell(axis, Stream(source, rows[0]), None))
    return placed


def _aliases(band: _Band, objects: dict[int, _DrawnName], has_columns: bool) -> dict[int, str]:
    """Each object's Q number by its axis. A table function can lack one."""
    aliases = [(text, axis) for line in band.below for text, axis in line if text[0] == "Q"]
    axes = list(objects)
    if len(aliases) != len(axes) and not has_columns:
        axes = [axis for axis, name in objects.items() if name.text in OBJECT_KINDS]
    if len(aliases) == len(axes):
        return {axis: alias for axis, (alias, _) in zip(axes, aliases, strict=True)}
    return {nearest(axes, axis): alias for alias, axis in aliases if axes and has_columns}


def _by_id(drawn: list[GraphCell]) -> dict[int, GraphCell]:
    """A shared or recursive operator is drawn once with its inputs, and elsewhere without."""
    cells: dict[int, GraphCell] = {}
    for cell in drawn:
        known = cells.setdefault(cell.id, cell)
        sources = [[stream.source for stream in one.inputs] for one in (known, cell)]
        if known.name != cell.name or (all(sources) and sources[0] != sources[1]):
            raise ReadError(f"the graph gives the id {cell.id} to two different operators", cell.line)
        if cell.inputs and not known.inputs:
            cells[cell.id] = cell
    return cells
