"""Parse the sections that follow the graph: diagnostics, Plan Details and objects."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from explainer.dialects.db2 import MISSING_STATISTICS
from explainer.plan import Diagnostic, Key, Keys
from explainer.read.expressions import column_key
from explainer.read.limits import require_operator_count
from explainer.read.page import Page
from explainer.read.parsers import Builder, Parser

Labelled = dict[str, str]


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


class _Sections(Builder):
    def text(self, lines: list[Token]) -> list[str]:
        return [line[:-1] for line in lines]

    def labelled(self, lines: list[Token]) -> Labelled:
        return labelled(lines)

    def heading(self, items: list[Any]) -> None:
        return None

    def argument(self, items: list[Any]) -> _Argument:
        return _Argument(" ".join(items[0].partition(":")[0].split()), items[1])

    def predicate(self, items: list[Any]) -> PredicateText:
        return PredicateText(items[0].partition(")")[2].strip(" ,\n"), " ".join(items[2]) if items[2:] else "")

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

    def object(self, items: list[Any]) -> Labelled:
        return {**items[1], **labelled(items[:1])}

    def diagnostic(self, items: list[Any]) -> Diagnostic:
        more = [line for line in items[1] if not line.startswith("Diagnostic Identifier")]
        code, *words = " ".join([items[0].partition(":")[2], *more]).split()
        return Diagnostic(code, " ".join(words), items[0].line, code in MISSING_STATISTICS)

    def _after_heading(self, items: list[Any]) -> list[Any]:
        return items[1:]

    details = objects = diagnostics = _after_heading

    def column(self, items: list[Token]) -> tuple[Key, bool]:
        return column_key(items[0].value, items[-1] == "(D)"), len(items) > 1

    def column_list(self, columns: list[tuple[Key, bool]]) -> list[tuple[Key, bool]]:
        return [column for column in columns if column[0].text != "NONE"]


_PARSER = Parser("db2_report", _Sections(), "details", "objects", "diagnostics", "column_list")


def _parse(page: Page, span: range, start: str) -> Any:
    try:
        return _PARSER.parse(page.stripped(span.start, span.stop), start)
    except UnexpectedInput as error:
        raise page.error(span.start + max(error.line, 1) - 1, f"this line is out of place in the {start}") from None


def read_blocks(page: Page, span: range) -> list[Block]:
    require_operator_count(
        sum("Cumulative Total Cost" in line for line in page.lines[span.start : span.stop]), page.number(span.start)
    )
    return [block._replace(line=page.number(span.start + block.line - 1)) for block in _parse(page, span, "details")]


def read_objects(page: Page, span: range) -> list[Labelled]:
    return list(_parse(page, span, "objects"))


def read_diagnostics(page: Page, span: range) -> tuple[Diagnostic, ...]:
    diagnostics = []
    for diagnostic in _parse(page, span, "diagnostics"):
        diagnostics.append(diagnostic._replace(line=page.number(span.start + diagnostic.line - 1)))
    return tuple(diagnostics)


def column_list(text: str) -> list[tuple[Key, bool]]:
    """Each column, and whether it has an order mark."""
    try:
        return list(_PARSER.parse(text, "column_list")) if text else []
    except UnexpectedInput:
        return []
