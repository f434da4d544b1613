"""Which distribution keys and replicas each table could have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import sqrt

from explainer.advisor.dataflow import ColumnId, Dataflow, Equijoin, StepKind
from explainer.advisor.indexes import ESTIMATE_ERROR, USUAL_COLUMN_BYTES, average_bytes
from explainer.advisor.traffic import TablePlace
from explainer.ir import Catalog, CatalogEntry, ObjectKind
from explainer.ir.actions import IndexKey
from explainer.ir.keys import LOB_TYPES, PAGE_SIZES, key_bytes
from explainer.ir.objects import ColumnDefinition

# With fewer, hashing leaves some partitions with clearly more rows than others.
MIN_VALUES_PER_PARTITION = 100
_PAGE_OVERHEAD = 91  # Bytes. A row may take the rest of a page.
# Equal values of these types hash alike.
_COMPATIBLE = {
    "SMALLINT": "INTEGER",
    "BIGINT": "INTEGER",
    "VARCHAR": "CHAR",
    "VARGRAPHIC": "GRAPHIC",
    "VARBINARY": "BINARY",
}

Move = tuple[tuple[str, TablePlace], ...]  # For one table or two, their new places.


@dataclass
class DesignTable:
    """What a workload's plans and its catalog show of a table."""

    entry: CatalogEntry
    rows: float = 0
    place: TablePlace | None = None
    unique_keys: list[frozenset[str]] = field(default_factory=list)
    distinct_values: dict[str, float] = field(default_factory=dict)  # The fewest that anything shows.

    @property
    def is_columnar(self) -> bool:
        return self.entry.object.kind is ObjectKind.COLUMN_TABLE

    @property
    def bytes(self) -> float:
        """Without a catalog, as if it had ten columns."""
        return self.rows * (sum(map(self._column_bytes, self.entry.definitions)) or 10 * USUAL_COLUMN_BYTES)

    def _column_bytes(self, column: ColumnDefinition) -> float:
        """The longer a VARCHAR is declared, the less of it is used: 13 bytes of 40, and 32 of 255."""
        half_full = average_bytes(self.entry, IndexKey(column.name))
        return min(half_full, 2 * sqrt(column.length)) if column.type.startswith("VAR") and column.length else half_full

    @property
    def is_fixed(self) -> bool:
        is_copy = self.entry.is_summary or bool(self.place and self.place.has_replica)
        return self.entry.object.is_catalog or self.entry.object.is_temporary or is_copy

    @property
    def has_lobs(self) -> bool:
        return any(column.type in LOB_TYPES for column in self.entry.definitions)

    @property
    def partitions(self) -> int | None:
        return self.entry.distribution.partitions if self.entry.distribution else None

    @property
    def page_size_needed(self) -> int:
        """The smallest that holds its longest row, or else the one that it has."""
        columns = () if self.is_columnar else self.entry.definitions
        row = key_bytes(self.entry, ((column.name, "") for column in columns if column.type not in LOB_TYPES))
        most = self.entry.page_size or PAGE_SIZES[-1]
        return next((size for size in PAGE_SIZES if row + _PAGE_OVERHEAD <= size <= most), most)

    def fits_beside(self, other: "DesignTable") -> bool:
        """Whether the other's table space is known, and is not known to have pages too small for it."""
        return bool(other.entry.table_space) and (other.entry.page_size or PAGE_SIZES[-1]) >= self.page_size_needed

    @property
    def can_be_replicated(self) -> bool:
        """Db2 needs a unique key to maintain a replica. For a column-organized table, it may be NOT ENFORCED."""
        has_key = bool(self.unique_keys) or (self.is_columnar and self.entry.has_unenforced_key)
        return not self.is_fixed and not self.has_lobs and (has_key or not self.entry.lists_indexes)

    def objection_to(self, key: Sequence[str], partitions: int) -> str | None:
        """Why Db2 would not move it to this key, or its rows might not be evenly spread."""
        if self.is_fixed:
            return "a materialized query table, a catalog table or a temporary table cannot be moved"
        if unique := next((unique for unique in self.unique_keys if not unique >= set(key)), None):
            verb = "has" if self.entry.lists_indexes else "seems to have"
            return f"it {verb} a unique key on {', '.join(sorted(unique))}, which must contain the distribution key"
        if set(key) & set(self.entry.large_columns):
            return "a LOB or a very long string cannot be in the key"
        if self.has_lobs and not self.unique_keys:
            return "a table with a LOB or XML column can be moved only if it has a unique index"
        commonest = {column.name: column.most_frequent_rows or 0 for column in self.entry.columns}
        values = {name: min(self.distinct_values[name], self.rows) for name in key if name in self.distinct_values}
        many = [name for name, count in values.items() if count >= MIN_VALUES_PER_PARTITION * partitions]
        if any(commonest.get(name, 0) <= self.rows / partitions for name in many):
            return None
        if many:
            return "its most frequent value would overfill one partition"
        if len(values) == len(key):
            return "it seems to have too few values to fill the partitions evenly"
        return "nothing shows that it has enough values to fill the partitions evenly"

    def note_values(self, column: str, count: float) -> None:
        self.distinct_values[column] = min(self.distinct_values.get(column, count), count)


def design_tables(flows: Sequence[Dataflow], catalog: Catalog) -> dict[str, DesignTable]:
    tables: dict[str, DesignTable] = {}
    for seen in (seen for flow in flows for seen in flow.tables.values()):
        if (name := str(seen.object)) not in tables:
            tables[name] = _from_catalog(catalog, catalog.table(seen.object))
        table = tables[name]
        table.rows, table.place = max(table.rows, seen.rows), table.place or seen.place
        if seen.clustering_key and frozenset(seen.clustering_key) not in table.unique_keys:
            table.unique_keys.append(frozenset(seen.clustering_key))
        for column, count in seen.max_values.items():
            table.note_values(column, count)
    for flow in flows:
        _note_values_in(flow, tables)
    for table in tables.values():
        table.distinct_values |= {
            item.name: item.distinct_values for item in table.entry.columns if item.distinct_values
        }
    return tables


def _from_catalog(catalog: Catalog, entry: CatalogEntry) -> DesignTable:
    indexes = (item.index_facts.current for item in catalog.indexes_of(entry.object) if item.index_facts)
    unique = [
        frozenset(key.column.name for key in index.key_columns if key.column)
        for index in indexes
        if index.unique and index.columns
    ]
    defined = entry.distribution
    place = defined and TablePlace(defined.key, defined.group or "", defined.partitions == 1, defined.is_replicated)
    return DesignTable(entry, 0, place, unique)


def _note_values_in(flow: Dataflow, tables: dict[str, DesignTable]) -> None:
    """A join column has no more values than the join's filter factor shows, and a grouping column as many as groups."""
    for step in flow.steps:
        for equijoin in step.equijoins:
            sides = [(tables[own], column) for own, column in table_columns(flow, equijoin[:2])]
            count = equijoin.distinct_values or min((table.rows for table, _ in sides), default=0)
            for table, column in sides:
                # For a foreign key this counts the dimension's values. Few of them may be in use, as with a calendar.
                is_foreign_key = any(other.rows < table.rows and other.rows <= count * 1.02 for other, _ in sides)
                table.note_values(column, count / ESTIMATE_ERROR if is_foreign_key else count)
            # Without a catalog: a column with a value for each row, in the smaller table, is its primary key.
            for table, column in sorted(sides, key=lambda side: side[0].rows)[: len(sides) - 1]:
                if not table.entry.lists_indexes and not table.unique_keys and abs(table.rows - count) < count * 0.02:
                    table.unique_keys.append(frozenset({column}))
    joined = {(name, column) for name, table in tables.items() for column in table.distinct_values}
    for step in flow.steps:
        if step.kind is StepKind.GROUP and len(step.group_keys) == 1:
            for name, column in table_columns(flow, step.group_keys):
                # After a filter there are fewer groups than values, so a join's figure is the better one.
                if (name, column) not in joined:
                    tables[name].note_values(column, step.rows)


def table_columns(flow: Dataflow, columns: Sequence[ColumnId]) -> list[tuple[str, str]]:
    """Those that belong to a table, each with its table's name."""
    return [
        (str(flow.tables[owner].object), name)
        for owner, name in columns
        if isinstance(owner, int) and owner in flow.tables
    ]


def hashes_alike(flow: Dataflow, equijoin: Equijoin, tables: dict[str, DesignTable]) -> bool:
    types = {
        _COMPATIBLE.get(definition.type, definition.type)
        for name, column in table_columns(flow, equijoin[:2])
        for definition in tables[name].entry.definitions
        if definition.name == column and definition.type
    }
    return len(types) <= 1


def candidate_moves(flows: Sequence[Dataflow], tables: dict[str, DesignTable], partitions: int) -> list[Move]:
    """One table onto a join or grouping column, or two onto the columns that join them."""
    moves: set[Move] = set()

    def moved(name: str, key: tuple[str, ...], partner: str) -> Move:
        """A table space decides the partition group, so the table can join its partner only in a known one."""
        own, other = tables[name].place or TablePlace(), tables[partner].place or TablePlace()
        table, host = tables[name], tables[partner]
        # On fewer partitions, every scan of it would take longer.
        is_squeezed = table.rows > host.rows and (table.partitions or 0) > (host.partitions or partitions)
        group = other.group if table.fits_beside(host) and not other.is_single and not is_squeezed else own.group
        is_possible = not table.objection_to(key, partitions) and (not own.is_single or group != own.group)
        return ((name, TablePlace(key, group)),) if is_possible else ()

    for flow in flows:
        for columns in _equal_columns(flow):
            moves.update(moved(name, (column,), partner) for name, column in columns for partner, _ in columns)
            for (one, key), (other, other_key) in combinations(columns, 2):
                larger = max(one, other, key=lambda name: tables[name].rows)
                if one != other:
                    moves.add(moved(one, (key,), larger) + moved(other, (other_key,), larger))
        moves.update(moved(*composite) for composite in _composite_keys(flow, tables))
    return sorted(moves - {()})


def _equal_columns(flow: Dataflow) -> Iterator[list[tuple[str, str]]]:
    """The sets of table columns that a plan's joins make equal, and each grouping column by itself."""
    sets: dict[ColumnId, frozenset[ColumnId]] = {}
    for step in flow.steps:
        for pair in (*(item[:2] for item in step.equijoins), *((key,) for key in step.group_keys)):
            merged = frozenset(pair).union(*(sets.get(column, ()) for column in pair))
            sets |= dict.fromkeys(merged, merged)
    return (sorted(set(table_columns(flow, [*columns]))) for columns in set(sets.values()))


def _composite_keys(flow: Dataflow, tables: dict[str, DesignTable]) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """To meet a partner whose key has several columns: the table, its key and the partner."""
    for step in flow.steps:
        pairs = [columns for item in step.equijoins if len(columns := table_columns(flow, item[:2])) == 2]
        equal = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
        for partner in {name for name, _ in equal}:
            wanted = (tables[partner].place or TablePlace()).key
            key = [equal[partner, column] for column in wanted if (partner, column) in equal]
            if len(key) == len(wanted) > 1 and len({name for name, _ in key}) == 1:
                yield key[0][0], tuple(column for _, column in key), partner
