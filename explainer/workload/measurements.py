"""How each statement really ran: the rows of a table of metrics, each given to the one plan that it fits."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import chain, islice
from pathlib import PureWindowsPath
from typing import NamedTuple

from explainer.ir import Metrics, Plan
from explainer.read.metrics import Row
from explainer.workload.statement_texts import StatementTexts, comparable

_CAPTURED = re.compile(r"q\d+(?:-\d+)?\.exfmt")
MatchKey = tuple[str, str]  # file, id or text; and which.


class PlanIdentity(NamedTuple):
    """What a row of metrics can be matched to a plan by."""

    file: str
    executable_id: str = ""
    text: str = ""
    operators: str = ""  # Equal for two copies of one plan.
    statement: str = ""  # As it is written.


def candidate(plan: Plan, file: str) -> PlanIdentity:
    operators = [(item.name, item.input_ids, [*map(str, item.objects)]) for item in plan.operators.values()]
    statement = plan.statement or ""
    return PlanIdentity(file, _executable_id(plan), comparable(statement), _digest(ascii(operators)), statement)


def is_captured(rows: Sequence[Row]) -> bool:
    """Then each row names a file with one plan, and no plan need be read to match them."""
    return all(_CAPTURED.fullmatch(row.file) for row in rows)


def has_captured_name(file: str) -> bool:
    return bool(_CAPTURED.fullmatch(os.path.basename(file)))


def left_over(rows: Sequence[Row], files: Iterable[str]) -> list[str]:
    """The files that an earlier capture wrote, and the one that wrote these rows did not."""
    current = {row.file for row in rows if _CAPTURED.fullmatch(row.file)}
    return [file for file in files if current and has_captured_name(file) and os.path.basename(file) not in current]


class Unused(NamedTuple):
    """Rows that no plan was given."""

    rows: int
    first_line: int
    why: str  # What they fit.
    is_cut: bool


class Measurements:
    """It keeps only sums, since it is sent to each worker."""

    def __init__(self, file: str, rows: Sequence[Row], plans: Iterable[PlanIdentity] = ()) -> None:
        self.file, self.row_count = file, len(rows)
        self._is_rounded = any(row.is_rounded for row in rows)
        matching = _Matching(file, rows, plans)
        self.unused, self.uses_cut_texts = matching.unused(), matching.uses_cut_texts
        self._sums = {key: _sections(own) for key, own in matching.given.items()}

    def added_to(self, plan: Plan, file: str | None) -> Plan:
        sections = self.sections_of(plan, file)
        return replace(plan, metrics=added_up([*sections.values()])) if sections else plan

    def sections_of(self, plan: Plan, file: str | None) -> dict[str, Metrics]:
        """By executable id, which is empty where the table has none, or its times are too rounded to subtract."""
        keys = _keys(PlanIdentity(file or "", _executable_id(plan), comparable(plan.statement or "")))
        sections = next((self._sums[key] for key in keys if key in self._sums), {})
        found = {
            id: metrics._replace(executions=most_executions) if plan.partitioned_database else metrics
            for id, (metrics, most_executions) in sections.items()
        }
        return {"": added_up([*found.values()])} if found and self._is_rounded else found


def _executable_id(plan: Plan) -> str:
    return dict(plan.operators[plan.root].fields).get("EXECUTID", "").replace(" ", "").upper()


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _keys(plan: PlanIdentity) -> list[MatchKey]:
    """The most reliable first."""
    return [("file", os.path.abspath(plan.file)), ("id", plan.executable_id), ("text", _digest(plan.text))]


class _Matching:
    def __init__(self, table: str, rows: Sequence[Row], plans: Iterable[PlanIdentity]) -> None:
        self._folder, plans = os.path.dirname(table), list(plans)
        self._plans: dict[MatchKey, set[tuple[str, str]]] = defaultdict(set)
        self._paths: dict[tuple[str, ...], set[str]] = defaultdict(set)  # By each ending.
        for plan in plans:
            for key, value in zip(_keys(plan), (plan.file, plan.executable_id, plan.text), strict=True):
                if value:
                    self._plans[key].add((plan.text, plan.operators))
            path = os.path.abspath(plan.file)
            parts = PureWindowsPath(path).parts
            for at in range(len(parts)):
                self._paths[parts[at:]].add(path)
        self._texts = StatementTexts({plan.text: plan.statement for plan in plans}, rows)
        self.given: dict[MatchKey, list[Row]] = defaultdict(list)
        self._left: dict[str, list[Row]] = defaultdict(list)
        cut: dict[MatchKey, list[Row]] = defaultdict(list)
        for row in rows:
            keys, is_cut = self._fitting(row)
            if not keys:
                self._left["no plan"].append(row)
            elif len(keys) > 1:
                self._left["several statements"].append(row)
            elif len(self._plans[keys[0]]) > 1:
                self._left["several plans"].append(row)
            else:
                (cut if is_cut else self.given)[keys[0]].append(row)
        self.uses_cut_texts = False
        for key, own in cut.items():
            # Other rows match this plan too, so these belong to statements that differ after the truncation.
            if key in self.given or not _is_one_section(own):
                self._left["no plan"] += own
            else:
                self.given[key], self.uses_cut_texts = own, True
        used = {next((key for key in _keys(plan) if key in self.given), None) for plan in plans}
        for key in self.given.keys() - used:  # Its plans have more reliable rows.
            self._left["no plan"] += self.given.pop(key)

    def unused(self) -> list[Unused]:
        firsts = {why: min(rows, key=lambda row: row.metrics.lines) for why, rows in sorted(self._left.items())}
        return [
            Unused(len(self._left[why]), row.metrics.lines[0], why, self._lacks_id(row, why))
            for why, row in firsts.items()
        ]

    def _lacks_id(self, row: Row, why: str) -> bool:
        if row.executable_id or not row.statement:
            return False
        return why == "several statements" or (why == "no plan" and self._texts.looks_cut(row))

    def _fitting(self, row: Row) -> tuple[list[MatchKey], bool]:
        """The plans that it fits best, and whether only by the start of their text."""
        files = [("file", path) for path in self._files(row.file)] if row.file else []
        if row.file and (not files or (len(files) == 1 and len(self._plans[files[0]]) == 1)):
            return files, False
        if ("id", row.executable_id) in self._plans:
            return [("id", row.executable_id)], False
        if (key := ("text", _digest(comparable(row.statement)))) in self._plans:
            return [key], False
        begun = [("text", _digest(text)) for text in self._texts.begun_by(row)]
        return (begun, True) if begun else (files, False)

    def _files(self, name: str) -> Collection[str]:
        """At most two. Failing the path itself, by its end, so that the folder can be moved."""
        parts = PureWindowsPath(name).parts
        for path in map(os.path.abspath, (os.path.join(self._folder, *parts), name)):
            if ("file", path) in self._plans:
                return [path]
        return list(islice(self._paths.get(tuple(part for part in parts if part != ".."), ()), 2))


def _is_one_section(rows: Sequence[Row]) -> bool:
    return len({row.executable_id for row in rows}) == 1 and len({row.member for row in rows}) == len(rows)


def _sections(rows: Sequence[Row]) -> dict[str, tuple[Metrics, float | None]]:
    """For each section, its sums and its highest count of executions: each partition counts the same executions."""
    by_id: dict[str, list[Metrics]] = defaultdict(list)
    for row in rows:
        by_id[row.executable_id].append(row.metrics)
    return {
        id: (added_up(own), max((item.executions for item in own if item.executions is not None), default=None))
        for id, own in by_id.items()
    }


def added_up(parts: Sequence[Metrics]) -> Metrics:
    if len(parts) == 1:
        return parts[0]
    lines, *figures = zip(*parts, strict=True)
    known = ([value for value in values if value is not None] for values in figures)
    return Metrics(tuple(sorted(chain(*lines))), *(sum(values) if values else None for values in known))
