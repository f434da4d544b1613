"""How each nickname is fetched: in parallel, or on one partition."""

from collections.abc import Mapping
from typing import NamedTuple

from explainer.plan import Location, Operator, Plan, Route, Stream


class Fetch(NamedTuple):
    ship: Operator
    covered: bool  # Every path from the root passes a queue between partitions.
    location: Location | None

    @property
    def is_parallel(self) -> bool | None:
        if self.location:
            return self.location is Location.MANY
        return None if self.covered else False


def uncovered_parents(plan: Plan) -> dict[int, Operator]:
    """The operators that the root reaches without crossing partitions, each with its parent on the way."""
    parents: dict[int, Operator] = {}
    pending = [plan.operators[plan.root]]
    while pending:
        operator = pending.pop()
        if operator.route not in (Route.PROCESSES, Route.UNKNOWN):
            reached = [id for id in dict.fromkeys(operator.input_ids) if id not in parents]
            parents.update(dict.fromkeys(reached, operator))
            pending.extend(plan.operators[id] for id in reached)
    return parents


def find_fetches(plan: Plan, uncovered: Mapping[int, Operator], outputs: Mapping[int, Stream]) -> list[Fetch]:
    return [
        Fetch(operator, id not in uncovered, outputs[id].location)
        for id, operator in plan.operators.items()
        if operator.ship and not operator.ship.sends
    ]
