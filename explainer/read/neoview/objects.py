"""The tables and indexes that records name."""

import re
from collections.abc import Iterable

from explainer.dialects.neoview import lookup
from explainer.ir import CatalogEntry, DataObject, Index, ObjectKind
from explainer.read.neoview.records import Record
from explainer.sql.parser import name_parts

_ALIASED = re.compile(r"(.+?) \((.+)\)")
_NAME = r'(?:"[^"]*"|[^\s()])+'
_INDEX = re.compile(rf"of index +(?P<index>{_NAME})(?: ?\((?P<table>{_NAME})\))?")


def data_object(schema: str, name: str, is_index: bool, alias: str = "") -> DataObject:
    kind = ObjectKind.INDEX if is_index else ObjectKind.TABLE
    return DataObject(schema, name, kind, kind.upper(), alias)


def _named(name: str, is_index: bool, alias: str = "") -> DataObject:
    *schema, last = name_parts(name)
    return data_object(".".join(schema), last, is_index, alias)


def _table(record: Record) -> tuple[str, str]:
    """The alias, if TABLE_NAME has one, and the name."""
    aliased = _ALIASED.fullmatch(record.table)
    return (aliased[1], aliased[2]) if aliased else ("", record.table)


def listed_object(record: Record, scan_type: str) -> DataObject | None:
    alias, name = _table(record)
    if index := _INDEX.search(scan_type):
        return _named(index["index"], True, alias)
    return _named(name, lookup(record.name).reads_index, alias) if name else None


def catalog(records: Iterable[Record]) -> tuple[CatalogEntry, ...]:
    """Each index whose base table the text shows. No form has statistics."""
    entries: dict[DataObject, CatalogEntry] = {}
    for record in records:
        if match := _INDEX.search(record.values.get("scan_type", "")):
            index = _named(match["index"], True)
            table = match["table"] or _table(record)[1]
            if table and (match["table"] or name_parts(table)[-1] != index.name):
                entries.setdefault(index, CatalogEntry(index, index_facts=Index(_named(table, False))))
    return tuple(entries.values())
