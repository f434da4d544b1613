from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import Place
from explainer.findings import Level
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule, unverified


@rule(
    "not-parallel",
    can_fail=True,
    remedy={
        DB2: "check the tables' partition groups, INTRA_PARALLEL and CURRENT DEGREE, and refresh statistics",
        NEOVIEW: "check ATTEMPT_ESP_PARALLELISM, refresh statistics, and partition or salt the tables",
        ANY_OTHER: "check the settings for parallelism, and refresh statistics",
    },
)
def not_parallel(analysis: Analysis, options: Options) -> Claims:
    """A plan that is expected to be parallel has no parallelism of any kind.

    It fires only under `--expect parallel`. ESPs, several DAMs under a `split_top`, database
    partitions and agents inside one partition all count. Where a nickname is fetched serially,
    `ship-without-tq` names the SHIP instead.

    Example: samples/db2-local-serial.exfmt --expect parallel
    """
    if not options.expect_parallel or analysis.fetches:
        return
    if analysis.is_parallel is None:
        yield unverified(analysis, analysis.root, "that the plan is parallel")
    elif not analysis.is_parallel:
        message = (
            f"a parallel plan is expected, but the {analysis.dialect.places[Place.MASTER]} does all the work alone"
        )
        yield Claim(analysis.root, message, Level.ERROR)
