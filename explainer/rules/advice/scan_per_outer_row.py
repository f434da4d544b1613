from collections.abc import Iterator

from explainer.dialects import DB2
from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.rules.advice.index_choice import index_advice
from explainer.rules.advice.reads import filter_texts, large_reads, read_figures, statistics_commands
from explainer.rules.rule import Claim, Options, reaches, rule
from explainer.wording.operators import named

MANY_RUNS = 100
_REMEDY = "index the join columns"
_WITHOUT_INDEX = "join on an equality of bare columns, which allows a hash join, and refresh the statistics"


@rule(
    "scan-per-outer-row",
    floor=10_000_000,
    dialects={DB2},
    remedy=_REMEDY,
    supersedes=("selective-table-scan", "full-index-scan"),
)
def scan_per_outer_row(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """A nested-loop join reads a whole table or index for each outer row.

    With an index on the join columns, each of those scans becomes a probe. It takes 100 runs or more.

    Example: samples/advice/scan-per-outer-row.exfmt
    """
    scans = [
        access
        for access in large_reads(analysis, options.floor)
        if access.is_whole and reaches(analysis.runs[access.operator.id], MANY_RUNS)
    ]
    loops = _loops(analysis) if scans else {}
    for access in scans:
        operator = access.operator
        if not (join := loops.get(operator.id)) or not join.join:
            continue
        advice = index_advice(analysis, access, _REMEDY, join.predicates)
        remedy, commands = advice or (_WITHOUT_INDEX, statistics_commands(analysis, operator))
        message = (
            f"{named(operator)} starts over for each outer row of {named(join)}, and so reads "
            f"{read_figures(analysis, access)}{filter_texts(analysis, operator, access.filters)}"
        )
        yield Claim(operator, message, remedy=remedy, commands=commands, cost_share=analysis.shares.get(operator.id))


def _loops(analysis: Analysis) -> dict[int, Operator]:
    """For each operator, the nearest one above that runs it more than once."""
    loops: dict[int, Operator] = {}
    for operator in analysis.operators:
        if reader := analysis.parents.get(operator.id):
            loop = reader if (analysis.repeats.get((reader.id, operator.id)) or 1) > 1 else loops.get(reader.id)
            if loop:
                loops[operator.id] = loop
    return loops
