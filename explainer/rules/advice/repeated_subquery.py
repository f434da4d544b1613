from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import with_indexes
from explainer.rules.support.reads import costliest_accesses, costly_loops, loop_cause
from explainer.wording.operators import named
from explainer.wording.text import long_number, percent

_OR_INDEX = "rewrite the subquery as a join, or index the correlated columns"


@rule(
    "repeated-subquery",
    floor=10_000,
    unit="runs",
    dialects={DB2},
    remedy="rewrite the subquery as a join",
    supersedes=(*INDEX_RULES, "scan-per-outer-row"),
)
def repeated_subquery(analysis: Analysis, options: Options) -> Claims:
    """A correlated subquery runs many times, and takes 30% of the cost or more.

    It runs once for each row that is tested. A join would do its work once.

    Example: samples/advice/repeated-subquery.exfmt
    """
    costliest: dict[int, Access] | None = None
    for reader, subquery, runs, share in costly_loops(analysis, options.floor):
        if reader.join:
            continue
        costliest = costliest or costliest_accesses(analysis)
        access = costliest.get(subquery.id)
        message = (
            f"{named(reader)} runs the subquery at {named(subquery)} {long_number(runs)} times, "
            f"which takes {percent(share)} of the cost"
        )
        claim = Claim(reader, message, subject=subquery.id, cost_share=share, cause=loop_cause(analysis, subquery))
        if access and analysis.use_at[access.operator.id].runs > 1:
            whole = f"; {named(access.operator)} reads all of {access.object} each time" * bool(access.is_whole)
            claim = with_indexes(analysis, claim._replace(message=message + whole), access, _OR_INDEX)
        yield claim
