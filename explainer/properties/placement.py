"""Where each operator runs. Placement flows down from the root."""

from collections.abc import Mapping
from typing import NamedTuple

from explainer.plan import Kind, Location, Operator, Plan, Route, Stream
from explainer.semantics import Place


class Placement(NamedTuple):
    place: Place
    processes: int | None
    many: bool | None  # Whether the rows are spread over several workers.
    fragment: int  # The id of the boundary above the operator's processes, or the root's.
    under_storage_access: bool = False
    columnar: bool = False


def place_operators(plan: Plan, top_down: list[Operator], outputs: Mapping[int, Stream]) -> dict[int, Placement]:
    placements: dict[int, Placement] = {}
    inherited = {plan.root: Placement(Place.MASTER, 1, False, plan.root)}
    partitions: dict[int, int | None] = {}
    for operator in top_down:
        placement = inherited[operator.id]
        if operator.kind is Kind.STORAGE_ACCESS:
            placement = Placement(Place.STORAGE, partitions.get(operator.id), None, operator.id, True)
        elif output := outputs.get(operator.id):
            placement = _as_stated(placement, output.location)
        placements[operator.id] = placement
        below = _below(operator, placement)
        for id in operator.input_ids:
            inherited.setdefault(id, below)
            if operator.exchange and operator.route is Route.FAN_IN:
                partitions[id] = operator.exchange.producers.processes
    return placements


def _as_stated(placement: Placement, location: Location | None) -> Placement:
    if location is Location.MANY:
        return placement._replace(place=Place.WORKERS, processes=None, many=True)
    if location is None or placement.place is Place.AGENTS:
        return placement
    place = Place.MASTER if location is Location.COORDINATOR else Place.WORKERS
    return placement._replace(place=place, processes=1, many=False)


def _below(operator: Operator, placement: Placement) -> Placement:
    if not operator.exchange:
        return placement
    route, producers = operator.exchange.route, operator.exchange.producers
    if route in (Route.PROCESSES, Route.UNKNOWN):
        return placement._replace(
            place=Place.WORKERS, processes=producers.processes, many=producers.many, fragment=operator.id
        )
    if route in (Route.FROM_COLUMNS, Route.TO_COLUMNS):
        placement = placement._replace(columnar=route is Route.FROM_COLUMNS)
    if route is Route.AGENTS or (route is Route.FROM_COLUMNS and producers.many):
        placement = placement._replace(fragment=operator.id)
        if placement.place is Place.MASTER:
            return placement._replace(place=Place.AGENTS, processes=producers.processes)
    return placement
