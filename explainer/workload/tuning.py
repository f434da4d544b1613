"""The fixes of many plans as one list of actions, each with what it would save and what it costs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf

from explainer.advisor.catalog import Obstacle, fitted
from explainer.advisor.distribution import DistributionChange, DistributionDesign, ParallelStatement
from explainer.advisor.merging import merge
from explainer.advisor.selection import Demand, Selection, Upkeep, Verdict, changes
from explainer.advisor.traffic import Traffic
from explainer.advisor.upkeep import entry_fraction, other_writes
from explainer.dialects import DIALECTS
from explainer.ir import Catalog
from explainer.ir.actions import CollectStatistics, CreateIndex, Fix, Impact, MoveTable, Replicate, Stage
from explainer.wording.text import as_sentence
from explainer.workload.databases import Database, identify, titles
from explainer.workload.digest import Digest, Weights, weigh
from explainer.workload.drops import Drop, worth_dropping
from explainer.workload.tuned import COSTLY_FRACTION, Action, LeftOut, Price, ServedNote, Tuning, Unhelped, Writer


def tune(given: Sequence[Digest], budget: float = inf, drops: Mapping[str, Sequence[Drop]] | None = None) -> Tuning:
    """`budget` is the most bytes that new indexes may take in each database. `drops` is keyed by catalog."""
    positions = sorted(range(len(given)), key=lambda at: _name(given[at]))
    plans = [given[at] for at in positions]
    weights = weigh(plans)
    by_database: dict[Database, list[int]] = {}
    for at, database in enumerate(identify([plan.database for plan in plans])):
        if not plans[at].is_left_over:
            by_database.setdefault(database, []).append(at)
    actions, left_out, reasons = list[Action](), list[LeftOut](), dict[int, str]()
    traffic, in_words = dict[Database, Traffic](), list[tuple[DistributionChange, str]]()
    for database, own in by_database.items():
        tuner = _DatabaseTuner(database, {at: plans[at] for at in own}, weights, budget)
        actions += tuner.actions()
        left_out += tuner.left_out
        reasons |= tuner.reasons
        if design := tuner.design():
            actions += tuner.distribution_actions(design)
            traffic[database] = design.traffic()
            in_words += tuner.in_words
    undecided: list[Drop] = []
    for catalog, found in (drops or {}).items():
        if sharing := [database for database in by_database if database.catalog == catalog]:
            own_plans = (plans[at] for database in sharing for at in by_database[database])
            worth = worth_dropping(found, own_plans, [action.fix for action in actions if action.database in sharing])
            actions += [action for drop in worth if drop.is_advised for action in _dropping(drop, sharing[0])]
            undecided += [drop for drop in worth if not drop.is_advised]
    actions.sort(key=lambda action: ([*Impact].index(action.impact), action.fix.stage))
    served = {use.plan for action in actions if action.impact.is_safe for use in action.uses}
    moved = {use.plan for action in actions if action.change for use in action.uses}
    unhelped = [
        Unhelped(at, weight, reasons.get(at) or _reason(plans[at], at in moved))
        for at, weight in sorted(enumerate(weights.fractions), key=lambda pair: -pair[1])
        if at not in served and not plans[at].is_left_over and weight >= min(COSTLY_FRACTION, 0.99 / len(plans))
    ]
    touched = _workload_fraction([use for action in actions for use in action.uses], plans, weights.improvable)
    # An index can serve more of a plan than its note foresaw.
    touched = min(1.0, max(touched, sum(action.saves for action in actions)))
    left_out.sort(key=lambda item: -item.saves)
    return Tuning(
        plans,
        positions,
        weights,
        titles([*by_database]),
        actions,
        left_out,
        unhelped,
        touched,
        traffic,
        in_words,
        undecided,
    )


def _dropping(drop: Drop, database: Database) -> Iterator[Action]:
    fix = drop.fix
    for command in DIALECTS[database.dialect].spell(fix):
        yield Action(
            command.text, fix.impact, command.undo, (), 0, 0, None, False, database, fix, command, (), drop=drop
        )


def _name(plan: Digest) -> tuple[str, str, float, int]:
    return plan.file or "", "" if plan.file else plan.statement, 0 if plan.file else plan.cost or 0, plan.line


def _touched(use: ServedNote, plan: Digest) -> float:
    """The fraction of the plan's cost. A new key or a replica touches only its table queues."""
    if use.finding is None:
        return plan.dataflow.queue_cost_fraction if plan.dataflow else 0
    return 1 if use.finding.cost_share is None else use.finding.cost_share


def _workload_fraction(
    uses: Sequence[ServedNote], plans: Sequence[Digest] | Mapping[int, Digest], weights: Sequence[float]
) -> float:
    by_plan: dict[int, dict[int | None, float]] = {}
    for use in uses:
        parts, operator = by_plan.setdefault(use.plan, {}), use.finding.operator if use.finding else None
        parts[operator] = max(parts.get(operator, 0), _touched(use, plans[use.plan]))
    return min(1.0, sum(weights[at] * min(1.0, sum(parts.values())) for at, parts in by_plan.items()))


class _DatabaseTuner:
    """What one plan shows of a table holds for all the plans of its database."""

    def __init__(self, database: Database, plans: dict[int, Digest], weights: Weights, budget: float) -> None:
        self._database, self._plans, self._weights, self._budget = database, plans, weights.improvable, budget
        self._seconds = weights.total if weights.measure in ("seconds", "cpu_seconds") else 0
        self._catalog = Catalog(dict.fromkeys(entry for plan in plans.values() for entry in plan.catalog))
        uses = (ServedNote(at, finding) for at, plan in plans.items() for finding in plan.findings)
        self._uses = sorted(uses, key=lambda use: -self._weight(use))
        self._savings: dict[Fix, tuple[float, Price]] = {}
        self.left_out: list[LeftOut] = []
        self.in_words: list[tuple[DistributionChange, str]] = []
        self.reasons: dict[int, str] = {}  # Why a plan's fix was dropped.

    def _weight(self, use: ServedNote) -> float:
        return self._weights[use.plan] * _touched(use, self._plans[use.plan])

    def actions(self) -> Iterator[Action]:
        # Indexes, keys and replicas are chosen afresh for the whole workload.
        wanted = [
            (fix, use)
            for use in self._uses
            for fix in use.fixes
            if not isinstance(fix, CreateIndex | MoveTable | Replicate)
        ]
        wanted += self._chosen_indexes()
        weights: dict[Fix, float] = {}
        for fix, use in wanted:
            weights[fix] = weights.get(fix, 0) + self._weight(use)
        merged = merge(sorted(weights, key=lambda fix: -weights[fix]), self._catalog)
        if later := [(follow_up, use) for fix, use in wanted if (follow_up := _follow_up(merged[fix]))]:
            wanted += later
            merged = merge(sorted((fix for fix, _ in wanted), key=lambda fix: -weights.get(fix, 0)), self._catalog)
        served: dict[Fix, dict[ServedNote, None]] = {}
        parts: dict[Fix, dict[Fix, tuple[float, Price]]] = {}
        for fix, use in wanted:
            if isinstance(result := merged[fix], Obstacle):
                self.reasons.setdefault(use.plan, f"{use.message}; but {result.reason}.")
            else:
                served.setdefault(result, {})[use] = None
                parts.setdefault(result, {}).update({fix: self._savings[fix]} if fix in self._savings else {})
        each = (
            self._actions_for(fix, sorted(uses, key=lambda use: -self._weight(use)), [*parts[fix].values()])
            for fix, uses in served.items()
        )
        for own in sorted(filter(None, each), key=lambda own: (-own[0].saves, -own[0].share, own[0].command)):
            yield from own

    def design(self) -> DistributionDesign | None:
        statements = [
            ParallelStatement(at, plan.dataflow, plan.executions or 1, self._weights[at])
            for at, plan in self._plans.items()
            if plan.dataflow
        ]
        has_replicas = DIALECTS[self._database.dialect].has_replicas
        return DistributionDesign(statements, self._catalog, has_replicas) if statements else None

    def distribution_actions(self, design: DistributionDesign) -> Iterator[Action]:
        for change in sorted(design.changes(), key=lambda change: -change.saves):
            result, uses = fitted(change.fix, self._catalog), [ServedNote(at, None) for at in change.plans]
            actions = (
                []
                if isinstance(result, Obstacle)
                else self._actions_for(result, uses, [(change.saves, Price(change.bytes))])
            )
            if not actions:
                self.in_words.append((change, result.reason if isinstance(result, Obstacle) else ""))
            yield from (action._replace(change=change) for action in actions)

    def _actions_for(self, fix: Fix, uses: list[ServedNote], savings: list[tuple[float, Price]]) -> list[Action]:
        """Of a fix with several commands, the first has the saving and the price, so that they add up."""
        files = tuple(dict.fromkeys(file for use in uses if (file := self._plans[use.plan].file)))
        workload_fraction, waits = _workload_fraction(uses, self._plans, self._weights), fix.stage is Stage.LATER
        price = max((price for _, price in savings), key=lambda price: price.bytes or 0, default=None)
        saves = max(0.0, sum(saves for saves, _ in savings) - price.upkeep) if price else 0
        actions = [
            Action(
                command.text,
                fix.impact,
                command.undo,
                files,
                workload_fraction,
                0,
                None,
                waits,
                self._database,
                fix,
                command,
                (*uses,),
            )
            for command in DIALECTS[self._database.dialect].spell(fix)
        ]
        return [action._replace(saves=saves, price=price) for action in actions[:1]] + actions[1:]

    def _chosen_indexes(self) -> Iterator[tuple[Fix, ServedNote]]:
        demands = self._demands()
        writes = self._writes(demands)
        upkeep = (item for own in writes.values() for _, item in own)
        selection = Selection([*demands], upkeep, self._catalog, self._budget)
        for candidate in selection.candidates:
            index = candidate.index or candidate.whole
            writers = (
                Writer(at, write.kind, write.rows * (1 if at is None else self._plans[at].executions))
                for at, (write, _) in writes.get(str(index.table), ())
                if changes(write.columns, index)
            )
            is_counted = self._catalog.table(index.table).activity is not None
            price = Price(selection.sizes.of(index), selection.upkeep(index), tuple(writers), is_counted)
            if candidate.index:
                self._savings[index] = candidate.saves, price
                yield from ((index, demands[demand]) for demand in candidate.used_by)
            elif candidate.verdict is not Verdict.NEEDLESS:
                uses = [demands[demand] for demand in candidate.wanted_by]
                wanting = tuple(dict.fromkeys(use.plan for use in uses))
                self.left_out.append(LeftOut(index, self._database, candidate.verdict, candidate.saves, price, wanting))
                self.reasons |= {use.plan: f"{use.message}; but an index for it is not advised." for use in uses}
        for demand, use in demands.items():
            if not selection.used_by(demand):
                # It exists or is refused by what another plan shows, and `actions` learns why.
                merged = merge(demand.wanted, self._catalog)
                yield from ((index, use) for index in demand.wanted if isinstance(merged[index], Obstacle))

    def _writes(self, demands: Iterable[Demand]) -> dict[str, list[tuple[int | None, Upkeep]]]:
        """By table, each with its plan."""
        writes: dict[str, list[tuple[int | None, Upkeep]]] = {}
        for at, plan in sorted(self._plans.items(), key=lambda pair: -self._weights[pair[0]]):
            for write in plan.writes:
                writes.setdefault(write.table, []).append((at, Upkeep(write, self._weights[at] * write.cost_fraction)))
        wanting: dict[str, list[Demand]] = {}
        for demand in demands:
            for name in {str(index.table) for index in demand.wanted}:
                wanting.setdefault(name, []).append(demand)
        for name, table in self._catalog.tables.items():
            if table.activity and name in wanting:
                known = writes.setdefault(name, [])
                own = [(upkeep, self._plans[at].executions) for at, upkeep in known if at is not None]
                fraction = entry_fraction(table, wanting[name], self._seconds)
                known += [(None, upkeep) for upkeep in other_writes(table, own, fraction, self._catalog)]
        return writes

    def _demands(self) -> dict[Demand, ServedNote]:
        """Only what a note calls for, so that the settings and a guideline that forces the plan are respected."""
        demands: dict[Demand, ServedNote] = {}
        noted = {(use.plan, fix): use for use in reversed(self._uses) for fix in use.fixes}
        for at, plan in sorted(self._plans.items(), key=lambda pair: -self._weights[pair[0]]):
            for advice in plan.advice:
                if wanted := [index for scan in advice.scans for index in scan.indexes if (at, index) in noted]:
                    fraction = 1 / len(plan.advice) if advice.saves is None else advice.block.cost_fraction or 0
                    demand = Demand(
                        advice.block, wanted, self._weights[at] * fraction, plan.executions, advice.existing
                    )
                    demands[demand] = noted[at, wanted[0]]
        return demands


def _follow_up(fix: Fix | Obstacle) -> Fix | None:
    if isinstance(fix, Obstacle) or fix.stage is not Stage.REORGANIZE or not fix.impact.is_safe or not fix.table:
        return None
    return CollectStatistics(fix.table, after_reorganizing=True)


def _reason(plan: Digest, is_moved: bool) -> str:
    if is_moved:
        return "only a new distribution key or a replica helps it, and these block the table for a while."
    top = next((finding for finding in plan.findings if not finding.unverified), None)
    if not top:
        return plan.cause or "its text does not show where the cost goes."
    if any(isinstance(fix, MoveTable | Replicate) for fix in top.fixes):
        return f"{top.message}; but the workload as a whole is better off without that change."
    return f"{top.message}." if top.fixes else f"{top.message}. {as_sentence(top.advice)}"
