from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.reads import floor_of_a_run
from explainer.rules.support.statistics import REOPT_ALWAYS, collect, column_groups, large_tables, markers_in
from explainer.wording.text import long_number

_FACTOR = 10


@rule(
    "reads-more-than-planned",
    floor=10_000,
    dialects={DB2},
    remedy="the plan was made for less data than there is; if the tables have changed, collect their statistics",
)
def reads_more_than_planned(analysis: Analysis, options: Options) -> Claims:
    """A run really reads ten times the rows that the plan expects, or more.

    It takes the statement's [metrics](tuning.md#metrics). They do not say which estimate is wrong;
    a plan with actual rows does. Db2's count includes what triggers, routines and temporary tables read.

    Example: samples/measured/reads-more-than-planned.exfmt
    """
    metrics, uses = analysis.plan.metrics, analysis.table_uses
    if not metrics or not metrics.executions or not metrics.rows_read or analysis.row_limits.is_guess:
        return
    interim = sum(analysis.rows_out(op) for op in analysis.operators if op.id not in analysis.accesses and not op.join)
    real, planned = metrics.rows_read / metrics.executions, sum(use.rows_read for use in uses)
    is_counted = bool(uses) and all(use.heaviest[1].is_counted for use in uses)
    if not is_counted or real < max(
        floor_of_a_run(analysis, options.floor), _FACTOR * max(planned, 1), planned + interim
    ):
        return
    message = f"each run really reads {long_number(real)} rows, where the plan expects {long_number(planned)}"
    if not analysis.plan.reoptimized and any(markers_in(item) for op in analysis.operators for item in op.predicates):
        yield Claim(
            analysis.root, message, remedy=f"a marker may stand for a frequent value; {REOPT_ALWAYS}", rank_share=1
        )
    else:
        fixes = collect(
            *large_tables(analysis, analysis.operators)[:3], groups=column_groups(analysis, analysis.operators)
        )
        yield Claim(analysis.root, message, fixes=fixes, rank_share=1)
