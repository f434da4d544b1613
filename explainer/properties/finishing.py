"""Whether a partial aggregation or duplicate removal on each partition is followed by a final one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from explainer.ir import JoinType, Kind, Operator

if TYPE_CHECKING:
    from explainer.properties import Analysis

_TEST_FOR_A_MATCH = (JoinType.SEMI, JoinType.ANTI, JoinType.RIGHT_ANTI, JoinType.UNKNOWN)


def is_finished(analysis: "Analysis", partial: Operator) -> bool:
    """Whether a final step follows. One beyond a join may as well be another query block's."""
    is_scalar = bool(partial.group and partial.group.scalar)
    keys = partial.group.keys if partial.group else ()
    for above in _above(analysis, partial):
        if above.join:
            return False
        if above.group and above.group.final is not False:
            if is_scalar:
                return not above.group.keys
            # A step with other groups is another block's too, and would count each partial group as a row.
            has_other_keys = keys and above.group.keys and len(keys) != len(above.group.keys)
            return not (has_other_keys or (keys and above.group.scalar))
    return False


def cannot_be_finished(analysis: "Analysis", partial: Operator) -> bool:
    """For an aggregate without GROUP BY, whose partial results no sort or merge can combine."""
    return partial.id not in analysis.under_group and all(
        above.described and above.kind not in (Kind.OTHER, Kind.SHIP) for above in _above(analysis, partial)
    )


def duplicates_matter(analysis: "Analysis", unique: Operator) -> bool | None:
    """Whether duplicates that this operator misses would reach the result. None if the text does not show it."""
    answer: bool | None = True
    below = unique
    for above in _above(analysis, unique):
        removes = (above.sort and above.sort.unique) or (above.exchange and above.exchange.unique)
        if removes or (above.group and not above.group.scalar):
            return False
        tests = above.join and (above.join.stops_at_match or above.join.type in _TEST_FOR_A_MATCH)
        is_subquery = not above.join and above.kind is not Kind.UNION and above.inputs[0].source != below.id
        is_open = above.group or above.kind in (Kind.OTHER, Kind.SHIP) or not above.described
        if tests or is_subquery or is_open or (above.kind is Kind.SCAN and above.objects):
            answer = None
        below = above
    return answer


def is_joined_above(analysis: "Analysis", operator: Operator) -> bool:
    return any(above.join for above in _above(analysis, operator))


def _above(analysis: "Analysis", operator: Operator) -> Iterator[Operator]:
    while operator is not analysis.root and operator.id in analysis.parents:
        operator = analysis.parents[operator.id]
        yield operator
