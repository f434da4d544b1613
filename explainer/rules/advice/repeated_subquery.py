from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_choice import index_advice
from explainer.rules.support.reads import costliest_accesses, subtree_share
from explainer.wording.operators import named
from explainer.wording.text import long_number, percent

_LEAST_SHARE = 0.3


@rule(
    "repeated-subquery",
    floor=10_000,
    unit="runs",
    dialects={DB2},
    remedy="rewrite the subquery as a join",
    supersedes=("selective-table-scan", "full-index-scan", "fetch-discards", "scan-per-outer-row"),
)
def repeated_subquery(analysis: Analysis, options: Options) -> Claims:
    """A correlated subquery runs many times, and takes 30% of the cost or more.

    It runs once for each row that is tested. A join would do its work once.

    Example: samples/advice/repeated-subquery.exfmt
    """
    costliest: dict[int, Access] | None = None
    for reader_id, id in analysis.repeats:
        reader, subquery = analysis.plan.operators[reader_id], analysis.plan.operators[id]
        runs, share = analysis.in_all(subquery, 1) or 0, subtree_share(analysis, subquery) or 0
        if reader.join or runs < options.floor or share < _LEAST_SHARE:
            continue
        costliest = costliest or costliest_accesses(analysis)
        access = costliest.get(id)
        message = (
            f"{named(reader)} runs the subquery at {named(subquery)} {long_number(runs)} times, "
            f"which takes {percent(share)} of the cost"
        )
        advice = None
        if access and access.is_whole:
            message += f"; {named(access.operator)} reads all of {access.object} each time"
            advice = index_advice(analysis, access, "rewrite the subquery as a join, or index the correlated columns")
        remedy, fixes = advice or (None, ())
        cause = access.operator.id if access and access.is_whole else None
        yield Claim(reader, message, remedy=remedy, fixes=fixes, subject=id, cost_share=share, cause=cause)
