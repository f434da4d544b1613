from collections.abc import Iterator

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import Scheme
from explainer.properties import Analysis
from explainer.rules.advice.evidence import rows_of
from explainer.rules.rule import Claim, Options, reaches, rule
from explainer.wording.operators import named
from explainer.wording.properties import place_name


@rule(
    "large-broadcast",
    floor=1_000_000,
    remedy={
        DB2: "replicate the table (a replicated materialized query table), or distribute both sides on the join key",
        NEOVIEW: "refresh statistics, so that both inputs can be hashed on the join columns",
    },
)
def large_broadcast(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """Many rows are copied to every process.

    A broadcast suits a small input. Each consumer receives and holds all of a large one.

    Example: samples/advice/large-broadcast.explain
    """
    for operator, exchange in analysis.exchanges:
        consumers = exchange.consumers
        # A Db2 graph does not show the receivers, but at the top of a plan there is just one.
        to_one = analysis.placements[operator.id].many is False
        if (
            consumers.partitioning.scheme is Scheme.BROADCAST
            and not to_one
            and reaches(operator.rows.value, options.floor)
        ):
            receivers = place_name(analysis, operator.id)
            yield Claim(operator, f"{named(operator)} copies {rows_of(analysis, operator)} to each of the {receivers}")
