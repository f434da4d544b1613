"""The rules, and the runner that turns their claims into findings."""

from collections.abc import Collection, Iterable, Mapping

from explainer.errors import require_known
from explainer.findings import Finding
from explainer.properties import Analysis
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
from explainer.rules.doubtful_text import doubtful_text
from explainer.rules.merge_key_mismatch import merge_key_mismatch
from explainer.rules.misplaced_operator import misplaced_operator
from explainer.rules.missing_merge import missing_merge
from explainer.rules.not_parallel import not_parallel
from explainer.rules.partitioning_mismatch import partitioning_mismatch
from explainer.rules.plan_regression import plan_regression
from explainer.rules.process_count_mismatch import process_count_mismatch
from explainer.rules.rule import Claim, Options
from explainer.rules.ship_without_tq import ship_without_tq
from explainer.rules.unordered_input import unordered_input
from explainer.rules.unordered_merge import unordered_merge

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


def known_rules(names: Iterable[str]) -> frozenset[str]:
    return frozenset(require_known("rule", name, RULES) for name in names)


def run_rules(
    analysis: Analysis,
    names: Collection[str] = RULES,
    expect_parallel: bool = False,
    floors: Mapping[str, float] | None = None,
) -> list[Finding]:
    """At most one finding for each rule and operator or cause, the gravest first."""
    findings = []
    for name, rule in RULES.items():
        remedy = analysis.dialect.remedies.get(name)
        if name not in names or remedy is None or rule.check is None:
            continue
        options = Options(expect_parallel, (floors or {}).get(name, rule.floor or 0), names)
        gravest: dict[int, Claim] = {}
        causes: set[int | None] = set()
        for claim in sorted(rule.check(analysis, options), key=lambda claim: (claim.level.rank, claim.routine)):
            if claim.cause is None or claim.cause not in causes:
                gravest.setdefault(claim.operator.id, claim)
                causes.add(claim.cause)
        findings += [
            Finding(
                name,
                claim.level,
                claim.operator.id,
                claim.line or claim.operator.line,
                claim.message,
                claim.help or remedy,
                claim.path,
                claim.unverified,
                claim.routine,
            )
            for claim in gravest.values()
            # Such an operator is there to hold rows back, so advice on its speed is beside the point.
            if rule.floor is None or not claim.operator.protection or claim.operator is analysis.root
        ]
    return sorted(findings, key=lambda finding: (finding.level.rank, finding.line))
