"""A summary table, after the sqlci commands that carry what a plan has no place for."""

from collections.abc import Iterator

from explainer import sql
from explainer.dialects.neoview import NAME_WIDTH
from explainer.ir import Exchange, Kind, Operator, Plan
from explainer.output import summary

COMPLETE = "--- SQL operation complete."
_SHAPE = "QUERY SHAPE"


def can_be_echoed(statement: str) -> bool:
    """False where a semicolon would end it early, or be taken into a literal or a comment that was cut."""
    text = f"{statement}\n;"
    return [token.end() for token in sql.tokens(text) if token[0] == ";"] == [len(text)]


class Session:
    """Settings last from one plan of an output to the next."""

    def __init__(self) -> None:
        self._settings: dict[str, str] = {}

    def settings(self, plan: Plan) -> Iterator[str]:
        yield from self._change_to(dict(plan.settings))

    def shape(self, is_forced: bool) -> Iterator[str]:
        others = {name: value for name, value in self._settings.items() if name != _SHAPE}
        yield from self._change_to(others | {_SHAPE: "forced"} if is_forced else others)

    def _change_to(self, wanted: dict[str, str]) -> Iterator[str]:
        changes: dict[str, str | None] = {name: None for name in self._settings if name not in wanted}
        changes |= {name: value for name, value in wanted.items() if self._settings.get(name) != value}
        self._settings = wanted
        for name, value in changes.items():
            if name == _SHAPE:
                # A plan keeps only that a shape was forced.
                command = f"control query shape {'cut' if value is None else '...'}"
            else:
                command = f"cqd {name} reset" if value is None else f"cqd {name} {_quoted(value)}"
            yield from [f">>{command};", "", COMPLETE]

    def explain(self, plan: Plan, options: str = "") -> Iterator[str]:
        statement = plan.statement if plan.statement and can_be_echoed(plan.statement) else "..."
        ends_in_comment = not sql.code_only(f"{statement};").endswith(";")
        first, *others = (statement + ("\n;" if ends_in_comment else ";")).split("\n")
        yield from [f">>prepare s1 from {first}", *(f"+>{line}" for line in others), ""]
        for warning in plan.diagnostics:
            yield from [f"*** {warning.code} {warning.text}", ""]
        yield from ["--- SQL command prepared.", f">>explain {options}s1;", ""]


def _quoted(value: str) -> str:
    # A value keeps its inner quotes as they were typed, and loses all those at its ends.
    return "'" + value + "'" * (1 + value.count("'") % 2)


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
