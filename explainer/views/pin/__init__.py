"""What makes the database choose each plan again. A plan that nothing can pin raises a UsageError."""

from collections.abc import Iterator, Sequence

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.db2.guidelines import embeds_guideline
from explainer.errors import UsageError
from explainer.properties import Analysis
from explainer.sql.statement import StatementKind, read_statement
from explainer.views.checked_plan import CheckedPlan, Style, joined
from explainer.views.pin.guideline import Guideline
from explainer.views.pin.query_shape import QueryShape
from explainer.views.pin.requests import xml_lines


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(
        [*([f"-- plan {checked.number}"] if checked_plans[1:] else []), *_pin_lines(checked.analysis, style)]
        for checked in checked_plans
    )


def _pin_lines(analysis: Analysis, style: Style) -> list[str]:
    if analysis.dialect is NEOVIEW:
        return QueryShape(analysis, style.renamed).lines()
    if analysis.dialect is not DB2:
        raise UsageError(f"no pin: explainer knows no way to force a plan in {analysis.dialect.title}")
    if read_statement(analysis.plan.statement).kind is StatementKind.OTHER:
        raise UsageError("no pin: Db2 ignores an embedded guideline outside SELECT, INSERT, UPDATE, DELETE and MERGE")
    first, *middle, last = xml_lines(Guideline(analysis, style.renamed).element())
    return [f"/* {first}", *middle, f"{last} */"]


def limits(analysis: Analysis, format: str, style: Style) -> Iterator[str]:
    """What the plan's pin cannot hold, and what else must be done for it to work."""
    if analysis.dialect is NEOVIEW:
        yield from QueryShape(analysis, style.renamed).limits.sentences()
        yield "a shape holds for every later statement: after the prepare, run `control query shape cut;`"
        return
    yield from Guideline(analysis, style.renamed).limits.sentences()
    if embeds_guideline(analysis.plan.statement):
        yield "the statement already has a guideline: take that one out"
    if format == "profile":
        yield "STMTKEY is the statement as printed here: hold it against EXPLAIN_STATEMENT.STATEMENT_TEXT"
