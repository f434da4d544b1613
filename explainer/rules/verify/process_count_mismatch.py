from explainer.dialects import NEOVIEW
from explainer.findings import Level
from explainer.ir import Exchange, Operator, Route, Shows
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN, path_between
from explainer.wording.operators import named
from explainer.wording.properties import place_name
from explainer.wording.text import counted


@rule(
    "process-count-mismatch",
    can_fail=True,
    dialects={NEOVIEW},
    requires=Shows.PROCESS_COUNTS,
    could_fail=lambda analysis: bool(analysis.exchanges),
    remedy=WRONG_PLAN,
)
def process_count_mismatch(analysis: Analysis, options: Options) -> Claims:
    """The number of processes that an exchange sends to differs from the number in the receiving fragment.

    The master is one process, and an ESP fragment has as many as the exchange above it has producers.
    Rows that are sent to a process that does not exist are lost. In a detailed listing, a partitioning
    function's `N ways` or `N times` must also equal the number of producers or consumers. Masked counts
    are not checked. A node map whose length differs from the number of producers gets a note.

    Example: samples/faulty/process-count-mismatch.explain
    """
    for boundary, members in analysis.fragments.items():
        feeders = [(operator, operator.exchange) for operator in members if operator.exchange]
        if feeders and not analysis.placements[feeders[0][0].id].under_storage_access:
            yield from _against_fragment(analysis, analysis.plan.operators[boundary], feeders)
    for operator, exchange in analysis.exchanges:
        if exchange.route is Route.PROCESSES and not analysis.placements[operator.id].under_storage_access:
            yield from _against_itself(operator, exchange)


def _against_fragment(analysis: Analysis, boundary: Operator, feeders: list[tuple[Operator, Exchange]]) -> Claims:
    count = analysis.placements[feeders[0][0].id].processes
    sent_to = {exchange.consumers.processes for _, exchange in feeders}
    ways = boundary.exchange.producers.partitioning.ways if boundary.exchange else None
    # Where all the other evidence agrees, the fragment's own count is the one fault.
    outvoted = boundary.exchange is not None and len(sent_to) == 1 and (len(feeders) > 1 or ways in sent_to)
    for operator, exchange in feeders:
        consumers = exchange.consumers.processes
        if count is None or consumers is None:
            what = f"that {named(operator)} sends to as many processes as its fragment has"
            yield unverified(analysis, operator, what, counted_only=True)
        elif consumers != count:
            runs_in = place_name(analysis, operator.id) if boundary.exchange else "the master, which is 1 process"
            sends = f"sends to {counted(consumers, 'process', 'processes')}"
            remarks = {
                boundary.id: f"reads from {count}" if boundary.exchange else "is 1 process",
                operator.id: sends,
            }
            message = f"{named(operator)} {sends}, but the fragment under {named(boundary)} runs in {runs_in}"
            if outvoted:
                message = f"{named(boundary)} reads from {runs_in}, but {named(operator)} under it {sends}"
            path = path_between(analysis, boundary, operator, remarks)
            yield Claim(boundary if outvoted else operator, message, Level.ERROR, path)


def _against_itself(operator: Operator, exchange: Exchange) -> Claims:
    for noun, side in (("consumer", exchange.consumers), ("producer", exchange.producers)):
        ways = side.partitioning.ways
        if side.processes and ways and ways != side.processes:
            message = (
                f"{named(operator)} has {counted(side.processes, noun)}, but their partitioning function has {ways}"
            )
            yield Claim(operator, message, Level.ERROR)
    size, producers = exchange.node_map and exchange.node_map.size, exchange.producers.processes
    if isinstance(size, int) and producers and size != producers:
        message = f"{named(operator)} has {counted(producers, 'producer')}, but its node map places {size}"
        yield Claim(operator, message, remedy="check whether the text was edited or the map was cut")
