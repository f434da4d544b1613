from explainer.dialects import DB2
from explainer.ir import Kind, Operator, Route
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named


@rule(
    "early-ctq",
    floor=1_000_000,
    dialects={DB2},
    remedy="look for a row-organized table or an expression that the column engine does not support",
)
def early_ctq(analysis: Analysis, options: Options) -> Claims:
    """Many rows leave the column engine before they are joined, sorted or grouped.

    Work above a CTQ is done row by row, which is much slower than the same work under it.

    Example: samples/advice/early-ctq.exfmt
    """
    work_above: dict[int, Operator] = {}
    for operator in reversed(analysis.bottom_up):
        work = work_above.get(operator.id)
        if operator.kind in (Kind.JOIN, Kind.SORT, Kind.GROUP):
            work = operator
        if (
            work
            and operator.route is Route.FROM_COLUMNS
            and reaches(rows := analysis.rows_out(operator), options.floor)
        ):
            yield Claim(
                operator,
                f"{rows_of(analysis, operator, rows)} leave the column engine at {named(operator)}, "
                f"before {named(work)}",
                rank_share=subtree_share(analysis, work),
            )
        if work and operator.route is not Route.TO_COLUMNS:
            work_above.update(dict.fromkeys(operator.input_ids, work))
