from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.ir import Shows
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Options, rule
from explainer.wording.operators import named
from explainer.wording.text import long_number

_FACTOR = 10


@rule(
    "estimate-off",
    floor=10_000,
    dialects={DB2},
    requires=Shows.ACTUAL_ROWS,
    remedy="run RUNSTATS with distribution and column-group statistics; an actual count far too low "
    "can also mean that the client stopped fetching",
)
def estimate_off(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """Estimated and actual rows differ ten times or more.

    The optimizer chose everything above this operator for another amount of data. Only the lowest
    such operator on a path is reported, since the error carries upward.

    Example: samples/advice/estimate-off.exfmt
    """
    affected: set[int] = set()
    for operator in analysis.bottom_up:
        estimated, actual = operator.rows.value, operator.actual_rows.value
        if affected.intersection(operator.input_ids):
            affected.add(operator.id)
        elif estimated is not None and actual is not None:
            low, high = sorted((max(estimated, 1), max(actual, 1)))
            if high >= low * _FACTOR and high >= options.floor:
                affected.add(operator.id)
                figures = f"at {long_number(estimated)} rows, but returned {long_number(actual)}"
                yield Claim(operator, f"{named(operator)} was estimated {figures}")
