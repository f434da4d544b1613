"""A proposal as a note: what is read now, and about how much would be read then."""

from collections.abc import Iterator
from dataclasses import replace

from explainer.ir import Kind, Operator, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.rule import Claim
from explainer.rules.support.indexes import Change, Proposal, Waste, proposals, proposals_by_use
from explainer.rules.support.indexes.search import can_be_indexed
from explainer.rules.support.reads import filter_texts, floor_of_a_run, large_reads, read_figures
from explainer.sql.keywords import column_list
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, rough_number

_NO_NEW_INDEX = "see whether the statistics are current, since no new index is called for"
_SHORTER_KEY = "search by a shorter column that can be indexed, such as a prefix or a hash"
_CAPTURE_AGAIN = (
    "this plan is left from an earlier capture, and the catalog now calls for no new index; explain it again"
)
_LARGE_FOR_A_GRAPH = 10  # Times the floor, since less is known.


def paying(analysis: Analysis, waste: Waste, floor: float) -> Iterator[Proposal]:
    floor = floor_of_a_run(analysis, floor)
    return (
        item
        for item in proposals(analysis)
        if item.waste is waste and item.pays and max(change.use.rows_read for change in item.changes) >= floor
    )


def present_read(analysis: Analysis, proposal: Proposal) -> str:
    """`TBSCAN 2 reads 5,000,000 rows of APP.ORDERS to keep 40, by A = 1`."""
    access = proposal.access
    # After a sort of row ids, the fetch tests the index's keys again.
    keys = {key.text for scan in proposal.use.scans for key in scan.keys}
    filters = filter_texts(analysis, access.operator, (item for item in access.filters if item.text not in keys))
    verb = "fetches" if access.operator.kind is Kind.FETCH else "reads"
    return f"{named(access.operator)} {verb} {read_figures(analysis, access)}{filters}"


def index_claim(analysis: Analysis, proposal: Proposal, message: str, remedy: str) -> Claim:
    claim = Claim(proposal.access.operator, message, cost_share=proposal.saved)
    return with_proposal(analysis, claim, proposal, remedy)


def with_indexes(analysis: Analysis, claim: Claim, access: Access, remedy: str) -> Claim:
    """Another rule's claim, with the indexes that would change this read, if there are any."""
    if proposal := proposals_by_use(analysis).get(access.operator.id):
        return with_proposal(analysis, claim, proposal, remedy)
    return (
        claim._replace(remedy=f"{remedy} (Plan Details name the columns)") if hides_columns(analysis, access) else claim
    )


def with_proposal(analysis: Analysis, claim: Claim, proposal: Proposal, remedy: str) -> Claim:
    lead, *others = proposal.changes
    claim = claim._replace(fixes=proposal.fixes, cause=proposal.access.operator.id)
    if lead.exists(analysis) and analysis.plan.is_left_over:
        return claim._replace(remedy=_CAPTURE_AGAIN, fixes=())
    if lead.exists(analysis) and others:
        return claim._replace(remedy=f"index {listed([change.use.name for change in others])}")
    if lead.exists(analysis):
        is_refused = any(fix.refusal(analysis.catalog.table(fix.table)) for fix in lead.fixes)
        return claim._replace(remedy=_SHORTER_KEY if is_refused else _NO_NEW_INDEX)
    if len(lead.step.indexes) > 1:
        remedy = "give each branch of the OR an index, so that Db2 can combine them (index ORing)"
    for fix in lead.fixes if proposal.waste is not Waste.FETCHES else ():
        if fix.covered and isinstance(twin := replace(fix, covered=()).given(analysis.catalog), str):
            remedy = f"{twin}; create one that holds all the columns needed"
    if not lead.fixes:
        keys = [key.expression or key.column for part in lead.step.indexes[0].parts for key in part]
        remedy += f", with an index on {column_list(keys)}"
    if names := [*dict.fromkeys(change.use.name for change in others if change.use.name != lead.use.name)]:
        remedy += f", and index {listed(names)} too"
    effects = [_effect(change, bool(others)) for change in proposal.changes]
    return claim._replace(remedy=f"{remedy}; it would then read {listed(effects, len(effects))}")


def _effect(change: Change, names_table: bool) -> str:
    rows = rough_number(max(change.step.rows_read, 1))
    covers = any(index.covered for index in change.step.indexes)
    unit = "index entries alone" if covers else "row" if rows == "1" else "rows"
    table = f" of {change.use.name} ({named(change.use.top)})" * names_table
    instead = f" in place of {long_number(change.use.rows_read)}" * names_table
    return f"about {rows} {unit}{table}{instead}"


def hides_columns(analysis: Analysis, access: Access) -> bool:
    is_shown = access.operator.described and Shows.PREDICATES in analysis.plan.shows
    return not is_shown and can_be_indexed(analysis, analysis.use_at[access.operator.id])


def graph_claims(analysis: Analysis, kind: Kind, floor: float, most_kept: float, remedy: str) -> Iterator[Claim]:
    """For a text that shows how little is kept, but not by which predicates."""
    for access in large_reads(analysis, floor * _LARGE_FOR_A_GRAPH):
        operator: Operator = access.operator
        work = analysis.work[operator.id]
        is_wasteful = operator.kind is kind and not access.object.is_index and work.kept < work.read * most_kept
        if is_wasteful and operator.rows.value is not None and not work.stops_early and hides_columns(analysis, access):
            message = (
                f"{named(operator)} {'fetches' if kind is Kind.FETCH else 'reads'} {read_figures(analysis, access)}"
            )
            claim = Claim(operator, message, cost_share=analysis.shares.get(operator.id))
            yield with_indexes(analysis, claim, access, remedy)
