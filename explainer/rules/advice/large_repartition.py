from explainer.advisor.predicates import Reader
from explainer.dialects import DB2
from explainer.ir import Keys, Kind, Operator, Scheme
from explainer.ir.actions import CopyTable, Fix
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share, tables_behind
from explainer.wording.operators import key_names, named

_PREPARING = (Kind.SORT, Kind.SCAN, Kind.TEMP, Kind.ROW_BY_ROW)


@rule(
    "large-repartition",
    floor=1_000_000,
    dialects={DB2},
    remedy="if the query is frequent, distribute the table on these columns in the other table's partition group, "
    "or keep a copy that is",
)
def large_repartition(analysis: Analysis, options: Options) -> Claims:
    """A large table is redistributed for a join or a group-by.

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
            total = analysis.rows_out(below)
            if consumer.kind in (Kind.JOIN, Kind.GROUP) and reads_table and reaches(total, options.floor):
                keys = f" on {key_names(dealt.keys)}" if dealt.keys else ""
                is_average = analysis.is_per_partition(below) and not analysis.partition_count
                rows = rows_of(analysis, below, total) + (" per partition" if is_average else "")
                message = f"{named(operator)} repartitions {rows}{keys} for {named(consumer)}"
                yield Claim(
                    operator,
                    message,
                    fixes=_copy(analysis, below, dealt.keys),
                    rank_share=subtree_share(analysis, operator),
                )


def _copy(analysis: Analysis, below: Operator, keys: Keys) -> tuple[Fix, ...]:
    """Only where every key is a bare column of the table."""
    access, tables = analysis.accesses.get(analysis.leaves[below.id].id), tables_behind(analysis, below)
    if not access or not tables:
        return ()
    reader = Reader.of(analysis, access)
    columns = [name for key in keys if key.column for name in reader.own_columns(key.column)]
    return (CopyTable(tables[0].bare, tuple(columns)),) if keys and len(columns) == len(keys) else ()
