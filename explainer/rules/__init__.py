"""The list of all rules."""

from importlib import import_module

from explainer.rules.rule import Rule

_MODULES = (
    "verify.parallelism",
    "verify.order",
    "verify.process_count_mismatch",
    "verify.partitioning_mismatch",
    "verify.well_formed",
    "regression",
    "advice.actuals",
    "advice.column_engine",
    "advice.compilation",
    "advice.data_movement",
    "advice.diagnostics",
    "advice.estimates",
    "advice.federation",
    "advice.joins",
    "advice.missing_index",
    "advice.repeated_work",
    "advice.resources",
    "advice.serial_work",
    "advice.statement_form",
    "advice.table_layout",
    "advice.upkeep",
)
# Findings that rank the same are reported in this order.
_NAMES = (
    "ship-without-tq",
    "missing-merge",
    "unordered-merge",
    "merge-key-mismatch",
    "unordered-input",
    "process-count-mismatch",
    "partitioning-mismatch",
    "misplaced-operator",
    "not-parallel",
    "plan-regression",
    "large-broadcast",
    "large-repartition",
    "repartitioned-twice",
    "coordinator-bottleneck",
    "work-in-master",
    "serial-bottleneck",
    "serial-source",
    "large-serial-fetch",
    "esps-on-one-cpu",
    "mostly-waiting",
    "unfinished-run",
    "estimate-off",
    "reads-more-than-planned",
    "collapsed-estimate",
    "empty-statistics",
    "guessed-selectivity",
    "hash-sides-swapped",
    "skewed-partitions",
    "serial-column-engine",
    "stale-statistics",
    "needs-reorg",
    "optimizer-cut-short",
    "guideline-refused",
    "vector-limit-parameter",
    "spill",
    "cartesian-join",
    "scan-per-outer-row",
    "selective-table-scan",
    "full-index-scan",
    "wide-index-range",
    "fetch-discards",
    "many-fetches",
    "unindexed-join",
    "unindexed-order",
    "wrapped-column",
    "optional-parameter",
    "not-in-subquery",
    "deep-offset",
    "large-delete",
    "late-filter",
    "repeated-subquery",
    "repeated-scan",
    "unclustered-fetch",
    "no-partition-elimination",
    "date-range-scan",
    "not-pushed-down",
    "heavy-locks",
    "early-ctq",
    "missing-statistics",
    "database-warning",
    "doubtful-text",
)


def _rules_in(module: str) -> list[Rule]:
    """Its decorated functions, and the rows of its table `RULES`."""
    names = vars(import_module(f"{__name__}.{module}"))
    return [item for item in (*names.values(), *names.get("RULES", ())) if isinstance(item, Rule)]


_DEFINED = {item.name: item for module in _MODULES for item in _rules_in(module)}
RULES = {name: _DEFINED[name] for name in sorted(_DEFINED, key=_NAMES.index)}
