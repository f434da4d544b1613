"""Statements that are slow because of the way they are written."""

from collections.abc import Iterator
from itertools import permutations

from explainer.advisor.predicates import TableScope, is_added_cast, starts_with_wildcard
from explainer.dialects import DB2
from explainer.ir import JoinType, Kind, ObjectKind, Operator, Predicate, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import Symptom, diagnoses_by_read, with_advice
from explainer.rules.support.reads import (
    SELECTIVE,
    costly_loops,
    floor_per_execution,
    large_reads,
    loop_cause,
    read_figures,
)
from explainer.rules.support.statistics import REOPT_ALWAYS
from explainer.sql.expressions import (
    Call,
    Comparison,
    Expression,
    Literal,
    Or,
    Parameter,
    conjuncts,
    equality,
    is_constant,
    subexpressions,
)
from explainer.sql.keywords import identifier
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, percent, shortened

_MAX_KEPT = 0.1
_NO_INDEX_FLOOR_FACTOR = 10  # Times the floor.
_REWRITE = "rewrite the predicate so that the column stands alone on one side of the comparison"


@rule(
    "wrapped-column",
    floor=5000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy=_REWRITE,
    supersedes=(*INDEX_RULES, "scan-per-outer-row", "repeated-subquery"),
)
def wrapped_column(analysis: Analysis, options: Options) -> Claims:
    """A selective predicate is written so that no index on its column can be used.

    The column is inside a function, a cast or arithmetic, or a LIKE pattern starts with a wildcard. The
    predicate keeps 10% of the rows or less, but must be tested on all of them. A cast that is in the
    plan but not in the statement means that two different data types are compared. If no index can be
    advised, the scan must read ten times the floor to get a note.

    Example: samples/advice/wrapped-column.exfmt
    """
    for access in large_reads(analysis, floor_per_execution(analysis, options.floor)):
        operator, use = access.operator, analysis.use_at[access.operator.id]
        wrapped = min(_wrapped(analysis, access), key=lambda pair: _filter_factor(pair[0]), default=None)
        diagnosis = diagnoses_by_read(analysis).get(operator.id)
        # If the other predicates are selective enough, an index on their columns is advised instead.
        if not wrapped or (diagnosis and diagnosis.symptom is not Symptom.EXPRESSION):
            continue
        predicate, side = wrapped
        is_large = use.rows_read >= options.floor * _NO_INDEX_FLOOR_FACTOR and _filter_factor(predicate) <= _MAX_KEPT
        if not is_large and not (diagnosis and diagnosis.advice.pays):
            continue
        why, remedy = _cause_and_remedy(analysis, access, predicate, side)
        text = shortened(predicate_text(analysis, operator, predicate), 120)
        read = read_figures(analysis, access, with_kept=bool(access.filters))
        message = f"{named(operator)} reads {read}; {text} cannot be a start or stop key, since {why}"
        cost_fraction = diagnosis.advice.saves if diagnosis else analysis.cost_fractions.get(operator.id)
        claim = Claim(operator, message, remedy=remedy, cost_fraction=cost_fraction)
        yield with_advice(analysis, claim, diagnosis, f"{remedy}, or else index the expression") if diagnosis else claim


def _wrapped(analysis: Analysis, access: Access) -> Iterator[tuple[Predicate, Expression]]:
    reader, item = TableScope.of(analysis, access), access.table or access.object
    join = analysis.parents[analysis.use_at[access.operator.id].top.id]
    is_selective = join.join and analysis.rows_out(join) < analysis.work[access.operator.id].kept * SELECTIVE
    predicates = [*access.filters, *(join.predicates if is_selective else ())]
    for predicate in predicates if item.kind in (ObjectKind.TABLE, ObjectKind.INDEX) else ():
        if side := reader.tested_side(predicate.expression):
            is_inside = isinstance(side[0], Call) and len(set(reader.own_columns(side[0]))) == 1
            if is_inside or starts_with_wildcard(predicate.expression):
                yield predicate, side[0]


def _cause_and_remedy(analysis: Analysis, access: Access, predicate: Predicate, side: Expression) -> tuple[str, str]:
    column = identifier(TableScope.of(analysis, access).own_columns(side)[0])
    if starts_with_wildcard(predicate.expression):
        other = "" if (access.table or access.object).is_catalog else ", or use a text search index"
        return "the pattern starts with a wildcard", f"start the pattern with fixed text{other}"
    if is_added_cast(analysis, side):
        remedy = f"compare {column} with a value of its own type: quote the literal, or cast the value"
        return f"Db2 casts {column} to compare it with a value of another type", remedy
    limits = _as_range(predicate.expression, side)
    remedy = f"write it as {column} >= {limits[0]} AND {column} < {limits[1]}" if limits else _REWRITE
    return "its column is inside an expression", remedy


def _as_range(condition: Expression, side: Expression) -> tuple[str, str] | None:
    if not isinstance(condition, Comparison) or condition.operator != "=" or not isinstance(side, Call):
        return None
    value = next(part for part in (condition.left, *condition.right) if part is not side)
    text, name = value.text if isinstance(value, Literal) else "", side.name.removeprefix("SYSIBM.")
    if name == "YEAR" and len(text) == 4 and text.isascii() and text.isdigit():
        return f"'{text}-01-01'", f"'{int(text) + 1}-01-01'"
    return (text, f"DATE({text}) + 1 DAY") if name == "DATE" and text.startswith("'") else None


def _filter_factor(predicate: Predicate) -> float:
    return 1 if predicate.filter_factor is None else predicate.filter_factor


@rule(
    "optional-parameter",
    floor=10_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy=f"build a statement for each case, with only the predicates that apply; or {REOPT_ALWAYS}",
)
def optional_parameter(analysis: Analysis, options: Options) -> Claims:
    """A predicate that is skipped when its parameter is NULL prevents the use of an index.

    With `(? IS NULL OR C = ?)` or `C = COALESCE(?, C)`, one plan must work whether or not the parameter
    is NULL, so the predicate cannot be a start or stop key.

    Example: samples/advice/optional-parameter.exfmt
    """
    for access in (
        large_reads(analysis, floor_per_execution(analysis, options.floor)) if not analysis.plan.reoptimized else ()
    ):
        operator = access.operator
        reader = TableScope.of(analysis, access)
        optional = [
            item
            for item in access.filters
            if not item.masks_literals and any(_is_optional(reader, part) for part in conjuncts(item.expression))
        ]
        if optional and operator.id not in diagnoses_by_read(analysis):
            texts = listed([shortened(predicate_text(analysis, operator, item), 80) for item in optional], 3)
            message = (
                f"{named(operator)} reads {read_figures(analysis, access, with_kept=False)}, since an optional "
                f"predicate cannot be a start or stop key: {texts}"
            )
            yield Claim(operator, message, cost_fraction=analysis.cost_fractions.get(operator.id))


def _is_optional(reader: TableScope, condition: Expression) -> bool:
    for column, other in permutations(equality(condition) or ()) if equality(condition) else ():
        if isinstance(other, Call) and other.name in ("COALESCE", "NVL", "VALUE") and other.arguments[1:] == (column,):
            return isinstance(other.arguments[0], Parameter) and bool(reader.own_columns(column))
    terms = condition.terms if isinstance(condition, Or) else ()
    switches = [term for term in terms if is_constant(term)]
    has_parameter = any(isinstance(part, Parameter) for term in switches for part in subexpressions(term))
    others = [term for term in terms if term not in switches]
    return has_parameter and bool(others) and all(any(map(reader.bound, conjuncts(term))) for term in others)


@rule(
    "not-in-subquery",
    floor=100,
    unit="runs",
    dialects={DB2},
    remedy="write it as NOT EXISTS, which allows an anti-join; the result differs if either column can be NULL",
    supersedes=("repeated-subquery", "scan-per-outer-row", *INDEX_RULES),
)
def not_in_subquery(analysis: Analysis, options: Options) -> Claims:
    """A NOT IN rescans its subquery's rows for each outer row.

    One NULL in the subquery would make the result empty, so the optimizer cannot simply use a hash join
    or an index probe.

    Example: samples/advice/not-in-subquery.exfmt
    """
    for reader, subquery, runs, cost_fraction in costly_loops(analysis, options.floor):
        if not _applies_not_in(analysis, reader):
            continue
        use = analysis.use_at.get(analysis.leaves[subquery.id].id)
        if not use or use.is_whole:
            message = (
                f"{named(reader)} evaluates NOT IN by scanning the subquery's rows ({named(subquery)}) "
                f"{long_number(runs)} "
                f"times, which takes {percent(cost_fraction)} of the cost"
            )
            yield Claim(
                reader, message, subject=subquery.id, cost_fraction=cost_fraction, cause=loop_cause(analysis, subquery)
            )


def _applies_not_in(analysis: Analysis, reader: Operator) -> bool:
    if any("<> ALL" in item.text or "NOT IN (SELECT" in item.text for item in reader.predicates):
        return True
    may_exclude = reader.join is None or reader.join.type in (JoinType.ANTI, JoinType.LEFT)
    return may_exclude and len(analysis.repeats) == 1 and analysis.as_written.has_not_in_subquery


@rule(
    "deep-offset",
    floor=10_000,
    dialects={DB2},
    remedy="page by key (keyset pagination): remember the last row's ORDER BY values, and ask for the rows after them",
)
def deep_offset(analysis: Analysis, options: Options) -> Claims:
    """An OFFSET skips many rows.

    They are all read first, so each page is slower than the one before.

    Example: samples/advice/deep-offset.exfmt
    """
    skipped = analysis.as_written.rows_skipped
    if skipped >= options.floor and any(use.rows_read >= skipped for use in analysis.table_uses):
        yield Claim(analysis.root, f"{long_number(skipped)} rows are read and skipped for the OFFSET", cost_fraction=1)


@rule(
    "large-delete",
    floor=1_000_000,
    dialects={DB2},
    remedy="delete in batches with a commit after each, as in DELETE FROM (SELECT 1 FROM ... WHERE ... FETCH FIRST "
    "10000 ROWS ONLY); if whole data partitions are to be deleted, detach them instead",
)
def large_delete(analysis: Analysis, options: Options) -> Claims:
    """One statement deletes millions of rows.

    They are logged and locked until the commit, which can fill the log and escalate to a table lock.

    Example: samples/advice/large-delete.exfmt
    """
    for operator in analysis.operators:
        is_delete = operator.kind is Kind.WRITE and analysis.semantics[operator.id].deletes
        if is_delete and operator.objects and (rows := analysis.rows_out(operator)) >= options.floor:
            message = f"{named(operator)} deletes {long_number(rows)} rows of {operator.objects[0]} in one transaction"
            yield Claim(operator, message, rank_fraction=analysis.cost_fractions.get(operator.id))
