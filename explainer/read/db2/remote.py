"""What a federated plan sends to its sources, and what it fetches from them."""

from collections.abc import Mapping

from explainer import sql
from explainer.dialects.db2 import lookup
from explainer.ir import Kind, Ship
from explainer.read.db2.cells import Cell
from explainer.read.db2.details import Block


def is_change(statement: str | None) -> bool:
    # Imported late, since only federated plans need it.
    from explainer.sql.statement import StatementKind, read_statement

    return bool(statement and read_statement(statement).kind is StatementKind.CHANGE)


def runs_at_source(block: Block) -> bool:
    """A change that the source makes by itself needs no operator but the root."""
    return lookup(block.name).kind is Kind.ROOT and not block.streams and is_change(block.argument("RMTQTXT"))


def ship(cell: Cell, block: Block, cells: Mapping[int, Cell], makes_change: bool) -> Ship:
    """`makes_change` says that the plan's statement is a change, and that no other operator can be making it."""
    statement = sql.tidy(block.argument("RMTQTXT") or "") or None
    source, destination = block.argument("SRCSEVER"), block.argument("DSTSEVER")
    inputs = [
        cells[stream.source] for stream in cell.inputs if isinstance(stream.source, int) and stream.source in cells
    ]
    sends_rows = any(not lookup(below.name).reads_source for below in inputs)
    writes = is_change(statement) if statement else not inputs and (makes_change or (destination and not source))
    return Ship(source or destination, statement, sends=sends_rows or bool(writes))
