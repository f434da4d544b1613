"""What a house rule's `no` can forbid. Each finder yields operators with a message, or with None if unsure."""

from collections.abc import Callable, Iterator
from functools import partial

from explainer.compare.reads import is_keyed
from explainer.ir import Kind, ObjectKind, Operator, Scheme, Shows
from explainer.properties import Analysis
from explainer.rules.advice.resources import spill
from explainer.rules.rule import Options
from explainer.rules.support.reads import rows_of
from explainer.wording.operators import named
from explainer.wording.text import long_number

Found = Iterator[tuple[Operator, str | None]]


def _whole_scans(of_index: bool, analysis: Analysis) -> Found:
    for id, access in analysis.accesses.items():
        operator, item = access.operator, access.object
        if operator.kind is not Kind.SCAN or item.is_index != of_index or item.kind is ObjectKind.OTHER:
            continue
        work, has_keys = analysis.work[id], is_keyed(analysis, access)
        if has_keys is None:
            yield operator, None
        elif not has_keys and not (of_index and work.stops_early):
            size = f", for {long_number(work.read)} {'entries' if of_index else 'rows'}" if work.is_counted else ""
            yield operator, f"{named(operator)} scans {'the whole index' if of_index else 'the table'} {item}{size}"


def _sorts(analysis: Analysis) -> Found:
    for operator in analysis.operators:
        if operator.kind is Kind.SORT and not analysis.semantics[analysis.parents[operator.id].id].reads_row_ids:
            yield operator, f"{named(operator)} sorts {rows_of(analysis, analysis.inputs(operator)[0])}"


def _spills(analysis: Analysis) -> Found:
    assert spill.check
    claims = {claim.operator.id: claim for claim in spill.check(analysis, Options(False, 1, ()))}
    for operator in analysis.operators:
        hashes, has_heap = analysis.semantics[operator.id].builds_hash_table, bool(analysis.plan.sort_heap_bytes)
        if operator.id in claims:
            # A hash table's size is only a guess.
            yield operator, claims[operator.id].message if operator.sort or operator.spilled else None
        elif operator.spilled is None and (operator.kind is Kind.SORT or hashes):
            is_known = has_heap and (hashes or (operator.sort and operator.sort.bytes))
            if not is_known:
                yield operator, None


def _moves(copies: bool, analysis: Analysis) -> Found:
    for operator in analysis.crossings:
        assert operator.exchange
        scheme, many = operator.exchange.consumers.partitioning.scheme, analysis.placements[operator.id].many
        if many is False or scheme is Scheme.SINGLE:
            continue
        if scheme is Scheme.UNKNOWN:
            yield operator, None
        elif scheme.copies == copies:
            verb = "broadcasts" if copies else "repartitions"
            yield operator, f"{named(operator)} {verb} {rows_of(analysis, operator)}" if many or copies else None


def _cross_products(analysis: Analysis) -> Found:
    for join in analysis.operators:
        sides, semantics = analysis.inputs(join), analysis.semantics[join.id]
        has_predicate = analysis.join_predicates.get(join.id)
        # An input of one row does not multiply the other's rows.
        if not join.join or has_predicate or any((side.rows.value or 2) <= 1 for side in sides):
            continue
        if has_predicate is False or semantics.cross_product:
            yield join, f"{named(join)} pairs every outer row with every inner row"
        elif semantics.repeats_inner or Shows.PREDICATES not in analysis.plan.shows:
            pairs = (sides[0].rows.value or 0) * (sides[1].rows.value or 0)
            if semantics.repeats_inner or (join.rows.value or pairs) >= pairs * 0.9:
                yield join, None


FINDERS: dict[str, Callable[[Analysis], Found]] = {
    "table-scan": partial(_whole_scans, False),
    "whole-index-scan": partial(_whole_scans, True),
    "sort": _sorts,
    "spill": _spills,
    "broadcast": partial(_moves, True),
    "repartition": partial(_moves, False),
    "cross-product": _cross_products,
}
