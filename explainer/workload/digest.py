"""What tuning keeps of a plan, so that thousands need not stay in memory; and each plan's weight in the workload."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from statistics import median
from typing import NamedTuple

from explainer.advisor import Advice, advise
from explainer.advisor.dataflow import Dataflow, dataflow_of
from explainer.advisor.query import Write
from explainer.advisor.rebuilding import writes_of
from explainer.findings import Finding
from explainer.ir import CatalogEntry, Metrics
from explainer.ir.actions import CreateIndex
from explainer.properties.waits import fraction_beyond_the_plan
from explainer.wording.costs import cost_sentence, why_it_costs
from explainer.workload import CheckedPlan
from explainer.workload.databases import Database

_CAPTURED = re.compile(r"q\d{4,}(-\d+)?")
# If both are off, a plan gets no such advice.
_DISTRIBUTION_RULES = frozenset({"large-broadcast", "large-repartition"})
MEASURES = ("seconds", "cpu_seconds", "rows_read", "executions")


class Digest(NamedTuple):
    file: str | None
    line: int
    database: Database  # As far as this plan shows it.
    is_left_over: bool
    cost: float | None
    findings: list[Finding]  # As shown, and so numbered.
    catalog: tuple[CatalogEntry, ...]
    cause: str  # Where its cost goes, if no finding says.
    is_doubtful: bool
    metrics: Metrics | None
    statement: str  # Its start.
    advice: list[Advice]
    writes: list[Write]
    dataflow: Dataflow | None

    @property
    def dialect(self) -> str:
        return self.database.dialect

    @property
    def executions(self) -> float:
        return (self.metrics and self.metrics.executions) or 0

    @property
    def is_named_by_checksum(self) -> bool:
        return bool(_CAPTURED.fullmatch(PurePath(self.file or "").stem))


def digest(checked: CheckedPlan) -> Digest:
    plan, analysis, findings = checked.plan, checked.analysis, checked.findings
    is_explained = any(not finding.unverified for finding in findings)
    wants_index = any(isinstance(fix, CreateIndex) for finding in findings for fix in finding.fixes)
    return Digest(
        checked.file,
        plan.line,
        Database(plan.dialect, plan.database, checked.catalog_file),
        plan.is_left_over,
        analysis.run_cost,
        findings,
        (*analysis.catalog.tables.values(), *analysis.catalog.indexes.values()),
        "" if is_explained else " ".join(why_it_costs(analysis)) or cost_sentence(analysis),
        bool(plan.caveats),
        plan.metrics,
        checked.statement(70),
        advise(analysis) if wants_index else [],
        [*writes_of(analysis)],
        dataflow_of(analysis) if _DISTRIBUTION_RULES & (checked.policy.select - checked.policy.ignore) else None,
    )


class Weights(NamedTuple):
    fractions: list[float]  # Of the workload, for each plan.
    measure: str  # The field of the metrics that they are based on. Empty for the estimated cost.
    total: float  # Of that field.
    # The same, without the waits that no change to a plan is known to shorten. Actions are credited only with these.
    improvable: list[float]


def weigh(plans: Sequence[Digest]) -> Weights:
    """By the best figure that there is. The times are all zero where the database does not collect them."""
    sharing = Counter(plan.metrics for plan in plans)
    for measure in MEASURES:
        amounts = [measured(plan.metrics, measure, plan.cost) / sharing[plan.metrics] for plan in plans]
        if total := sum(amounts):
            fractions = [amount / total for amount in amounts]
            waiting = (fraction_beyond_the_plan(plan.metrics) if measure == "seconds" else 0 for plan in plans)
            improvable = [fraction * (1 - waits) for fraction, waits in zip(fractions, waiting, strict=True)]
            return Weights(fractions, measure, total, improvable)
    by_cost = _by_cost(plans)
    return Weights(by_cost, "", 0, by_cost)


def measured(metrics: Metrics | None, measure: str, cost: float | None) -> float:
    return float(getattr(metrics, measure, None) or 0) * ((cost or 0) if measure == "executions" else 1)


def _by_cost(plans: Sequence[Digest]) -> list[float]:
    """Db2's and Neoview's costs have no common unit, so each product weighs as much as it has plans."""
    current = [plan for plan in plans if not plan.is_left_over]
    counts = Counter(plan.dialect for plan in current)
    usual = {
        name: median([plan.cost for plan in current if plan.dialect == name and plan.cost] or [1]) for name in counts
    }
    costs = [0 if plan.is_left_over else usual[plan.dialect] if plan.cost is None else plan.cost for plan in plans]
    totals = {
        name: sum(cost for plan, cost in zip(plans, costs, strict=True) if plan.dialect == name) for name in counts
    }
    return [
        cost / totals[plan.dialect] * counts[plan.dialect] / len(current) if cost else 0.0
        for plan, cost in zip(plans, costs, strict=True)
    ]
