from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.ir import Kind, Scheme
from explainer.properties import Analysis
from explainer.rules.advice.evidence import rows_of
from explainer.rules.rule import Claim, Options, reaches, rule
from explainer.wording.operators import key_names, named

_PREPARING = (Kind.SORT, Kind.SCAN, Kind.TEMP, Kind.ROW_BY_ROW)


@rule(
    "large-repartition",
    floor=1_000_000,
    dialects={DB2},
    remedy="if the query is frequent, distribute the table on these columns, in the other table's partition group",
)
def large_repartition(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """A large table is dealt out again for a join or a group-by.

    Every row crosses the network on every run, because the table is distributed on other columns.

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
            if consumer.kind in (Kind.JOIN, Kind.GROUP) and reads_table and reaches(below.rows.value, options.floor):
                keys = f" on {key_names(dealt.keys)}" if dealt.keys else ""
                rows = f"{rows_of(analysis, below)} per partition"
                yield Claim(operator, f"{named(operator)} repartitions {rows}{keys} for {named(consumer)}")
