from explainer.dialects import DB2
from explainer.ir import Kind, Shows
from explainer.ir.actions import Reorganize, Wear
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_choice import is_indexable
from explainer.rules.support.reads import large_reads
from explainer.wording.operators import named
from explainer.wording.text import long_number, percent

_WELL_CLUSTERED = 0.8


@rule(
    "unclustered-fetch",
    floor=10_000,
    dialects={DB2},
    requires=Shows.STATISTICS,
    remedy="add the fetched columns to the index, or, if no other order matters more, put the table in the index's",
)
def unclustered_fetch(analysis: Analysis, options: Options) -> Claims:
    """Many rows are fetched one by one through a poorly clustered index.

    The table is not in the index's order (its clustering is under 80%), and the row ids are not sorted
    first, so nearly every row costs a page read.

    Example: samples/advice/unclustered-fetch.exfmt
    """
    for access in large_reads(analysis, options.floor):
        fetch = access.operator
        scan = analysis.accesses.get(fetch.input_ids[0]) if fetch.kind is Kind.FETCH else None
        entry = analysis.catalog.entry(scan.object) if scan else None
        clustering = entry.index_facts.clustering if entry and entry.index_facts else None
        if not entry or clustering is None or clustering >= _WELL_CLUSTERED or not is_indexable(access):
            continue
        rows = long_number(analysis.in_all(fetch, access.rows_read) or 0)
        yield Claim(
            fetch,
            f"{named(fetch)} fetches {rows} rows of {access.object} one by one through {entry.object}, "
            f"whose clustering is {percent(clustering)}",
            fixes=(Reorganize(access.object.bare, Wear.DISORDER, entry.object.bare),),
            cost_share=analysis.shares.get(fetch.id),
        )
