from explainer.dialects import DB2
from explainer.ir import Kind
from explainer.properties import Analysis
from explainer.rules.rule import Claims, Options, rule
from explainer.rules.support.index_choice import index_advice, only_index
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.wording.operators import named

_MOST_KEPT = 0.1
_REMEDY = "add the filtered columns to the index"


@rule("fetch-discards", floor=10_000, dialects={DB2}, remedy=_REMEDY, supersedes=("unclustered-fetch",))
def fetch_discards(analysis: Analysis, options: Options) -> Claims:
    """A FETCH keeps under 10% of the rows that it fetches.

    The index lacks the filtered columns, so each row is read from the table only to be tested.

    Example: samples/advice/fetch-discards.exfmt
    """
    for access in large_reads(analysis, options.floor):
        operator, kept = access.operator, access.share_kept
        if operator.kind is not Kind.FETCH or kept is None or kept >= _MOST_KEPT:
            continue
        index = only_index(analysis, operator)
        if advice := index_advice(analysis, access, _REMEDY, extends=index):
            # After a sort of row ids, the fetch tests the index's keys again.
            keys = {key.text for key in index.keys} if index else set()
            filters = filter_texts(analysis, operator, (item for item in access.filters if item.text not in keys))
            message = f"{named(operator)} fetches {read_figures(analysis, access)}{filters}"
            yield advice.claim(operator, message, analysis.shares.get(operator.id))
