from explainer.dialects import NEOVIEW
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named
from explainer.wording.properties import place_name


@rule(
    "serial-bottleneck",
    floor=100_000,
    dialects={NEOVIEW},
    remedy="find the step that needs one process, such as a window without PARTITION BY",
)
def serial_bottleneck(analysis: Analysis, options: Options) -> Claims:
    """Rows are gathered into one ESP and then spread again.

    The whole plan runs at the speed of that one process.

    Example: samples/advice/serial-bottleneck.explain
    """
    for gather in analysis.crossings:
        placement = analysis.placements[gather.id]
        spreader = analysis.plan.operators[placement.fragment]
        from_many = gather.exchange and gather.exchange.producers.many
        to_many = spreader.exchange and spreader.exchange.consumers.many
        rows = analysis.rows_out(gather)
        if placement.processes == 1 and from_many and to_many and reaches(rows, options.floor):
            message = (
                f"{named(gather)} gathers {rows_of(analysis, gather, rows)} into {place_name(analysis, gather.id)}, "
                f"which feeds {place_name(analysis, spreader.id)} again through {named(spreader)}"
            )
            yield Claim(gather, message, rank_share=subtree_share(analysis, spreader))
