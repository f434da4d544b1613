"""What is known beside the plans: the catalog, and how each statement really ran."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from explainer import sql
from explainer.ir import Catalog, CatalogEntry, DataObject, Metrics, Plan
from explainer.ir.actions import named_after
from explainer.ir.objects import completed
from explainer.read.metrics import Row

_TELLING_START = 150  # Characters. Clients and db2mon cut long statements.
_CAPTURED = re.compile(r"q\d+(?:-\d+)?\.exfmt")


class KnownTables:
    def __init__(self, file: str, entries: Iterable[CatalogEntry]) -> None:
        self.file = file
        self._catalog = Catalog(entries)
        self._index_names = sorted(self._catalog.indexes)

    def added_to(self, plan: Plan) -> Plan:
        """With the entries for its own tables, and for all their indexes."""
        objects = [item for operator in plan.operators.values() for item in operator.objects]
        own = {(str(entry.object), entry.object.is_index): entry for entry in plan.catalog}
        indexes = (self._catalog.indexes.get(str(item)) for item in objects if item.is_index)
        objects += [
            entry.index_facts.table
            for entry in (*plan.catalog, *indexes)
            if entry and entry.index_facts and entry.index_facts.table
        ]
        for table in {str(item): item.bare for item in objects if not item.is_index}.values():
            for entry in self._entries(table):
                key = (str(entry.object), entry.object.is_index)
                own[key] = _with_definition(own[key], entry) if key in own else entry
            # An index is named after its table, and the name must be free in the whole schema.
            start = str(named_after(table, (), "_"))
            for name in self._index_names[bisect_left(self._index_names, start) :]:
                if not name.startswith(start):
                    break
                own.setdefault((name, True), CatalogEntry(self._catalog.indexes[name].object))
        return replace(plan, catalog=tuple(own.values()))

    def _entries(self, table: DataObject) -> list[CatalogEntry]:
        """db2look -t, and -z with -noimplschema, can leave the schema out."""
        name = table if str(table) in self._catalog.tables else table._replace(schema="")
        if not (entry := self._catalog.entry(name)):
            return []
        return [
            entry._replace(object=entry.object._replace(schema=table.schema)),
            *(
                index._replace(
                    object=index.object._replace(schema=index.object.schema or table.schema),
                    index_facts=index.index_facts._replace(table=table),
                )
                for index in self._catalog.indexes_of(name)
                if index.index_facts
            ),
        ]


def _with_definition(own: CatalogEntry, defined: CatalogEntry) -> CatalogEntry:
    """The plan's checks go by the index that it used, and advice by the index as it is now."""
    entry, then, now = completed(own, defined), own.index_facts, defined.index_facts
    if not (then and now and entry.index_facts and then.columns):
        return entry
    is_same = [key.column for key in then.columns] == [key.column for key in now.columns]
    return entry if is_same else entry._replace(index_facts=entry.index_facts._replace(redefined=now.columns))


class Measurements:
    def __init__(self, file: str, rows: Sequence[Row]) -> None:
        self.file, self.rows = file, rows
        self._by_key: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in rows:
            self._by_key["file", PureWindowsPath(row.file).name].append(row)
            self._by_key["id", row.executable_id].append(row)
            self._by_key["text", sql.fingerprint(row.statement)[:_TELLING_START]].append(row)
        self._is_captured = any(_CAPTURED.fullmatch(row.file) for row in rows)

    def left_over(self, file: str) -> bool:
        """Whether an earlier capture wrote this file, and the one that wrote this table did not."""
        name = os.path.basename(file)
        return self._is_captured and bool(_CAPTURED.fullmatch(name)) and ("file", name) not in self._by_key

    def added_to(self, plan: Plan, file: str | None) -> Plan:
        id = dict(plan.operators[plan.root].fields).get("EXECUTID", "").replace(" ", "").upper()
        text = sql.fingerprint(plan.statement or "")
        by_id = self._by_key.get(("id", id), []) if id else []
        starting = self._by_key.get(("text", text[:_TELLING_START]), []) if text else []
        by_text = [row for row in starting if not row.file and _is_its_text(row, text)]
        named = self._by_key.get(("file", os.path.basename(file)), []) if file else []
        by_file = [row for row in named if file and self._is_its_file(row, file)]
        if any(sql.fingerprint(row.statement) != text for row in by_text) and not _is_one_section(by_text):
            by_text = []  # Statements that were cut before they part.
        rows = by_file or [row for row in by_id if not row.file] or by_text
        return replace(plan, metrics=_added_up(rows, bool(plan.partitioned_database))) if rows else plan

    @staticmethod
    def may_be_cut(row: Row) -> bool:
        return len(row.statement) >= _TELLING_START and not row.executable_id

    def _is_its_file(self, row: Row, file: str) -> bool:
        """By the end of its path, so that the folder can be moved."""
        parts = [part for part in PureWindowsPath(row.file).parts if part != ".."]
        return list(PureWindowsPath(os.path.abspath(file)).parts[-len(parts) :]) == parts or os.path.abspath(
            row.file
        ) == os.path.abspath(file)


def _is_its_text(row: Row, text: str) -> bool:
    own = sql.fingerprint(row.statement)
    # The cut may have split a word or a literal.
    return own == text or (len(own) >= _TELLING_START and text.startswith(own[:-20]) and len(own) < len(text))


def _is_one_section(rows: Sequence[Row]) -> bool:
    return len({row.executable_id for row in rows}) == 1 and len({row.member for row in rows}) == len(rows)


def _added_up(rows: Sequence[Row], is_partitioned: bool) -> Metrics:
    def total(field: str) -> float | None:
        values = [value for row in rows if (value := getattr(row.metrics, field)) is not None]
        return sum(values) if values else None

    executions = total("executions")
    if is_partitioned and executions:  # Each partition counts the same executions.
        most: dict[str, float] = {}
        for row in rows:
            most[row.executable_id] = max(most.get(row.executable_id, 0), row.metrics.executions or 0)
        executions = sum(most.values())
    lines = tuple(line for row in rows for line in row.metrics.lines)
    return Metrics(lines, executions, *map(total, Metrics._fields[2:]))
