"""Work that one process or one CPU does alone in a parallel plan."""

from collections.abc import Callable, Iterator

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import Place
from explainer.ir import Kind, Operator, Route
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_fraction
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
            yield gather, worker, f"{named(worker)} runs only in the {place_name(analysis, gather.id)}, on {rows}"


@rule(
    "coordinator-bottleneck",
    floor=1_000_000,
    dialects={DB2},
    remedy="filter or aggregate the rows before they are sent to the coordinator",
)
def coordinator_bottleneck(analysis: Analysis, options: Options) -> Claims:
    """The coordinator joins, sorts or groups many rows that it gathers from the partitions.

    One partition does this work while the others wait.

    Example: samples/advice/coordinator-bottleneck.exfmt
    """
    kinds = (Kind.JOIN, Kind.SORT, Kind.GROUP)
    for _, worker, message in _gathers(analysis, options.floor, lambda operator: operator.kind in kinds):
        yield Claim(worker, message, rank_fraction=subtree_fraction(analysis, worker))


@rule(
    "work-in-master",
    floor=1_000_000,
    dialects={NEOVIEW},
    remedy=(
        "filter or aggregate the rows before they are sent to the master, or force a shape that keeps the "
        "work in the ESPs"
    ),
)
def work_in_master(analysis: Analysis, options: Options) -> Claims:
    """The master sorts or hashes many rows that it gathers from other processes.

    One process does this work, in its own memory, while the ESPs wait.

    Example: samples/advice/work-in-master.explain
    """

    def is_heavy(operator: Operator) -> bool:
        return operator.kind is Kind.SORT or analysis.semantics[operator.id].builds_hash_table

    for gather, worker, message in _gathers(analysis, options.floor, is_heavy):
        yield Claim(gather, message, rank_fraction=subtree_fraction(analysis, worker))


@rule(
    "serial-bottleneck",
    floor=100_000,
    dialects={NEOVIEW},
    remedy="find the operator that must run in a single process, such as a window without PARTITION BY",
)
def serial_bottleneck(analysis: Analysis, options: Options) -> Claims:
    """Rows are gathered into one ESP and then redistributed to several.

    The whole plan runs at the speed of that one process.

    Example: samples/advice/serial-bottleneck.explain
    """
    for gather in analysis.crossings:
        placement = analysis.placements[gather.id]
        spreader = analysis.plan.operators[placement.fragment]
        from_many = gather.exchange and gather.exchange.producers.many
        to_many = spreader.exchange and spreader.exchange.consumers.many
        rows = analysis.rows_out(gather)
        if placement.processes == 1 and from_many and to_many and reaches(rows, options.floor):
            message = (
                f"{named(gather)} gathers {rows_of(analysis, gather, rows)} into {place_name(analysis, gather.id)}, "
                f"which feeds {place_name(analysis, spreader.id)} again through {named(spreader)}"
            )
            yield Claim(gather, message, rank_fraction=subtree_fraction(analysis, spreader))


@rule("serial-source", floor=1_000_000, dialects={NEOVIEW}, remedy="partition or salt the table")
def serial_source(analysis: Analysis, options: Options) -> Claims:
    """One ESP produces many rows for several consumers.

    The consumers can go no faster than that one producer reads.

    Example: samples/advice/serial-source.explain
    """
    for operator, exchange in analysis.exchanges:
        consumers = exchange.consumers
        spreads = exchange.producers.processes == 1 and consumers.many and not consumers.partitioning.scheme.copies
        rows = analysis.rows_out(operator)
        if exchange.route is not Route.PROCESSES or not spreads or not reaches(rows, options.floor):
            continue
        # If that ESP gathers its rows from others, serial-bottleneck reports the cause.
        if not any(member.route is Route.PROCESSES for member in analysis.fragments.get(operator.id, ())):
            receivers = f"the {place_name(analysis, operator.id)} above {named(operator)}"
            yield Claim(
                operator,
                f"one process produces {rows_of(analysis, operator, rows)} for {receivers}",
                rank_fraction=subtree_fraction(analysis, operator),
            )


@rule("esps-on-one-cpu", floor=4, unit="ESPs", dialects={NEOVIEW}, remedy="check which CPUs are available to the query")
def esps_on_one_cpu(analysis: Analysis, options: Options) -> Claims:
    """A node map puts more than half of a fragment's ESPs on one CPU.

    Those ESPs compete for that CPU. A map that leaves any CPU to be chosen at run time (-1) is not
    checked.

    Example: samples/advice/esps-on-one-cpu.explain
    """
    for operator, exchange in analysis.exchanges:
        cpus = exchange.node_map
        if cpus and cpus.size and cpus.size >= options.floor and sum(count for _, count in cpus.pinned) == cpus.size:
            cpu, count = max(cpus.pinned, key=lambda pair: pair[1])
            if count * 2 > cpus.size:
                yield Claim(operator, f"{count} of the {cpus.size} producers of {named(operator)} run on CPU {cpu}")
