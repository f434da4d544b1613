"""The list of all rules."""

from explainer.rules.advice.cartesian_join import cartesian_join
from explainer.rules.advice.diagnostics import database_warning, missing_statistics
from explainer.rules.advice.early_ctq import early_ctq
from explainer.rules.advice.esps_on_one_cpu import esps_on_one_cpu
from explainer.rules.advice.estimate_off import estimate_off
from explainer.rules.advice.gathered_work import coordinator_bottleneck, work_in_master
from explainer.rules.advice.large_broadcast import large_broadcast
from explainer.rules.advice.large_repartition import large_repartition
from explainer.rules.advice.large_serial_fetch import large_serial_fetch
from explainer.rules.advice.repartitioned_twice import repartitioned_twice
from explainer.rules.advice.serial_bottleneck import serial_bottleneck
from explainer.rules.advice.serial_source import serial_source
from explainer.rules.advice.spill import spill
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
        estimate_off,
        spill,
        cartesian_join,
        early_ctq,
        missing_statistics,
        database_warning,
        doubtful_text,
    )
}
