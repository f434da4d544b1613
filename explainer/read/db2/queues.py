"""Operators that move rows: table queues, and SHIPs to and from a remote source."""

from collections.abc import Mapping

from explainer import sql
from explainer.dialects.db2 import lookup
from explainer.ir import Exchange, Kind, Location, Partitioning, Route, Scheme, Ship, Side, Stream
from explainer.read.db2.cells import GraphCell
from explainer.read.db2.details import DetailsBlock
from explainer.read.figures import count

_IN_COLUMNS_BELOW = {Route.FROM_COLUMNS: True, Route.TO_COLUMNS: False}


def queue_routes(cells: Mapping[int, GraphCell]) -> dict[int, Route]:
    """Older releases print CTQ for both directions, so one that stands inside the column engine leads into it."""
    routes: dict[int, Route] = {}
    seen: set[int] = set()
    pending = [(1, False)]
    while pending:
        id, in_columns = pending.pop()
        if id in seen or id not in cells:
            continue
        seen.add(id)
        cell = cells[id]
        if lookup(cell.name).kind is Kind.EXCHANGE:
            turned = in_columns and cell.variant.route is Route.FROM_COLUMNS
            routes[id] = cell.variant.origin or (Route.TO_COLUMNS if turned else cell.variant.route)
            in_columns = _IN_COLUMNS_BELOW.get(routes[id], in_columns)
        pending.extend((stream.source, in_columns) for stream in cell.inputs if isinstance(stream.source, int))
    return routes


def exchange(cell: GraphCell, block: DetailsBlock, output: Stream | None, route: Route) -> Exchange:
    """The sides go by the queue's letters, as stored shapes do, even where its route is another."""
    variant = cell.variant
    source = cell.inputs[0] if cell.inputs else None
    producers = consumers = Side()
    if variant.route is Route.PROCESSES:
        target = variant.partitioning
        if target.scheme is Scheme.HASHED:
            stated = (output and output.partitioning) or target
            target = stated._replace(tag=target.tag, keys=block.keys("PARTCOLS") or stated.keys)
        producers = _side(source, (source and source.partitioning) or Partitioning())
        consumers = _side(output, target)
    elif variant.route in (Route.AGENTS, Route.FROM_COLUMNS) and (degree := count(block.argument("TQDEGREE"))):
        producers, consumers = Side(degree, degree > 1), Side(1, False)
    # An LTQ's degree can be raised at run time, so a degree of 1 does not prove one sender.
    many_senders = (producers.many or None) if route is Route.AGENTS else producers.many
    merges = variant.merges if block.shows_arguments else None
    keys, unique = block.keys("SORTKEY"), block.says("UNIQUE", "TRUE")
    return Exchange(route, producers, consumers, merges, many_senders, keys, variant.listens, unique=unique)


def _side(stream: Stream | None, partitioning: Partitioning) -> Side:
    if stream is None or stream.location is None:
        return Side(partitioning=partitioning)
    if stream.location is Location.MANY:
        return Side(None, True, partitioning)
    return Side(1, False, Partitioning(Scheme.SINGLE))


def is_change(statement: str | None) -> bool:
    # Imported late, since only federated plans need it.
    from explainer.sql.statement import StatementKind, read_statement

    return bool(statement and read_statement(statement).kind is StatementKind.CHANGE)


def runs_at_source(block: DetailsBlock) -> bool:
    """A change that the source makes by itself needs no operator but the root."""
    return lookup(block.name).kind is Kind.ROOT and not block.streams and is_change(block.argument("RMTQTXT"))


def ship(cell: GraphCell, block: DetailsBlock, cells: Mapping[int, GraphCell], makes_change: bool) -> Ship:
    """`makes_change` says that the plan's statement is a change, and that no other operator can be making it."""
    statement = sql.tidy(block.argument("RMTQTXT") or "") or None
    source, destination = block.argument("SRCSEVER"), block.argument("DSTSEVER")
    inputs = [
        cells[stream.source] for stream in cell.inputs if isinstance(stream.source, int) and stream.source in cells
    ]
    sends_rows = any(not lookup(below.name).reads_source for below in inputs)
    writes = is_change(statement) if statement else not inputs and (makes_change or (destination and not source))
    return Ship(source or destination, statement, sends=sends_rows or bool(writes))
