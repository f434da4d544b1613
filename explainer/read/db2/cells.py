"""An operator as the graph shows it, and the same worked out from Plan Details."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from explainer.dialects import db2
from explainer.dialects.db2.arguments import (
    BUILT_IN_FUNCTIONS,
    JOIN_TYPES,
    OBJECT_LABELS,
    QUEUE_ARGUMENTS,
    QUEUE_ORIGINS,
)
from explainer.ir import NO_FIGURE, CatalogEntry, Figure, JoinType, Kind, Partitioning, Route, Stream
from explainer.read.db2.details import DetailsBlock, DetailsStream
from explainer.read.db2.values import data_object
from explainer.read.figures import local_figure

_Labels = Mapping[tuple[str, str, bool], str]  # By schema, name, and whether it is an index.


class Variant(NamedTuple):
    """What the graph says with letters and symbols, and Plan Details with arguments."""

    queue_letters: str = ""
    merges: bool = False
    listens: bool = False
    join_type: JoinType = JoinType.INNER
    early: bool = False  # A partial group-by or DISTINCT, by hashing.
    origin: Route | None = None  # Only Plan Details have this.

    @property
    def route(self) -> Route:
        """By the letters alone."""
        return db2.QUEUES[self.queue_letters].route if self.queue_letters in db2.QUEUES else Route.UNKNOWN

    @property
    def partitioning(self) -> Partitioning:
        return db2.QUEUES[self.queue_letters].partitioning if self.queue_letters in db2.QUEUES else Partitioning()


class GraphCell(NamedTuple):
    id: int
    name: str
    line: int
    inputs: list[Stream]
    variant: Variant = Variant()
    rows: Figure = NO_FIGURE
    actual_rows: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE
    io_cost: Figure = NO_FIGURE


@lru_cache(maxsize=1024)
def drawn_variant(printed: str) -> Variant:
    name = db2.split_name(printed)
    return Variant(name.queue_letters, name.merges, "*" in name.after, name.join_type, early="p" in name.before)


def cells_of(blocks: Mapping[int, DetailsBlock], catalog: tuple[CatalogEntry, ...]) -> dict[int, GraphCell]:
    objects = (entry.object for entry in catalog if entry.object.label in OBJECT_LABELS.values())
    labels = {(item.schema, item.name, item.is_index): item.label for item in objects}
    outputs = {stream.source: stream for block in blocks.values() for stream in block.streams}
    has_actuals = any(stream.actual_rows.text for stream in outputs.values())
    cells = {}
    for block in blocks.values():
        output = outputs.get(block.id)
        variant = _described_variant(block)
        cells[block.id] = GraphCell(
            block.id,
            _printed_name(block, variant),
            block.line,
            [_stream(stream, block, labels) for stream in block.streams],
            variant,
            output.rows if output else NO_FIGURE,
            local_figure(output.actual_rows.text or "NA") if has_actuals and output else NO_FIGURE,
            local_figure(block.costs.get("Cumulative Total Cost")),
            local_figure(block.costs.get("Cumulative I/O Cost", "NA")),
        )
    return cells


def _described_variant(block: DetailsBlock) -> Variant:
    kind = db2.lookup(block.name).kind
    if kind is Kind.EXCHANGE:
        origin = next((letters for start, letters in QUEUE_ORIGINS.items() if block.says("TQORIGIN", start)), "")
        letters = origin or next((letter for name, start, letter in QUEUE_ARGUMENTS if block.says(name, start)), "")
        route = db2.QUEUES[origin].route if origin else None
        return Variant(letters, block.says("TQMERGE", "TRUE"), block.says("LISTENER", "TRUE"), origin=route)
    if kind is Kind.JOIN:
        return Variant(join_type=JOIN_TYPES.get(block.argument("OUTERJN") or "", JoinType.INNER))
    return Variant(early=block.says("AGGMODE", "HASHED PARTIAL") or block.says("UNIQUE", "HASHED PARTIAL"))


def _printed_name(block: DetailsBlock, variant: Variant) -> str:
    """The name that the graph would print. It is for display: the facts are in the variant."""
    kind = db2.lookup(block.name).kind
    if kind is Kind.EXCHANGE:
        merge = "M" if variant.merges else ""
        letters = variant.queue_letters + merge if variant.route is Route.AGENTS else merge + variant.queue_letters
        return f"{letters}{block.name}{'*' if variant.listens else ''}"
    if kind is Kind.JOIN:
        before, after = db2.JOIN_SYMBOLS[variant.join_type]
        left, right = ("^" if block.says("EARLYOUT", side) else "" for side in ("LEFT", "RIGHT"))
        return f"{left}{before}{block.name}{after}{right}"
    return f"p{block.name}" if variant.early else block.name


def _stream(stream: DetailsStream, reader: DetailsBlock, labels: _Labels) -> Stream:
    if isinstance(stream.source, int):
        return stream.stream(stream.source)
    schema, name = stream.source
    semantics = db2.lookup(reader.name)
    guess = "NICKNM" if semantics.kind is Kind.SHIP else "INDEX" if semantics.reads_index else "TABLE"
    listed = labels.get((schema, name, semantics.reads_index)) or labels.get((schema, name, not semantics.reads_index))
    label = listed or ("TABFNC" if name in BUILT_IN_FUNCTIONS else guess)
    first = stream.columns[0].column if stream.columns else None
    alias = first.qualifier[0] if first and len(first.qualifier) == 1 else ""
    return stream.stream(data_object(schema, name, label, alias))
