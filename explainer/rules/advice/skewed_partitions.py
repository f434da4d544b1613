from collections.abc import Sequence

from explainer.dialects import DB2
from explainer.ir import RowsRead
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule
from explainer.wording.operators import named
from explainer.wording.text import long_number

_FACTOR = 1.45  # Times the mean of all. Among 16 partitions, that is 1.5 times the others.


@rule(
    "skewed-partitions",
    floor=100_000,
    remedy={
        DB2: "distribute the table by a key whose values are many and evenly spread",
        ANY_OTHER: "partition the table by a key whose values are many and evenly spread",
    },
)
def skewed_partitions(analysis: Analysis, options: Options) -> Claims:
    """One partition handles about 1.5 times the mean number of rows, or more.

    The statement waits for its busiest partition. The figures are a table's `rows_reads` for each
    member, or an operator's actual rows for each partition. Partitions without any rows, such as a
    coordinator's, stay out of the mean. Only the lowest such operator on a path is reported.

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
        share = analysis.costs.subtree_fractions.get(operator.id)
        if affected.intersection(operator.input_ids) or (table and str(table.object) in noted):
            affected.add(operator.id)
        elif table and (skew := _skew(table.rows_read, is_spread, options.floor)):
            affected.add(operator.id)
            noted.add(str(table.object))
            yield Claim(operator, f"{table.object} is read unevenly: {skew}", rank_share=share)
        elif skew := _skew(operator.actual_rows_by_partition, is_spread, options.floor):
            affected.add(operator.id)
            remedy = None if access else "look for a very frequent value, such as NULL, in the key that spreads them"
            yield Claim(
                operator, f"{named(operator)} returned its rows unevenly: {skew}", remedy=remedy, rank_share=share
            )


def _skew(counters: Sequence[RowsRead], is_spread: bool, floor: float) -> str | None:
    if len(counters) < 2:
        return None
    busiest, *rest = sorted(counters, key=lambda counter: -counter.rows)
    others = [counter.rows for counter in rest if counter.rows]
    # All rows in one place is no skew where the table, or the value asked for, lives on one partition.
    if busiest.rows < floor or not (others or (is_spread and rest[1:])):
        return None
    mean = sum(others) / max(len(others), 1)
    if others and busiest.rows < (busiest.rows + sum(others)) / (len(others) + 1) * _FACTOR:
        return None
    most = f"{long_number(busiest.rows)} rows on partition {busiest.member}"
    return f"{most}, against a mean of {long_number(mean)} on the others"
