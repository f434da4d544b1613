"""How each operator's rows are spread over its processes."""

from collections.abc import Mapping
from typing import NamedTuple

from explainer.plan import JoinType, Kind, Operator, Partitioning, Route, Scheme, Stream
from explainer.properties.placement import Placement

_MOVING = (Route.PROCESSES, Route.FAN_IN, Route.UNKNOWN)


class Distribution(NamedTuple):
    partitioning: Partitioning
    source: int  # The operator that dealt the rows, or where the text states how they lie.
    stated: bool = False  # Only what the text states can prove a fault; the rest is inferred.

    @property
    def scheme(self) -> Scheme:
        return self.partitioning.scheme


def distribute_operators(
    bottom_up: list[Operator], placements: Mapping[int, Placement], outputs: Mapping[int, Stream]
) -> dict[int, Distribution]:
    arriving = _as_they_arrive(bottom_up)
    distributions: dict[int, Distribution] = {}
    for operator in bottom_up:
        unknown = Distribution(Partitioning(), operator.id)
        inputs = [distributions.get(id, unknown) for id in operator.input_ids]
        distribution = _derive(operator, inputs) or unknown
        output = outputs.get(operator.id)
        if placements[operator.id].many is False:
            distribution = Distribution(Partitioning(Scheme.SINGLE), distribution.source, True)
        elif output and output.location and operator.route not in _MOVING:
            distribution = _as_stated(distribution, output)
        if distribution.scheme in (Scheme.UNKNOWN, Scheme.SINGLE) and placements[operator.id].many is not False:
            distribution = Distribution(arriving.get(operator.id, Partitioning()), distribution.source)
        distributions[operator.id] = distribution
    return distributions


def _as_they_arrive(bottom_up: list[Operator]) -> dict[int, Partitioning]:
    """An exchange says how its producers' rows already lie, which holds down to the first fork."""
    arriving: dict[int, Partitioning] = {}
    for operator in reversed(bottom_up):
        if len(operator.input_ids) == 1:
            if operator.exchange and operator.route in _MOVING:
                arriving[operator.input_ids[0]] = operator.exchange.producers.partitioning
            elif operator.id in arriving:
                arriving[operator.input_ids[0]] = arriving[operator.id]
    return arriving


def _as_stated(derived: Distribution, output: Stream) -> Distribution:
    """Db2 states a key on each stream, but never that the rows are copies."""
    if output.partitioning and not derived.scheme.copies:
        return Distribution(output.partitioning, derived.source, True)
    return derived._replace(stated=False)


def _derive(operator: Operator, inputs: list[Distribution]) -> Distribution | None:
    if operator.exchange and operator.route in _MOVING:
        return Distribution(operator.exchange.consumers.partitioning, operator.id, True)
    if operator.kind is Kind.STORAGE_ACCESS:
        return None
    if operator.join and len(inputs) >= 2:
        left, right = inputs[:2]
        if operator.join.type is JoinType.FULL:
            return None
        follows_right = (left.scheme.copies and not right.scheme.copies) or operator.join.type.kept_sides == (1,)
        return (right if follows_right else left)._replace(stated=False)
    if len(inputs) == 1:
        return inputs[0]._replace(stated=False) if operator.kind is Kind.OTHER else inputs[0]
    return None
