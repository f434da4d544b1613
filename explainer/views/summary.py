"""Neoview's summary table, as explain options 'f' prints it."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import zip_longest

from explainer.dialects.neoview import NAME_WIDTH
from explainer.plan import Form, Kind, ObjectKind, Operator, Side
from explainer.views.subject import Style, Subject, joined

_HEADER = (
    "LC   RC   OP   OPERATOR              OPT       DESCRIPTION           CARD",
    "---- ---- ---- --------------------  --------  --------------------  ---------",
    "",
)
# In the order printed. Of the codes in one group, only the first that applies is.
_CODES = (
    {"ol": ("olt_opt_lean", "used"), "o": ("olt_optimization", "used")},
    {"fs": ("fast_scan", "used")},
    {"fr": ("fast_replydata_move", "used")},
    {"w": ("mv_rewrite", "used")},
    {"u": ("join_method", "unique-hash")},
    {"sm": ("seamonster_exchange", "yes")},
    {"r": ("region_transaction", "enabled"), "h": ("hbase_transaction", "used")},
)
_ON_ERROR = {"return": "r", "xn_rollback": "x", "savepoint": "s", "partial_upd": "p"}


def draw(subjects: Sequence[Subject], style: Style) -> str:
    return joined([*_HEADER, *_rows(subject)] for subject in subjects)


def _rows(subject: Subject) -> Iterator[str]:
    plan = subject.analysis.plan
    if plan.form is Form.TABLE:
        operators = list(plan.operators.values())
    else:  # The root comes first, whether it has the highest id or the lowest.
        operators = sorted(plan.operators.values(), key=lambda op: op.id, reverse=plan.root > min(plan.operators))
    for operator in operators:
        fields = dict(operator.fields)
        if plan.form is Form.TABLE:
            name, options, description = operator.name, fields.get("OPT", ""), fields.get("DESCRIPTION", "")
        else:
            name = operator.name.lower() if plan.form in (Form.LISTING, Form.ROWS) else operator.name
            options, description = _options(fields), _description(operator, fields)
        card = operator.rows.text if plan.form is Form.TABLE else _card(operator.rows.value)
        inputs = operator.input_ids
        pairs = list(zip_longest(inputs[::2], inputs[1::2], fillvalue=".")) or [(".", ".")]
        cells = f"{name:<20.{NAME_WIDTH}}  {options:<8}  {description:<20.{NAME_WIDTH}}  {card}"
        yield f"{pairs[0][0]:<4} {pairs[0][1]:<4} {operator.id:<4} {cells}".rstrip()
        # Only Db2 has operators with more than two inputs.
        yield from (f"{left:<4} {right}" for left, right in pairs[1:])


def _options(fields: Mapping[str, str]) -> str:
    codes = (next((code for code, (key, value) in group.items() if fields.get(key) == value), "") for group in _CODES)
    return " ".join(filter(None, codes))


def _side(side: Side) -> str:
    count = side.processes or ("n" if side.many else "#")
    return f"{count}({side.partitioning.tag})" if side.processes != 1 and side.partitioning.tag else str(count)


def _description(operator: Operator, fields: Mapping[str, str]) -> str:
    if operator.kind is Kind.ROOT:
        return _ON_ERROR.get(fields.get("upd_action_on_error", ""), "") + "d" * (fields.get("dp2_xns") == "enabled")
    if exchange := operator.exchange:
        merge = " (m)" if exchange.merges or operator.keys else ""
        return f"{_side(exchange.consumers)}:{_side(exchange.producers)}{merge}"
    for item in operator.objects:
        name = item.name[: NAME_WIDTH - 1] if item.kind is ObjectKind.INDEX else item.name
        return name + " (m)" * ("mdam" in fields)
    return ""


def _card(rows: float | None) -> str:
    """The engine cuts the digits, and does not round them."""
    if rows is None:
        return ""
    mantissa, _, exponent = f"{Decimal(repr(rows)):.17E}".partition("E")
    return f"{mantissa[:4]}E{int(exponent) if rows else 0:+04d}"
