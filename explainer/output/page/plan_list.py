"""The list of many plans: what is shown of each, and the orders that they can be sorted in."""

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
from explainer.workload.timing import StatementTime

_EXCERPT_LENGTH = 72  # Two lines of the list.
_PREFIX_LENGTH = 20


class Entry(NamedTuple):
    checked: CheckedPlan
    file: str | None
    cost: str
    time: str
    compared_time: StatementTime | None  # Only in a comparison of two captures.
    costliest: str
    estimate: str
    statement: str


def entries(checked_plans: Sequence[CheckedPlan], times: Sequence[StatementTime | None] = ()) -> list[Entry]:
    files = _file_names({checked.file for checked in checked_plans if checked.file})
    statements = [sql.one_line(checked.analysis.plan.statement or "") for checked in checked_plans]
    excerpts = _excerpts(statements)
    return [
        Entry(
            checked,
            files.get(checked.file or ""),
            short_number(checked.analysis.run_cost),
            _total_time(checked, time),
            time,
            costliest_cell(checked).strip(),
            str(worst_estimate(checked) or ""),
            excerpts[statement] or listed(object_names(checked.analysis.operators)),
        )
        for checked, statement, time in zip(checked_plans, statements, times or [None] * len(statements), strict=True)
    ]


def rankings(listed: Sequence[Entry]) -> dict[str, list[int]]:
    """The plans' positions, by the measures of `--sort`."""
    checked_plans = [entry.checked for entry in listed]
    positions = {checked: position for position, checked in enumerate(checked_plans)}
    orders = {
        measure: [positions[checked] for checked in ranked(checked_plans, measure)]
        for measure in ("cost", "time", "findings", "estimate")
    }
    if any(entry.compared_time for entry in listed):
        orders["time"].sort(key=lambda position: _seconds(listed[position].compared_time), reverse=True)
    return {"given": list(range(len(listed))), **orders}


def _seconds(time: StatementTime | None) -> tuple[float, float]:
    """Over all runs, in the new capture and in the old one."""
    return ((time.after and time.after.seconds) or 0, time.seconds_before) if time else (0, 0)


def _total_time(checked: CheckedPlan, time: StatementTime | None) -> str:
    if not time:
        return span(checked.plan.metrics.seconds) if checked.plan.metrics and checked.plan.metrics.seconds else ""
    new, old = _seconds(time)
    if new:
        return span(new)
    return f"{span(old)} in the old capture" if old else ""


def _file_names(files: set[str]) -> dict[str, str]:
    """Without its folder, unless another file has the same name."""
    uses = Counter(PurePath(file).name for file in files)
    return {file: file if uses[PurePath(file).name] > 1 else PurePath(file).name for file in files}


def _excerpts(statements: Iterable[str]) -> dict[str, str]:
    """Each statement's start, or else the part where it first differs from the most similar statement."""
    alike = dict.fromkeys(sorted(statements), 0)
    for pair in pairwise(list(alike)):
        length = len(commonprefix(pair))  # noqa: RUF071 (text, not paths)
        alike.update({statement: max(alike[statement], length) for statement in pair})
    return {statement: _excerpt(statement, length) for statement, length in alike.items()}


def _excerpt(statement: str, common_length: int) -> str:
    if len(statement) > _EXCERPT_LENGTH and common_length > _EXCERPT_LENGTH - _PREFIX_LENGTH:
        start = max(statement.rfind(" ", 0, common_length - 8) + 1, common_length - _PREFIX_LENGTH)
        statement = f"{statement[:_PREFIX_LENGTH].rstrip()} ... {statement[start:]}"
    return shortened(statement, _EXCERPT_LENGTH)
