"""What each form says about an operator, and the tables and indexes that it names."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from explainer.dialects.neoview import lookup
from explainer.errors import ReadError
from explainer.ir import NO_FIGURE, CatalogEntry, DataObject, Fields, Figure, Form, Index, ObjectKind
from explainer.sql.parser import name_parts

LINES_DROPPED = re.compile(r"\*\*\* ?LINES DROPPED ?\*\*\*$")


def ends_in_cut_mark(text: str) -> bool:
    """The engine ends a description that is too long with *, and an operator of too many lines with a notice."""
    return text.endswith("*")


class OperatorRecord(NamedTuple):
    id: int
    name: str
    line: int
    children: tuple[int, ...]
    rows: Figure = NO_FIGURE
    own_cost: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE
    table: str = ""
    fields: Fields = ()
    whole: bool = True  # False where fields were cut off, so that an absent one proves nothing.
    cut_key: str | None = None  # The field that the cut fell in.

    @property
    def intact_fields(self) -> Fields:
        return tuple(field for field in self.fields if field.name != self.cut_key) if self.cut_key else self.fields

    @property
    def values(self) -> dict[str, str]:
        """A cut field is there, but without a value."""
        return dict(self.fields) | ({self.cut_key: ""} if self.cut_key else {})


class Printout(NamedTuple):
    """One plan's records."""

    form: Form
    line: int
    records: list[OperatorRecord]
    statement: str | None = None
    statement_name: str | None = None


class Found(NamedTuple):
    """What a form's reader made of the lines before `end`."""

    end: int
    printouts: list[Printout | ReadError]


_ALIASED = re.compile(r"(.+?) \((.+)\)")
_NAME = r'(?:"[^"]*"|[^\s()])+'
_INDEX = re.compile(rf"of index +(?P<index>{_NAME})(?: ?\((?P<table>{_NAME})\))?")


def data_object(schema: str, name: str, is_index: bool, alias: str = "") -> DataObject:
    kind = ObjectKind.INDEX if is_index else ObjectKind.TABLE
    return DataObject(schema, name, kind, kind.upper(), alias)


def _named(name: str, is_index: bool, alias: str = "") -> DataObject:
    *schema, last = name_parts(name)
    return data_object(".".join(schema), last, is_index, alias)


def _table(record: OperatorRecord) -> tuple[str, str]:
    """The alias, if TABLE_NAME has one, and the name."""
    aliased = _ALIASED.fullmatch(record.table)
    return (aliased[1], aliased[2]) if aliased else ("", record.table)


def listed_object(record: OperatorRecord, scan_type: str) -> DataObject | None:
    alias, name = _table(record)
    if index := _INDEX.search(scan_type):
        return _named(index["index"], True, alias)
    return _named(name, lookup(record.name).reads_index, alias) if name else None


def catalog(records: Iterable[OperatorRecord]) -> tuple[CatalogEntry, ...]:
    """Each index whose base table the text shows. No form has statistics."""
    entries: dict[DataObject, CatalogEntry] = {}
    for record in records:
        if match := _INDEX.search(record.values.get("scan_type", "")):
            index = _named(match["index"], True)
            table = match["table"] or _table(record)[1]
            if table and (match["table"] or name_parts(table)[-1] != index.name):
                entries.setdefault(index, CatalogEntry(index, index_facts=Index(_named(table, False))))
    return tuple(entries.values())
