"""The list of many plans: what tells each from the others, and the orders to put them in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from os.path import commonprefix
from pathlib import PurePath
from typing import NamedTuple

from explainer import sql
from explainer.output.index import costliest_cell, ranked, worst_estimate
from explainer.wording.operators import object_names
from explainer.wording.text import listed, short_number, shortened, span
from explainer.workload import CheckedPlan

_EXCERPT = 72  # Two lines of the list.
_OPENING = 20


class Entry(NamedTuple):
    checked: CheckedPlan
    file: str | None
    cost: str
    time: str
    costliest: str
    estimate: str
    statement: str


def entries(checked_plans: Sequence[CheckedPlan]) -> list[Entry]:
    files = _file_names({checked.file for checked in checked_plans if checked.file})
    statements = [sql.one_line(checked.analysis.plan.statement or "") for checked in checked_plans]
    excerpts = _excerpts(statements)
    return [
        Entry(
            checked,
            files.get(checked.file or ""),
            short_number(checked.analysis.run_cost),
            span(checked.plan.metrics.seconds) if checked.plan.metrics and checked.plan.metrics.seconds else "",
            costliest_cell(checked).strip(),
            str(worst_estimate(checked) or ""),
            excerpts[statement] or listed(object_names(checked.analysis.operators)),
        )
        for checked, statement in zip(checked_plans, statements, strict=True)
    ]


def rankings(checked_plans: Sequence[CheckedPlan]) -> dict[str, list[int]]:
    """The plans' positions, by the measures of `--sort`."""
    positions = {checked: position for position, checked in enumerate(checked_plans)}
    return {
        "given": list(range(len(positions))),
        **{
            measure: [positions[checked] for checked in ranked(checked_plans, measure)]
            for measure in ("cost", "time", "findings", "estimate")
        },
    }


def _file_names(files: set[str]) -> dict[str, str]:
    """Without its folder, unless another file has the same name."""
    uses = Counter(PurePath(file).name for file in files)
    return {file: file if uses[PurePath(file).name] > 1 else PurePath(file).name for file in files}


def _excerpts(statements: Iterable[str]) -> dict[str, str]:
    """Each statement's start, or else the place where it parts from the one that is most like it."""
    alike = dict.fromkeys(sorted(statements), 0)
    for pair in pairwise(list(alike)):
        length = len(commonprefix(pair))  # noqa: RUF071 (text, not paths)
        alike.update({statement: max(alike[statement], length) for statement in pair})
    return {statement: _excerpt(statement, length) for statement, length in alike.items()}


def _excerpt(statement: str, parting: int) -> str:
    if len(statement) > _EXCERPT and parting > _EXCERPT - _OPENING:
        start = max(statement.rfind(" ", 0, parting - 8) + 1, parting - _OPENING)
        statement = f"{statement[:_OPENING].rstrip()} ... {statement[start:]}"
    return shortened(statement, _EXCERPT)
