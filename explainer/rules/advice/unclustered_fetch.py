from explainer.advisor.catalog import Obstacle, fitted
from explainer.advisor.cost import WELL_CLUSTERED
from explainer.dialects import DB2
from explainer.dialects.vocabulary import RequiredOrder
from explainer.ir import Kind, ObjectKind, Shows
from explainer.ir.actions import Reorganize, Wear
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import Symptom, diagnoses_by_read, with_advice
from explainer.rules.support.reads import large_reads
from explainer.wording.operators import named
from explainer.wording.text import long_number, percent

_COVER = "add the fetched columns to the index"
_SCAN = (
    "a table scan would read each page once; see whether VOLATILE, a guideline or OPTIMIZE FOR favours the index, "
    "or else ask for the scan with a TBSCAN guideline"
)


@rule(
    "unclustered-fetch",
    floor=10_000,
    dialects={DB2},
    requires=Shows.STATISTICS,
    remedy=f"{_COVER}, or, if no other order matters more, put the table in the index's",
    supersedes=("many-fetches",),
)
def unclustered_fetch(analysis: Analysis, options: Options) -> Claims:
    """Many rows are fetched one by one through a poorly clustered index.

    The table is not in the index's order (its clustering is under 80%), and the row ids are not sorted
    first, so nearly every row costs a page read. Where the index neither narrows the read nor gives an order
    that is needed, the remedy is a table scan.

    Example: samples/advice/unclustered-fetch.exfmt
    """
    for access in large_reads(analysis, options.floor):
        fetch = access.operator
        scan = analysis.accesses.get(fetch.input_ids[0]) if fetch.kind is Kind.FETCH else None
        entry = analysis.catalog.entry(scan.object) if scan else None
        clustering = entry.index_facts.clustering if entry and entry.index_facts else None
        if (
            not entry
            or clustering is None
            or clustering >= WELL_CLUSTERED
            or access.object.kind is not ObjectKind.TABLE
        ):
            continue
        rows, diagnosis = long_number(analysis.work[fetch.id].read), diagnoses_by_read(analysis).get(fetch.id)
        if diagnosis and diagnosis.advice.pays and diagnosis.symptom is not Symptom.FETCHES:
            continue  # With that index, these rows are not fetched at all.
        claim = Claim(
            fetch,
            f"{named(fetch)} fetches {rows} rows of {access.object} one by one through {entry.object}, "
            f"whose clustering is {percent(clustering)}",
            fixes=(Reorganize(access.object.bare, Wear.DISORDER, entry.object.bare),),
            cost_share=analysis.cost_fractions.get(fetch.id),
        )
        if scan and _serves_no_purpose(analysis, scan):
            message = f"{claim.message}, though the index gives it no start or stop key and no order"
            claim = claim._replace(message=message, remedy=_SCAN, fixes=())
        elif isinstance(fitted(claim.fixes[0], analysis.catalog), Obstacle):
            claim = claim._replace(remedy=_COVER)
        yield with_advice(analysis, claim, diagnosis, _COVER) if diagnosis and diagnosis.advice.pays else claim


def _serves_no_purpose(analysis: Analysis, scan: Access) -> bool:
    """Whether all of the index is read and fetched, and nothing above relies on its order."""
    if not scan.is_whole or scan.filters or analysis.work[scan.operator.id].stops_early:
        return False
    operator = scan.operator
    while reader := analysis.parents.get(operator.id):
        if reader.sort and not reader.sort.presorted:
            return True
        if reader.merges or analysis.semantics[reader.id].required_order is not RequiredOrder.NOTHING:
            return reader is analysis.root and analysis.result_is_ordered is False
        operator = reader
    return analysis.result_is_ordered is False
