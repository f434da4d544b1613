"""The list of all rules, and their subjects."""

from enum import StrEnum
from importlib import import_module

from explainer.rules.rule import Rule


class Subject(StrEnum):
    """The headings under which the rules are listed, in order."""

    CORRECTNESS = "Correctness of a parallel plan"
    CHANGES = "Changes between plans"
    ACCESS = "Indexes and table access"
    STATEMENT = "How the statement is written"
    JOINS = "Joins and subqueries"
    ESTIMATES = "Statistics and cardinality estimates"
    COMPILATION = "Warnings from the optimizer"
    PARALLELISM = "Distribution and parallelism"
    COLUMN_ENGINE = "Column-organized tables"
    FEDERATION = "Federation"
    RESOURCES = "Memory, locks and waits"
    INPUT = "Incomplete input"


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
# Each rule's subject. Findings that rank the same are reported in this order.
SUBJECTS = {
    "ship-without-tq": Subject.CORRECTNESS,
    "missing-merge": Subject.CORRECTNESS,
    "unordered-merge": Subject.CORRECTNESS,
    "merge-key-mismatch": Subject.CORRECTNESS,
    "unordered-input": Subject.CORRECTNESS,
    "process-count-mismatch": Subject.CORRECTNESS,
    "partitioning-mismatch": Subject.CORRECTNESS,
    "misplaced-operator": Subject.CORRECTNESS,
    "not-parallel": Subject.CORRECTNESS,
    "plan-regression": Subject.CHANGES,
    "large-broadcast": Subject.PARALLELISM,
    "large-repartition": Subject.PARALLELISM,
    "repartitioned-twice": Subject.PARALLELISM,
    "coordinator-bottleneck": Subject.PARALLELISM,
    "work-in-master": Subject.PARALLELISM,
    "serial-bottleneck": Subject.PARALLELISM,
    "serial-source": Subject.PARALLELISM,
    "large-serial-fetch": Subject.FEDERATION,
    "esps-on-one-cpu": Subject.PARALLELISM,
    "mostly-waiting": Subject.RESOURCES,
    "unfinished-run": Subject.INPUT,
    "estimate-off": Subject.ESTIMATES,
    "reads-more-than-planned": Subject.ESTIMATES,
    "collapsed-estimate": Subject.ESTIMATES,
    "empty-statistics": Subject.ESTIMATES,
    "guessed-selectivity": Subject.ESTIMATES,
    "hash-sides-swapped": Subject.JOINS,
    "skewed-partitions": Subject.PARALLELISM,
    "serial-column-engine": Subject.COLUMN_ENGINE,
    "stale-statistics": Subject.ESTIMATES,
    "needs-reorg": Subject.ACCESS,
    "optimizer-cut-short": Subject.COMPILATION,
    "guideline-refused": Subject.COMPILATION,
    "vector-limit-parameter": Subject.STATEMENT,
    "spill": Subject.RESOURCES,
    "cartesian-join": Subject.JOINS,
    "scan-per-outer-row": Subject.JOINS,
    "selective-table-scan": Subject.ACCESS,
    "full-index-scan": Subject.ACCESS,
    "wide-index-range": Subject.ACCESS,
    "fetch-discards": Subject.ACCESS,
    "many-fetches": Subject.ACCESS,
    "unindexed-join": Subject.ACCESS,
    "unindexed-order": Subject.ACCESS,
    "wrapped-column": Subject.STATEMENT,
    "optional-parameter": Subject.STATEMENT,
    "not-in-subquery": Subject.JOINS,
    "deep-offset": Subject.STATEMENT,
    "large-delete": Subject.RESOURCES,
    "late-filter": Subject.JOINS,
    "repeated-subquery": Subject.JOINS,
    "repeated-scan": Subject.STATEMENT,
    "unclustered-fetch": Subject.ACCESS,
    "no-partition-elimination": Subject.ACCESS,
    "date-range-scan": Subject.ACCESS,
    "not-pushed-down": Subject.FEDERATION,
    "heavy-locks": Subject.RESOURCES,
    "early-ctq": Subject.COLUMN_ENGINE,
    "missing-statistics": Subject.ESTIMATES,
    "database-warning": Subject.COMPILATION,
    "doubtful-text": Subject.INPUT,
}


def _rules_in(module: str) -> list[Rule]:
    """Its decorated functions, and the rows of its table `RULES`."""
    names = vars(import_module(f"{__name__}.{module}"))
    return [item for item in (*names.values(), *names.get("RULES", ())) if isinstance(item, Rule)]


_DEFINED = {item.name: item for module in _MODULES for item in _rules_in(module)}
RULES = {name: _DEFINED[name] for name in sorted(_DEFINED, key=list(SUBJECTS).index)}
