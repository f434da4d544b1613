"""How each operator's rows are distributed over its processes. Distribution flows up from the exchanges."""

from collections.abc import Mapping
from enum import IntEnum, auto
from typing import NamedTuple

from explainer.dialects.vocabulary import RequiredDistribution, Semantics
from explainer.ir import JoinType, Kind, Operator, Partitioning, Route, Scheme, Skew, Stream
from explainer.properties.placement import Placement
from explainer.properties.structure import Structure

_MOVING = (Route.PROCESSES, Route.FAN_IN, Route.UNKNOWN)


class Evidence(IntEnum):
    GUESSED = auto()  # Good enough to show, but no check rests on it.
    DERIVED = auto()  # Follows from what the text states further down.
    STATED = auto()


class Distribution(NamedTuple):
    partitioning: Partitioning
    source: int  # The operator that distributed the rows, or where the text states their distribution.
    evidence: Evidence = Evidence.GUESSED
    legs: "tuple[Distribution, ...]" = ()  # Above a union, whose legs each have their own keys.
    some_copies: bool = False  # One leg of a union is broadcast, and another is not.

    @property
    def scheme(self) -> Scheme:
        return self.partitioning.scheme

    @property
    def is_known(self) -> bool:
        return self.scheme is not Scheme.UNKNOWN and self.evidence > Evidence.GUESSED

    def at_most(self, evidence: Evidence) -> "Distribution":
        return self._replace(evidence=min(self.evidence, evidence))


def distribute_operators(
    structure: Structure, semantics: Mapping[int, Semantics], placements: Mapping[int, Placement]
) -> dict[int, Distribution]:
    arriving = _as_they_arrive(structure)
    distributions: dict[int, Distribution] = {}
    for operator in structure.bottom_up:
        unknown = Distribution(Partitioning(), operator.id)
        inputs = [distributions.get(id, unknown) for id in operator.input_ids]
        distribution = _derive(operator, semantics[operator.id], inputs) or unknown
        output = structure.outputs.get(operator.id)
        if placements[operator.id].many is False:
            distribution = Distribution(Partitioning(Scheme.SINGLE), distribution.source, Evidence.STATED)
        else:
            if output and operator.route not in _MOVING:
                distribution = _as_stated(distribution, output, operator.id)
            if distribution.scheme in (Scheme.UNKNOWN, Scheme.SINGLE) and not distribution.some_copies:
                partitioning, evidence = arriving.get(operator.id, (Partitioning(), Evidence.GUESSED))
                distribution = Distribution(partitioning, distribution.source, evidence)
        distributions[operator.id] = distribution
    return distributions


def _as_they_arrive(structure: Structure) -> dict[int, tuple[Partitioning, Evidence]]:
    """An exchange states its producers' distribution, which holds down to the first operator with several inputs."""
    arriving: dict[int, tuple[Partitioning, Evidence]] = {}
    for operator in reversed(structure.bottom_up):
        if len(operator.input_ids) != 1:
            continue
        if operator.exchange and operator.route in _MOVING:
            arriving[operator.input_ids[0]] = (operator.exchange.producers.partitioning, Evidence.DERIVED)
        elif operator.id in arriving:
            partitioning, evidence = arriving[operator.id]
            arriving[operator.input_ids[0]] = (
                partitioning,
                Evidence.GUESSED if operator.kind is Kind.OTHER else evidence,
            )
    return arriving


def _as_stated(derived: Distribution, output: Stream, id: int) -> Distribution:
    """Db2 states a key on each stream, but never that the rows are copies."""
    if not output.partitioning or derived.scheme.copies or derived.some_copies:
        return derived
    same_keys = output.partitioning.keys == derived.partitioning.keys
    return Distribution(output.partitioning, derived.source if same_keys else id, Evidence.STATED)


def _derive(operator: Operator, semantics: Semantics, inputs: list[Distribution]) -> Distribution | None:
    if operator.exchange and operator.route in _MOVING:
        return Distribution(operator.exchange.consumers.partitioning, operator.id, Evidence.STATED)
    if operator.kind is Kind.STORAGE_ACCESS or not inputs:
        return None
    if operator.join and len(inputs) >= 2:
        is_checked = semantics.required_distribution is RequiredDistribution.MATCHES
        return _of_join(operator.join.type, is_checked, *inputs[:2])
    if operator.kind is Kind.UNION and len(inputs) > 1:
        return _of_union(operator, inputs)
    if operator.kind in (Kind.OTHER, Kind.WRITE) or semantics.adds_subtotals:
        return inputs[0].at_most(Evidence.GUESSED) if len(inputs) == 1 else None
    # A scan's other inputs are subqueries.
    return None if operator.kind is Kind.SCAN and operator.objects else inputs[0]


def _of_join(type: JoinType, is_checked: bool, left: Distribution, right: Distribution) -> Distribution | None:
    if type in (JoinType.FULL, JoinType.UNKNOWN):
        # Rows without a match have nulls for the other side's key.
        return None
    if type.kept_sides == (1,):
        left, right = right, left
    if left.scheme.copies:
        if type is not JoinType.INNER:
            return None
        evidence = min(left.evidence, Evidence.DERIVED if is_checked else Evidence.GUESSED)
        return right.at_most(evidence)
    if left.partitioning.skew is Skew.BROADCAST and type is JoinType.INNER:
        return right.at_most(Evidence.DERIVED)
    follows_right = type is JoinType.INNER and not left.is_known and right.is_known and not right.scheme.copies
    return (right if follows_right and is_checked else left).at_most(Evidence.DERIVED)


def _of_union(union: Operator, legs: list[Distribution]) -> Distribution | None:
    copies = [leg for leg in legs if leg.some_copies or (leg.is_known and leg.scheme is Scheme.BROADCAST)]
    if all(leg.scheme.copies for leg in legs):
        return (copies or legs)[0].at_most(min(Evidence.DERIVED, *(leg.evidence for leg in legs)))
    if copies:
        return Distribution(Partitioning(), copies[0].source, some_copies=True)
    if not all(leg.is_known and not leg.scheme.copies for leg in legs):
        return None
    if random := [leg for leg in legs if leg.scheme is Scheme.RANDOM]:
        return random[0].at_most(Evidence.DERIVED)
    first = legs[0].partitioning
    if any((leg.partitioning.function, leg.partitioning.skew) != (first.function, first.skew) for leg in legs):
        return None
    # The keys are shown under the first leg's names.
    keys = first.keys if len({len(leg.partitioning.keys) for leg in legs}) == 1 else ()
    return Distribution(first._replace(keys=keys), union.id, Evidence.DERIVED, tuple(legs) if keys else ())
