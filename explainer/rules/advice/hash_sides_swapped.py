from explainer.dialects import DB2
from explainer.ir import JoinType
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.statistics import collect, large_tables, nearest_below
from explainer.wording.operators import named
from explainer.wording.properties import data_under
from explainer.wording.text import long_number

_FACTOR = 10


@rule(
    "hash-sides-swapped",
    floor=1_000_000,
    dialects={DB2},
    remedy="pin the other order with a guideline, or first collect statistics",
    blames_choice=True,
    supersedes=("spill",),
)
def hash_sides_swapped(analysis: Analysis, options: Options) -> Claims:
    """An inner hash join builds its table from ten times the rows that it probes with.

    The build side is held in memory, so it should be the smaller one. Actual rows count where a
    finished run gives them for both sides. Outer and anti-joins are left alone, since their sides
    cannot simply change places.

    Example: samples/advice/hash-sides-swapped.exfmt
    """
    trusts_actuals = not analysis.interruption
    for join in analysis.operators:
        is_inner = join.join and join.join.type is JoinType.INNER and analysis.semantics[join.id].builds_hash_table
        sides = analysis.inputs(join)[:2]
        if not is_inner or len(sides) < 2:
            continue
        is_counted = trusts_actuals and all(side.actual_rows.value for side in sides)
        probed, built = (analysis.in_all(side, (side.actual_rows if is_counted else side.rows).value) for side in sides)
        if probed is not None and built is not None and built >= max(options.floor, probed * _FACTOR):
            probe, build = (f" of {name}" if (name := data_under(analysis, side)) else "" for side in sides)
            yield Claim(
                join,
                f"{named(join)} builds its hash table from {long_number(built)} rows{build}, "
                f"and probes it with only {long_number(probed)}{probe}",
                fixes=collect(*large_tables(analysis, nearest_below(analysis, join))[:3]),
                cost_share=analysis.costs.subtree_fractions.get(join.id),
            )
