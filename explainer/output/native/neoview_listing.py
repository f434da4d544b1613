"""The full listing of explain, for plans that were read from a listing or from wide rows."""

from collections.abc import Iterator

from explainer.ir import DataObject, Figure, Operator, Plan, Shows
from explainer.output.native.neoview_fields import description
from explainer.output.native.neoview_table import COMPLETE, Session, can_be_echoed
from explainer.output.native.neoview_wrapping import field_lines, statement_lines

_RULER_WIDTH = 79


def listing_lines(plan: Plan, session: Session) -> Iterator[str]:
    root = plan.operators[plan.root]
    statement = plan.statement or ""
    is_cut = statement.endswith("*") and not root.described
    # The summary breaks a statement's lines anew, which changes where a -- comment ends. An echo does not.
    in_summary = bool(statement) and (plan.statement_rewrapped or is_cut or not can_be_echoed(statement))
    needs_shape = bool(plan.forced_by) and "MUST_MATCH" not in dict(plan.settings)
    if plan.diagnostics or needs_shape or (statement and not in_summary):
        yield from session.shape(needs_shape)
        yield from session.explain(plan)
    summary = [
        *_figures({"ROWS_OUT": _grouped(root.rows), "EST_TOTAL_COST": _grouped(root.cost)}),
        *(statement_lines(statement if is_cut else f"{statement};", plan.statement_rewrapped) if in_summary else ()),
    ]
    if statement and summary:
        yield from [" PLAN SUMMARY".rjust(_RULER_WIDTH, "-"), *summary, "", ""]
    yield " NODE LISTING".rjust(_RULER_WIDTH, "-")
    tables = {str(entry.object): entry.index_facts.table for entry in plan.catalog if entry.index_facts}
    ids = sorted(plan.operators, key=lambda id: (id != plan.root, -id))
    for id in ids:
        operator = plan.operators[id]
        table = next((tables.get(str(item)) for item in operator.objects if item.is_index), None)
        yield from _head(operator, table)
        fields = description(plan, operator, table, is_cut and id == plan.root)
        if fields or operator.described:
            yield "DESCRIPTION"
            yield from (line for key, value in fields for line in field_lines(key, value, "  "))
        elif id == ids[-1] and Shows.KEYS in plan.shows:
            # A listing that ended without a description would be one that was cut off.
            yield from ["DESCRIPTION", "***LINES DROPPED***"]
        yield from [""] * (1 if id == ids[-1] else 2)
    yield COMPLETE


def _head(operator: Operator, table: DataObject | None) -> Iterator[str]:
    inputs = ", ".join(map(str, operator.input_ids))
    children = f"CHILDREN {inputs}" if "," in inputs else f"ONLY CHILD {inputs}" if inputs else "NO CHILDREN"
    rule = "=" * max(42 - len(operator.name), 1)
    yield f"{operator.name} {rule}  SEQ_NO {operator.id:<8} {children}"
    for item in operator.objects:
        yield from field_lines("TABLE_NAME", f"{item.alias} ({table or item})" if item.alias else str(table or item))
    requests = operator.requests
    yield from _figures(
        {
            "REQUESTS_IN": dict(operator.fields).get("REQUESTS_IN", "") if requests is None else _commas(requests),
            "ROWS_OUT" if requests in (None, 1) else "ROWS/REQUEST": _grouped(operator.rows),
            "EST_OPER_COST": _grouped(operator.own_cost),
            "EST_TOTAL_COST": _grouped(operator.cost),
        }
    )


def _figures(texts: dict[str, str]) -> Iterator[str]:
    return (line for key, text in texts.items() if text for line in field_lines(key, text))


def _grouped(figure: Figure) -> str:
    """Only wide rows print an exponent with a capital."""
    return _commas(figure.value) if figure.value is not None and "E" in figure.text else figure.text


def _commas(value: float) -> str:
    return f"{value:,}".removesuffix(".0")
