from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.rules.rule import Claims, Options, rule
from explainer.rules.support.index_choice import index_advice
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.wording.operators import named

SELECTIVE = 0.01
_REMEDY = "index the filtered columns"


@rule("selective-table-scan", floor=100_000, dialects={DB2}, remedy=_REMEDY)
def selective_table_scan(analysis: Analysis, options: Options) -> Claims:
    """A table scan keeps under 1% of the rows that it reads.

    An index on the filtered columns would find them directly. Column-organized tables are left alone,
    as are predicates that no index could use.

    Example: samples/advice/selective-table-scan.exfmt
    """
    for access in large_reads(analysis, options.floor):
        operator, kept = access.operator, access.share_kept
        if not access.is_whole or access.object.is_index or kept is None or kept >= SELECTIVE:
            continue
        # Under a queue of an unknown kind, the table may be organized by column.
        may_be_columnar = analysis.placements[operator.id].columnar is None and not analysis.plan.catalog
        if not may_be_columnar and (advice := index_advice(analysis, access, _REMEDY)):
            filters = filter_texts(analysis, operator, access.filters)
            message = f"{named(operator)} reads {read_figures(analysis, access)}{filters}"
            yield advice.claim(operator, message, analysis.shares.get(operator.id))
