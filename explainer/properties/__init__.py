"""Everything that can be derived about a plan, each fact holding, not holding or not shown."""

from functools import cached_property

from explainer.dialects import DIALECTS
from explainer.plan import PARALLEL_ROUTES, Kind, Location, Operator, Plan, Route
from explainer.properties.columns import Columns
from explainer.properties.costs import cost_shares, own_costs
from explainer.properties.distribution import distribute_operators
from explainer.properties.fetches import find_fetches, uncovered_parents
from explainer.properties.needs import unmet_needs
from explainer.properties.order import order_operators
from explainer.properties.placement import place_operators
from explainer.semantics import Gives, Needs, Semantics


class Analysis:
    """A plan with its properties. The mappings go by operator id."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.dialect = DIALECTS[plan.dialect]
        self.root = plan.operators[plan.root]
        self.bottom_up = plan.bottom_up()
        visits = [visit for visit in plan.walk() if not visit.repeat]
        self.operators = [visit.operator for visit in visits]
        # Each operator's first reader, so that following parents always ends at the root.
        self.parents = {visit.operator.id: visit.parent for visit in visits if visit.parent}
        top_down = self.bottom_up[::-1]
        self.outputs = {
            stream.source: stream
            for operator in self.bottom_up
            for stream in operator.inputs
            if isinstance(stream.source, int)
        }
        self.exchanges = [(operator, operator.exchange) for operator in self.operators if operator.exchange]
        self.placements = place_operators(plan, top_down, self.outputs)
        self.semantics = {operator.id: self._semantics(operator) for operator in top_down}
        predicates = (predicate for operator in top_down for predicate in operator.predicates)
        self.columns = Columns(predicates, self.dialect.unordered_columns)
        self.orders = order_operators(self.bottom_up, self.semantics, self.outputs, self.columns)
        self.unmet_needs = list(
            unmet_needs(plan, self.bottom_up, self.dialect, self.semantics, self.orders, self.columns)
        )
        self.distributions = distribute_operators(self.bottom_up, self.placements, self.outputs)
        self.uncovered = uncovered_parents(plan)
        self.fetches = find_fetches(plan, self.uncovered, self.outputs)
        self.own_costs = own_costs(self.bottom_up)
        self.shares = cost_shares(self.own_costs)

    def _semantics(self, operator: Operator) -> Semantics:
        semantics = self.dialect.semantics(operator)
        in_column_engine = self.placements[operator.id].columnar
        if in_column_engine and operator.group and not operator.group.scalar:
            return semantics._replace(needs=Needs.NOTHING, gives=Gives.UNKNOWN)  # It groups by hashing.
        return semantics

    def inputs(self, operator: Operator) -> list[Operator]:
        return [self.plan.operators[id] for id in operator.input_ids]

    @cached_property
    def leaves(self) -> dict[int, Operator]:
        """For each operator, where the chain of first inputs under it ends or forks."""
        ends: dict[int, Operator] = {}
        for operator in self.bottom_up:
            forks = operator.kind in (Kind.JOIN, Kind.UNION)
            is_end = forks or bool(operator.objects) or not operator.input_ids
            ends[operator.id] = operator if is_end else ends.get(operator.input_ids[0], operator)
        return ends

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
            if any(sides) or (None in sides and exchange.route in PARALLEL_ROUTES):
                return True
            if exchange.route is Route.UNKNOWN or (
                exchange.route is Route.FROM_COLUMNS and None in sides and self.plan.degree is None
            ):
                answer = None
        return answer
