"""The sqlci commands that carry what a table or a listing has no place for."""

from collections.abc import Iterator

from explainer import sql
from explainer.ir import Plan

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
