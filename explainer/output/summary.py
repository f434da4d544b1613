"""Neoview's summary table, as explain options 'f' prints it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest

from explainer.dialects.neoview import NAME_WIDTH, NEOVIEW
from explainer.dialects.neoview.fields import DAM_TRANSACTION, ERROR_CODES, OPTION_CODES
from explainer.ir import Figure, Kind, Operator, Plan, Scan, Side
from explainer.output.style import Style, joined
from explainer.workload import CheckedPlan

HEADER = (
    "LC   RC   OP   OPERATOR              OPT       DESCRIPTION           CARD",
    "---- ---- ---- --------------------  --------  --------------------  ---------",
    "",
)


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined([*HEADER, *summary_rows(checked.analysis.plan)] for checked in checked_plans)


def summary_rows(plan: Plan) -> Iterator[str]:
    # The root comes first, whether it has the highest id or the lowest.
    for id in sorted(plan.operators, reverse=plan.root > min(plan.operators)):
        operator = plan.operators[id]
        name = operator.name.lower() if plan.dialect == NEOVIEW.name else operator.name
        inputs = operator.input_ids
        pairs = list(zip_longest(inputs[::2], inputs[1::2], fillvalue=".")) or [(".", ".")]
        cells = f"{name:<20.{NAME_WIDTH}}  {options(operator):<8}  {description(operator):<20.{NAME_WIDTH}}"
        yield f"{pairs[0][0]:<4} {pairs[0][1]:<4} {id:<4} {cells}  {_card(operator.rows)}".rstrip()
        # Neoview has no operator with more than two inputs, but other databases do.
        yield from (f"{left:<4} {right}" for left, right in pairs[1:])


def options(operator: Operator) -> str:
    chosen = operator.options
    return " ".join(code.code for code in OPTION_CODES if code.option in chosen and code.hidden_by not in chosen)


def _side(side: Side) -> str:
    count = side.processes or ("n" if side.many else "#")
    return f"{count}({side.partitioning.tag})" if side.processes != 1 and side.partitioning.tag else str(count)


def description(operator: Operator) -> str:
    if operator.kind is Kind.ROOT:
        mode = ERROR_CODES[operator.on_error] if operator.on_error else ""
        return mode + (DAM_TRANSACTION.code if DAM_TRANSACTION.option in operator.options else "")
    if exchange := operator.exchange:
        merge = " (m)" if exchange.merges or exchange.merge_keys else ""
        return f"{_side(exchange.consumers)}:{_side(exchange.producers)}{merge}"
    for item in operator.objects:
        return (item.name[: NAME_WIDTH - 1] if item.is_index else item.name) + access_mark(operator)
    # A table function's name.
    return dict(operator.fields).get("DESCRIPTION", "")


def access_mark(operator: Operator) -> str:
    scan = operator.scan or Scan()
    return " (m)" if scan.skips_through_key else " (s)" if scan.key_subset else ""


def _card(rows: Figure) -> str:
    """The cardinality as the engine prints it: truncated, not rounded."""
    if rows.value is None:
        return "###" if "#" in rows.text else ""
    mantissa, _, exponent = f"{Decimal(repr(rows.value)):.17E}".partition("E")
    return f"{mantissa[:4]}E{int(exponent) if rows.value else 0:+04d}"
