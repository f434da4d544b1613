from explainer.dialects import DB2
from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.properties.accesses import scanned_temp
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import with_indexes
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.wording.operators import named
from explainer.wording.text import long_number

MANY_RUNS = 100
_REMEDY = "index the join columns"
_WITHOUT_INDEX = "join on an equality of bare columns, which allows a hash join"


@rule(
    "scan-per-outer-row",
    floor=10_000_000,
    dialects={DB2},
    remedy=_REMEDY,
    supersedes=INDEX_RULES,
    blames_choice=True,
)
def scan_per_outer_row(analysis: Analysis, options: Options) -> Claims:
    """A nested-loop join reads a whole table, index or interim result for each outer row.

    With an index on the join columns, each of those scans becomes a probe. It takes 100 runs or more.
    An interim result has no index, so there the remedy is a hash join.

    Example: samples/advice/scan-per-outer-row.exfmt
    """
    scans = [
        access
        for access in large_reads(analysis, options.floor)
        if access.is_whole and reaches(analysis.runs[access.operator.id], MANY_RUNS)
    ]
    rescans = [
        (operator, temp)
        for operator in analysis.operators
        if reaches(analysis.runs[operator.id], MANY_RUNS) and (temp := scanned_temp(analysis, operator))
        if reaches(analysis.in_all(operator, temp.rows.value), options.floor)
    ]
    loops = _loops(analysis) if scans or rescans else {}
    for operator, temp in rescans:
        if (join := loops.get(operator.id)) and join.join:
            yield _temp_claim(analysis, operator, temp, join)
    for access in scans:
        operator = access.operator
        if not (join := loops.get(operator.id)) or not join.join:
            continue
        message = (
            f"{named(operator)} starts over for each outer row of {named(join)}, and so reads "
            f"{read_figures(analysis, access)}{filter_texts(analysis, operator, access.filters)}"
        )
        claim = Claim(operator, message, remedy=_WITHOUT_INDEX, cost_share=analysis.cost_fractions.get(operator.id))
        yield with_indexes(analysis, claim, access, _REMEDY)


def _temp_claim(analysis: Analysis, scan: Operator, temp: Operator, join: Operator) -> Claim:
    read, runs = analysis.in_all(scan, temp.rows.value) or 0, round(analysis.runs[scan.id] or 1)
    kept = "" if scan.rows.value is None else f" to keep {long_number(analysis.rows_out(scan))}"
    message = (
        f"{named(scan)} starts over for each outer row of {named(join)}, and so reads {long_number(read)} rows "
        f"of {named(temp)} in {long_number(runs)} runs{kept}{filter_texts(analysis, scan, scan.predicates)}"
    )
    return Claim(scan, message, remedy=_WITHOUT_INDEX, cost_share=analysis.cost_fractions.get(scan.id))


def _loops(analysis: Analysis) -> dict[int, Operator]:
    """For each operator, the nearest one above that runs it more than once."""
    loops: dict[int, Operator] = {}
    for operator in analysis.operators:
        if reader := analysis.parents.get(operator.id):
            loop = reader if (analysis.repeats.get((reader.id, operator.id)) or 1) > 1 else loops.get(reader.id)
            if loop:
                loops[operator.id] = loop
    return loops
