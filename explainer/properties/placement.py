"""Where each operator runs. Placement flows down from the root."""

from typing import NamedTuple

from explainer.dialects.vocabulary import Dialect, Place
from explainer.ir import Kind, Location, Operator, Plan, Route
from explainer.properties.structure import Structure

_TO_WORKERS = (Route.PROCESSES, Route.ROUND_TRIP, Route.UNKNOWN)


class Placement(NamedTuple):
    place: Place
    processes: int | None
    many: bool | None  # Whether the rows are spread over several workers.
    fragment: int  # The id of the boundary above the operator's processes, or the root's.
    under_storage_access: bool = False
    columnar: bool | None = False  # None under a queue of an unknown kind.
    repeated: bool = False  # On the inner side of a nested-loop join, or in a predicate's subquery.


def place_operators(structure: Structure, dialect: Dialect) -> dict[int, Placement]:
    root = structure.root
    placements: dict[int, Placement] = {}
    inherited = {root.id: Placement(Place.MASTER, 1, False, root.id)}
    partitions: dict[int, int | None] = {}
    may_write_anywhere = dialect.writes_without_gather and any(
        operator.route is Route.PROCESSES for operator in structure.operators
    )
    for operator in reversed(structure.bottom_up):
        placement = inherited[operator.id]
        output = structure.outputs.get(operator.id)
        if operator.kind is Kind.STORAGE_ACCESS:
            processes = partitions.get(operator.id)
            placement = Placement(Place.STORAGE, processes, None, operator.id, True, repeated=placement.repeated)
        elif output and output.location:
            placement = _as_stated(placement, output.location)
        elif operator.kind is Kind.WRITE and placement.place is Place.MASTER and may_write_anywhere:
            placement = placement._replace(place=Place.WORKERS, processes=None, many=None, fragment=operator.id)
        placements[operator.id] = placement
        below = _below(operator, placement, structure.plan)
        repeated = repeated_inputs(operator, dialect)
        for id in operator.input_ids:
            inherited.setdefault(id, below._replace(repeated=True) if id in repeated else below)
            if operator.exchange and operator.route is Route.FAN_IN:
                partitions[id] = operator.exchange.producers.processes
    return placements


def repeated_inputs(operator: Operator, dialect: Dialect) -> list[int]:
    """The inputs that can run once for each row of the first: a nested loop's inner side, and subqueries."""
    ids = operator.input_ids
    if operator.kind in (Kind.SCAN, Kind.FETCH, Kind.ROW_BY_ROW):
        return ids if operator.kind is Kind.SCAN and operator.objects else ids[1:]
    if operator.join:
        semantics = dialect.lookup(operator.name)
        return ids[1:] if semantics.repeats_inner else []
    return []


def _as_stated(placement: Placement, location: Location) -> Placement:
    if location is Location.MANY:
        return placement._replace(place=Place.WORKERS, processes=None, many=True)
    if placement.place is Place.AGENTS:
        return placement
    place = Place.MASTER if location is Location.COORDINATOR else Place.WORKERS
    return placement._replace(place=place, processes=1, many=False)


def _below(operator: Operator, placement: Placement, plan: Plan) -> Placement:
    if not operator.exchange:
        return placement
    route, producers = operator.exchange.route, operator.exchange.producers
    if route is Route.UNKNOWN:
        placement = placement._replace(columnar=None)
        # Without partitions, it can only lead to agents or to the other engine.
        if plan.partitioned_database is False:
            return placement._replace(place=Place.AGENTS if (plan.degree or 1) > 1 else placement.place, processes=None)
    if route in _TO_WORKERS:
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
