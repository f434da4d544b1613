from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.properties.interruption import rows_counted
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.wording.operators import named
from explainer.wording.text import long_number


@rule("unfinished-run", dialects={DB2}, remedy="run the statement to its end, and capture its actuals again")
def unfinished_run(analysis: Analysis, options: Options) -> Claims:
    """The run that the actual rows come from was stopped before its end.

    The run-time counters show that a hash join read a part of its build side and nothing of its
    probe side. Such counts can prove an estimate too low, but never too high.

    Example: samples/advice/unfinished-run.exfmt
    """
    if stop := analysis.interruption:
        message = (
            f"the run did not finish, so its actual rows are too low: {named(stop.join)} had read "
            f"{long_number(rows_counted(stop.build))} of the {long_number(stop.build.rows or 0)} rows of "
            f"{stop.build.object}, and none of {stop.probe.object}"
        )
        yield Claim(analysis.root, message, rank_share=1)
