from explainer.dialects import NEOVIEW
from explainer.ir import Route
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named
from explainer.wording.properties import place_name


@rule("repartitioned-twice", floor=100_000, dialects={NEOVIEW}, remedy="one exchange would do; look for a forced shape")
def repartitioned_twice(analysis: Analysis, options: Options) -> Claims:
    """Rows are distributed to a group of ESPs that only passes them on.

    They cross the network twice, and the ESPs between the two exchanges do no work.

    Example: samples/advice/repartitioned-twice.explain
    """
    for operator in analysis.crossings:
        for below in analysis.inputs(operator):
            spreads = below.exchange and below.route is Route.PROCESSES and below.exchange.consumers.many
            if spreads and not below.protection and reaches(rows := analysis.rows_out(operator), options.floor):
                message = (
                    f"{named(below)} sends {rows_of(analysis, operator, rows)} to {place_name(analysis, below.id)} "
                    f"that only pass them on through {named(operator)}"
                )
                yield Claim(operator, message, rank_share=subtree_share(analysis, operator))
