"""Work out from Plan Details what the graph shows, or would show."""

from collections.abc import Mapping
from itertools import takewhile

from explainer.dialects.db2 import JOIN_SYMBOLS, OBJECT_KINDS, lookup
from explainer.plan import (
    NO_FIGURE,
    DataObject,
    JoinType,
    Kind,
    Location,
    ObjectKind,
    Partitioning,
    Scheme,
    Stream,
)
from explainer.read.db2.details import Block, Labelled, StreamText, column_list
from explainer.read.db2.graph import Cell
from explainer.read.figures import local_figure

# The first that fits decides.
_QUEUE_LETTERS = (
    ("TQORIGIN", "COLUMN-ORGANIZED", "C"),
    ("TQORIGIN", "ROW-ORGANIZED", "RC"),
    ("TQORIGIN", "ASYNCHRONY", "A"),
    ("TQORIGIN", "XML", "X"),
    ("TQTYPE", "LOCAL", "L"),
    ("TQ TYPE", "LOCAL", "L"),
    ("TQSEND", "DIRECTED", "D"),
    ("TQSEND", "BROADCAST", "B"),
    ("TQSEND", "SCATTER", "S"),
)
_JOIN_TYPES = {
    "LEFT": JoinType.LEFT,
    "RIGHT": JoinType.RIGHT,
    "FULL": JoinType.FULL,
    "LEFT (ANTI)": JoinType.ANTI,
    "RIGHT (ANTI)": JoinType.RIGHT_ANTI,
}
_LABELS_BY_TYPE = {
    "table": "TABLE",
    "column-organized table": "CO-TABLE",
    "data partitioned table": "DP-TABLE",
    "index": "INDEX",
    "partitioned index": "DP-INDEX",
    "vector index": "VECIDX",
    "nickname": "NICKNM",
    "table function": "TABFNC",
}
_LABELS_BY_READER = {"SHIP": "NICKNM", "RPD": "NICKNM", "IXSCAN": "INDEX"}
_LOCATIONS = {"MULT": Location.MANY, "COOR": Location.COORDINATOR}


def cells_of(blocks: Mapping[int, Block], objects: list[Labelled]) -> dict[int, Cell]:
    types = {f"{item['Schema']}.{item.get('Name')}": item.get("Type", "").lower() for item in objects}
    outputs = {stream.other_end: stream.values for block in blocks.values() for stream in block.streams}
    has_actuals = any("Actual number of rows" in values for values in outputs.values())
    cells = {}
    for block in blocks.values():
        output = outputs.get(block.id, {})
        cells[block.id] = Cell(
            block.id,
            _printed_name(block),
            block.line,
            [_stream(stream, block, types) for stream in block.streams],
            local_figure(output.get("Estimated number of rows")),
            local_figure(output.get("Actual number of rows", "NA")) if has_actuals and output else NO_FIGURE,
            local_figure(block.costs.get("Cumulative Total Cost")),
            local_figure(block.costs.get("Cumulative I/O Cost", "NA")),
        )
    return cells


def _printed_name(block: Block) -> str:
    def has(argument: str, value: str) -> bool:
        return (block.argument(argument) or "").startswith(value)

    if block.name == "TQ":
        letter = next((letter for argument, value, letter in _QUEUE_LETTERS if has(argument, value)), "")
        merge = "M" if has("TQMERGE", "TRUE") else ""
        letters = letter + merge if letter == "L" else merge + letter
        return f"{letters}TQ{'*' if has('LISTENER', 'TRUE') else ''}"
    if lookup(block.name).kind is Kind.JOIN:
        before, after = JOIN_SYMBOLS[_JOIN_TYPES.get(block.argument("OUTERJN") or "", JoinType.INNER)]
        return f"{'^' * has('EARLYOUT', 'LEFT')}{before}{block.name}{after}{'^' * has('EARLYOUT', 'RIGHT')}"
    if has("AGGMODE", "HASHED PARTIAL") or has("UNIQUE", "HASHED PARTIAL"):
        return f"p{block.name}"
    return block.name


def _stream(text: StreamText, reader: Block, types: Mapping[str, str]) -> Stream:
    marked = column_list(text.columns)
    columns = tuple(key for key, _ in marked)
    source: int | DataObject
    if isinstance(text.other_end, str):
        schema, _, name = (part.strip(' "') for part in text.other_end.partition("."))
        guess = "TABFNC" if name == "GENROW" else _LABELS_BY_READER.get(reader.name, "TABLE")
        label = _LABELS_BY_TYPE.get(types.get(f"{schema}.{name}", ""), guess)
        alias = (columns[0].block or "") if columns else ""
        source = DataObject(schema, name, OBJECT_KINDS.get(label, ObjectKind.OTHER), label, alias)
    else:
        source = text.other_end
    code = text.values.get("Partitioning", "").partition(")")[0].strip("( ")
    return Stream(
        source,
        local_figure(text.values.get("Estimated number of rows")),
        columns,
        tuple(key for key, _ in takewhile(lambda column: column[1], marked)),
        Location.ONE if code.isdigit() else _LOCATIONS.get(code),
        _partitioning(text),
    )


def _partitioning(text: StreamText) -> Partitioning | None:
    keys = tuple(key for key, _ in column_list(text.partition_columns))
    if not keys:
        return None
    function = f"map {text.values.get('Partition Map ID', '?')} on {len(keys)} column{'s' * (len(keys) > 1)}"
    return Partitioning(Scheme.HASHED, "hash", keys, function=function)
