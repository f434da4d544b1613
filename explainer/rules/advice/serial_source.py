from explainer.dialects import NEOVIEW
from explainer.ir import Route
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named
from explainer.wording.properties import place_name


@rule("serial-source", floor=1_000_000, dialects={NEOVIEW}, remedy="partition or salt the table")
def serial_source(analysis: Analysis, options: Options) -> Claims:
    """One ESP produces many rows for several consumers.

    The consumers can go no faster than that one producer reads.

    Example: samples/advice/serial-source.explain
    """
    for operator, exchange in analysis.exchanges:
        consumers = exchange.consumers
        spreads = exchange.producers.processes == 1 and consumers.many and not consumers.partitioning.scheme.copies
        rows = analysis.rows_out(operator)
        if exchange.route is not Route.PROCESSES or not spreads or not reaches(rows, options.floor):
            continue
        # Where the one ESP reads a gather, serial-bottleneck names the cause.
        if not any(member.route is Route.PROCESSES for member in analysis.fragments.get(operator.id, ())):
            receivers = f"the {place_name(analysis, operator.id)} above {named(operator)}"
            yield Claim(
                operator,
                f"one process produces {rows_of(analysis, operator, rows)} for {receivers}",
                rank_share=subtree_share(analysis, operator),
            )
