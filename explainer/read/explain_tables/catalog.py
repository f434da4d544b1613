"""The rows of EXPLAIN_OBJECT, as a plan's tables and indexes."""

from explainer.dialects.db2.tables import OBJECT_TYPES
from explainer.ir import CatalogEntry, Index
from explainer.read.db2.values import clustering_share, data_object
from explainer.read.explain_tables.rows import Row


def read_catalog(rows: list[Row], is_dated: bool) -> tuple[CatalogEntry, ...]:
    # An object that is only referred to, whose type starts with +, gives way to the same one in use.
    rows = sorted(rows, key=lambda row: (not row.text("OBJECT_TYPE").startswith("+"), row.cells["OBJECT_NAME"]))
    entries = (_entry(row, is_dated) for row in rows)
    used = {(entry.object.schema, entry.object.name, entry.object.is_index): entry for entry in entries}
    return tuple(used.values())


def _entry(row: Row, is_dated: bool) -> CatalogEntry:
    label = OBJECT_TYPES.get(row.text("OBJECT_TYPE").upper(), "")
    item = data_object(row.text("OBJECT_SCHEMA"), row.cells["OBJECT_NAME"], label)
    return CatalogEntry(
        item,
        rows=row.amount("ROW_COUNT"),
        pages=row.amount("PAGES"),
        statistics_time=row.time("STATISTICS_TIME"),
        hides_age=bool(row.text("STATISTICS_TIME")) and not (is_dated and row.time("STATISTICS_TIME")),
        overflow_rows=row.amount("OVERFLOW"),
        clustered_by_blocks=not item.is_index and bool(row.amount("ACTIVE_BLOCKS")),
        data_partitions=int(row.amount("NUM_DATA_PARTS") or 0) or None,
        index_facts=_index(row) if item.is_index else None,
    )


def _index(row: Row) -> Index:
    """The explain tables hold neither an index's table nor its columns."""
    return Index(
        unique={"Y": True, "N": False}.get(row.text("DISTINCT")),
        clustering=clustering_share(row.amount("CLUSTER")),
        entries=row.amount("NUMRIDS"),
        deleted_entries=row.amount("NUMRIDS_DELETED"),
    )
