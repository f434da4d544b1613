"""Parse Plan Details."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from explainer.plan import Key, Keys
from explainer.read.expressions import column_key
from explainer.read.limits import require_operator_count
from explainer.read.page import Page
from explainer.read.parsers import Builder, Parser

Labelled = dict[str, str]
_OUTPUT = object()
_POSITION = re.compile(r"^\+(?:\d+: *)?")
_EXPRESSION = re.compile(r"['()]| [-+*/|]+ |^\d")


class StreamText(NamedTuple):
    other_end: int | str  # An operator's id or an object's name.
    values: Labelled
    columns: str = ""
    partition_columns: str = ""


class _Argument(NamedTuple):
    name: str
    lines: list[str]


class PredicateText(NamedTuple):
    role: str
    text: str


class Block(NamedTuple):
    """One operator's part of Plan Details."""

    id: int
    name: str
    line: int
    costs: Labelled
    arguments: dict[str, list[str]]
    predicates: list[PredicateText]
    streams: list[StreamText]  # Its inputs, and the objects that it changes.
    has_output: bool = False

    def argument(self, name: str) -> str | None:
        value = " ".join(self.arguments.get(name, ()))
        return None if value in ("", "- (NULL).") else value

    def keys(self, name: str) -> Keys:
        lines = self.arguments[name] if self.argument(name) else []
        return tuple(key for line in lines for key, _ in column_list(f"+{line}"))


def labelled(text: str) -> Labelled:
    """The lines of the shape `label: value`."""
    parts = [line.partition(":") for line in text.split("\n")]
    return {label.strip(): value.strip() for label, colon, value in parts if colon}


def _values(items: list[Any]) -> Labelled:
    return labelled("".join([item for item in items[1:] if isinstance(item, Token)]))


class _Details(Builder):
    def heading(self, items: list[Token]) -> None:
        return None

    def output(self, items: list[Token]) -> object:
        return _OUTPUT

    def argument(self, items: list[Token]) -> _Argument:
        return _Argument(" ".join(items[0].partition(":")[0].split()), [line[:-1] for line in items[1:]])

    def predicate_text(self, lines: list[Token]) -> list[str]:
        return [line[:-1] for line in lines]

    def predicate(self, items: list[Any]) -> PredicateText:
        text = " ".join(items[-1]) if isinstance(items[-1], list) else ""
        return PredicateText(items[0].partition(")")[2].strip(" ,\n"), text)

    def columns(self, lines: list[Token]) -> tuple[str, str]:
        return "columns", "".join(lines).replace("\n", "")

    def partition_columns(self, lines: list[Token]) -> tuple[str, str]:
        return "partition_columns", self.columns(lines)[1]

    def stream(self, items: list[Any]) -> StreamText:
        _, _, kind, name = items[0].split(maxsplit=3)
        other_end = int(name[1:]) if kind == "Operator" else name.strip()
        lists: dict[str, str] = dict(item for item in items if isinstance(item, tuple))
        return StreamText(other_end, _values(items), **lists)

    def block(self, items: list[Any]) -> Block:
        id, _, rest = items[0].partition(")")
        block = Block(int(id), rest.partition(":")[0].strip(), items[0].line, _values(items), {}, [], [])
        for part in items:
            if isinstance(part, _Argument):
                # Several keys can come under one name, or each under a name of its own.
                block.arguments.setdefault(part.name, []).extend(part.lines)
            elif isinstance(part, PredicateText):
                block.predicates.append(part)
            elif isinstance(part, StreamText):
                block.streams.append(part)
        return block._replace(has_output=any(item is _OUTPUT for item in items))

    def details(self, items: list[Any]) -> list[Block]:
        return [item for item in items if isinstance(item, Block)]

    def column_list(self, columns: list[Token]) -> list[tuple[Key, bool]]:
        return [_column(column.value) for column in columns if column != "+NONE"]


@lru_cache(maxsize=4096)
def _column(printed: str) -> tuple[Key, bool]:
    text = _POSITION.sub("", printed)
    marked, descending = text.endswith(("(A)", "(D)")), text.endswith("(D)")
    text = text[:-3] if marked else text
    return Key(text, descending=descending) if _EXPRESSION.search(text) else column_key(text, descending), marked


_PARSER = Parser("db2_details", _Details(), "details", "column_list")


def read_blocks(page: Page, span: range) -> list[Block]:
    """The grammar takes any lines, so this cannot fail but for size."""
    text = page.stripped(span.start, span.stop)
    require_operator_count(text.count("Cumulative Total Cost"), page.number(span.start))
    blocks: list[Block] = _PARSER.parse(text, "details")
    return [block._replace(line=page.number(span.start + block.line - 1)) for block in blocks]


def column_list(text: str) -> list[tuple[Key, bool]]:
    """Each column, and whether it has an order mark."""
    try:
        return list(_PARSER.parse(text, "column_list")) if text else []
    except UnexpectedInput:
        return []
