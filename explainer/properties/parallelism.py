"""What kinds of parallelism a plan has, which operators share in it, and how each nickname is fetched."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects.vocabulary import Place
from explainer.ir import PARALLEL_ROUTES, Kind, Location, Operator, Route
from explainer.properties.placement import Placement
from explainer.properties.structure import Structure

if TYPE_CHECKING:
    from explainer.properties import Analysis


class Fetch(NamedTuple):
    ship: Operator
    has_queue_above: bool  # Every path from the root passes a queue between partitions.
    location: Location | None
    gathered: bool  # Its rows, and no others, go through one queue to the coordinator, so it runs on the partitions.

    @property
    def is_parallel(self) -> bool | None:
        """None unless its stream's partitions, or the lack of a table queue above it, settle the question."""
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


def parallel_routes(analysis: "Analysis", or_unknown: bool = False) -> set[Route]:
    """A side that is not shown counts where the route implies it."""
    implying = PARALLEL_ROUTES | ({Route.FROM_COLUMNS, Route.UNKNOWN} if or_unknown else set())
    routes = set()
    for _, exchange in analysis.exchanges:
        sides = (exchange.producers.many, exchange.consumers.many)
        if any(sides) or (None in sides and exchange.route in implying):
            routes.add(exchange.route)
    is_spread = any(stream.location is Location.MANY for stream in analysis.outputs.values())
    return routes | {Route.PROCESSES} if is_spread or (or_unknown and _may_write_anywhere(analysis)) else routes


def _may_write_anywhere(analysis: "Analysis") -> bool:
    """A collocated write needs no queue, so only its streams' partitions show that it is parallel."""
    writes = (analysis.outputs.get(operator.id) for operator in analysis.operators if operator.kind is Kind.WRITE)
    return (
        analysis.dialect.writes_without_gather
        and analysis.plan.partitioned_database is not False
        and any(output is None or output.location is None for output in writes)
    )


def runs_in_parallel(analysis: "Analysis") -> dict[int, bool | None]:
    """For each operator, whether several processes, partitions or agents run it, or call for its rows."""
    found: dict[int, bool | None] = {}
    unplaced = _may_write_anywhere(analysis)
    for operator in analysis.operators:
        placement = analysis.placements[operator.id]
        if placement.place is Place.STORAGE:
            found[operator.id] = found[analysis.parents[operator.id].id] if operator.id in analysis.parents else None
        elif placement.place is Place.MASTER:
            found[operator.id] = None if placement.columnar is not False or unplaced else False
        else:
            found[operator.id] = placement.place is Place.AGENTS or placement.many is not False
    return found
