"""Heavy work that one process does on gathered rows. The two databases have their own names for it."""

from collections.abc import Callable, Iterator

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import Place
from explainer.ir import Kind, Operator
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_share
from explainer.wording.operators import named
from explainer.wording.properties import place_name


def _gathers(
    analysis: Analysis, floor: float, is_heavy: Callable[[Operator], bool]
) -> Iterator[tuple[Operator, Operator, str]]:
    for gather in analysis.crossings:
        worker = analysis.parents[gather.id]
        from_many = gather.exchange and gather.exchange.producers.many
        in_master = analysis.placements[gather.id].place is Place.MASTER
        total = analysis.rows_out(gather)
        if from_many and in_master and is_heavy(worker) and not worker.protection and reaches(total, floor):
            rows = f"{rows_of(analysis, gather, total)} that {named(gather)} gathers"
            yield gather, worker, f"{named(worker)} works alone in the {place_name(analysis, gather.id)} on {rows}"


@rule("coordinator-bottleneck", floor=1_000_000, dialects={DB2}, remedy="filter or aggregate before the gather")
def coordinator_bottleneck(analysis: Analysis, options: Options) -> Claims:
    """The coordinator joins, sorts or groups many gathered rows.

    One partition does this work while the others wait.

    Example: samples/advice/coordinator-bottleneck.exfmt
    """
    kinds = (Kind.JOIN, Kind.SORT, Kind.GROUP)
    for _, worker, message in _gathers(analysis, options.floor, lambda operator: operator.kind in kinds):
        yield Claim(worker, message, rank_share=subtree_share(analysis, worker))


@rule(
    "work-in-master",
    floor=1_000_000,
    dialects={NEOVIEW},
    remedy="filter or aggregate before the gather, or force a shape that keeps the work in the ESPs",
)
def work_in_master(analysis: Analysis, options: Options) -> Claims:
    """The master sorts or hashes many gathered rows.

    One process does this work, in its own memory, while the ESPs wait.

    Example: samples/advice/work-in-master.explain
    """

    def is_heavy(operator: Operator) -> bool:
        return operator.kind is Kind.SORT or analysis.semantics[operator.id].builds_hash_table

    for gather, worker, message in _gathers(analysis, options.floor, is_heavy):
        yield Claim(gather, message, rank_share=subtree_share(analysis, worker))
