"""Rows that are broadcast, repartitioned or unevenly spread among partitions."""

from collections.abc import Sequence

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import Kind, ObjectKind, Route, RowsRead, Scheme
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import is_overestimated, rows_of, subtree_fraction, tables_behind
from explainer.wording.operators import key_names, named
from explainer.wording.properties import place_name
from explainer.wording.text import long_number

_PASS_THROUGH = (Kind.SORT, Kind.SCAN, Kind.TEMP, Kind.ROW_BY_ROW)
_MIN_SKEW = 1.45  # Times the mean of all. Among 16 partitions, that is 1.5 times the others.


@rule(
    "large-broadcast",
    floor=1_000_000,
    remedy={
        DB2: (
            "filter this input further, or, if it suits the rest of the workload, distribute both tables on the "
            "join columns so that the join is collocated"
        ),
        ANY_OTHER: (
            "join on columns of the same type, with no expression around them, so that both inputs can be "
            "hash-partitioned on them"
        ),
    },
)
def large_broadcast(analysis: Analysis, options: Options) -> Claims:
    """Many rows are broadcast to every partition or process.

    A broadcast suits only a small input, since every consumer receives and holds all of its rows. The
    note names a better [distribution key or a replica](tuning.md#distribution-keys-and-replicas), if
    one would be worth its cost.

    Example: samples/advice/large-broadcast.explain
    """
    for operator, exchange in analysis.exchanges:
        consumers = exchange.consumers
        # A Db2 graph does not show the receivers, but at the top of a plan there is just one.
        to_one = analysis.placements[operator.id].many is False
        rows = (operator.rows.value or 0) * (analysis.runs[operator.id] or 1)  # Each receiver gets them all.
        if consumers.partitioning.scheme is Scheme.BROADCAST and not to_one and reaches(rows, options.floor):
            if is_overestimated(analysis, operator):
                continue
            receivers = place_name(analysis, operator.id)
            message = f"{named(operator)} copies {rows_of(analysis, operator, rows)} to each of the {receivers}"
            claim = Claim(operator, message, rank_fraction=subtree_fraction(analysis, operator))
            if any(table.kind is ObjectKind.NICKNAME for table in tables_behind(analysis, operator)):
                yield claim._replace(
                    remedy="let more predicates run remotely, or join on the local table's distribution key"
                )
            else:
                # Imported late, since few plans need the advisor's distribution keys.
                from explainer.rules.support.distribution_notes import with_distribution

                yield with_distribution(analysis, claim, operator)


@rule(
    "large-repartition",
    floor=1_000_000,
    remedy="ship fewer rows or columns; distributing the table on these columns is not advised, since they seem to "
    "have too few values, they are not allowed as a distribution key, or moving the table would not save enough",
)
def large_repartition(analysis: Analysis, options: Options) -> Claims:
    """A large table is redistributed for a join or a group-by.

    Every row crosses the network on every run, because the table is distributed on other columns. The
    note names a better [distribution key](tuning.md#distribution-keys-and-replicas), if there is one.
    For Neoview, there is a note only if there is a better key.

    Example: samples/advice/large-repartition.exfmt
    """
    for operator, exchange in analysis.exchanges:
        partitioning = exchange.consumers.partitioning
        if partitioning.scheme not in (Scheme.HASHED, Scheme.RANDOM) or analysis.placements[operator.id].many is False:
            continue
        consumer = analysis.parents[operator.id]
        while consumer.kind in _PASS_THROUGH:
            consumer = analysis.parents[consumer.id]
        for below in analysis.inputs(operator)[:1]:
            reads_table = analysis.leaves[below.id].kind in (Kind.SCAN, Kind.FETCH)
            total = analysis.rows_out(below)
            if consumer.kind in (Kind.JOIN, Kind.GROUP) and reads_table and reaches(total, options.floor):
                from explainer.advisor.dataflow import dataflow_of
                from explainer.rules.support.distribution_notes import why_not_moved, with_distribution

                keys = f" on {key_names(partitioning.keys)}" if partitioning.keys else ""
                is_average = analysis.is_per_partition(below) and not analysis.partition_count
                rows = rows_of(analysis, below, total) + (" per partition" if is_average else "")
                message = f"{named(operator)} repartitions {rows}{keys} for {named(consumer)}"
                claim = Claim(operator, message, rank_fraction=subtree_fraction(analysis, operator))
                if not dataflow_of(analysis):
                    claim = claim._replace(remedy="if the query is frequent, distribute the table on these columns")
                elif reason := why_not_moved(analysis, operator):
                    claim = claim._replace(remedy=f"ship fewer rows or columns; {reason}")
                advised = with_distribution(analysis, claim, operator)
                # Repartitioning among ESPs is routine, so in Neoview it gets a note only if there is a better key.
                if advised.fixes or analysis.dialect is DB2:
                    yield advised


@rule(
    "repartitioned-twice",
    floor=100_000,
    dialects={NEOVIEW},
    remedy="one exchange would be enough; check whether CONTROL QUERY SHAPE forces this plan",
)
def repartitioned_twice(analysis: Analysis, options: Options) -> Claims:
    """Rows are distributed to a group of ESPs that only passes them on.

    They cross the network twice, and the ESPs between the two exchanges do no work.

    Example: samples/advice/repartitioned-twice.explain
    """
    for operator in analysis.crossings:
        for below in analysis.inputs(operator):
            spreads = below.exchange and below.route is Route.PROCESSES and below.exchange.consumers.many
            if spreads and not below.protection and reaches(rows := analysis.rows_out(operator), options.floor):
                message = (
                    f"{named(below)} sends {rows_of(analysis, operator, rows)} to {place_name(analysis, below.id)} "
                    f"that only pass them on through {named(operator)}"
                )
                yield Claim(operator, message, rank_fraction=subtree_fraction(analysis, operator))


@rule(
    "skewed-partitions",
    floor=100_000,
    remedy={
        DB2: "distribute the table on a key that has many distinct values, evenly spread",
        ANY_OTHER: "partition the table on a key that has many distinct values, evenly spread",
    },
)
def skewed_partitions(analysis: Analysis, options: Options) -> Claims:
    """One partition handles about 1.5 times the mean number of rows, or more.

    The statement waits for its busiest partition. The figures are a table's `rows_reads` for each
    member, or an operator's actual rows for each partition. Partitions without any rows, such as a
    coordinator's, are left out of the mean. Only the lowest such operator on a path is reported.

    Example: samples/advice/skewed-partitions.exfmt
    """
    has_counters = any(entry.rows_read[1:] for entry in analysis.plan.catalog)
    if not (has_counters or any(item.actual_rows_by_partition for item in analysis.operators)):
        return
    if analysis.interruption:
        return
    affected: set[int] = set()
    noted: set[str] = set()
    for operator in analysis.bottom_up:
        access = analysis.accesses.get(operator.id)
        table = analysis.catalog.entry(access.table) if access and access.table else None
        is_spread = analysis.placements[operator.id].many is True
        cost_fraction = subtree_fraction(analysis, operator)
        if affected.intersection(operator.input_ids) or (table and str(table.object) in noted):
            affected.add(operator.id)
        elif table and (skew := _skew(table.rows_read, is_spread, options.floor)):
            affected.add(operator.id)
            noted.add(str(table.object))
            yield Claim(operator, f"{table.object} is read unevenly: {skew}", rank_fraction=cost_fraction)
        elif skew := _skew(operator.actual_rows_by_partition, is_spread, options.floor):
            affected.add(operator.id)
            remedy = (
                None
                if access
                else "look for a very frequent value, such as NULL, in the columns that these rows are distributed on"
            )
            yield Claim(
                operator,
                f"{named(operator)} returned its rows unevenly: {skew}",
                remedy=remedy,
                rank_fraction=cost_fraction,
            )


def _skew(counters: Sequence[RowsRead], is_spread: bool, floor: float) -> str | None:
    if len(counters) < 2:
        return None
    busiest, *rest = sorted(counters, key=lambda counter: -counter.rows)
    others = [counter.rows for counter in rest if counter.rows]
    # It is not skew if the whole table, or the one key value that is selected, is stored on a single partition.
    if busiest.rows < floor or not (others or (is_spread and rest[1:])):
        return None
    mean = sum(others) / max(len(others), 1)
    if others and busiest.rows < (busiest.rows + sum(others)) / (len(others) + 1) * _MIN_SKEW:
        return None
    most = f"{long_number(busiest.rows)} rows on partition {busiest.member}"
    return f"{most}, against a mean of {long_number(mean)} on the others"
