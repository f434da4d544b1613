"""Joins that lack a predicate, or take their inputs in a costly order."""

from explainer.dialects import DB2
from explainer.ir import JoinType, Kind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.cross_products import returns_all_pairs
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import diagnoses_by_read, with_indexes
from explainer.rules.support.reads import (
    costliest_accesses,
    filter_texts,
    is_merge_inner,
    producer,
    rows_of,
    subtree_fraction,
)
from explainer.rules.support.statistics import collect, large_tables, nearest_below
from explainer.wording.operators import named
from explainer.wording.properties import data_under
from explainer.wording.text import long_number

_MIN_BUILD_TO_PROBE_RATIO = 10
_MAX_KEPT, _MAX_KEPT_WITH_INDEX = 0.01, 0.1
_BY_INDEX = "index the columns of the selective predicate, so that Db2 can apply it first"


@rule(
    "cartesian-join",
    floor=1_000_000,
    supersedes=("scan-per-outer-row",),
    remedy="look for a forgotten join condition",
)
def cartesian_join(analysis: Analysis, options: Options) -> Claims:
    """A join pairs every outer row with every inner row (a Cartesian product).

    The join has no predicate, and nothing on its inner side refers to the outer side. In Db2, only the
    Plan Details show this. A Neoview summary table shows it only by the operator's name.

    Example: samples/advice/cartesian-join.exfmt
    """
    joins = [
        join
        for join in analysis.operators
        if join.join
        and len(join.input_ids) == 2
        and not join.predicates
        and reaches(analysis.rows_out(join), options.floor)
    ]
    for join in joins:
        outer, inner = analysis.inputs(join)
        if min(side.rows.value or 0 for side in (outer, inner)) <= 1:
            continue
        if _is_cross_product(analysis, join):
            message = (
                f"{named(join)} pairs each of {rows_of(analysis, outer, analysis.rows_out(outer))} with all "
                f"{rows_of(analysis, inner)}, which gives {long_number(analysis.rows_out(join))} rows"
            )
            yield Claim(
                join, message, rank_fraction=subtree_fraction(analysis, join), cause=analysis.leaves[inner.id].id
            )


def _is_cross_product(analysis: Analysis, join: Operator) -> bool:
    """Judged by its name or lack of predicates. A summary table hides predicates, so the cardinality must agree."""
    semantics, lacks_predicate = analysis.semantics[join.id], analysis.join_predicates.get(join.id) is False
    if semantics.repeats_inner:
        return lacks_predicate
    return (semantics.cross_product or lacks_predicate) and returns_all_pairs(analysis, join)


@rule(
    "hash-sides-swapped",
    floor=1_000_000,
    dialects={DB2},
    remedy="swap the join's inputs with an optimization guideline, or first collect statistics",
    blames_choice=True,
    supersedes=("spill",),
)
def hash_sides_swapped(analysis: Analysis, options: Options) -> Claims:
    """In an inner join, the hash table is built from at least ten times as many rows as probe it.

    The build input is held in memory, so it should be the smaller one. Actual rows are used if a
    finished run gives them for both inputs. Outer joins and anti-joins are not reported, since their
    inputs cannot simply be swapped.

    Example: samples/advice/hash-sides-swapped.exfmt
    """
    trusts_actuals = not analysis.interruption
    for join in analysis.operators:
        is_inner = join.join and join.join.type is JoinType.INNER and analysis.semantics[join.id].builds_hash_table
        sides = analysis.inputs(join)[:2]
        if not is_inner or len(sides) < 2:
            continue
        is_counted = trusts_actuals and all(side.actual_rows.value for side in sides)
        probed, built = (analysis.in_all(side, (side.actual_rows if is_counted else side.rows).value) for side in sides)
        if probed is not None and built is not None and built >= max(options.floor, probed * _MIN_BUILD_TO_PROBE_RATIO):
            probe, build = (f" of {name}" if (name := data_under(analysis, side)) else "" for side in sides)
            yield Claim(
                join,
                f"{named(join)} builds its hash table from {long_number(built)} rows{build}, "
                f"and probes it with only {long_number(probed)}{probe}",
                fixes=collect(*large_tables(analysis, nearest_below(analysis, join))[:3]),
                cost_fraction=subtree_fraction(analysis, join),
            )


@rule(
    "late-filter",
    floor=500_000,
    dialects={DB2},
    remedy=(
        "rewrite the statement, or force another join order, so that the selective join or predicate is applied first"
    ),
    supersedes=INDEX_RULES,
    blames_choice=True,
)
def late_filter(analysis: Analysis, options: Options) -> Claims:
    """Rows are filtered late: a join or a FILTER discards most of what an index scan or a join produced.

    Nearly all the work below is thrown away. The plan would be cheaper if the selective join or
    predicate were applied first. The note is given if under 1% of the rows are kept, or under 10% if a
    new index would help.

    Example: samples/advice/late-filter.exfmt
    """
    costliest: dict[int, Access] | None = None
    for operator in analysis.operators:
        if not _can_come_first(analysis, operator):
            continue
        inputs = analysis.inputs(operator)
        below = max(inputs, key=lambda side: _rows_produced(analysis, side)) if operator.join else inputs[0]
        made, kept = _rows_produced(analysis, below), analysis.rows_out(operator)
        if made < options.floor or kept >= made * _MAX_KEPT_WITH_INDEX:
            continue
        costliest = costliest or costliest_accesses(analysis)
        access = costliest.get(below.id)
        if kept >= made * _MAX_KEPT and not (access and access.operator.id in diagnoses_by_read(analysis)):
            continue
        maker = producer(analysis, below)
        message = (
            f"{named(operator)} keeps {long_number(kept)} of the {rows_of(analysis, maker, made)} that {named(maker)} "
            f"returned{filter_texts(analysis, operator, operator.predicates)}"
        )
        if access and maker.join:
            message += f"; the costliest read under it is {named(access.operator)}, of {access.object}"
        claim = Claim(operator, message, cost_fraction=subtree_fraction(analysis, below))
        yield with_indexes(analysis, claim, access, _BY_INDEX) if access else claim


def _can_come_first(analysis: Analysis, operator: Operator) -> bool:
    # The column engine pushes a join's filter down to the scans by itself.
    may_be_columnar = analysis.placements[operator.id].columnar is not False
    if not operator.input_ids or operator.rows.value is None or may_be_columnar:
        return False
    if operator.join:
        return operator.join.type in (JoinType.INNER, JoinType.SEMI)
    is_row_limit = operator.input_ids[0] in analysis.row_limits.wanted
    return operator.kind is Kind.ROW_BY_ROW and not is_row_limit and not is_merge_inner(analysis, operator)


def _rows_produced(analysis: Analysis, side: Operator) -> float:
    """The rows that an index scan or a join produced, and that reach the top of this input."""
    maker = producer(analysis, side)
    is_indexed = maker.kind is Kind.FETCH or any(item.is_index for item in maker.objects)
    return min(analysis.rows_out(maker), analysis.rows_out(side)) if maker.join or is_indexed else 0
