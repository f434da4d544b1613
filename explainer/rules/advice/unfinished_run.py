from collections.abc import Iterator
from typing import NamedTuple

from explainer.dialects import DB2
from explainer.ir import CatalogEntry, ObjectKind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.rule import Claim, Options, rule
from explainer.wording.operators import named
from explainer.wording.text import long_number

_NEARLY_ALL = 0.95


class Interruption(NamedTuple):
    join: Operator
    build: CatalogEntry
    probe: CatalogEntry


@rule("unfinished-run", dialects={DB2}, remedy="run the statement to its end, and capture its actuals again")
def unfinished_run(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """The run that the actual rows come from was stopped before its end.

    The run-time counters show that a hash join read a part of its build side and nothing of its
    probe side. Such counts can prove an estimate too low, but never too high.

    Example: samples/advice/unfinished-run.exfmt
    """
    if stop := interrupted_join(analysis):
        message = (
            f"the run did not finish, so its actual rows are too low: {named(stop.join)} had read "
            f"{long_number(_read(stop.build))} of the {long_number(stop.build.rows or 0)} rows of "
            f"{stop.build.object}, and none of {stop.probe.object}"
        )
        yield Claim(analysis.root, message, rank_share=1)


def interrupted_join(analysis: Analysis) -> Interruption | None:
    if not any(entry.rows_read for entry in analysis.plan.catalog):
        return None
    first_read: dict[int, Access | None] = {}
    for operator in analysis.bottom_up:
        below = [first_read.get(id) for id in operator.input_ids]
        first_read[operator.id] = analysis.accesses.get(operator.id) or next(iter(below), None)
        if operator.join and analysis.semantics[operator.id].builds_hash_table and below[1:]:
            probe, build = (access and access.table and analysis.catalog_entry(access.table) for access in below[:2])
            is_unread = probe and probe.rows and probe.rows_read and not _read(probe) and not operator.actual_rows.value
            if is_unread and probe and build and below[1] and _is_read_in_part(below[1], build):
                return Interruption(operator, build, probe)
    return None


def _is_read_in_part(access: Access, table: CatalogEntry) -> bool:
    # A scan that skips pages or partitions and finds nothing leaves the same counters in a run that ends well.
    scan = access.operator.scan
    skips = (access.filters and table.object.kind is ObjectKind.COLUMN_TABLE) or (scan and scan.eliminates_partitions)
    return bool(access.is_whole) and not skips and 0 < _read(table) < (table.rows or 0) * _NEARLY_ALL


def _read(table: CatalogEntry) -> float:
    return sum(counter.rows for counter in table.rows_read)
