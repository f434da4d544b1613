"""Type what a cell and its block say about an operator."""

import re

from explainer import sql
from explainer.dialects.db2 import Name, lookup, split_name
from explainer.plan import (
    Exchange,
    Fields,
    Group,
    Join,
    Kind,
    Location,
    Operator,
    Partitioning,
    Route,
    Scheme,
    Ship,
    Side,
    Sort,
    Stream,
)
from explainer.read.db2.details import Block
from explainer.read.db2.graph import Cell
from explainer.read.expressions import predicate
from explainer.read.figures import count, local_figure

PAGE_BYTES = 4096
_KEY_ARGUMENTS = {"SORT": "SORTKEY", "TQ": "SORTKEY", "GRPBY": "GROUPBYR", "UNIQUE": "UNIQKEY"}
_REMOTE_CHANGE = re.compile(r"\s*(?:INSERT|UPDATE|DELETE|MERGE)\b", re.I)
_NO_DETAILS = Block(0, "", 0, {}, {}, [], [])


def build_operator(cell: Cell, details: Block | None, output: Stream | None, changes_data: bool) -> Operator:
    name = split_name(cell.name)
    kind = lookup(cell.name).kind
    block = details or _NO_DETAILS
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
        keys=block.keys(_KEY_ARGUMENTS.get(name.base, "")),
        predicates=tuple(predicate(sql.tidy(text), role) for role, text in block.predicates),
        exchange=_exchange(name, cell, block, output) if kind is Kind.EXCHANGE else None,
        join=Join(name.join_type, (block.keys("OUTERCOL"), block.keys("INNERCOL"))) if kind is Kind.JOIN else None,
        group=_group(name, block) if kind is Kind.GROUP else None,
        sort=_sort(block) if kind is Kind.SORT else None,
        ship=_ship(cell, block, changes_data) if name.base == "SHIP" else None,
        one_row=block.argument("MAX CARD") == "1",
        drawn_only=details is None,
        fields=_fields(block),
    )


def _fields(block: Block) -> Fields:
    arguments = ((name, sql.tidy(" ".join(lines))) for name, lines in block.arguments.items())
    return (*block.costs.items(), *arguments)


def _side(stream: Stream | None, partitioning: Partitioning) -> Side:
    if stream is None or stream.location is None:
        return Side(partitioning=partitioning)
    if stream.location is Location.MANY:
        return Side(None, True, partitioning)
    return Side(1, False, Partitioning(Scheme.SINGLE))


def _exchange(name: Name, cell: Cell, block: Block, output: Stream | None) -> Exchange:
    route, dealt, _ = name.queue
    source = cell.inputs[0] if cell.inputs else None
    producers = consumers = Side()
    if route is Route.PROCESSES:
        if dealt.scheme is Scheme.HASHED:
            stated = (output and output.partitioning) or dealt
            dealt = stated._replace(tag=dealt.tag, keys=block.keys("PARTCOLS") or stated.keys)
        producers = _side(source, (source and source.partitioning) or Partitioning())
        consumers = _side(output, dealt)
    elif route in (Route.AGENTS, Route.FROM_COLUMNS) and (degree := count(block.argument("TQDEGREE"))):
        producers, consumers = Side(degree, degree > 1), Side(1, False)
    # An LTQ's degree can be raised at run time, so a degree of 1 does not prove one sender.
    many_senders = (producers.many or None) if route is Route.AGENTS else producers.many
    return Exchange(route, producers, consumers, name.merges, many_senders, listens="*" in name.after)


def _group(name: Name, block: Block) -> Group:
    mode = (block.argument("AGGMODE") or block.argument("UNIQUE") or "").split()
    early = "p" in name.before
    final = None
    if early or "PARTIAL" in mode or "INTERMEDIATE" in mode:
        final = False
    elif "COMPLETE" in mode or "FINAL" in mode or name.base == "UNIQUE":
        final = True
    return Group(final, scalar=block.argument("GROUPBYC") == "FALSE", hashed=early or "HASHED" in mode)


def _sort(block: Block) -> Sort:
    rows, width, spilled = (local_figure(block.argument(name)).value for name in ("NUMROWS", "ROWWIDTH", "SPILLED"))
    return Sort(rows * width if rows and width else None, spilled * PAGE_BYTES if spilled else None)


def _ship(cell: Cell, block: Block, changes_data: bool) -> Ship:
    statement = sql.tidy(block.argument("RMTQTXT") or "") or None
    source, destination = block.argument("SRCSEVER"), block.argument("DSTSEVER")
    has_input = any(isinstance(stream.source, int) for stream in cell.inputs)
    writes = _REMOTE_CHANGE.match(statement) if statement else changes_data or (destination and not source)
    return Ship(source or destination, statement, sends=has_input or bool(writes))
