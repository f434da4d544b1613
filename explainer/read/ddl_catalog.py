"""The tables and indexes that exist as a script's statements are run in turn."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any

from explainer.ir import CatalogEntry, DataObject, Index, Key, ObjectKind
from explainer.ir.keys import is_large
from explainer.ir.objects import ColumnDefinition, Replica, TableDistribution
from explainer.read.ddl_clauses import column_of, copied_table, distribution_of, options_of, partition_count
from explainer.read.ddl_syntax import Item, QualifiedName, after, keys_of, leading_name, plain, word, words
from explainer.sql.expressions import Column, columns_of
from explainer.sql.keywords import identifier

_CONSTRAINTS = ("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "REFERENCES")
_NO_COLUMN = re.compile(
    r" (CONSTRAINT|PRIMARY KEY|UNIQUE|FOREIGN KEY|CHECK|LIKE|PERIOD (SYSTEM|BUSINESS)_TIME|RESTRICT ON|VERSIONING"
    r"|PART( \S+)? (STARTING|ENDING)"
    r"|PARTITION(ING)?|DISTRIBUTE BY|DISTRIBUTION|MATERIALIZED|QUERY|SECURITY POLICY) "
)


@dataclass
class _DefinedIndex:
    name: QualifiedName
    facts: Index
    constraint: str = ""  # The name of the key that it enforces.
    is_primary: bool = False


@dataclass
class _DefinedTable:
    entry: CatalogEntry
    columns: dict[str, ColumnDefinition] = field(default_factory=dict)
    indexes: list[_DefinedIndex] = field(default_factory=list)
    foreign_keys: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)  # Each name with its columns.
    replica_of: QualifiedName | None = None
    is_deferred: bool = False


class ScriptCatalog:
    def __init__(self) -> None:
        self._tables: dict[QualifiedName, _DefinedTable] = {}
        self._indexed: dict[QualifiedName, _DefinedTable] = {}  # By the name of each index that was created.
        self._aliases: dict[QualifiedName, QualifiedName] = {}
        self._distinct_types: dict[str, Item] = {}
        self._page_sizes: dict[str, int] = {}
        self._groups: dict[str, str] = {}  # By table space.
        self._group_sizes: dict[str, int | None] = {"IBMCATGROUP": 1}
        self._schema = ""
        self._numbers = count()

    def entries(self) -> list[CatalogEntry]:
        replicas: dict[QualifiedName, list[Replica]] = {}
        for name, table in self._tables.items():
            if table.replica_of:
                replicas.setdefault(table.replica_of, []).append(Replica(DataObject(*name), table.is_deferred))
        tables = [
            table.entry._replace(
                object=table.entry.object._replace(schema=name.schema, name=name.name),
                definitions=tuple(table.columns.values()),
                large_columns=tuple(column.name for column in table.columns.values() if is_large(column)),
                distribution=self._distribution(table.entry),
                foreign_keys=tuple(columns for _, columns in table.foreign_keys),
                replicas=tuple(replicas.get(name, ())),
                page_size=self._page_sizes.get(table.entry.table_space or ""),
                index_page_size=self._page_sizes.get(table.entry.index_space or table.entry.table_space or ""),
            )
            for name, table in self._tables.items()
        ]
        indexes = [
            CatalogEntry(
                DataObject(*index.name, ObjectKind.INDEX, "INDEX"),
                index_facts=index.facts._replace(table=DataObject(*name)),
            )
            for name, table in self._tables.items()
            for index in table.indexes
        ]
        return tables + indexes

    def _distribution(self, entry: CatalogEntry) -> TableDistribution | None:
        """A table on one partition needs no key."""
        group = self._groups.get(entry.table_space or "")
        partitions = self._group_sizes.get(group or "")
        distribution = entry.distribution or (TableDistribution() if partitions == 1 else None)
        return distribution and distribution._replace(group=group, partitions=partitions)

    def take(self, statement: Any) -> None:
        match statement.data, statement.children:
            case "schema", [options]:
                name = next((piece for piece in options if piece != "="), "USER")
                is_unknown = word(name) in ("USER", "CURRENT", "CURRENT_USER", "SESSION_USER", "SYSTEM_USER")
                self._schema = "" if is_unknown else (name[1:-1] if name[0] == "'" else plain(name)).rstrip()
            case "table", [if_new, name, options] if not (if_new and self._qualified(name) in self._tables):
                self._create(self._qualified(name), options)
            case "alteration", [name, options]:
                self._alter(self._table(name), options)
            case "index", [kind, name, table, keys, options]:
                self._index((kind or "").upper(), self._qualified(name), table, keys, options)
            case "table_space", [name, options]:
                size = re.search(r" PAGESIZE ([0-9]{1,5}) ?(K?) ", words(options))
                if size:
                    self._page_sizes[name.name] = int(size[1]) * (1024 if size[2] else 1)
                group = after(options, "IN( DATABASE PARTITION GROUP| NODEGROUP)?")
                self._groups[name.name] = plain(group[0]) if group else "IBMDEFAULTGROUP"
            case "partition_group", [name, options]:
                self._group_sizes[name.name] = partition_count(options)
            case "alias", [name, table, _]:
                self._aliases[self._qualified(name)] = self._table_name(table)
            case "distinct_type", [name, options]:
                self._distinct_types[name.name] = after(options, "AS")
            case "drop_alias", [name, _]:
                self._aliases.pop(self._qualified(name), None)
            case "drop_table", [name, _]:
                self._tables.pop(self._table_name(name), None)
            case "drop_table_space", [first, others]:
                spaces = {first.name, *map(plain, others)}
                self._tables = {
                    name: table for name, table in self._tables.items() if table.entry.table_space not in spaces
                }
            case "drop_index", [name, _]:
                self._rename_index(name, None)
            case "rename_index", [name, new, _]:
                self._rename_index(name, new.name)
            case "rename_table", [name, new, _] if (old := self._table_name(name)) in self._tables:
                self._tables[old._replace(name=new.name)] = self._tables.pop(old)

    def _qualified(self, name: QualifiedName) -> QualifiedName:
        return name._replace(schema=name.schema or self._schema)

    def _among(self, name: QualifiedName, known: Collection[QualifiedName]) -> QualifiedName:
        """A script may leave out the schema of whoever runs it in one statement, and give it in the next."""
        name = self._qualified(name)
        if name in known:
            return name
        if name.schema:
            return bare if (bare := QualifiedName("", name.name)) in known else name
        alike = [other for other in known if other.name == name.name]
        return alike[0] if len(alike) == 1 else name

    def _table_name(self, name: QualifiedName) -> QualifiedName:
        return self._aliases.get(self._qualified(name)) or self._among(name, self._tables)

    def _table(self, name: QualifiedName) -> _DefinedTable:
        name = self._table_name(name)
        return self._tables.setdefault(name, _DefinedTable(CatalogEntry(DataObject(*name))))

    def _create(self, name: QualifiedName, options: Item) -> None:
        text = words(options)
        by_column = " ORGANIZE BY COLUMN " in text
        ranged = bool(re.search(r" PARTITION BY (RANGE |\()", text))
        label = "CO-TABLE" if by_column else "DP-TABLE" if ranged else "TABLE"
        entry = CatalogEntry(
            DataObject(*name, ObjectKind.COLUMN_TABLE if by_column else ObjectKind.TABLE, label, "", ranged),
            clustered_by_blocks=bool(re.search(r" ORGANIZE BY (ROW USING|DIMENSIONS|INSERT TIME|\()", text)),
            lists_indexes=True,
            table_space=next(map(plain, after(options, "(?<!INDEX )(?<!LONG )IN")), None),
            index_space=next(map(plain, after(options, "INDEX IN")), None),
            distribution=distribution_of(options),
            is_summary=" DATA INITIALLY DEFERRED " in text,
        )
        earlier = self._tables.get(name)
        table = self._tables[name] = _DefinedTable(entry)
        if earlier:
            table.indexes, table.foreign_keys = earlier.indexes, earlier.foreign_keys
        if entry.distribution and entry.distribution.is_replicated and (source := copied_table(options)):
            table.replica_of, table.is_deferred = self._table_name(source), " REFRESH DEFERRED " in text
        if text.startswith(" LIKE ") and options[1:]:
            model = leading_name(options[1:])
            table.columns = dict(self._tables.get(self._table_name(model), table).columns)
        for element in options[0] if text.startswith(" ( ") else ():
            self._add(table, element)
        for dimensions in after(options, r"ORGANIZE BY( ROW USING)?( DIMENSIONS)?(?= \()")[:1]:
            for dimension in filter(None, dimensions):
                columns = dimension[0] if isinstance(dimension[0], list) else [dimension]
                self._add_unwritten(table, Index(columns=keys_of(columns), unique=False, is_key=True))

    def _alter(self, table: _DefinedTable, options: Item) -> None:
        text, entry = words(options), table.entry
        table.entry = entry._replace(
            volatile=(entry.volatile or " VOLATILE " in text) and " NOT VOLATILE " not in text,
            distribution=distribution_of(options) or entry.distribution,
            appends=(entry.appends or " APPEND ON " in text) and " APPEND OFF " not in text,
        )
        for verb, *clause in _clauses(options):
            is_column = bool(clause) and word(clause[0]) == "COLUMN"
            clause = clause[1:] if is_column else clause
            match word(verb) if clause else "":
                case "ADD":
                    for element in clause[0] if isinstance(clause[0], list) else [clause]:
                        self._add(table, element, is_column)
                case "DROP":
                    _drop(table, clause, is_column)
                case "ALTER" if column := table.columns.get(plain(clause[0])):
                    if type := after(clause, "SET DATA TYPE"):
                        column = column_of(column.name, type, self._distinct_types)._replace(nullable=column.nullable)
                    if change := re.search(" (SET|DROP) NOT NULL ", words(clause)):
                        column = column._replace(nullable=change[1] == "DROP")
                    table.columns[column.name] = column
                case "RENAME" if new := after(clause, "TO"):
                    _rename_column(table, plain(clause[0]), plain(new[0]))

    def _add(self, table: _DefinedTable, element: Item, is_column: bool = False) -> None:
        """A column or a constraint. A key has an index, which db2look does not write."""
        if not element[1:]:
            return
        column = column_of(plain(element[0]), element[1:], self._distinct_types)
        has_type = bool(column.type) and word(element[0]) != "CONSTRAINT"
        is_column = is_column or has_type or not _NO_COLUMN.match(words(element))
        if is_column:
            table.columns[column.name] = column
        starts = [at for at, piece in enumerate(element) if word(piece) in _CONSTRAINTS and (at or not is_column)]
        for start, stop in pairwise([*starts, len(element)]):
            constraint = element[start:stop]
            listed = [[element[0]]] if is_column else next((item for item in constraint if isinstance(item, list)), [])
            name = plain(element[start - 1]) if start > 1 and word(element[start - 2]) == "CONSTRAINT" else ""
            if word(constraint[0]) == ("REFERENCES" if is_column else "FOREIGN"):
                table.foreign_keys.append((name, tuple(plain(item[0]) for item in listed if item)))
            if word(constraint[0]) not in ("PRIMARY", "UNIQUE"):
                continue
            if " NOT ENFORCED " in words(constraint):
                table.entry = table.entry._replace(has_unenforced_key=True)
                continue
            facts = Index(columns=keys_of(listed), unique=True, is_key=True)
            self._add_unwritten(table, facts, name, word(constraint[0]) == "PRIMARY")

    def _add_unwritten(
        self, table: _DefinedTable, facts: Index, constraint: str = "", is_primary: bool = False
    ) -> None:
        name = QualifiedName(table.entry.object.schema, f"{table.entry.object.name}_KEY{next(self._numbers)}")
        table.indexes.append(_DefinedIndex(name, facts, constraint, is_primary))

    def _index(self, kind: str, name: QualifiedName, table: QualifiedName, listed: list[Item], options: Item) -> None:
        text = words(options)
        if " SPECIFICATION ONLY " in text:
            return
        keys = keys_of(listed)
        if kind == "VECTOR" or " XMLPATTERN " in text or " EXTEND USING " in text:
            keys = tuple(Key(key.text) for key in keys)  # No comparison can use these.
        for included in after(options, r"INCLUDE(?= \()")[:1]:
            keys += tuple(key._replace(descending=None) for key in keys_of(included))
        facts = Index(
            columns=keys,
            unique=kind == "UNIQUE",
            is_clustering=" CLUSTER " in text and " NOT CLUSTER " not in text,
            forward_only=" DISALLOW REVERSE " in text,
            is_random=any(word(item[-1]) == "RANDOM" for item in listed if item[1:]),
            options=None if kind == "VECTOR" else options_of(options),
        )
        owner = self._indexed[name] = self._table(table)
        # Scripts that overlap create an index twice, and it would pass for its own twin.
        owner.indexes = [*(index for index in owner.indexes if index.name != name), _DefinedIndex(name, facts)]
        next(self._numbers)

    def _rename_index(self, name: QualifiedName, new: str | None) -> None:
        """Without a new name, it is dropped."""
        name = self._among(name, self._indexed)
        if not (table := self._indexed.pop(name, None)):
            return
        if new is None:
            table.indexes = [index for index in table.indexes if index.name != name]
            return
        self._indexed[name._replace(name=new)] = table
        for index in table.indexes:
            index.name = name._replace(name=new) if index.name == name else index.name


def _clauses(options: Item) -> Iterator[Item]:
    """Of an ALTER TABLE, each from its verb on."""
    if options and word(options[0]) in _CONSTRAINTS:  # The first ADD may be left out.
        options = ["ADD", *options]
    text = [*map(word, options), ""]
    starts = [
        at
        for at, verb in enumerate(text)
        if verb in ("ADD", "ALTER", "RENAME")
        or (verb == "DROP" and text[at + 1] not in ("NOT", "DEFAULT", "IDENTITY", "EXPRESSION", "GENERATED"))
    ]
    return (options[start:stop] for start, stop in pairwise([*starts, len(options)]))


def _drop(table: _DefinedTable, clause: Item, is_column: bool) -> None:
    if is_column or not _NO_COLUMN.match(words(clause)):
        name = plain(clause[0])
        table.columns.pop(name, None)
        table.indexes = [index for index in table.indexes if not _holds(index.facts, name)]
    elif word(clause[0]) == "PRIMARY":
        table.indexes = [index for index in table.indexes if not index.is_primary]
    elif word(clause[0]) in ("CONSTRAINT", "UNIQUE") and clause[1:] and (name := plain(clause[1])):
        table.indexes = [index for index in table.indexes if index.constraint != name]
        table.foreign_keys = [key for key in table.foreign_keys if key[0] != name]
    elif word(clause[0]) == "FOREIGN" and clause[2:] and (name := plain(clause[2])):
        table.foreign_keys = [key for key in table.foreign_keys if key[0] != name]


def _holds(index: Index, name: str) -> bool:
    return any(column.name == name for key in index.columns for column in columns_of(key.expression))


def _rename_column(table: _DefinedTable, old: str, new: str) -> None:
    columns = (column._replace(name=new) if column.name == old else column for column in table.columns.values())
    table.columns = {column.name: column for column in columns}
    table.foreign_keys = [
        (name, tuple(new if item == old else item for item in key)) for name, key in table.foreign_keys
    ]
    for index in table.indexes:
        keys = (
            Key(identifier(new), Column(new), key.descending) if key.column == Column(old) else key
            for key in index.facts.columns
        )
        index.facts = index.facts._replace(columns=tuple(keys))
