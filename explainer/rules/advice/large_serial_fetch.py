from explainer.dialects import DB2
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named


@rule(
    "large-serial-fetch",
    floor=1_000_000,
    dialects={DB2},
    remedy=(
        "ship fewer rows, by predicates or grouping that the source can run, or join a local copy if older rows "
        "will do; refresh the nickname's statistics with SYSPROC.NNSTAT; and see that its wrapper is fenced "
        "(DB2_FENCED 'Y'), since a trusted one keeps joins with it on the coordinator"
    ),
)
def large_serial_fetch(analysis: Analysis, options: Options) -> Claims:
    """One partition fetches many rows of a nickname and then spreads them.

    The plan is parallel above the fetch, but every row passes through one connection. Serial
    fetching is Db2's default. A fenced wrapper lets other partitions join the rows, but does not make
    the fetch itself parallel.

    Example: samples/advice/large-serial-fetch.exfmt
    """
    for fetch in analysis.fetches:
        # Under --expect parallel, ship-without-tq reports it.
        serial = fetch.has_queue_above and fetch.is_parallel is False and not options.expect_parallel
        ship = fetch.ship
        rows = (ship.rows.value or 0) * (analysis.runs[ship.id] or 1)
        if serial and reaches(rows, options.floor):
            yield Claim(
                ship,
                f"{named(ship)} fetches {rows_of(analysis, ship, rows)} on one partition",
                rank_share=subtree_share(analysis, ship),
            )
