from explainer.dialects import DB2
from explainer.ir import JoinType, Kind, Operator
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import diagnoses_by_read, with_indexes
from explainer.rules.support.reads import (
    costliest_accesses,
    filter_texts,
    is_merge_inner,
    producer,
    rows_of,
    subtree_share,
)
from explainer.wording.operators import named
from explainer.wording.text import long_number

_MOST_KEPT, _MOST_KEPT_WITH_INDEX = 0.01, 0.1
_BY_INDEX = "let the selective step lead, by an index on the columns that it tests"


@rule(
    "late-filter",
    floor=500_000,
    dialects={DB2},
    remedy="rewrite the statement, or pin another join order, so that the selective step comes first",
    supersedes=INDEX_RULES,
    blames_choice=True,
)
def late_filter(analysis: Analysis, options: Options) -> Claims:
    """A join or a FILTER keeps few of the rows that an index scan or a join returns to it.

    Nearly all the work below is thrown away. The plan would be cheaper if the selective step came first.
    Few is under 1%, or under 10% where an index would let it.

    Example: samples/advice/late-filter.exfmt
    """
    costliest: dict[int, Access] | None = None
    for operator in analysis.operators:
        if not _can_come_first(analysis, operator):
            continue
        inputs = analysis.inputs(operator)
        below = max(inputs, key=lambda side: _rows_made(analysis, side)) if operator.join else inputs[0]
        made, kept = _rows_made(analysis, below), analysis.rows_out(operator)
        if made < options.floor or kept >= made * _MOST_KEPT_WITH_INDEX:
            continue
        costliest = costliest or costliest_accesses(analysis)
        access = costliest.get(below.id)
        if kept >= made * _MOST_KEPT and not (access and access.operator.id in diagnoses_by_read(analysis)):
            continue
        maker = producer(analysis, below)
        message = (
            f"{named(operator)} keeps {long_number(kept)} of the {rows_of(analysis, maker, made)} that {named(maker)} "
            f"returned{filter_texts(analysis, operator, operator.predicates)}"
        )
        if access and maker.join:
            message += f"; the costliest read under it is {named(access.operator)}, of {access.object}"
        claim = Claim(operator, message, cost_share=subtree_share(analysis, below))
        yield with_indexes(analysis, claim, access, _BY_INDEX) if access else claim


def _can_come_first(analysis: Analysis, operator: Operator) -> bool:
    # The column engine hands a join's filter down to the scans by itself.
    may_be_columnar = analysis.placements[operator.id].columnar is not False
    if not operator.input_ids or operator.rows.value is None or may_be_columnar:
        return False
    if operator.join:
        return operator.join.type in (JoinType.INNER, JoinType.SEMI)
    is_row_limit = operator.input_ids[0] in analysis.row_limits.wanted
    return operator.kind is Kind.ROW_BY_ROW and not is_row_limit and not is_merge_inner(analysis, operator)


def _rows_made(analysis: Analysis, side: Operator) -> float:
    """By an index scan or a join, and still there at the top of this input."""
    maker = producer(analysis, side)
    is_indexed = maker.kind is Kind.FETCH or any(item.is_index for item in maker.objects)
    return min(analysis.rows_out(maker), analysis.rows_out(side)) if maker.join or is_indexed else 0
