"""A report's objects and diagnostics."""

from typing import Any

from lark import Token

from explainer.dialects.db2 import MISSING_STATISTICS
from explainer.plan import Diagnostic
from explainer.read.db2.details import Labelled, labelled
from explainer.read.page import Page
from explainer.read.parsers import Builder, Parser


class _Items(Builder):
    def object(self, items: list[Token]) -> Labelled:
        return labelled("".join(items))

    def diagnostic(self, items: list[Token]) -> Diagnostic:
        text = "".join(items).partition(":")[2].partition("\nDiagnostic Identifier")[0]
        code, *words = text.split()
        return Diagnostic(code, " ".join(words), items[0].line or 1, code in MISSING_STATISTICS)

    def appendix(self, items: list[Any]) -> list[Any]:
        return items


_PARSER = Parser("db2_appendix", _Items(), "appendix")


def _items(page: Page, span: range | None) -> list[object]:
    return list(_PARSER.parse(page.stripped(span.start, span.stop))) if span else []


def read_objects(page: Page, span: range | None) -> list[Labelled]:
    return [item for item in _items(page, span) if isinstance(item, dict)]


def read_diagnostics(page: Page, span: range | None) -> tuple[Diagnostic, ...]:
    return tuple(
        item._replace(line=page.number(span.start + item.line - 1))
        for item in _items(page, span)
        if span and isinstance(item, Diagnostic)
    )
