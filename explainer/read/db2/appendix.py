"""A report's diagnostics, and its objects with their statistics and run-time counters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lark import Token

from explainer.dialects.db2 import MISSING_STATISTICS
from explainer.dialects.db2.arguments import OBJECT_LABELS
from explainer.dialects.db2.guidelines import REFUSAL_CODES
from explainer.ir import CatalogEntry, DataObject, Diagnostic, Index, Key, Keys, RowsRead
from explainer.parsers import Builder, Parser
from explainer.read.db2.values import Labelled, cluster_factor, data_object, labelled, object_name, timestamp
from explainer.read.figures import local_figure, whole_number
from explainer.read.page import Page
from explainer.sql.expressions import Column

_Identity = tuple[str, str, bool]  # An index can have the name of a table.
_DESCENDING = {"(A)": False, "(D)": True}


class _Object(NamedTuple):
    object: DataObject
    values: Labelled
    columns: Keys
    rows_read: tuple[RowsRead, ...]

    @property
    def identity(self) -> _Identity:
        return self.object.schema, self.object.name, self.object.is_index

    def number(self, label: str) -> float | None:
        return local_figure(self.values.get(label)).value


class _Items(Builder):
    def diagnostic(self, items: list[Token]) -> Diagnostic:
        # Imported late, since most reports have no diagnostics.
        from explainer.dialects.statistics_warnings import unmeasured_in

        heading, code, *message = items
        words = " ".join("".join(message).split())
        missing = code.strip() in MISSING_STATISTICS
        unmeasured = unmeasured_in(words) if missing else ()
        # Db2 gives a line and a character only for a fault in a profile or a guideline.
        refuses = code.strip() in REFUSAL_CODES or ("Line number" in words and "character number" in words)
        return Diagnostic(code.strip(), words, heading.line or 1, missing, unmeasured, refuses)

    def diagnostics(self, items: list[Any]) -> list[Diagnostic]:
        return [item for item in items if isinstance(item, Diagnostic)]

    def index_columns(self, lines: list[Token]) -> Keys:
        """A column that is only included, (I), or in random order has no direction."""
        marked = ((line[:-4], line[-4:-1]) if line.endswith(")\n") else (line[:-1], "") for line in lines)
        return tuple(Key(name, Column(name.strip('"')), _DESCENDING.get(mark)) for name, mark in marked)

    def member(self, items: list[Token]) -> int:
        return int(items[0])

    def object(self, items: list[Any]) -> _Object:
        values: Labelled = {}
        columns: Keys = ()
        rows: dict[int, float] = {}
        member = 0
        for item in items:
            if isinstance(item, int):
                member = item
                rows.setdefault(member, 0.0)
            elif isinstance(item, tuple):
                columns = item
            elif item.type == "ROWS_READ":
                rows[member] = rows.get(member, 0.0) + float(item)
            elif not rows:
                values = labelled(item) | values
        found = data_object(values["Schema"], values.get("Name", ""), _label(values.get("Type", "").lower()))
        # Db2 counts the rows that are read through an index for its table.
        counters = () if found.is_index and not any(rows.values()) else tuple(map(RowsRead._make, rows.items()))
        return _Object(found, values, columns, counters)

    def objects(self, items: list[Any]) -> list[_Object]:
        return [item for item in items if isinstance(item, _Object) and item.object.name]


_PARSER = Parser("db2_appendix", _Items(), "diagnostics", "objects")


def _label(printed_type: str) -> str:
    known = printed_type.removesuffix(" (reference only)")
    return OBJECT_LABELS.get(known) or next((word.upper() for word in ("index", "table") if word in known), "")


def _parse(page: Page, span: range | None, start: str) -> list[Any]:
    return list(_PARSER.parse(page.stripped(span.start, span.stop), start)) if span else []


def read_diagnostics(page: Page, span: range | None) -> tuple[Diagnostic, ...]:
    has_any = span and "Diagnostic Details:" in page.stripped(span.start, span.stop)
    found: list[Diagnostic] = _parse(page, span, "diagnostics") if has_any else []
    return tuple(item._replace(line=page.number(span.start + item.line - 1)) for item in found if span)


def read_catalog(page: Page, objects: range | None, runtime: range | None) -> tuple[CatalogEntry, ...]:
    used: dict[_Identity, _Object] = {item.identity: item for item in _parse(page, objects, "objects")}
    for run in _parse(page, runtime, "objects"):
        used[run.identity] = used.get(run.identity, run)._replace(rows_read=run.rows_read)
    return tuple(_entry(item, used) for item in used.values())


def _entry(item: _Object, used: Mapping[_Identity, _Object]) -> CatalogEntry:
    return CatalogEntry(
        item.object,
        rows=item.number("Number of rows"),
        pages=item.number("Number of buffer pool pages"),
        statistics_time=timestamp(item.values.get("Last statistics update")),
        overflow_rows=item.number("Table overflow record count"),
        data_partitions=whole_number(item.values.get("Number of data partitions")),
        index_facts=_index(item, used) if item.object.is_index else None,
        rows_read=item.rows_read,
        clustered_by_blocks=bool(item.number("Table Active Blocks")),
    )


def _index(item: _Object, used: Mapping[_Identity, _Object]) -> Index:
    base = object_name(item.values.get("Base Table Schema", ""), item.values.get("Base Table Name", ""))
    listed = used.get((*base, False))
    return Index(
        table=listed.object if listed else data_object(*base, "TABLE") if base.name else None,
        columns=item.columns,
        unique={"Yes": True, "No": False}.get(item.values.get("Distinct row values", "")),
        clustering=cluster_factor(item.number("Index clustering statistic")),
        entries=item.number("Index RID count"),
        deleted_entries=item.number("Index deleted RID count"),
    )
