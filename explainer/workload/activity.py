"""Which table or index a row of tables.csv or indexes.csv is about."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from explainer.ir import CatalogEntry, DataObject, Plan
from explainer.ir.objects import TableActivity
from explainer.read.activity import ObjectNames

Activity = TypeVar("Activity")


class Counters(Generic[Activity]):
    """A file or a catalog may leave out the schemas. A name that then fits several rows gets none."""

    def __init__(self, rows: Mapping[ObjectNames, Activity]) -> None:
        # As in SQL, a name that was typed in small letters stands for one in capitals, unless that has its own row.
        self._rows = {ObjectNames(*map(str.upper, names)): row for names, row in rows.items()} | dict(rows)
        self._by_name: dict[tuple[str, str], list[ObjectNames]] = {}
        for names in self._rows:
            for schema in {"", names.table_schema}:
                self._by_name.setdefault((schema, names.index_name or names.table_name), []).append(names)

    def of(self, table: DataObject, index: DataObject | None = None) -> Activity | None:
        wanted = ObjectNames(table.schema, table.name, *((index.schema, index.name) if index else ()))
        name = wanted.index_name or wanted.table_name
        alike = self._by_name.get((table.schema, name)) or self._by_name.get(("", name), [])
        fitting = [
            names
            for names in alike
            if all(own == theirs or not (own and theirs) for own, theirs in zip(wanted, names, strict=True))
        ]
        return self._rows[fitting[0]] if len(fitting) == 1 else None


def with_activity(plan: Plan, tables: Counters[TableActivity]) -> Plan:
    """For each table that it reads or writes."""
    objects = [item for operator in plan.operators.values() for item in operator.objects]
    objects += [entry.index_facts.table for entry in plan.catalog if entry.index_facts and entry.index_facts.table]
    listed = {str(entry.object) for entry in plan.catalog if not entry.object.is_index}
    unlisted = {str(item): item.bare for item in objects if not item.is_index and str(item) not in listed}
    entries = (*plan.catalog, *(CatalogEntry(table) for table in unlisted.values() if tables.of(table)))
    catalog = (
        entry if entry.object.is_index else entry._replace(activity=tables.of(entry.object)) for entry in entries
    )
    return replace(plan, catalog=tuple(catalog))
