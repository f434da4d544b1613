"""How each nickname is fetched: in parallel, or on one partition."""

from collections.abc import Mapping
from typing import NamedTuple

from explainer.dialects.vocabulary import Place
from explainer.ir import Location, Operator, Route
from explainer.properties.placement import Placement
from explainer.properties.structure import Structure


class Fetch(NamedTuple):
    ship: Operator
    has_queue_above: bool  # Every path from the root passes a queue between partitions.
    location: Location | None
    gathered: bool  # Its rows, and no others, go through one queue to the coordinator, so it runs on the partitions.

    @property
    def is_parallel(self) -> bool | None:
        """As far as its stream's place, or the lack of a queue, proves."""
        if self.location:
            return self.location is Location.MANY
        return None if self.has_queue_above else False


def paths_without_queue(structure: Structure) -> dict[int, Operator]:
    """The operators that the root reaches without crossing partitions, each with its parent on the way."""
    parents: dict[int, Operator] = {}
    pending = [structure.root]
    while pending:
        operator = pending.pop()
        if operator.route not in (Route.PROCESSES, Route.UNKNOWN):
            reached = [id for id in dict.fromkeys(operator.input_ids) if id not in parents]
            parents.update(dict.fromkeys(reached, operator))
            pending.extend(structure.plan.operators[id] for id in reached)
    return parents


def find_fetches(
    structure: Structure, without_queue: Mapping[int, Operator], placements: Mapping[int, Placement]
) -> list[Fetch]:
    def is_gathered(ship: Operator) -> bool:
        queue = structure.plan.operators[placements[ship.id].fragment]
        to_coordinator = queue.route is Route.PROCESSES and placements[queue.id].place is Place.MASTER
        return to_coordinator and structure.leaves[queue.id] is structure.leaves[ship.id]

    return [
        Fetch(operator, id not in without_queue, structure.outputs[id].location, is_gathered(operator))
        for id, operator in structure.plan.operators.items()
        if operator.ship and not operator.ship.sends and id in structure.outputs
    ]
