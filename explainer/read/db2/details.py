"""Parse Plan Details."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from explainer import sql
from explainer.dialects.db2.arguments import ARGUMENTS_SHOWN, PREDICATE_ROLES, PREDICATES_SHOWN, ROWS_BY_PARTITION
from explainer.ir import (
    DataObject,
    Figure,
    Key,
    Keys,
    Location,
    Partitioning,
    Predicate,
    Role,
    RowsRead,
    Scheme,
    Stream,
)
from explainer.parsers import Builder, Parser
from explainer.read.db2.values import Labelled, ObjectName, labelled, listed_column, object_name
from explainer.read.figures import local_figure
from explainer.read.limits import require_operator_count
from explainer.read.page import Page

_OUTPUT, _ELIMINATION = object(), object()
_STREAM_OR_ESTIMATE = re.compile(
    r"\n(?:Estimated number of rows|(?P<heading>\d+\) +(?:From|To) +(?:Operator +#\d+|Object +\S.*))(?=\n))"
)
_PARTITION_ROWS = r"(\d{1,9})=(\d+(?:\.\d+)?(?:e[-+]\d\d)?)"
_ARGUMENT_NAME = re.compile(r"\n([A-Z][A-Z0-9_ ]{1,11}): \(.*\)(?!.)")
_PLACE = r"[( ]*(?:(?P<MANY>MULT)|(?P<COORDINATOR>COOR)|(?P<ONE>\d+)) *(?:\)|$)"


class DetailsStream(NamedTuple):
    """A stream whose source, if it is an object, is only named so far."""

    source: int | ObjectName
    rows: Figure
    actual_rows: Figure
    columns: Keys
    order: Keys
    location: Location | None
    partitioning: Partitioning | None

    def stream(self, source: int | DataObject) -> Stream:
        return Stream(source, self.rows, self.columns, self.order, self.location, self.partitioning)


class _Arguments(NamedTuple):
    names: list[str]
    values: list[str]  # Each line with a break before it.


class _ColumnList(NamedTuple):
    partitioning: bool
    text: str


class DetailsBlock(NamedTuple):
    """One operator's part of Plan Details."""

    id: int
    name: str
    line: int
    costs: Labelled
    arguments: dict[str, list[str]]
    predicates: list[Predicate]
    streams: list[DetailsStream]  # Its inputs, and the objects that it changes.
    has_output: bool = False
    eliminates_partitions: bool = False
    shows_arguments: bool = True
    shows_predicates: bool = True
    rows_by_partition: tuple[RowsRead, ...] = ()

    def argument(self, name: str) -> str | None:
        if name not in self.arguments:
            return None
        value = " ".join(self.arguments[name])
        return None if value in ("", "- (NULL).") else value

    def says(self, name: str, start: str) -> bool:
        return name in self.arguments and (self.argument(name) or "").startswith(start)

    def keys(self, name: str) -> Keys:
        lines = self.arguments[name] if self.argument(name) else []
        return tuple(key for line in lines for key, _ in _column_list(f"+{line}"))


def predicate_role(label: str) -> Role:
    return next((PREDICATE_ROLES[word] for word in label.lower().split() if word in PREDICATE_ROLES), Role.FILTER)


def input_of(
    source: int | ObjectName,
    *,
    rows: str | None,
    actual_rows: str | None,
    columns: str,
    place: str,
    partition_columns: str,
    map_id: str,
) -> DetailsStream:
    marked = _column_list(columns)
    location = re.match(_PLACE, place) if place else None
    return DetailsStream(
        source,
        local_figure(rows),
        local_figure(actual_rows),
        tuple([key for key, _ in marked]),
        tuple([key for key, _ in takewhile(lambda column: column[1], marked)]),
        Location[str(location.lastgroup)] if location else None,
        _hashed(partition_columns, map_id) if partition_columns else None,
    )


def _values(items: list[Any]) -> Labelled:
    return labelled("".join([item for item in items if isinstance(item, Token)]))


class _Details(Builder):
    def heading(self, items: list[Token]) -> None:
        return None

    def output(self, items: list[Token]) -> Any:
        return _OUTPUT

    def elimination(self, items: list[Token]) -> Any:
        return _ELIMINATION

    def arguments(self, items: list[Token]) -> _Arguments:
        _, *parts = _ARGUMENT_NAME.split("".join(["\n", *items])[:-1])
        return _Arguments(parts[::2], parts[1::2])

    def predicate_text(self, lines: list[Token]) -> list[str]:
        return [line[:-1] for line in lines]

    def predicate(self, items: list[Any]) -> Predicate:
        label = items[0].partition(")")[2].strip(" ,\n")
        values = _values(items[1:])
        return Predicate(
            sql.tidy(" ".join(items[-1])) if isinstance(items[-1], list) else "",
            predicate_role(label),
            label,
            local_figure(values.get("Filter Factor")).value,
            needs_subquery=values.get("Subquery Input Required") == "Yes",
            masks_literals=values.get("Literals Masked") == "Yes",
        )

    def columns(self, lines: list[Token]) -> _ColumnList:
        _, _, names = "".join(lines).split("\n", 2)
        return _ColumnList(False, names.replace("\n", ""))

    def partition_columns(self, lines: list[Token]) -> _ColumnList:
        return _ColumnList(True, "".join(lines).replace("\n", ""))

    def object(self, items: list[Token]) -> ObjectName:
        return object_name(items[0][:-1] if items[1:] else "", items[-1][:-1])

    def stream(self, items: list[Any]) -> DetailsStream:
        values = _values(items[1:])
        lists = {item.partitioning: item.text for item in items if isinstance(item, _ColumnList)}
        return input_of(
            items[0] if isinstance(items[0], ObjectName) else int(items[0].rpartition("#")[2]),
            rows=values.get("Estimated number of rows"),
            actual_rows=values.get("Actual number of rows"),
            columns=lists.get(False, ""),
            place=values.get("Partitioning", ""),
            partition_columns=lists.get(True, ""),
            map_id=values.get("Partition Map ID", "?"),
        )

    def block(self, items: list[Any]) -> DetailsBlock:
        heading, *parts = items
        id, _, name = heading.partition(":")[0].partition(")")
        costs = _values(parts)
        counts = re.findall(_PARTITION_ROWS, costs.pop(ROWS_BY_PARTITION)) if ROWS_BY_PARTITION in costs else []
        block = DetailsBlock(
            int(id),
            name.strip(),
            heading.line,
            costs,
            {},
            [],
            [],
            has_output=_OUTPUT in parts,
            eliminates_partitions=_ELIMINATION in parts,
            shows_arguments=costs.pop(ARGUMENTS_SHOWN, "") != "No",
            shows_predicates=costs.pop(PREDICATES_SHOWN, "") != "No",
            rows_by_partition=tuple(RowsRead(int(member), float(rows)) for member, rows in counts),
        )
        for part in parts:
            if isinstance(part, _Arguments):
                # Several keys can come under one name, or each under a name of its own.
                for label, value in zip(*part, strict=True):
                    block.arguments.setdefault(" ".join(label.split()), []).extend(value.split("\n")[1:])
            elif isinstance(part, Predicate):
                block.predicates.append(part)
            elif isinstance(part, DetailsStream):
                block.streams.append(part)
        return block

    def details(self, items: list[Any]) -> list[DetailsBlock]:
        return [item for item in items if isinstance(item, DetailsBlock)]

    def column_list(self, columns: list[Token]) -> list[tuple[Key, bool]]:
        return [listed_column(column.value) for column in columns if column.value != "+NONE"]


_PARSER = Parser("db2_details", _Details(), "details", "column_list")


def read_blocks(page: Page, span: range) -> tuple[list[DetailsBlock], int | None]:
    """The blocks, and the line of the first damaged stream. The grammar takes any lines, so only size can fail it."""
    text = page.stripped(span.start, span.stop)
    require_operator_count(text.count("Cumulative Total Cost"), page.number(span.start))
    blocks: list[DetailsBlock] = _PARSER.parse(text, "details")
    damaged = _damaged_stream(f"\n{text}")
    return (
        [block._replace(line=page.number(span.start + block.line - 1)) for block in blocks],
        None if damaged is None else page.number(span.start + damaged),
    )


def _damaged_stream(text: str) -> int | None:
    """How many lines come before a repeated stream heading, or before an estimate whose stream has lost its heading."""
    heading = None
    for match in _STREAM_OR_ESTIMATE.finditer(text):
        # An estimate's heading is None.
        if match["heading"] == heading:
            return text.count("\n", 0, match.start())
        heading = match["heading"]
    return None


@lru_cache(maxsize=256)
def _column_list(text: str) -> tuple[tuple[Key, bool], ...]:
    """Each column, and whether it has an order mark. Most operators pass on the list that they were given."""
    try:
        return tuple(_PARSER.parse(text, "column_list")) if text else ()
    except UnexpectedInput:
        return ()


def _hashed(columns: str, map_id: str) -> Partitioning | None:
    keys = tuple(key for key, _ in _column_list(columns))
    if not keys:
        return None
    function = f"map {map_id} on {len(keys)} {'columns' if len(keys) > 1 else 'column'}"
    return Partitioning(Scheme.HASHED, "hash", keys, function=function)
