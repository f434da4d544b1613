"""Check the distribution that each operator requires, such as collocated join inputs, against what it is given."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from explainer.dialects import DB2
from explainer.dialects.vocabulary import Fault, Place, RequiredDistribution
from explainer.ir import JoinType, Kind, Location, Operator, Route, Scheme, Skew
from explainer.properties.distribution import Distribution
from explainer.properties.finishing import cannot_be_finished, duplicates_matter, is_finished, is_joined_above
from explainer.properties.placement import Placement, repeated_inputs
from explainer.properties.sources import ColumnTerm, Computed, Term, UnionTerm, involves_expression
from explainer.sql.statement import StatementKind

if TYPE_CHECKING:
    from explainer.properties import Analysis

_MAX_NESTED_UNIONS = 50


class UnmetDistribution(NamedTuple):
    """Rows that must be in one process to be joined or grouped, where the text does not show that they are."""

    operator: Operator
    fault: Fault | None = None  # None where the text does not show the distribution.
    blamed: tuple[Distribution, ...] = ()
    is_fault: bool = True  # False if it is suspected, but the text does not prove it.
    side: int = 0  # The input at fault, where that is one of a join's.


def unmet_distributions(analysis: "Analysis") -> Iterator[UnmetDistribution]:
    # Rows that are distributed wrongly fail several operators, but only the lowest is reported.
    at_fault: set[int] = set()
    for operator in analysis.bottom_up:
        unmet = _check(analysis, operator)
        sources = {item.source for item in unmet.blamed} if unmet else set()
        if unmet and not sources & at_fault:
            yield unmet
            if unmet.is_fault and unmet.fault in analysis.dialect.levels:
                at_fault |= sources


def _check(analysis: "Analysis", operator: Operator) -> UnmetDistribution | None:
    if operator is analysis.root:
        if _lacks_partitioning(analysis):
            return UnmetDistribution(operator)
        spread = operator.input_ids and analysis.outputs[operator.input_ids[0]].location is Location.MANY
        is_query = spread and analysis.statement.kind is StatementKind.QUERY
        return UnmetDistribution(operator, Fault.RESULT_NOT_GATHERED) if is_query else None
    semantics = analysis.semantics[operator.id]
    required = semantics.required_distribution
    if operator.group and required is RequiredDistribution.NONE and (unmet := _unfinished(analysis, operator)):
        return unmet
    if operator.sort and operator.sort.unique and (unmet := _unique_sort(analysis, operator)):
        return unmet
    placements = [_arrival(analysis, operator, id) for id in operator.input_ids[:2]]
    on_workers = [item.many for item in placements if item.place is Place.WORKERS and item.many is not False]
    has_need = required is not RequiredDistribution.NONE or semantics.adds_subtotals
    if not on_workers or not (has_need or operator.route is Route.PROCESSES):
        return None
    is_spread = all(on_workers) and len(on_workers) == len(placements)
    if required is RequiredDistribution.MATCHES and len(placements) == 2:
        return _join(analysis, operator) if is_spread else _join_across_places(analysis, operator)
    if required is RequiredDistribution.PROBES:
        return _probes(analysis, operator) if is_spread else None
    below = analysis.distributions[operator.input_ids[0]]
    if operator.route is Route.PROCESSES:
        has_copies = below.some_copies or (below.is_known and below.scheme is Scheme.BROADCAST)
        return UnmetDistribution(operator, Fault.COPIES_COLLECTED, (below,)) if is_spread and has_copies else None
    if below.scheme.copies:
        return None
    if not on_workers[0]:
        return UnmetDistribution(operator)
    if semantics.adds_subtotals:
        return _subtotals(analysis, operator, below)
    return (
        _all_rows(analysis, operator, below)
        if required is RequiredDistribution.ALL_ROWS
        else _groups(analysis, operator, below)
    )


def _lacks_partitioning(analysis: "Analysis") -> bool:
    """Whether a multi-partition plan's details give no stream's partitions, as can happen in a section explain."""
    return (
        analysis.dialect is DB2
        and analysis.root.described
        and not any(stream.location for stream in analysis.outputs.values())
        and bool(analysis.crossings or analysis.plan.partitioned_database)
    )


def _unfinished(analysis: "Analysis", operator: Operator) -> UnmetDistribution | None:
    """A partial aggregate or a duplicate removal may work on each partition's own rows, if another step follows."""
    group, placement, levels = operator.group, analysis.placements[operator.id], analysis.dialect.levels
    if not group or not operator.input_ids or placement.place is not Place.WORKERS or placement.many is False:
        return None
    below = analysis.distributions[operator.input_ids[0]]
    if below.scheme.copies:
        return None
    if group.scalar and group.final is False and Fault.TOTAL_UNFINISHED in levels:
        is_fault = placement.many and cannot_be_finished(analysis, operator)
        if is_fault and (below.is_known or not _feeds_join(analysis, operator)):
            return UnmetDistribution(operator, Fault.TOTAL_UNFINISHED, (below._replace(source=operator.id),))
    elif group.final is False and Fault.TOTAL_UNFINISHED in levels:
        # A sort or a merging queue can finish it too, and the text does not show that.
        if not is_finished(analysis, operator) and _groups(analysis, operator, below):
            return UnmetDistribution(operator)
    elif group.final and Fault.DUPLICATES_SPREAD in levels:
        matter = duplicates_matter(analysis, operator)
        if matter is not False and (unmet := _groups(analysis, operator, below)):
            is_fault = matter and placement.many and unmet.fault and unmet.is_fault
            return unmet._replace(fault=Fault.DUPLICATES_SPREAD) if is_fault else UnmetDistribution(operator)
    return None


def _unique_sort(analysis: "Analysis", sort: Operator) -> UnmetDistribution | None:
    """A sort that is the last to remove duplicates needs equal rows on one partition."""
    placement = analysis.placements[sort.id]
    if Fault.DUPLICATES_SPREAD not in analysis.dialect.levels or not sort.sort or not sort.input_ids:
        return None
    if placement.place is not Place.WORKERS or placement.many is False:
        return None
    below = analysis.distributions[sort.input_ids[0]]
    # A row id means something on its own partition only.
    if below.scheme.copies or any("$RID$" in str(key.expression) for key in sort.sort.keys):
        return None
    matter = duplicates_matter(analysis, sort)
    if matter is False or not (unmet := _groups(analysis, sort, below)):
        return None
    # Db2 also removes duplicates just to reduce the work of a join or a write, where leftovers do no harm.
    is_result = analysis.statement.kind is StatementKind.QUERY and not is_joined_above(analysis, sort)
    is_fault = matter and is_result and placement.many and unmet.fault and unmet.is_fault
    return unmet._replace(fault=Fault.DUPLICATES_SPREAD) if is_fault else UnmetDistribution(sort)


def _arrival(analysis: "Analysis", operator: Operator, input_id: int) -> Placement:
    """Where an input's rows are when the operator gets them. A request to storage returns them to the requester."""
    is_request = analysis.plan.operators[input_id].kind is Kind.STORAGE_ACCESS
    return analysis.placements[operator.id if is_request else input_id]


def _listens(analysis: "Analysis", sides: list[Distribution]) -> bool:
    exchanges = (analysis.plan.operators[side.source].exchange for side in sides)
    return any(exchange and exchange.listens for exchange in exchanges)


def _join_across_places(analysis: "Analysis", join: Operator) -> UnmetDistribution | None:
    locations = [analysis.outputs[id].location for id in join.input_ids[:2]]
    sides = [analysis.distributions[id] for id in join.input_ids[:2]]
    is_inner = join.join is not None and join.join.type is JoinType.INNER
    if _listens(analysis, sides) or (is_inner and any(analysis.semantics[side.source].broadcasts for side in sides)):
        return None
    if set(locations) != {Location.MANY, Location.COORDINATOR} or not join.shows_variant:
        return UnmetDistribution(join)
    return UnmetDistribution(join, Fault.PLACES_DIFFER, side=locations.index(Location.MANY))


def _join(analysis: "Analysis", join: Operator) -> UnmetDistribution | None:
    sides = [analysis.distributions[id] for id in join.input_ids[:2]]
    if _listens(analysis, sides):
        return None
    kept_sides = join.join.type.kept_sides if join.join else ()
    copied = [position for position, side in enumerate(sides) if side.is_known and side.scheme.copies]
    replicated = [side for side in sides if side.is_known and side.scheme is Scheme.REPLICATED]
    if replicated and _runs_for_own_probes(analysis, join):
        if replicated[1:]:
            return None
        if not all(side.is_known for side in sides):
            return UnmetDistribution(join)
    if kept := [position for position in copied if position in kept_sides]:
        return UnmetDistribution(join, Fault.KEPT_SIDE_COPIED, (sides[kept[0]],), side=kept[0])
    if copied == [0] and join.join and join.join.stops_at_match:
        # Wrong for a semi-join, but right where the inner side is unique, and the mark is the same.
        return UnmetDistribution(join)
    if copied:
        # Db2 may well give every partition the whole result, as long as no queue collects them all.
        is_fault = copied[1:] and Fault.BOTH_SIDES_COPIED in analysis.dialect.levels
        return UnmetDistribution(join, Fault.BOTH_SIDES_COPIED, tuple(sides)) if is_fault else None
    if not all(side.is_known for side in sides):
        return UnmetDistribution(join)
    left, right = (side.partitioning for side in sides)
    if Scheme.RANDOM in (left.scheme, right.scheme):
        return UnmetDistribution(
            join, Fault.RANDOM_INPUT, tuple(side for side in sides if side.scheme is Scheme.RANDOM)
        )
    # Skewed values that one side scatters find their matches only if the other side broadcasts them.
    # Broadcasting them on one side alone is fine too, as for NOT IN.
    if (left.skew or right.skew) and (left.skew, right.skew).count(Skew.BROADCAST) != 1:
        return UnmetDistribution(join, Fault.SKEW_UNPAIRED, tuple(sides))
    if kept := [position for position in kept_sides if sides[position].partitioning.skew is Skew.BROADCAST]:
        return UnmetDistribution(join, Fault.KEPT_SIDE_COPIED, (sides[kept[0]],), side=kept[0])
    if left.function and right.function and left.function != right.function:
        return UnmetDistribution(join, Fault.FUNCTIONS_DIFFER, tuple(sides))
    return _join_keys(analysis, join, sides) if left.keys and right.keys else UnmetDistribution(join)


def _runs_for_own_probes(analysis: "Analysis", operator: Operator) -> bool:
    """Whether each process runs it alone, on the inner side of its own part of a nested join."""
    while analysis.placements[operator.id].repeated:
        reader = analysis.parents[operator.id]
        if reader.route is Route.PROCESSES:
            break
        if operator.id in repeated_inputs(reader, analysis.dialect):
            return True
        operator = reader
    return False


def _probes(analysis: "Analysis", join: Operator) -> UnmetDistribution | None:
    """An inner side that is read from storage, or that each process has whole, holds every match."""
    outer, inner = (analysis.distributions[id] for id in join.input_ids[:2])
    was_redistributed = inner.is_known and analysis.plan.operators[inner.source].route is Route.PROCESSES
    is_open = (was_redistributed and not inner.scheme.copies) or (outer.is_known and outer.scheme is Scheme.BROADCAST)
    return UnmetDistribution(join) if is_open else None


def _subtotals(analysis: "Analysis", group: Operator, below: Distribution) -> UnmetDistribution | None:
    """A total spans groups, so hashing on the grouping columns does not bring its rows together."""
    if _runs_for_own_probes(analysis, group):
        return None
    is_fault = not analysis.semantics[group.id].may_add_subtotals and (
        below.is_known or not _feeds_join(analysis, group)
    )
    if not is_fault and analysis.semantics[group.id].required_distribution is RequiredDistribution.GROUPS:
        return _groups(analysis, group, below) or UnmetDistribution(group)
    return UnmetDistribution(group, Fault.GRAND_TOTAL_SPLIT, (below,)) if is_fault else UnmetDistribution(group)


def _join_keys(analysis: "Analysis", join: Operator, sides: list[Distribution]) -> UnmetDistribution | None:
    left, right = (_key_terms(analysis, side) for side in sides)
    pairs = [pair for pair in zip(left, right, strict=False) if not _are_paired(analysis, join, *pair)]
    if len(left) == len(right) and not pairs:
        # Without the distribution map, equal keys are not proven to be collocated.
        return None if all(side.partitioning.function for side in sides) else UnmetDistribution(join)
    possible = analysis.possibilities

    def may_match(one: Term, other: Term) -> bool:
        return (
            involves_expression(one, other)
            or any(_is_derived(analysis, term) for term in (one, other))
            or any(possible.may_be_equal(one, other, at) for at in (join.id, *join.input_ids[:2]))
            or all(map(possible.may_be_constant, (one, other), join.input_ids))
        )

    differ = len(left) != len(right) or not all(may_match(*pair) for pair in pairs)
    # Where the join shows no predicate at all, the text is silent on what it pairs.
    is_fault = (
        differ and not possible.lost_predicates and any(map(analysis.equalities.stated.get, (join.id, *join.input_ids)))
    )
    may_be_unpaired = not is_fault and Fault.KEYS_UNPAIRED in analysis.dialect.levels
    if may_be_unpaired and any(_are_unpaired(analysis, join, *pair) for pair in pairs):
        return UnmetDistribution(join, Fault.KEYS_UNPAIRED, tuple(sides))
    return UnmetDistribution(join, Fault.KEYS_DIFFER, tuple(sides), is_fault)


def _are_paired(analysis: "Analysis", join: Operator, left: Term, right: Term) -> bool:
    """An outer join's unmatched rows may be on any partition, since their null keys match nothing."""
    from explainer.properties.pairing import matches_nulls

    if analysis.equalities.are_matched(join, left, right):
        return True
    return not matches_nulls(analysis, join) and any(
        analysis.equalities.are_matched(join, *pair) for pair in _stand_ins(analysis, join, left, right)
    )


def _are_unpaired(analysis: "Analysis", join: Operator, left: Term, right: Term) -> bool:
    from explainer.properties.pairing import cannot_pair

    return all(cannot_pair(analysis, join, *pair) for pair in _stand_ins(analysis, join, left, right))


def _stand_ins(analysis: "Analysis", join: Operator, left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    from explainer.properties.pairing import equal_or_null

    return product(equal_or_null(analysis, left, join.input_ids[0]), equal_or_null(analysis, right, join.input_ids[1]))


def _all_rows(analysis: "Analysis", operator: Operator, below: Distribution) -> UnmetDistribution | None:
    if analysis.placements[operator.id].repeated:
        return None
    # A step that is called complete can still be finished higher up, and a join's side can be read whole by all.
    finished_above = (
        operator.id in analysis.under_group and Fault.PARTIAL_GROUPS_UNFINISHED not in analysis.dialect.levels
    )
    may_be_replicated = not below.is_known and _feeds_join(analysis, operator)
    return UnmetDistribution(operator, Fault.ROWS_SPREAD, (below,), not finished_above and not may_be_replicated)


def _feeds_join(analysis: "Analysis", operator: Operator) -> bool:
    while not operator.exchange and operator.id in analysis.parents:
        operator = analysis.parents[operator.id]
        if operator.kind is Kind.JOIN:
            return True
    return False


def _groups(analysis: "Analysis", operator: Operator, below: Distribution) -> UnmetDistribution | None:
    keys = operator.group.keys if operator.group else operator.window.partition_by if operator.window else ()
    if operator.sort and operator.sort.unique and not keys:
        keys = operator.sort.keys
    if below.is_known and (below.scheme is Scheme.RANDOM or below.partitioning.skew):
        return UnmetDistribution(operator, Fault.RANDOM_INPUT, (below,))
    if not below.is_known or not below.partitioning.keys or not keys:
        return UnmetDistribution(operator)
    at = operator.input_ids[0]
    grouping = [analysis.columns.term(key.expression, at) for key in keys]
    others = [term for term in _key_terms(analysis, below) if not analysis.equalities.follows(term, grouping, at)]
    if not others:
        return None
    possible = analysis.possibilities
    differ = any(
        not (isinstance(term, Computed) or _is_derived(analysis, term) or possible.may_follow(term, grouping, at))
        for term in others
    )
    return UnmetDistribution(operator, Fault.KEYS_DIFFER, (below,), differ and not possible.lost_predicates)


def _is_derived(analysis: "Analysis", term: Term) -> bool:
    """The salt is a hash of columns that the text does not name."""
    return isinstance(term, ColumnTerm) and term.name == analysis.dialect.salt_column


def _key_terms(analysis: "Analysis", distribution: Distribution, depth: int = 0) -> list[Term]:
    if not distribution.legs:
        return [analysis.columns.term(key.expression, distribution.source) for key in distribution.partitioning.keys]
    if depth > _MAX_NESTED_UNIONS:
        return [Computed("", (), False) for _ in distribution.partitioning.keys]
    legs = (_key_terms(analysis, leg, depth + 1) for leg in distribution.legs)
    return [UnionTerm(terms) for terms in zip(*legs, strict=True)]
