"""Statements that are slow by the way they are written, whatever the indexes."""

from itertools import permutations

from explainer.advisor.predicates import Reader
from explainer.dialects import DB2
from explainer.ir import JoinType, Kind, Operator, Shows
from explainer.properties import Analysis
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import diagnoses_by_read
from explainer.rules.support.reads import (
    costly_loops,
    floor_of_a_run,
    large_reads,
    loop_cause,
    read_figures,
)
from explainer.rules.support.statistics import REOPT_ALWAYS
from explainer.sql.expressions import Call, Expression, Or, Parameter, conjuncts, equality, is_constant, subexpressions
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, percent, shortened


@rule(
    "optional-parameter",
    floor=10_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy=f"build a statement for each case, with only the predicates that apply; or {REOPT_ALWAYS}",
)
def optional_parameter(analysis: Analysis, options: Options) -> Claims:
    """A predicate that a parameter can switch off keeps an index from being used.

    With `(? IS NULL OR C = ?)` or `C = COALESCE(?, C)`, one plan must serve both cases, so the column is never a key.

    Example: samples/advice/optional-parameter.exfmt
    """
    for access in (
        large_reads(analysis, floor_of_a_run(analysis, options.floor)) if not analysis.plan.reoptimized else ()
    ):
        operator = access.operator
        reader = Reader.of(analysis, access)
        optional = [
            item
            for item in access.filters
            if not item.masks_literals and any(_is_optional(reader, part) for part in conjuncts(item.expression))
        ]
        if optional and operator.id not in diagnoses_by_read(analysis):
            texts = listed([shortened(predicate_text(analysis, operator, item), 80) for item in optional], 3)
            message = (
                f"{named(operator)} reads {read_figures(analysis, access, with_kept=False)}, since one plan must "
                f"serve both cases of {texts}"
            )
            yield Claim(operator, message, cost_share=analysis.cost_fractions.get(operator.id))


def _is_optional(reader: Reader, condition: Expression) -> bool:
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
    """A NOT IN goes through its subquery's rows again for each outer row.

    One NULL in the subquery would make the result empty, so the optimizer cannot simply hash or probe.

    Example: samples/advice/not-in-subquery.exfmt
    """
    for reader, subquery, runs, share in costly_loops(analysis, options.floor):
        if not _applies_not_in(analysis, reader):
            continue
        use = analysis.use_at.get(analysis.leaves[subquery.id].id)
        if not use or use.is_whole:
            message = (
                f"{named(reader)} tests NOT IN by going through the rows of {named(subquery)} {long_number(runs)} "
                f"times, which takes {percent(share)} of the cost"
            )
            yield Claim(reader, message, subject=subquery.id, cost_share=share, cause=loop_cause(analysis, subquery))


def _applies_not_in(analysis: Analysis, reader: Operator) -> bool:
    if any("<> ALL" in item.text or "NOT IN (SELECT" in item.text for item in reader.predicates):
        return True
    may_exclude = reader.join is None or reader.join.type in (JoinType.ANTI, JoinType.LEFT)
    return may_exclude and len(analysis.repeats) == 1 and analysis.as_written.has_not_in_subquery


@rule(
    "deep-offset",
    floor=10_000,
    dialects={DB2},
    remedy="page by key: remember the last row's ORDER BY values, and ask for the rows after them",
)
def deep_offset(analysis: Analysis, options: Options) -> Claims:
    """An OFFSET skips many rows.

    They are all read first, so each page is slower than the one before.

    Example: samples/advice/deep-offset.exfmt
    """
    skipped = analysis.as_written.rows_skipped
    if skipped >= options.floor and any(use.rows_read >= skipped for use in analysis.table_uses):
        yield Claim(analysis.root, f"the OFFSET has {long_number(skipped)} rows read, only to skip them", cost_share=1)


@rule(
    "large-delete",
    floor=1_000_000,
    dialects={DB2},
    remedy="delete in batches with a commit after each, as in DELETE FROM (SELECT 1 FROM ... WHERE ... FETCH FIRST "
    "10000 ROWS ONLY); if whole data partitions go, detach them instead",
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
            yield Claim(operator, message, rank_share=analysis.cost_fractions.get(operator.id))
