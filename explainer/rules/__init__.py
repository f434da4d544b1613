"""The list of all rules."""

from importlib import import_module

from explainer.rules.rule import Rule

# In the order of the manual. A module can hold several rules.
_MODULES = (
    "verify.ship_without_tq",
    "verify.missing_merge",
    "verify.unordered_merge",
    "verify.merge_key_mismatch",
    "verify.unordered_input",
    "verify.process_count_mismatch",
    "verify.partitioning_mismatch",
    "verify.misplaced_operator",
    "verify.not_parallel",
    "regression",
    "advice.large_broadcast",
    "advice.large_repartition",
    "advice.repartitioned_twice",
    "advice.gathered_work",
    "advice.serial_bottleneck",
    "advice.serial_source",
    "advice.large_serial_fetch",
    "advice.esps_on_one_cpu",
    "advice.mostly_waiting",
    "advice.unfinished_run",
    "advice.estimate_off",
    "advice.reads_more_than_planned",
    "advice.collapsed_estimate",
    "advice.guessed_selectivity",
    "advice.hash_sides_swapped",
    "advice.skewed_partitions",
    "advice.serial_column_engine",
    "advice.upkeep",
    "advice.compilation",
    "advice.spill",
    "advice.cartesian_join",
    "advice.scan_per_outer_row",
    "advice.missing_index",
    "advice.wrapped_column",
    "advice.statement_form",
    "advice.late_filter",
    "advice.repeated_subquery",
    "advice.repeated_scan",
    "advice.unclustered_fetch",
    "advice.no_partition_elimination",
    "advice.date_range_scan",
    "advice.not_pushed_down",
    "advice.heavy_locks",
    "advice.early_ctq",
    "advice.diagnostics",
    "verify.doubtful_text",
)


def _rules_in(module: str) -> list[Rule]:
    """Its decorated functions, and the rows of its table `RULES`."""
    names = vars(import_module(f"{__name__}.{module}"))
    return [item for item in (*names.values(), *names.get("RULES", ())) if isinstance(item, Rule)]


RULES = {item.name: item for module in _MODULES for item in _rules_in(module)}
