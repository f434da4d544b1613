"""Everything that can be derived about a plan. A property is true, false, or None if the text does not show it."""

from functools import cached_property
from typing import TYPE_CHECKING

from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import OutputOrder, Place, RequiredOrder, Semantics
from explainer.ir import PARALLEL_ROUTES, Catalog, Kind, Location, Operator, Plan, Route
from explainer.properties.accesses import (
    Access,
    count_partitions,
    facts_of_scans,
    find_accesses,
    volatile_behind_indexes,
)
from explainer.properties.columns import Columns, statement_of
from explainer.properties.costs import (
    Costs,
    allot_costs,
    count_runs,
    find_correlated,
    find_stored,
    repeats,
    under_row_limits,
)
from explainer.properties.cross_products import join_predicates
from explainer.properties.distribution import Distribution, distribute_operators
from explainer.properties.distribution_checks import UnmetDistribution, unmet_distributions
from explainer.properties.interruption import Interruption, interrupted_join
from explainer.properties.order import Order, order_operators
from explainer.properties.order_checks import UnmetOrder, unmet_orders
from explainer.properties.parallelism import Fetch, find_fetches, paths_without_queue
from explainer.properties.placement import place_operators
from explainer.properties.required_order import result_is_ordered
from explainer.properties.row_limits import RowLimits, find_row_limits
from explainer.properties.structure import Structure
from explainer.properties.subtotals import with_subtotals
from explainer.properties.work import TableUse, Work, find_table_uses, work_of
from explainer.sql.statement import Statement, read_statement

if TYPE_CHECKING:
    from explainer.properties.equalities import Equalities
    from explainer.properties.possibilities import Possibilities


class Analysis:
    """A plan with its properties, each derived when it is first asked for. Mappings are keyed by operator id."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.dialect = DIALECTS[plan.dialect]
        self.structure = structure = Structure(plan)
        self.root = structure.root
        self.operators = structure.operators
        self.bottom_up = structure.bottom_up
        self.parents = structure.parents
        self.outputs = structure.outputs
        self.exchanges = [(operator, operator.exchange) for operator in self.operators if operator.exchange]
        self.placements = place_operators(structure, self.dialect)
        self.semantics = {operator.id: self._semantics(operator) for operator in self.operators}
        self.semantics |= with_subtotals(structure, self.dialect, self.semantics)

    def _semantics(self, operator: Operator) -> Semantics:
        semantics = self.dialect.semantics(operator)
        in_column_engine = self.placements[operator.id].columnar
        if in_column_engine and operator.group and not operator.group.scalar:  # It groups by hashing.
            return semantics._replace(required_order=RequiredOrder.NOTHING, output_order=OutputOrder.UNKNOWN)
        return semantics

    def inputs(self, operator: Operator) -> list[Operator]:
        return self.structure.inputs(operator)

    @property
    def leaves(self) -> dict[int, Operator]:
        return self.structure.leaves

    @cached_property
    def is_fully_described(self) -> bool:
        return all(operator.described for operator in self.operators)

    @cached_property
    def under_group(self) -> set[int]:
        return self.structure.above(Kind.GROUP)

    @cached_property
    def statement(self) -> Statement:
        return statement_of(self.plan)

    @cached_property
    def as_written(self) -> Statement:
        """The original statement, since the optimized one no longer shows a row limit or a NOT IN."""
        return read_statement(self.plan.statement)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog((*self.plan.catalog, *facts_of_scans(self.operators), *volatile_behind_indexes(self)))

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.plan, self.structure, self.dialect, self.statement)

    @cached_property
    def equalities(self) -> "Equalities":
        from explainer.properties.equalities import Equalities

        return Equalities(self.structure, self.semantics, self.columns, self.statement)

    @cached_property
    def possibilities(self) -> "Possibilities":
        from explainer.properties.possibilities import Possibilities

        return Possibilities(
            self.structure, self.dialect, self.semantics, self.placements, self.columns, self.equalities
        )

    @cached_property
    def orders(self) -> dict[int, Order]:
        return order_operators(self.structure, self.semantics, self.catalog.indexes)

    @cached_property
    def result_is_ordered(self) -> bool | None:
        return result_is_ordered(self.structure, self.statement)

    @property
    def requires_order(self) -> bool:
        required = (semantics.required_order for semantics in self.semantics.values())
        return bool(self.result_is_ordered) or any(order is not RequiredOrder.NOTHING for order in required)

    @cached_property
    def unmet_orders(self) -> list[UnmetOrder]:
        return list(unmet_orders(self))

    @cached_property
    def distributions(self) -> dict[int, Distribution]:
        return distribute_operators(self.structure, self.semantics, self.placements)

    @cached_property
    def unmet_distributions(self) -> dict[int, UnmetDistribution]:
        return {unmet.operator.id: unmet for unmet in unmet_distributions(self)}

    @cached_property
    def paths_without_queue(self) -> dict[int, Operator]:
        return paths_without_queue(self.structure)

    @cached_property
    def fetches(self) -> list[Fetch]:
        return find_fetches(self.structure, self.paths_without_queue, self.placements)

    @cached_property
    def repeats(self) -> dict[tuple[int, int], float | None]:
        return repeats(self.structure, self.dialect)

    @cached_property
    def stored(self) -> set[int]:
        may_refill = self.repeats and any(operator.kind in (Kind.SORT, Kind.TEMP) for operator in self.operators)
        correlated = find_correlated(self.structure, self.columns) if may_refill else ()
        return find_stored(self.structure, self.semantics, correlated)

    @cached_property
    def runs(self) -> dict[int, float | None]:
        return count_runs(self.structure, self.stored, self.repeats)

    @cached_property
    def costs(self) -> Costs:
        costs = allot_costs(self.structure, self.stored, self.repeats)
        return under_row_limits(costs, self.structure, self.row_limits.work) if self._costs_ignore_limit else costs

    @cached_property
    def row_limits(self) -> RowLimits:
        return find_row_limits(self)

    @property
    def _costs_ignore_limit(self) -> bool:
        return bool(self.row_limits.work) and not self.row_limits.is_priced

    @cached_property
    def run_cost(self) -> float | None:
        """The total cost, reduced where a row limit stops the statement early. Plans are ranked by this."""
        if self.total_cost is None or not self._costs_ignore_limit or not self.costs.own:
            return self.total_cost
        return min(self.total_cost, max(sum(self.costs.own.values()), self.root.first_row_cost or 0))

    @property
    def total_cost(self) -> float | None:
        """A graph copied without its head has no cost at the root."""
        costs = (operator.cost.value for operator in (self.root, *self.inputs(self.root)))
        return next((cost for cost in costs if cost is not None), None)

    @property
    def cost_fractions(self) -> dict[int, float]:
        """The fraction of the plan's cost that is spent in each operator itself. Empty if the text shows no costs."""
        return self.costs.fractions

    @cached_property
    def accesses(self) -> dict[int, Access]:
        return find_accesses(self)

    @cached_property
    def work(self) -> dict[int, Work]:
        return {id: work_of(self, access) for id, access in self.accesses.items()}

    @cached_property
    def table_uses(self) -> list[TableUse]:
        return find_table_uses(self)

    @cached_property
    def use_at(self) -> dict[int, TableUse]:
        """By the id of each scan and fetch."""
        return {access.operator.id: use for use in self.table_uses for access in use.accesses}

    @cached_property
    def interruption(self) -> Interruption | None:
        return interrupted_join(self)

    @cached_property
    def written_objects(self) -> frozenset[str]:
        return frozenset(str(item) for op in self.operators if op.kind is Kind.WRITE for item in op.objects)

    @cached_property
    def join_predicates(self) -> dict[int, bool]:
        return join_predicates(self)

    @cached_property
    def partition_count(self) -> int | None:
        return count_partitions(self) if self.dialect.rows_per_partition else None

    def is_per_partition(self, operator: Operator) -> bool:
        """Whether its figures are averages for one of several database partitions."""
        placement = self.placements[operator.id]
        return self.dialect.rows_per_partition and placement.place is Place.WORKERS and placement.many is not False

    def partitions_of(self, operator: Operator) -> int:
        """How many times its printed rows occur."""
        return (self.is_per_partition(operator) and self.partition_count) or 1

    def in_all(self, operator: Operator, rows: float | None) -> float | None:
        """Scale a figure for one run on one partition up to all the runs and partitions that the text shows."""
        return None if rows is None else rows * (self.runs[operator.id] or 1) * self.partitions_of(operator)

    def rows_out(self, operator: Operator) -> float:
        """Its estimated cardinality over all runs and partitions, reduced where a row limit stops it early."""
        return (self.in_all(operator, operator.rows.value) or 0) * self.row_limits.output.get(operator.id, 1)

    @cached_property
    def fragments(self) -> dict[int, list[Operator]]:
        """The operators of each process fragment, by the id of its boundary, from the top down."""
        members: dict[int, list[Operator]] = {}
        for operator in self.operators:
            members.setdefault(self.placements[operator.id].fragment, []).append(operator)
        return members

    @cached_property
    def crossings(self) -> list[Operator]:
        """The exchanges between processes or partitions."""
        return [operator for operator, _ in self.exchanges if operator.route is Route.PROCESSES]

    @cached_property
    def is_parallel(self) -> bool | None:
        """Whether the plan has parallelism of any kind."""
        if (self.plan.degree or 1) > 1 or any(s.location is Location.MANY for s in self.outputs.values()):
            return True
        answer: bool | None = False
        for _, exchange in self.exchanges:
            sides = (exchange.producers.many, exchange.consumers.many)
            if any(sides) or (None in sides and exchange.route in {*PARALLEL_ROUTES, Route.ROUND_TRIP}):
                return True
            if exchange.route is Route.UNKNOWN or (
                exchange.route is Route.FROM_COLUMNS and None in sides and self.plan.degree is None
            ):
                answer = None
        return answer
