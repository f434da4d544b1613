"""What the catalog says of a plan's tables."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace

from explainer.ir import Catalog, CatalogEntry, DataObject, Plan
from explainer.ir.actions import named_after
from explainer.ir.objects import completed

# db2look leaves out Db2's own tables and a session's temporary ones.
_NEVER_LISTED = ("SYSIBM", "SYSCAT", "SYSSTAT", "SYSIBMADM", "SYSPROC", "SYSTOOLS", "SESSION")


class KnownTables:
    def __init__(self, file: str, entries: Iterable[CatalogEntry], may_be_cut: bool = False) -> None:
        self.file, self.may_be_cut = file, may_be_cut
        self.same_as = file  # The first catalog that is of the same database.
        self._catalog = Catalog(entries)
        self._table_names, self._index_names = sorted(self._catalog.tables), sorted(self._catalog.indexes)

    @property
    def entries(self) -> list[CatalogEntry]:
        return [*self._catalog.tables.values(), *self._catalog.indexes.values()]

    def fits(self, plan: Plan) -> bool | None:
        """Whether it defines any table of the plan. None for a plan with no table that it could define."""
        tables = [table for table in self._tables_of(plan) if table.schema not in _NEVER_LISTED]
        return any(map(self._entries, tables)) if tables else None

    def agrees_with(self, other: "KnownTables") -> bool:
        """Whether both define their common tables and those tables' indexes alike."""
        ours, theirs = self._catalog, other._catalog
        return all(
            _essentials(table, ours) == _essentials(theirs.tables[name], theirs)
            for name, table in ours.tables.items()
            if name in theirs.tables
        )

    def _tables_of(self, plan: Plan) -> list[DataObject]:
        objects = [item for operator in plan.operators.values() for item in operator.objects]
        indexes = (self._catalog.indexes.get(str(item)) for item in objects if item.is_index)
        objects += [
            entry.index_facts.table
            for entry in (*plan.catalog, *indexes)
            if entry and entry.index_facts and entry.index_facts.table
        ]
        return list({str(item): item.bare for item in objects if not item.is_index}.values())

    def added_to(self, plan: Plan) -> Plan:
        """With the entries for its own tables, and for all their indexes."""
        own = {(str(entry.object), entry.object.is_index): entry for entry in plan.catalog}
        for table in self._tables_of(plan):
            for entry in self._entries(table):
                key = (str(entry.object), entry.object.is_index)
                own[key] = _with_definition(own[key], entry) if key in own else entry
            # An index or a replica is named after its table, and the name must be free in the whole schema.
            for name in _starting_with(self._index_names, str(named_after(table, (), "_"))):
                own.setdefault((name, True), CatalogEntry(self._catalog.indexes[name].object))
            for name in _starting_with(self._table_names, str(named_after(table, (), "_REPL"))):
                own.setdefault((name, False), CatalogEntry(self._catalog.tables[name].object))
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


def _essentials(table: CatalogEntry, catalog: Catalog) -> set[CatalogEntry]:
    """Without foreign keys and index options, which one db2look script may include and another omit."""
    return {
        entry._replace(foreign_keys=(), index_facts=entry.index_facts and entry.index_facts._replace(options=None))
        for entry in (table, *catalog.indexes_of(table.object))
    }


def _starting_with(sorted_names: list[str], start: str) -> Iterator[str]:
    for at in range(bisect_left(sorted_names, start), len(sorted_names)):
        if not sorted_names[at].startswith(start):
            return
        yield sorted_names[at]


def link_alike(catalogs: Iterable[KnownTables]) -> None:
    """One database can have a catalog for each schema or application."""
    groups: list[list[KnownTables]] = []
    for catalog in sorted(catalogs, key=lambda catalog: catalog.file):
        group = next((group for group in groups if all(map(catalog.agrees_with, group))), None)
        if group is None:
            groups.append(group := [])
        group.append(catalog)
        catalog.same_as = group[0].file


def _with_definition(own: CatalogEntry, defined: CatalogEntry) -> CatalogEntry:
    """Checks use the index as it was when the plan was explained, and advice uses it as it is now."""
    entry, then, now = completed(own, defined), own.index_facts, defined.index_facts
    if not (then and now and entry.index_facts and then.columns):
        return entry
    is_same = [key.column for key in then.columns] == [key.column for key in now.columns]
    return entry if is_same else entry._replace(index_facts=entry.index_facts._replace(redefined=now.columns))
