"""Plans that make poor use of Db2's engine for column-organized tables."""

from explainer.dialects import DB2
from explainer.ir import Kind, ObjectKind, Operator, Route
from explainer.ir.actions import Knob, Set
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import rows_of, subtree_fraction
from explainer.wording.operators import named
from explainer.wording.text import long_number


@rule(
    "serial-column-engine",
    floor=10_000_000,
    dialects={DB2},
    remedy="if the degree is 1 at run time too, turn on intra-partition parallelism for the statement's connection",
)
def serial_column_engine(analysis: Analysis, options: Options) -> Claims:
    """Large column-organized tables are read by one agent.

    The column engine is designed to use every core, but the report says `Parallelism: None` and the CTQ
    has degree 1. An explain from a section may not show the degree that was used at run time.

    Example: samples/advice/serial-column-engine.exfmt
    """
    plan = analysis.plan
    queues = [pair for pair in analysis.exchanges if pair[1].route is Route.FROM_COLUMNS]
    if plan.parallel_agents is not False or plan.partitioned_database or not queues:
        return
    if any((exchange.producers.processes or plan.degree) != 1 for _, exchange in queues):
        return
    scans = [access for access in analysis.accesses.values() if access.object.kind is ObjectKind.COLUMN_TABLE]
    rows = sum(analysis.in_all(access.operator, access.rows_read) or 0 for access in scans)
    if rows >= options.floor:
        fractions = analysis.costs.subtree_fractions
        queue = max((operator for operator, _ in queues), key=lambda operator: fractions.get(operator.id, 0))
        yield Claim(
            queue,
            f"one agent scans {long_number(rows)} rows of column-organized tables: {named(queue)} has degree 1, "
            "and intra-partition parallelism is off",
            fixes=(Set(Knob.INTRA_PARALLEL),),
            cost_fraction=min(1.0, sum(fractions[operator.id] for operator, _ in queues)) if fractions else None,
        )


@rule(
    "early-ctq",
    floor=1_000_000,
    dialects={DB2},
    remedy="look for a row-organized table or an expression that the column engine does not support",
)
def early_ctq(analysis: Analysis, options: Options) -> Claims:
    """Many rows leave the column engine before they are joined, sorted or grouped.

    Work above a CTQ is done row by row, which is much slower than the same work under it.

    Example: samples/advice/early-ctq.exfmt
    """
    work_above: dict[int, Operator] = {}
    for operator in reversed(analysis.bottom_up):
        work = work_above.get(operator.id)
        if operator.kind in (Kind.JOIN, Kind.SORT, Kind.GROUP):
            work = operator
        if (
            work
            and operator.route is Route.FROM_COLUMNS
            and reaches(rows := analysis.rows_out(operator), options.floor)
        ):
            yield Claim(
                operator,
                f"{rows_of(analysis, operator, rows)} leave the column engine at {named(operator)}, "
                f"before {named(work)}",
                rank_fraction=subtree_fraction(analysis, work),
            )
        if work and operator.route is not Route.TO_COLUMNS:
            work_above.update(dict.fromkeys(operator.input_ids, work))
