from explainer.dialects import DB2
from explainer.ir import Shows
from explainer.properties import Analysis
from explainer.rules.rule import Claims, Options, rule
from explainer.rules.support.index_choice import index_advice
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.wording.operators import named

_MOST_KEPT = 0.1
_REMEDY = "create an index that leads with the filtered columns"


@rule("full-index-scan", floor=100_000, dialects={DB2}, requires=Shows.PREDICATES, remedy=_REMEDY)
def full_index_scan(analysis: Analysis, options: Options) -> Claims:
    """An index is read from end to end to keep under 10% of its entries.

    The scan has no start or stop key, because the index leads with another column than the filtered one.

    Example: samples/advice/full-index-scan.exfmt
    """
    for access in large_reads(analysis, options.floor):
        operator, kept = access.operator, access.share_kept
        if not (access.is_whole and access.object.is_index and access.filters) or kept is None or kept >= _MOST_KEPT:
            continue
        if advice := index_advice(analysis, access, _REMEDY):
            figures = read_figures(analysis, access) + filter_texts(analysis, operator, access.filters)
            message = f"{named(operator)} has no start or stop key, and reads {figures}"
            yield advice.claim(operator, message, analysis.shares.get(operator.id))
