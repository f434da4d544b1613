from explainer.dialects import DB2
from explainer.ir import Kind, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import data_partition_count
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.advice.scan_per_outer_row import MANY_RUNS
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import with_indexes
from explainer.rules.support.reads import filter_texts, large_reads, read_figures
from explainer.wording.operators import named

_REMEDY = "filter on the bare range column"


@rule(
    "no-partition-elimination",
    floor=1_000_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy=_REMEDY,
    supersedes=(*INDEX_RULES, "wrapped-column"),
)
def no_partition_elimination(analysis: Analysis, options: Options) -> Claims:
    """A scan reads every data partition of a range-partitioned table.

    No predicate compares the bare range column with a value, so no partition is skipped.

    Example: samples/advice/no-partition-elimination.exfmt
    """
    for access in large_reads(analysis, options.floor):
        operator, scan = access.operator, access.operator.scan
        if operator.kind is not Kind.SCAN or not access.object.range_partitioned or not operator.described:
            continue
        count = data_partition_count(analysis, access)
        read = scan.data_partitions_read if scan else None
        skips_some = (scan and scan.eliminates_partitions) or (read and count and read < count)
        is_unique_probe = access.keys and (access.rows_read or 0) <= 1
        # For a scan in a loop, the loop is the cause.
        is_looped = access.is_whole and reaches(analysis.runs[operator.id], MANY_RUNS)
        if skips_some or 1 in (count, read) or is_unique_probe or is_looped:
            continue
        partitions = f"all {count or read:,} data partitions" if count or read else "every data partition"
        figures = read_figures(analysis, access) + filter_texts(analysis, operator, access.filters)
        message = f"{named(operator)} visits {partitions}, and reads {figures}"
        claim = Claim(operator, message, cost_share=analysis.cost_fractions.get(operator.id))
        yield with_indexes(analysis, claim, access, f"{_REMEDY}, or index the filtered columns")
