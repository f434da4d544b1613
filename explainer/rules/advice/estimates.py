"""Cardinality estimates that the plan itself gives reason to doubt."""

from math import prod

from explainer.advisor.predicates import starts_with_wildcard
from explainer.dialects import DB2
from explainer.ir import Kind, Operator, Predicate
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import diagnoses_by_read, with_advice
from explainer.rules.support.reads import SELECTIVE, subtree_fraction
from explainer.rules.support.statistics import collect, column_groups, equated_columns, nearest_below, tables_of
from explainer.sql import code_only
from explainer.sql.expressions import Column, Comparison, Parameter, conjuncts, is_constant, subexpressions
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

_COLLAPSED = 0.01
_FEW_READS = 1000
_JOIN_INDEX = "index the join columns of the inner table, so that each outer row costs only an index probe"
_RANGES = ("<", "<=", ">", ">=", "BETWEEN", "LIKE")
_FEW_ROWS = 1000
_REOPT_ONCE = (
    "let Db2 see the values: end the statement with /* <OPTGUIDELINES><REOPT VALUE='ONCE'/></OPTGUIDELINES> */"
)


@rule(
    "collapsed-estimate",
    floor=100_000,
    dialects={DB2},
    remedy="collect statistics, and explain the statement again",
    supersedes=("estimate-off", "late-filter", *INDEX_RULES),
)
def collapsed_estimate(analysis: Analysis, options: Options) -> Claims:
    """A nested-loop join was chosen for a cardinality estimate of almost zero.

    Filter factors that are multiplied as if their columns were independent can bring an estimate under
    0.01 rows. A nested loop then looks free, but is slow if there are in fact many rows. The note is on
    the first operator with such an estimate, however small its cost, since the cost is underestimated
    too. There is no note if a unique key or the actual rows confirm the estimate, or if the index keys
    alone select only a few rows that each cost one probe. The floor applies to the largest table under
    the join.

    Example: samples/advice/collapsed-estimate.exfmt
    """
    if not any(0 < (operator.rows.value or 0) < _COLLAPSED for operator in analysis.operators):
        return
    origins: dict[int, Operator] = {}
    largest: dict[int, float] = {}
    reported: set[int] = set()
    for operator in analysis.bottom_up:
        access, ids = analysis.accesses.get(operator.id), operator.input_ids
        largest[operator.id] = max([(access and access.object_rows) or 0, *(largest.get(id, 0) for id in ids)])
        below = [origins[id] for id in ids if id in origins]
        if 0 < (analysis.in_all(operator, operator.rows.value) or 0) < _COLLAPSED:
            origins[operator.id] = below[0] if below else operator
        is_loop = operator.join and any((operator.id, id) in analysis.repeats for id in ids[1:2])
        for origin in below if is_loop and largest[operator.id] >= options.floor else ():
            if (
                origin.id not in reported
                and not _is_confirmed(analysis, origin)
                and _may_hurt(analysis, origin, operator)
            ):
                yield _collapse_claim(analysis, origin, operator)
            reported.add(origin.id)


def _may_hurt(analysis: Analysis, origin: Operator, join: Operator) -> bool:
    use, inner = analysis.use_at.get(origin.id), analysis.use_at.get(join.input_ids[1])
    if not use or not inner or origin.kind is not Kind.FETCH or use.runs > 1 or use.rows_fetched < 1:
        return True
    return not inner.heaviest[1].is_counted or use.rows_fetched * inner.rows_read >= _FEW_READS


def _is_confirmed(analysis: Analysis, origin: Operator) -> bool:
    actual = analysis.in_all(origin, origin.actual_rows.value)
    if actual is not None and (actual > 1 or not analysis.interruption):
        return actual <= 1
    operators = nearest_below(analysis, origin)
    reads = [operator for operator in operators if operator.id in analysis.accesses]
    bound: dict[int | None, set[str]] = {}
    for (source, _), columns in equated_columns(analysis, operators).items():
        bound.setdefault(source, set()).update(columns)
    sources = analysis.columns.sources.read_by
    unique = {
        sources.get(read.id) for read in reads if _is_unique(analysis, read, bound.get(sources.get(read.id), set()))
    }
    return origin.one_row or (bool(reads) and all(sources.get(read.id) in unique for read in reads))


def _is_unique(analysis: Analysis, read: Operator, bound: set[str]) -> bool:
    entry = analysis.catalog.entry(analysis.accesses[read.id].object)
    index = entry.index_facts if entry else None
    keys = {key.column.name for key in index.key_columns if key.column} if index else set()
    return read.one_row or bool(index and index.unique and keys and keys <= bound)


def _collapse_claim(analysis: Analysis, origin: Operator, join: Operator) -> Claim:
    operators = nearest_below(analysis, origin)
    groups, tables = column_groups(analysis, operators), tables_of(analysis, operators)
    source = f" of {tables[0]}" if len(tables) == 1 else ""
    rows = long_number(analysis.in_all(origin, origin.rows.value) or 0)
    total = " in all its runs" if (analysis.runs[origin.id] or 1) > 1 else ""
    message = f"{named(origin)} is estimated at {rows} rows{source}{total}, and {named(join)} relies on that estimate"
    if groups:
        message += f"; the filter factors of {listed(groups[0][1])} were multiplied as if they were independent"
    cost_fraction = subtree_fraction(analysis, join)
    return Claim(origin, message, fixes=collect(*tables[:3], groups=groups), rank_fraction=cost_fraction)


@rule(
    "empty-statistics",
    floor=100_000,
    dialects={DB2},
    remedy=(
        "the statistics were collected while the table was empty; collect them when it is full, or, if its size "
        "varies widely, make it VOLATILE"
    ),
)
def empty_statistics(analysis: Analysis, options: Options) -> Claims:
    """A costly nested-loop join was chosen because statistics say that its outer table is empty.

    The inner input runs once for each row that the table really has. The floor applies to the rows that
    one such run reads.

    Example: samples/advice/empty-statistics.exfmt
    """
    for use in analysis.table_uses:
        if use.accesses[0].object_rows != 0 or not use.table or use.top.actual_rows.value == 0:
            continue
        remedy = _JOIN_INDEX if analysis.catalog.table(use.table).volatile else None
        outer = use.top
        while (join := analysis.parents.get(outer.id)) and not join.rows.value and join.input_ids[0] == outer.id:
            inner = [
                analysis.use_at.get(item.id)
                for id in join.input_ids[1:]
                for item in nearest_below(analysis, analysis.plan.operators[id])
                if (join.id, id) in analysis.repeats
            ]
            if (read := max((item.rows_read for item in inner if item), default=0)) >= options.floor:
                message = (
                    f"the statistics of {use.table} say 0 rows, and {named(join)} relies on that: "
                    f"it reads {long_number(read)} inner rows for each row that the table really has"
                )
                yield Claim(use.top, message, remedy=remedy, fixes=collect(use.table), rank_fraction=1)
                break
            outer = join


@rule(
    "guessed-selectivity",
    floor=1_000_000,
    dialects={DB2},
    remedy=_REOPT_ONCE,
    supersedes=INDEX_RULES,
)
def guessed_selectivity(analysis: Analysis, options: Options) -> Claims:
    """A large table is filtered by a range or LIKE predicate on a parameter marker, without REOPT.

    The optimizer does not know the value, so it uses a default filter factor. There is no note if the
    other predicates leave few rows anyway, if they call for an index whatever the value is, or if the
    predicate has a SELECTIVITY clause.

    Example: samples/advice/guessed-selectivity.exfmt
    """
    if analysis.plan.reoptimized is not False:
        return
    noted: set[str] = set()
    for access in analysis.accesses.values():
        operator, table = access.operator, access.table or access.object
        partitions = analysis.partitions_of(operator)
        rows = (access.object_rows or 0) * partitions
        if rows < options.floor or str(table) in noted or analysis.work[operator.id].stops_early:
            continue
        guesses = [item for item in (*access.keys, *access.filters) if _is_guess(item)]
        kept = analysis.in_all(operator, operator.rows.value) or 0
        guessed = prod(item.filter_factor or 1 for item in guesses)
        if guesses and reaches(kept, _FEW_ROWS * guessed) and not _wants_index_anyway(analysis, access, guessed):
            noted.add(str(table))
            texts = listed([predicate_text(analysis, operator, item) for item in guesses])
            message = (
                f"{named(operator)} is estimated to return {long_number(kept)} of the {long_number(rows)} "
                f"rows of {table}, which is a guess: the optimizer did not see the value in {texts}"
            )
            claim = Claim(operator, message, rank_fraction=subtree_fraction(analysis, operator))
            if (diagnosis := diagnoses_by_read(analysis).get(operator.id)) and diagnosis.advice.pays:
                claim = with_advice(
                    analysis,
                    claim,
                    diagnosis,
                    f"{_REOPT_ONCE}; and if the estimate is about right, index the filtered columns",
                )
            yield claim


def _wants_index_anyway(analysis: Analysis, access: Access, guessed: float) -> bool:
    """Whether a table scan is selective even if the guessed predicates keep every row."""
    if not access.is_whole or access.object.is_index or access.fraction_kept is None:
        return False
    return access.fraction_kept < SELECTIVE * guessed and access.operator.id in diagnoses_by_read(analysis)


def _is_guess(predicate: Predicate) -> bool:
    if "SELECTIVITY" in code_only(predicate.text):
        return False
    if predicate.masks_literals or ("?" not in predicate.text and ":" not in predicate.text):
        return False
    for part in conjuncts(predicate.expression):
        if isinstance(part, Comparison) and part.operator in _RANGES and not starts_with_wildcard(part):
            sides = (part.left, *part.right)
            values = (item for side in sides if is_constant(side) for item in subexpressions(side))
            if any(isinstance(side, Column) for side in sides) and any(isinstance(item, Parameter) for item in values):
                return True
    return False
