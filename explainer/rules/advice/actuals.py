"""Cardinality estimates, compared with what a run of the statement measured."""

from math import prod

from explainer.dialects import DB2
from explainer.ir import Operator, Predicate, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import rows_read
from explainer.properties.interruption import is_fully_counted, never_run, rows_counted
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.reads import floor_per_execution, subtree_fraction
from explainer.rules.support.statistics import (
    REOPT_ALWAYS,
    collect,
    column_groups,
    has_parameter_marker,
    large_tables,
    nearest_below,
    tables_of,
)
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

_MIN_ERROR_RATIO = 10
_REOPT = f"statistics cannot help with a parameter marker; write a frequent value as a literal, or {REOPT_ALWAYS}"


@rule(
    "unfinished-run",
    dialects={DB2},
    remedy="let the statement run to completion, and capture its section actuals again",
)
def unfinished_run(analysis: Analysis, options: Options) -> Claims:
    """The actual row counts come from a run that was stopped before it finished.

    The run-time counters show that a hash join read only part of its build input and none of its probe
    input. Such counts can show that an estimate is too low, but never that it is too high.

    Example: samples/advice/unfinished-run.exfmt
    """
    if stop := analysis.interruption:
        message = (
            f"the run did not finish, so its actual row counts are too low: {named(stop.join)} had read "
            f"{long_number(rows_counted(stop.build))} of the {long_number(stop.build.rows or 0)} rows of "
            f"{stop.build.object}, and none of {stop.probe.object}"
        )
        yield Claim(analysis.root, message, rank_fraction=1)


@rule("estimate-off", floor=10_000, requires=Shows.ACTUAL_ROWS, remedy="collect statistics")
def estimate_off(analysis: Analysis, options: Options) -> Claims:
    """The estimated and the actual cardinality differ by a factor of ten or more.

    The optimizer planned everything above this operator for the wrong number of rows. Only the lowest
    such operator on a path is reported, since the error carries upward. Where the operators under it
    have no actual rows, as in the column engine, the note names the one whose filter factors produced
    the estimate. For two equality predicates on one table, or between two tables, it advises column
    group statistics. For a parameter marker it advises REOPT. A run that did not finish can only show
    that an estimate is too low. Where the outer input of a nested-loop join has more rows than
    estimated, the rows that the inner input reads for them count towards the floor.

    Example: samples/advice/estimate-off.exfmt
    """
    is_unfinished, idle = analysis.interruption is not None, never_run(analysis)
    affected: set[int] = set()
    for operator in analysis.bottom_up:
        estimated, actual = (analysis.in_all(operator, rows.value) for rows in (operator.rows, operator.actual_rows))
        if affected.intersection(operator.input_ids):
            affected.add(operator.id)
        elif estimated is not None and actual is not None and operator.id not in idle:
            low, high = sorted((max(estimated, 1), max(actual, 1)))
            if high < low * _MIN_ERROR_RATIO or (
                actual < estimated and (is_unfinished or not is_fully_counted(analysis, operator))
            ):
                continue
            if high + (actual * _inner_reads(analysis, operator) if actual > estimated else 0) >= options.floor:
                affected.add(operator.id)
                yield _estimate_claim(analysis, operator, estimated, actual)


def _inner_reads(analysis: Analysis, outer: Operator) -> float:
    """The rows that a nested-loop join reads for each row of this operator, if that is its outer side."""
    join = analysis.parents.get(outer.id)
    if not join or not join.join or len(join.input_ids) != 2 or join.input_ids[0] != outer.id:
        return 0
    inner = analysis.inputs(join)[1]
    if (join.id, inner.id) not in analysis.repeats:
        return 0
    repeated, rows = {inner.id}, 0.0
    for operator in nearest_below(analysis, inner):
        if operator.id in repeated and operator.id not in analysis.stored:
            repeated.update(operator.input_ids)
            rows += rows_read(analysis, operator) or 0
    return rows


def _estimate_claim(analysis: Analysis, operator: Operator, estimated: float, actual: float) -> Claim:
    # The number of runs is itself an estimate, so no actual figure is multiplied by it.
    runs = analysis.runs[operator.id] or 1
    estimated, actual = estimated / runs, actual / runs
    expected = "1 row" if long_number(estimated) == "1" else f"{long_number(estimated)} rows"
    message = f"{named(operator)} was estimated at {expected}, but returned {long_number(actual)}"
    if runs > 1:
        message += " per run"
    if analysis.is_per_partition(operator) and analysis.partition_count:
        message += " over all partitions"
    suspects = [item for item in nearest_below(analysis, operator, until_counted=True) if item.predicates]
    # A FETCH's estimate also includes the filter factors of its index scan.
    grouped = ((item, column_groups(analysis, _with_its_scan(analysis, item))) for item in suspects)
    source, groups = next(
        (pair for pair in grouped if pair[1]), (min(suspects, key=_filter_factor, default=operator), [])
    )
    if source is not operator:
        message += f"; the estimate comes from the filter factors of {named(source)}"
    if groups:
        message += "; its" if source is operator else ", whose"
        message += f" equality predicates on {listed(groups[0][1])} were assumed to be independent"
    fixes = collect(*tables_of(analysis, nearest_below(analysis, source))[:3], groups=groups)
    remedy = "unless the client stopped fetching early, collect statistics" if actual < estimated else None
    if actual > estimated and not groups and (marked := _compared_with_marker(analysis, source)):
        message += f"; the optimizer did not see the value in {predicate_text(analysis, *marked)}"
        remedy, fixes = _REOPT, ()
    cost_fraction = subtree_fraction(analysis, operator)
    return Claim(operator, message, remedy=remedy, fixes=fixes, rank_fraction=cost_fraction)


def _compared_with_marker(analysis: Analysis, source: Operator) -> tuple[Operator, Predicate] | None:
    """The optimizer assumes an average value for a parameter marker, and ignores frequent-value statistics."""
    use = analysis.use_at.get(source.id)
    if analysis.plan.reoptimized or not use or not use.accesses[0].object_rows:
        return None
    for predicate in sorted(source.predicates, key=lambda item: item.filter_factor or 1)[:1]:
        if has_parameter_marker(predicate):
            return source, predicate
    return None


def _with_its_scan(analysis: Analysis, operator: Operator) -> list[Operator]:
    return nearest_below(analysis, operator) if operator.id in analysis.accesses else [operator]


def _filter_factor(operator: Operator) -> float:
    return prod(item.filter_factor or 1 for item in operator.predicates)


@rule(
    "reads-more-than-planned",
    floor=10_000,
    dialects={DB2},
    remedy="the plan was optimized for less data than it reads; if the tables have changed, collect their statistics",
)
def reads_more_than_planned(analysis: Analysis, options: Options) -> Claims:
    """An execution reads at least ten times as many rows as the plan estimates.

    This rule needs the statement's [metrics](tuning.md#metrics). They do not show which estimate is
    wrong; a plan with actual rows does. Db2's count includes the rows read by triggers and routines,
    and from temporary tables.

    Example: samples/measured/reads-more-than-planned.exfmt
    """
    metrics, uses = analysis.plan.metrics, analysis.table_uses
    if not metrics or not metrics.executions or not metrics.rows_read or analysis.row_limits.is_guess:
        return
    interim = sum(analysis.rows_out(op) for op in analysis.operators if op.id not in analysis.accesses and not op.join)
    real, planned = metrics.rows_read / metrics.executions, sum(use.rows_read for use in uses)
    is_counted = bool(uses) and all(use.heaviest[1].is_counted for use in uses)
    if not is_counted or real < max(
        floor_per_execution(analysis, options.floor), _MIN_ERROR_RATIO * max(planned, 1), planned + interim
    ):
        return
    message = f"each run actually reads {long_number(real)} rows, but the plan estimates {long_number(planned)}"
    if not analysis.plan.reoptimized and any(
        has_parameter_marker(item) for op in analysis.operators for item in op.predicates
    ):
        yield Claim(
            analysis.root,
            message,
            remedy=f"a parameter marker may be given a frequent value; {REOPT_ALWAYS}",
            rank_fraction=1,
        )
    else:
        fixes = collect(
            *large_tables(analysis, analysis.operators)[:3], groups=column_groups(analysis, analysis.operators)
        )
        yield Claim(analysis.root, message, fixes=fixes, rank_fraction=1)
