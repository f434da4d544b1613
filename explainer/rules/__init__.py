"""The list of all rules."""

from explainer.rules.advice.cartesian_join import cartesian_join
from explainer.rules.advice.collapsed_estimate import collapsed_estimate
from explainer.rules.advice.compilation import guideline_refused, optimizer_cut_short
from explainer.rules.advice.diagnostics import database_warning, missing_statistics
from explainer.rules.advice.early_ctq import early_ctq
from explainer.rules.advice.esps_on_one_cpu import esps_on_one_cpu
from explainer.rules.advice.estimate_off import estimate_off
from explainer.rules.advice.fetch_discards import fetch_discards
from explainer.rules.advice.full_index_scan import full_index_scan
from explainer.rules.advice.gathered_work import coordinator_bottleneck, work_in_master
from explainer.rules.advice.guessed_selectivity import guessed_selectivity
from explainer.rules.advice.hash_sides_swapped import hash_sides_swapped
from explainer.rules.advice.heavy_locks import heavy_locks
from explainer.rules.advice.large_broadcast import large_broadcast
from explainer.rules.advice.large_repartition import large_repartition
from explainer.rules.advice.large_serial_fetch import large_serial_fetch
from explainer.rules.advice.late_filter import late_filter
from explainer.rules.advice.no_partition_elimination import no_partition_elimination
from explainer.rules.advice.not_pushed_down import not_pushed_down
from explainer.rules.advice.repartitioned_twice import repartitioned_twice
from explainer.rules.advice.repeated_scan import repeated_scan
from explainer.rules.advice.repeated_subquery import repeated_subquery
from explainer.rules.advice.scan_per_outer_row import scan_per_outer_row
from explainer.rules.advice.selective_table_scan import selective_table_scan
from explainer.rules.advice.serial_bottleneck import serial_bottleneck
from explainer.rules.advice.serial_column_engine import serial_column_engine
from explainer.rules.advice.serial_source import serial_source
from explainer.rules.advice.skewed_partitions import skewed_partitions
from explainer.rules.advice.spill import spill
from explainer.rules.advice.unclustered_fetch import unclustered_fetch
from explainer.rules.advice.unfinished_run import unfinished_run
from explainer.rules.advice.upkeep import needs_reorg, stale_statistics
from explainer.rules.advice.wrapped_column import wrapped_column
from explainer.rules.verify.doubtful_text import doubtful_text
from explainer.rules.verify.merge_key_mismatch import merge_key_mismatch
from explainer.rules.verify.misplaced_operator import misplaced_operator
from explainer.rules.verify.missing_merge import missing_merge
from explainer.rules.verify.not_parallel import not_parallel
from explainer.rules.verify.partitioning_mismatch import partitioning_mismatch
from explainer.rules.verify.plan_regression import plan_regression
from explainer.rules.verify.process_count_mismatch import process_count_mismatch
from explainer.rules.verify.ship_without_tq import ship_without_tq
from explainer.rules.verify.unordered_input import unordered_input
from explainer.rules.verify.unordered_merge import unordered_merge

RULES = {
    rule.name: rule
    for rule in (
        ship_without_tq,
        missing_merge,
        unordered_merge,
        merge_key_mismatch,
        unordered_input,
        process_count_mismatch,
        partitioning_mismatch,
        misplaced_operator,
        not_parallel,
        plan_regression,
        large_broadcast,
        large_repartition,
        repartitioned_twice,
        coordinator_bottleneck,
        work_in_master,
        serial_bottleneck,
        serial_source,
        large_serial_fetch,
        esps_on_one_cpu,
        unfinished_run,
        estimate_off,
        collapsed_estimate,
        guessed_selectivity,
        hash_sides_swapped,
        skewed_partitions,
        serial_column_engine,
        stale_statistics,
        needs_reorg,
        optimizer_cut_short,
        guideline_refused,
        spill,
        cartesian_join,
        scan_per_outer_row,
        selective_table_scan,
        full_index_scan,
        fetch_discards,
        wrapped_column,
        late_filter,
        repeated_subquery,
        repeated_scan,
        unclustered_fetch,
        no_partition_elimination,
        not_pushed_down,
        heavy_locks,
        early_ctq,
        missing_statistics,
        database_warning,
        doubtful_text,
    )
}
