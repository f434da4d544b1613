from explainer.advisor.dataflow import dataflow_of
from explainer.dialects import DB2
from explainer.ir import Kind, Scheme
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.distribution_notes import why_not_moved, with_distribution
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import key_names, named

_PREPARING = (Kind.SORT, Kind.SCAN, Kind.TEMP, Kind.ROW_BY_ROW)


@rule(
    "large-repartition",
    floor=1_000_000,
    remedy="ship fewer rows or columns; to distribute the table on these columns is not advised, since they seem to "
    "have too few values, they are not allowed as a key, or the move would not pay",
)
def large_repartition(analysis: Analysis, options: Options) -> Claims:
    """A large table is redistributed for a join or a group-by.

    Every row crosses the network on every run, because the table is distributed on other columns.
    The note names a better [distribution key](tuning.md#distribution-keys-and-replicas), if there is one. For Neoview
    it is given only then.

    Example: samples/advice/large-repartition.exfmt
    """
    for operator, exchange in analysis.exchanges:
        dealt = exchange.consumers.partitioning
        if dealt.scheme not in (Scheme.HASHED, Scheme.RANDOM) or analysis.placements[operator.id].many is False:
            continue
        consumer = analysis.parents[operator.id]
        while consumer.kind in _PREPARING:
            consumer = analysis.parents[consumer.id]
        for below in analysis.inputs(operator)[:1]:
            reads_table = analysis.leaves[below.id].kind in (Kind.SCAN, Kind.FETCH)
            total = analysis.rows_out(below)
            if consumer.kind in (Kind.JOIN, Kind.GROUP) and reads_table and reaches(total, options.floor):
                keys = f" on {key_names(dealt.keys)}" if dealt.keys else ""
                is_average = analysis.is_per_partition(below) and not analysis.partition_count
                rows = rows_of(analysis, below, total) + (" per partition" if is_average else "")
                message = f"{named(operator)} repartitions {rows}{keys} for {named(consumer)}"
                claim = Claim(operator, message, rank_share=subtree_share(analysis, operator))
                if not dataflow_of(analysis):
                    claim = claim._replace(remedy="if the query is frequent, distribute the table on these columns")
                elif reason := why_not_moved(analysis, operator):
                    claim = claim._replace(remedy=f"ship fewer rows or columns; {reason}")
                advised = with_distribution(analysis, claim, operator)
                # ESPs repartition as a matter of course, so there it takes a better key to be worth a note.
                if advised.fixes or analysis.dialect is DB2:
                    yield advised
