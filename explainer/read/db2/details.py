"""Parse Plan Details."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from explainer.plan import Key, Keys
from explainer.read.expressions import column_key
from explainer.read.limits import require_operator_count
from explainer.read.page import Page
from explainer.read.parsers import Builder, Parser

Labelled = dict[str, str]
_EXPRESSION = re.compile(r"['()]| [-+*/|]+ |^\d")


class StreamText(NamedTuple):
    is_input: bool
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
    streams: list[StreamText]

    def argument(self, name: str) -> str | None:
        value = " ".join(self.arguments.get(name, ()))
        return None if value in ("", "- (NULL).") else value

    def keys(self, name: str) -> Keys:
        lines = self.arguments[name] if self.argument(name) else []
        return tuple(key for line in lines for key, _ in column_list(f"+{line}"))


def labelled(lines: Iterable[str]) -> Labelled:
    values: Labelled = {}
    for line in lines:
        label, colon, value = line.partition(":")
        if colon:
            values.setdefault(label.strip(), value.strip())
    return values


class _Details(Builder):
    def text(self, lines: list[Token]) -> list[str]:
        return [line[:-1] for line in lines]

    def labelled(self, lines: list[Token]) -> Labelled:
        return labelled(lines)

    def heading(self, items: list[Any]) -> None:
        return None

    def argument(self, items: list[Any]) -> _Argument:
        return _Argument(" ".join(items[0].partition(":")[0].split()), items[1])

    def predicate(self, items: list[Any]) -> PredicateText:
        return PredicateText(
            items[0].partition(")")[2].strip(" ,\n"), " ".join(items[2]) if items[2:] else ""
        )

    def columns(self, items: list[Any]) -> tuple[str, str]:
        return "columns", "".join(items[0])

    def partition_columns(self, items: list[Any]) -> tuple[str, str]:
        return "partition_columns", "".join(items[0])

    def stream(self, items: list[Any]) -> StreamText:
        _, direction, kind, name = items[0].split(maxsplit=3)
        other_end = int(name[1:]) if kind == "Operator" else name.strip()
        return StreamText(direction == "From", other_end, items[1], **dict(items[2:]))

    def block(self, items: list[Any]) -> Block:
        id, _, rest = items[0].partition(")")
        block = Block(int(id), rest.partition(":")[0].strip(), items[0].line, items[1], {}, [], [])
        for part in items[2:]:
            if isinstance(part, _Argument):
                # Several keys can come under one name, or each under a name of its own.
                block.arguments.setdefault(part.name, []).extend(part.lines)
            elif isinstance(part, PredicateText):
                block.predicates.append(part)
            elif part:
                block.streams.append(part)
        return block

    def details(self, items: list[Any]) -> list[Block]:
        return [item for item in items if isinstance(item, Block)]

    def column(self, items: list[Token]) -> tuple[Key, bool]:
        text, descending = items[0].value, items[-1] == "(D)"
        key = Key(text, descending=descending) if _EXPRESSION.search(text) else column_key(text, descending)
        return key, len(items) > 1

    def column_list(self, columns: list[tuple[Key, bool]]) -> list[tuple[Key, bool]]:
        return [column for column in columns if column[0].text != "NONE"]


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
