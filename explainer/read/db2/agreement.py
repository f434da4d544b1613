"""Check that the graph and Plan Details describe the same plan."""

import math
from collections.abc import Iterator, Mapping

from explainer.dialects.db2 import QUEUES, split_name
from explainer.errors import ReadError
from explainer.ir import PARALLEL_ROUTES, Caveat, Figure, JoinType, Route, Stream
from explainer.read.db2.cells import GraphCell
from explainer.read.db2.details import DetailsBlock


def reconcile(
    drawn: Mapping[int, GraphCell], described: Mapping[int, GraphCell], blocks: Mapping[int, DetailsBlock]
) -> tuple[dict[int, GraphCell], list[Caveat]]:
    """The graph's cells with the details' streams.

    A difference that a verdict depends on refuses the plan; any other is a caveat.
    """
    cells = dict(drawn)
    differences: list[Caveat] = []
    for id, detail in described.items():
        cell = drawn.get(id)
        if cell is None:
            raise ReadError(f"graph and details disagree: {detail.name} {id} is not in the graph", detail.line)
        for what, in_graph, in_details in _conflicts(cell, detail, blocks[id]):
            raise ReadError(_disagreement(what, cell, in_graph, detail, in_details), detail.line)
        differences.extend(
            Caveat(_disagreement(what, cell, in_graph, detail, in_details), detail.line)
            for what, in_graph, in_details in _differences(cell, detail)
        )
        variant = cell.variant._replace(origin=detail.variant.origin) if detail.variant.origin else cell.variant
        # Not every graph marks its outer joins.
        if variant.join_type is JoinType.INNER and detail.variant.join_type is not JoinType.INNER:
            variant = variant._replace(join_type=detail.variant.join_type)
        cells[id] = cell._replace(inputs=_merged_inputs(cell, detail), variant=variant)
    if not differences:
        return cells, []
    others = f", and in {len(differences) - 1} more places" if differences[1:] else ""
    overruled = any(_other_queue(drawn[id], detail) and detail.variant.origin for id, detail in described.items())
    exception = " except where TQORIGIN names the kind of queue" if overruled else ""
    used = f"the graph's version is used{exception}"
    return cells, [Caveat(f"{differences[0].message}{others}; {used}", differences[0].line)]


def _disagreement(what: str, cell: GraphCell, in_graph: object, detail: GraphCell, in_details: object) -> str:
    return (
        f"graph and details disagree on the {what} of operator {cell.id}: "
        f"{in_graph} on line {cell.line}, but {in_details} on line {detail.line}"
    )


def _ids(cell: GraphCell) -> list[int]:
    return [stream.source for stream in cell.inputs if isinstance(stream.source, int)]


def _objects(cell: GraphCell) -> list[Stream]:
    return [stream for stream in cell.inputs if not isinstance(stream.source, int)]


def _conflicts(cell: GraphCell, detail: GraphCell, block: DetailsBlock) -> Iterator[tuple[str, object, object]]:
    drawn, described = cell.variant, detail.variant
    routes = (drawn.route, described.route)
    # Only for these is it documented how the arguments and the letters correspond.
    other_letter = routes == (Route.PROCESSES,) * 2 and drawn.queue_letters != described.queue_letters
    other_merge = routes[0] in PARALLEL_ROUTES and block.argument("TQMERGE") and drawn.merges != described.merges
    if split_name(cell.name).base != split_name(block.name).base or other_letter or other_merge:
        yield "name", cell.name, detail.name
    if sorted(_ids(cell)) != sorted(_ids(detail)):
        yield "inputs", _ids(cell) or "none", _ids(detail) or "none"


def _differences(cell: GraphCell, detail: GraphCell) -> Iterator[tuple[str, object, object]]:
    if _ids(cell) != _ids(detail):
        yield "order of the inputs", _ids(cell), _ids(detail)
    if cell.variant.join_type not in (JoinType.INNER, detail.variant.join_type):
        yield "join type", cell.name, detail.name
    if _other_queue(cell, detail):
        yield "kind of table queue", cell.name, detail.name
    for drawn, described in zip(_objects(cell), _objects(detail), strict=False):
        # The graph shortens long names, and marks the cut with ~.
        if not str(described.source).startswith(str(drawn.source).partition("~")[0]):
            yield "object", drawn.source, described.source
    for what, in_graph, in_details in (("rows", cell.rows, detail.rows), ("cost", cell.cost, detail.cost)):
        if not _same_figure(in_graph, in_details):
            yield what, in_graph.text, in_details.text


def _other_queue(cell: GraphCell, detail: GraphCell) -> bool:
    if cell.variant.queue_letters == detail.variant.queue_letters:
        return False
    # Older releases print CTQ for both directions.
    if (cell.variant.route, detail.variant.origin) == (Route.FROM_COLUMNS, Route.TO_COLUMNS):
        return False
    return len({cell.variant.queue_letters, detail.variant.queue_letters} & QUEUES.keys()) > 1


def _same_figure(one: Figure, other: Figure) -> bool:
    return one.value is None or other.value is None or math.isclose(one.value, other.value, rel_tol=1e-4)


def _merged_inputs(cell: GraphCell, detail: GraphCell) -> list[Stream]:
    by_id = {stream.source: stream for stream in detail.inputs}
    objects = iter(_objects(detail))
    return [
        by_id[stream.source]
        if isinstance(stream.source, int)
        else next(objects, stream)._replace(source=stream.source, rows=stream.rows)
        for stream in cell.inputs
    ]
