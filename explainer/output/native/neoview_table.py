"""A summary table, after the commands that made it."""

from collections.abc import Iterator

from explainer.dialects.neoview import NAME_WIDTH
from explainer.ir import Exchange, Kind, Operator, Plan
from explainer.output import summary
from explainer.output.native.neoview_session import COMPLETE, Session

_MERGE_MARK_FITS = 18


def has_merge_mark(plan: Plan) -> bool:
    return any(operator.merges for operator in plan.operators.values())


def table_lines(plan: Plan, session: Session, merges_are_marked: bool) -> Iterator[str]:
    """`merges_are_marked` says that some table of the same output has the mark."""
    if plan.statement:
        yield from session.settings(plan)
        yield from session.explain(plan, "options 'f' ")
    yield from summary.HEADER
    operators = plan.operators.values()
    # Printers from the time of partition_access never mark a merge.
    no_mark_means_no = merges_are_marked or all(operator.kind is not Kind.STORAGE_ACCESS for operator in operators)
    for operator in operators:
        left, right = [*operator.input_ids, ".", "."][:2]
        description = _description(operator, no_mark_means_no)
        cells = f"{operator.name:<{NAME_WIDTH}}  {summary.options(operator):<8}  {description:<{NAME_WIDTH}}"
        yield f"{left:<4} {right:<4} {operator.id:<4} {cells}  {operator.rows.text}".rstrip()
    yield from ["", COMPLETE]


def _description(operator: Operator, no_mark_means_no: bool) -> str:
    printed = dict(operator.fields).get("DESCRIPTION", "")
    if operator.exchange:
        return _exchange(operator, operator.exchange, printed, no_mark_means_no)
    if operator.objects:
        # The name has been cut once already, and must not lose more.
        name = operator.objects[0].name
        text = name + summary.access_mark(operator)
        return text[:NAME_WIDTH] if len(name) + len(" (m") <= NAME_WIDTH or text == name else text
    return summary.description(operator) or printed


def _exchange(operator: Operator, exchange: Exchange, printed: str, no_mark_means_no: bool) -> str:
    text = summary.description(operator)
    if exchange.merges is not None:
        return text[:NAME_WIDTH]
    # A side that was cut off or could not be read has no typed form.
    if not (exchange.consumers.processes and exchange.producers.processes) or printed.startswith(text):
        text = printed
    if no_mark_means_no and len(text) <= _MERGE_MARK_FITS:
        # Only a cell with no room for the mark leaves open whether it merges.
        return text.replace(":", ":" + " " * (_MERGE_MARK_FITS + 1 - len(text)), 1)
    return text[:NAME_WIDTH]
