"""Reads that an index would shorten. One note names all the indexes of a join, under its costliest read's rule."""

from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.ir import Kind, Shows
from explainer.properties import Analysis
from explainer.properties.row_limits import GUESSED_LIMIT
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.indexes import Proposal, Waste
from explainer.rules.support.indexes.notes import graph_claims, index_claim, paying, present_read
from explainer.rules.support.reads import SELECTIVE, read_figures
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, rough_number

INDEX_RULES = (
    "selective-table-scan",
    "full-index-scan",
    "wide-index-range",
    "fetch-discards",
    "many-fetches",
    "unindexed-join",
    "unindexed-order",
)
_FILTERED = "index the filtered columns"
_LEADING = "create an index that leads with the filtered columns"
_EQUALITIES_FIRST = "create an index with the equalities first, and then the range"
_WIDER = "create an index that has the filtered columns too"
_COVERING = "create an index that holds all the columns needed, so that no row is fetched"
_JOINED = "index the join columns"
_ORDERED = "index the equalities and then the order"


def _claims(analysis: Analysis, waste: Waste, options: Options, remedy: str, remark: str = "") -> Claims:
    for proposal in paying(analysis, waste, options.floor):
        yield index_claim(analysis, proposal, present_read(analysis, proposal) + remark, remedy)


@rule("selective-table-scan", floor=5000, dialects={DB2}, remedy=_FILTERED)
def selective_table_scan(analysis: Analysis, options: Options) -> Claims:
    """A table scan keeps few of the rows that it reads.

    An index on the filtered columns would find them directly. Like all index advice, it is given
    where the indexes would save about half of the statement's cost or more. Column-organized tables
    are left alone. A graph shows no predicates, so there it takes under 1% kept, and ten times the floor.

    Example: samples/advice/selective-table-scan.exfmt
    """
    yield from _claims(analysis, Waste.TABLE_SCAN, options, _FILTERED)
    yield from graph_claims(analysis, Kind.SCAN, options.floor, SELECTIVE, _FILTERED)


@rule("full-index-scan", floor=5000, dialects={DB2}, requires=Shows.PREDICATES, remedy=_LEADING)
def full_index_scan(analysis: Analysis, options: Options) -> Claims:
    """An index is read from one end, to keep few of its entries.

    The scan has no start or stop key, because the index leads with another column than the filtered one.

    Example: samples/advice/full-index-scan.exfmt
    """
    return _claims(analysis, Waste.INDEX_SCAN, options, _LEADING, "; it has no start or stop key")


@rule("wide-index-range", floor=5000, dialects={DB2}, requires=Shows.PREDICATES, remedy=_EQUALITIES_FIRST)
def wide_index_range(analysis: Analysis, options: Options) -> Claims:
    """An index is read by a wide range, and the selective predicate is only tested.

    Behind a range, or a column that is left out, the next column of an index bounds nothing.

    Example: samples/advice/wide-index-range.exfmt
    """
    return _claims(analysis, Waste.INDEX_RANGE, options, _EQUALITIES_FIRST, ", which is no key there")


@rule("fetch-discards", floor=1000, dialects={DB2}, remedy=_WIDER)
def fetch_discards(analysis: Analysis, options: Options) -> Claims:
    """A FETCH keeps few of the rows that it fetches.

    The index lacks the filtered columns, so each row is read from the table only to be tested.

    Example: samples/advice/fetch-discards.exfmt
    """
    yield from _claims(analysis, Waste.DISCARDED_FETCHES, options, _WIDER)
    yield from graph_claims(analysis, Kind.FETCH, options.floor, 0.1, _WIDER)


@rule("many-fetches", floor=5000, dialects={DB2}, requires=Shows.PREDICATES, remedy=_COVERING)
def many_fetches(analysis: Analysis, options: Options) -> Claims:
    """Many rows are fetched for one or two columns that the index lacks.

    The fetches are most of the cost, and a covering index would need none.

    Example: samples/advice/many-fetches.exfmt
    """
    for proposal in paying(analysis, Waste.FETCHES, options.floor):
        columns = [column for index in proposal.changes[0].step.indexes for column in index.covered]
        fetched = (
            f"{named(proposal.use.top)} fetches {long_number(proposal.use.rows_fetched)} rows of {proposal.use.name}"
        )
        message = f"{fetched}, only for {listed(columns)}" if columns else present_read(analysis, proposal)
        yield index_claim(analysis, proposal, message, _COVERING)


@rule("unindexed-join", floor=5000, dialects={DB2}, requires=Shows.PREDICATES, remedy=_JOINED)
def unindexed_join(analysis: Analysis, options: Options) -> Claims:
    """Much of a table is read to join a few rows.

    With an index on its join columns, those few rows could probe it. That is followed through the
    joins: an index that makes one table's read small lets the next be probed. A column that seems to
    be the table's key is taken to have its index, unless the probes would be very few.

    Example: samples/advice/unindexed-join.exfmt
    """
    for proposal in paying(analysis, Waste.JOIN, options.floor):
        access, probes = proposal.access, rough_number(max(proposal.changes[0].step.probes, 1))
        read = read_figures(analysis, access, with_kept=False)
        message = f"{named(access.operator)} reads {read}, to join about {probes} row{'s' * (probes != '1')}"
        yield index_claim(analysis, proposal, message, _JOINED)


@rule("unindexed-order", floor=1000, dialects={DB2}, requires=Shows.PREDICATES, remedy=_ORDERED, supersedes=("spill",))
def unindexed_order(analysis: Analysis, options: Options) -> Claims:
    """Many rows are read for the first few in some order, or for a MIN or MAX.

    An index in that order gives them at once, and the read stops.

    Example: samples/advice/unindexed-order.exfmt
    """
    return _order_claims(analysis, paying(analysis, Waste.ORDER, options.floor))


def _order_claims(analysis: Analysis, proposals: Iterator[Proposal]) -> Iterator[Claim]:
    for proposal in proposals:
        access, first = proposal.access, proposal.first
        assert first
        order = listed([key.column for key in first.keys])
        count = "few" if analysis.row_limits.is_guess and first.rows == GUESSED_LIMIT else long_number(first.rows)
        goal = f"the least or greatest {order}" if first.is_extreme else f"the first {count} by {order}"
        message = f"{named(access.operator)} reads {read_figures(analysis, access, with_kept=False)} for {goal}"
        has_equalities = len(proposal.changes[0].step.indexes[0].parts) > len(first.keys)
        yield index_claim(analysis, proposal, message, _ORDERED if has_equalities else "index that order")
