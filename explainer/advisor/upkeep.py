"""The writes that the database has counted on a table, and that no statement of the workload accounts for."""

from collections.abc import Iterator, Sequence

from explainer.advisor.cost import INDEX_WRITE_COST, INDEX_WRITE_SECONDS, KEY_UPDATE_FRACTION
from explainer.advisor.query import Write
from explainer.advisor.selection import Demand, Upkeep, written_parts
from explainer.ir import Catalog, CatalogEntry


def entry_fraction(table: CatalogEntry, demands: Sequence[Demand], seconds: float) -> float:
    """The fraction of the workload that writing one index entry takes. 0 where nothing gives a scale.

    `demands` are those that want an index on the table. Without the workload's `seconds`, an entry is compared with
    their work: that of their executions, or at most all the rows that were read from the table.
    """
    if seconds:
        return INDEX_WRITE_SECONDS / seconds
    work = sum(demand.executions * demand.block.present_cost for demand in demands)
    work = work or (table.activity and table.activity.read) or 0
    return INDEX_WRITE_COST * sum(demand.workload_fraction for demand in demands) / work if work else 0


def other_writes(
    table: CatalogEntry, own: Sequence[tuple[Upkeep, float]], fraction: float, catalog: Catalog
) -> Iterator[Upkeep]:
    """`own` has the workload's writes to the table, each with its executions. `fraction` is that of one entry."""
    parts = written_parts(table.object, catalog)
    for kind, counted in table.activity.writes.items() if table.activity else ():
        alike = [(upkeep, executions) for upkeep, executions in own if upkeep.write.kind == kind]
        rows = counted - sum(upkeep.write.rows * executions for upkeep, executions in alike)
        whole = rows * (KEY_UPDATE_FRACTION if kind == "update" else 1) * fraction * parts
        # A statement without metrics may have written any of these rows, so only what exceeds its price is added.
        priced = sum(upkeep.workload_fraction for upkeep, executions in alike if not executions)
        if rows >= 1 and (whole > priced or not priced):
            yield Upkeep(Write(str(table.object), kind, None, rows, 1), whole - priced)
