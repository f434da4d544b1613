"""The fixes of many plans as one list of actions, each with its share of the workload."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from statistics import median
from typing import NamedTuple

from explainer.dialects import DIALECTS
from explainer.findings import Finding, Level
from explainer.ir import Catalog, CatalogEntry, Metrics
from explainer.ir.actions import CollectStatistics, Command, Fix, Impact, Stage
from explainer.wording.costs import cost_sentence, why_it_costs
from explainer.workload import CheckedPlan
from explainer.workload.databases import Database, identify, titles
from explainer.workload.merging import merge

_COSTLY_SHARE = 0.03
_CAPTURED = re.compile(r"q\d{4,}(-\d+)?")
MEASURES = ("seconds", "cpu_seconds", "rows_read", "executions")


class Digest(NamedTuple):
    """What tuning keeps of a plan, so that a thousand need not stay in memory."""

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
    statement: str  # Its start, where the file is named by a checksum.

    @property
    def dialect(self) -> str:
        return self.database.dialect


class Use(NamedTuple):
    plan: int  # Its position in the workload.
    finding: Finding


class Action(NamedTuple):
    command: str  # Without a terminator.
    impact: Impact
    undo: str | None
    files: tuple[str, ...]  # Of the plans that it serves, the weightiest first.
    share: float  # Of the workload, from 0 to 1.
    waits: bool  # For an in-place REORG before it, which goes on in the background.
    database: Database
    fix: Fix
    spelling: Command
    uses: tuple[Use, ...]

    @property
    def dialect(self) -> str:
        return self.database.dialect


class Unhelped(NamedTuple):
    plan: int
    share: float
    reason: str


class Tuning(NamedTuple):
    plans: Sequence[Digest]
    actions: list[Action]  # In running order.
    unhelped: list[Unhelped]  # The costliest first.
    share: float  # That the actions touch together.
    measure: str  # The field of the metrics that the plans are weighed by. Empty for their estimated cost.
    total: float  # Of that.
    databases: dict[Database, str]  # With their titles.

    @property
    def ranked(self) -> list[list[Action]]:
        """The commands of each fix, the fix of the largest share first."""
        by_fix: dict[tuple[Database, Fix], list[Action]] = {}
        for action in sorted(self.actions, key=lambda action: -action.share):
            by_fix.setdefault((action.database, action.fix), []).append(action)
        return list(by_fix.values())

    @property
    def failing(self) -> list[int]:
        return [at for at, plan in enumerate(self.plans) if any(item.level is not Level.NOTE for item in plan.findings)]


def digest(checked: CheckedPlan) -> Digest:
    analysis, findings = checked.analysis, checked.findings
    known = analysis.catalog
    catalog = (*known.tables.values(), *known.indexes.values())
    cause = (
        ""
        if any(not finding.unverified for finding in findings)
        else " ".join(why_it_costs(analysis)) or cost_sentence(analysis)
    )
    plan = checked.plan
    statement = checked.statement(70) if _CAPTURED.fullmatch(PurePath(checked.file or "").stem) else ""
    cost, is_doubtful = analysis.run_cost, bool(plan.caveats)
    database = Database(plan.dialect, plan.database, checked.catalog_file)
    return Digest(
        checked.file,
        plan.line,
        database,
        plan.is_left_over,
        cost,
        findings,
        catalog,
        cause,
        is_doubtful,
        plan.metrics,
        statement,
    )


def tune(plans: Sequence[Digest]) -> Tuning:
    measure, amounts = _measured(plans)
    total = sum(amounts)
    weights = [amount / total for amount in amounts] if measure else _weights(plans)
    actions, refusals = list[Action](), dict[int, str]()
    by_database: dict[Database, list[int]] = {}
    for at, database in enumerate(identify([plan.database for plan in plans])):
        if not plans[at].is_left_over:
            by_database.setdefault(database, []).append(at)
    for database, positions in by_database.items():
        actions += _actions(plans, database, positions, weights, refusals)
    actions.sort(key=lambda action: ([*Impact].index(action.impact), action.fix.stage, -action.share))
    served = {use.plan for action in actions if action.impact.is_safe for use in action.uses}
    unhelped = [
        Unhelped(at, weight, refusals.get(at) or _reason(plans[at]))
        for at, weight in enumerate(weights)
        if at not in served and not plans[at].is_left_over and weight >= min(_COSTLY_SHARE, 0.99 / len(plans))
    ]
    touched = _share([use for action in actions for use in action.uses], weights)
    unhelped.sort(key=lambda item: -item.share)
    return Tuning(plans, actions, unhelped, touched, measure, total, titles([*by_database]))


def _measured(plans: Sequence[Digest]) -> tuple[str, list[float]]:
    """By the best figure that there is. The times are all zero where the database does not collect them."""
    sharing = Counter(plan.metrics for plan in plans)
    for measure in MEASURES:
        amounts = [measured(plan.metrics, measure, plan.cost) / sharing[plan.metrics] for plan in plans]
        if any(amounts):
            return measure, amounts
    return "", []


def measured(metrics: Metrics | None, measure: str, cost: float | None) -> float:
    return float(getattr(metrics, measure, None) or 0) * ((cost or 0) if measure == "executions" else 1)


def _weights(plans: Sequence[Digest]) -> list[float]:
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


def _touched(use: Use) -> float:
    return 1 if use.finding.cost_share is None else use.finding.cost_share


def _share(uses: Sequence[Use], weights: Sequence[float]) -> float:
    by_plan: dict[int, dict[int, float]] = {}
    for use in uses:
        parts = by_plan.setdefault(use.plan, {})
        parts[use.finding.operator] = max(parts.get(use.finding.operator, 0), _touched(use))
    return min(1.0, sum(weights[at] * min(1.0, sum(parts.values())) for at, parts in by_plan.items()))


def _actions(
    plans: Sequence[Digest],
    database: Database,
    positions: list[int],
    weights: Sequence[float],
    refusals: dict[int, str],
) -> Iterator[Action]:
    """What one plan shows of a table holds for all. `refusals` gets the reasons why a plan's fix was dropped."""
    own = [(at, plans[at]) for at in positions]
    catalog = Catalog(dict.fromkeys(entry for _, plan in own for entry in plan.catalog))
    uses = (Use(at, finding) for at, plan in own for finding in plan.findings)
    wanted = [
        (fix, use)
        for use in sorted(uses, key=lambda use: -weights[use.plan] * _touched(use))
        for fix in use.finding.fixes
    ]
    shares: dict[Fix, float] = {}
    for fix, use in wanted:
        shares[fix] = shares.get(fix, 0) + weights[use.plan] * _touched(use)
    merged = merge(sorted(shares, key=lambda fix: -shares[fix]), catalog)
    wanted += [(later, use) for fix, use in wanted if (later := _follow_up(merged[fix]))]
    merged = merge(sorted((fix for fix, _ in wanted), key=lambda fix: -shares.get(fix, 0)), catalog)
    served: dict[Fix, dict[Use, None]] = {}
    for fix, use in wanted:
        if isinstance(result := merged[fix], str):
            refusals.setdefault(use.plan, f"{use.finding.message}; but {result}.")
        else:
            served.setdefault(result, {})[use] = None
    for fix, users in served.items():
        files = tuple(dict.fromkeys(file for use in users if (file := plans[use.plan].file)))
        share, waits = _share([*users], weights), fix.stage is Stage.LATER
        for spelt in DIALECTS[database.dialect].spell(fix):
            yield Action(spelt.text, fix.impact, spelt.undo, files, share, waits, database, fix, spelt, (*users,))


def _follow_up(fix: Fix | str) -> Fix | None:
    if isinstance(fix, str) or fix.stage is not Stage.REORGANIZE or not fix.impact.is_safe or not fix.table:
        return None
    return CollectStatistics(fix.table, after_reorganizing=True)


def _reason(plan: Digest) -> str:
    top = next((finding for finding in plan.findings if not finding.unverified), None)
    if not top:
        return plan.cause or "its text does not show where the cost goes."
    return f"{top.message}." if top.fixes else f"{top.message}. {top.advice[:1].upper()}{top.advice[1:]}."
