from explainer.dialects import DB2
from explainer.ir import ObjectKind, Scheme
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, reaches, rule
from explainer.rules.support.distribution_notes import with_distribution
from explainer.rules.support.reads import is_overestimated, rows_of, subtree_share, tables_behind
from explainer.wording.operators import named
from explainer.wording.properties import place_name


@rule(
    "large-broadcast",
    floor=1_000_000,
    remedy={
        DB2: "filter this side further, or distribute both sides on the join columns if the workload agrees",
        ANY_OTHER: "join on bare columns of one type, so that both inputs can be hashed on them",
    },
)
def large_broadcast(analysis: Analysis, options: Options) -> Claims:
    """Many rows are copied to every process.

    A broadcast suits a small input. Each consumer receives and holds all of a large one.
    The note names a better [distribution key or a replica](tuning.md#distribution-keys-and-replicas), if one would pay.

    Example: samples/advice/large-broadcast.explain
    """
    for operator, exchange in analysis.exchanges:
        consumers = exchange.consumers
        # A Db2 graph does not show the receivers, but at the top of a plan there is just one.
        to_one = analysis.placements[operator.id].many is False
        rows = (operator.rows.value or 0) * (analysis.runs[operator.id] or 1)  # Each receiver gets them all.
        if consumers.partitioning.scheme is Scheme.BROADCAST and not to_one and reaches(rows, options.floor):
            if is_overestimated(analysis, operator):
                continue
            receivers = place_name(analysis, operator.id)
            message = f"{named(operator)} copies {rows_of(analysis, operator, rows)} to each of the {receivers}"
            claim = Claim(operator, message, rank_share=subtree_share(analysis, operator))
            if any(table.kind is ObjectKind.NICKNAME for table in tables_behind(analysis, operator)):
                yield claim._replace(
                    remedy="let more predicates run remotely, or join on the local table's distribution key"
                )
            else:
                yield with_distribution(analysis, claim, operator)
