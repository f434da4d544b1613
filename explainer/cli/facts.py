"""Find and read the catalog, the metrics and the counters: those that are named, or else those beside the plans."""

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from explainer.cli.files import CATALOG, INDEXES, METRICS, STANDARD_INPUT, TABLES, Span, bytes_of, find_files, plans_in
from explainer.cli.workers import on_all_cores
from explainer.errors import ReadError
from explainer.read.limits import require_input_size
from explainer.wording.text import counted
from explainer.workload import Workload
from explainer.workload.outcome import FileNotice, Outcome, Problem

if TYPE_CHECKING:
    from explainer.ir.objects import IndexActivity, TableActivity
    from explainer.read.metrics import Row
    from explainer.workload.activity import Counters
    from explainer.workload.facts import KnownTables
    from explainer.workload.measurements import Measurements, PlanIdentity

Facts = TypeVar("Facts")


class _FactFiles:
    """Finds the files that stand beside the plans, and reads each once. What is wrong goes into the outcome."""

    def __init__(self, named: Sequence[str], encoding: str | None, outcome: Outcome) -> None:
        self._folders = [Path(name) for name in named if os.path.isdir(name)]
        self._encoding, self._outcome = encoding, outcome
        self._nearest = cache(self._search)

    def beside(self, file: str, name: str) -> str | None:
        """In the plan's folder, or above it within a folder that was named."""
        return None if file == STANDARD_INPUT else self._nearest(Path(file).parent, name)

    def _search(self, folder: Path, name: str) -> str | None:
        inside = (parent for parent in folder.parents if any(parent.is_relative_to(top) for top in self._folders))
        return next((str(place / name) for place in (folder, *inside) if os.path.isfile(place / name)), None)

    def reading(
        self, reader: Callable[[str, bytes, str | None], Facts], is_optional: bool = False
    ) -> Callable[[str | None], Facts | None]:
        def tell(path: str, line: int | None, message: str) -> None:
            if is_optional:
                self._outcome.notices.append(FileNotice(path, line, f"not used: {message}"))
            else:
                self._outcome.problems.append(Problem(path, line, message))

        @cache
        def read(path: str | None) -> Facts | None:
            if path is None:
                return None
            try:
                require_input_size(os.path.getsize(path))
                return reader(path, bytes_of(path), self._encoding)
            except OSError as error:
                tell(path, None, f"cannot read this file: {error.strerror}")
            except ReadError as error:
                tell(path, error.line, error.message)
            return None

        return read


def load_facts(arguments: Namespace, files: list[str], workload: Workload, outcome: Outcome) -> None:
    metrics = load_metrics(arguments.files, arguments.metrics, files, workload, outcome)
    fact_files = _FactFiles(arguments.files, workload.settings.encoding, outcome)
    catalog = fact_files.reading(partial(_tables, outcome))
    # Nobody named these, and a tables.csv may be something else altogether.
    table_activity = fact_files.reading(_table_activity, is_optional=True)
    for file in files:
        if counters := table_activity(fact_files.beside(file, TABLES)):
            workload.table_activity[file] = counters
        if any(found := (catalog(arguments.catalog or fact_files.beside(file, CATALOG)), metrics.get(file))):
            workload.facts[file] = found
    if len(catalogs := {tables for tables, _ in workload.facts.values() if tables}) > 1:
        from explainer.workload.facts import link_alike

        link_alike(catalogs)


def load_index_activity(named: Sequence[str], files: list[str], workload: Workload, outcome: Outcome) -> None:
    fact_files = _FactFiles(named, workload.settings.encoding, outcome)
    index_activity = fact_files.reading(_index_activity, is_optional=True)
    for file in files:
        if counters := index_activity(fact_files.beside(file, INDEXES)):
            workload.index_activity[file] = counters
    for path in dict.fromkeys(
        fact_files.beside(file, INDEXES)
        for file in workload.index_activity
        if file and not workload.facts.get(file, (None, None))[0]
    ):
        message = "not used: only a catalog shows which indexes must stay, and how to create one again"
        outcome.notices.append(FileNotice(str(path), None, message))
    for path in dict.fromkeys(
        fact_files.beside(file, INDEXES)
        for file in workload.index_activity
        if file and workload.facts.get(file, (None, None))[0] and not fact_files.beside(file, TABLES)
    ):
        message = f"without {TABLES}, an unused index is listed only if the plans show many writes to its table"
        outcome.notices.append(FileNotice(str(path), None, message))


def load_metrics(
    named: Sequence[str], named_table: str | None, files: list[str], workload: Workload, outcome: Outcome
) -> "dict[str, Measurements]":
    """For each file that has any. The workload learns which files an earlier capture left."""
    fact_files = _FactFiles(named, workload.settings.encoding, outcome)
    rows_in = fact_files.reading(_rows)
    by_table: dict[str | None, list[str]] = defaultdict(list)
    for file in files:
        by_table[fact_files.beside(file, METRICS)].append(file)
    for path, own in by_table.items():
        if path:
            from explainer.workload.measurements import has_captured_name, left_over

            # A capture's own table tells which plans are current, even where other metrics are named.
            if any(map(has_captured_name, own)):
                workload.left_over.update(left_over(rows_in(path) or (), own))
    found: dict[str, Measurements] = {}
    for path, own in ({named_table: files} if named_table else by_table).items():
        if path and (rows := rows_in(path)) is not None:
            found |= dict.fromkeys(own, _measurements(path, rows, own, workload, bool(named_table)))
    return found


def _tables(outcome: Outcome, path: str, data: bytes, encoding: str | None) -> "KnownTables":
    from explainer.read.ddl import read_ddl
    from explainer.workload.facts import KnownTables

    doubts: list[str] = []
    entries = read_ddl(data, encoding, doubts.append)
    outcome.notices += [FileNotice(path, None, doubt) for doubt in doubts]
    return KnownTables(path, entries, may_be_cut=bool(doubts))


def _table_activity(path: str, data: bytes, encoding: str | None) -> "Counters[TableActivity]":
    from explainer.read.activity import read_table_activity
    from explainer.workload.activity import Counters

    return Counters(read_table_activity(data, encoding))


def _index_activity(path: str, data: bytes, encoding: str | None) -> "Counters[IndexActivity]":
    from explainer.read.activity import read_index_activity
    from explainer.workload.activity import Counters

    return Counters(read_index_activity(data, encoding))


def _rows(path: str, data: bytes, encoding: str | None) -> "list[Row]":
    from explainer.read.metrics import read_metrics

    return read_metrics(data, encoding)


def _measurements(path: str, rows: "list[Row]", files: list[str], workload: Workload, is_named: bool) -> "Measurements":
    """Matching rows to plans takes all the plans, so they are read once for this before any is checked."""
    from explainer.workload.measurements import Measurements, PlanIdentity, is_captured

    if is_captured(rows):
        return Measurements(path, rows, map(PlanIdentity, files))
    plans = _candidates(files, workload)
    table = Measurements(path, rows, plans)
    if table.uses_cut_texts and not is_named:
        # A plan must get the same metrics alone, as pre-commit names it, as with the rest of its folder.
        named = set(map(os.path.abspath, files))
        folder = find_files([os.path.dirname(path) or "."], workload.settings, Outcome())
        if others := [file for file in folder if os.path.abspath(file) not in named]:
            return Measurements(path, rows, plans + _candidates(others, workload))
    return table


def _candidates(files: list[str], workload: Workload) -> "list[PlanIdentity]":
    from explainer.workload.measurements import PlanIdentity

    for file in files:
        if file == STANDARD_INPUT or not os.path.isfile(file):
            with suppress(OSError):  # Reported when the plans are checked, like any other error in them.
                workload.piped[file] = bytes_of(file)
    plain = Workload(workload.settings)
    plain.piped = workload.piped
    outcomes = on_all_cores(partial(_candidates_in, plain), files, may_split=True)
    # The commit that is being pushed may have a plan where the work tree has none.
    return [
        plan
        for file, outcome in zip(files, outcomes, strict=True)
        for plan in outcome.candidates or [PlanIdentity(file)]
    ]


def _candidates_in(workload: Workload, file: str, span: Span | None = None) -> Outcome:
    from explainer.workload.measurements import candidate

    return Outcome(candidates=[candidate(checked.plan, file) for checked in plans_in(file, workload, Outcome(), span)])


def tell_unused_facts(arguments: Namespace, workload: Workload, outcome: Outcome) -> None:
    for file, fits in sorted(outcome.catalog_fits):
        if not fits and (file, True) not in outcome.catalog_fits:
            message = "this catalog defines none of the plans' tables; it may be of another schema or database"
            outcome.notices.append(FileNotice(file, None, message))
    # With only one file of a folder, most rows are bound to match no plan.
    has_all_plans = arguments.metrics or any(map(os.path.isdir, arguments.files))
    tell_unused_rows((table for _, table in workload.facts.values() if table), bool(has_all_plans), outcome)


def tell_unused_rows(tables: "Iterable[Measurements]", has_all_plans: bool, outcome: Outcome) -> None:
    for table in dict.fromkeys(tables):
        for unused in table.unused:
            if has_all_plans or unused.why != "no plan":
                fit = "fits" if unused.rows == 1 else "fit"
                message = (
                    f"{counted(unused.rows, 'row')} of {table.row_count:,} {fit} {unused.why}, the first on this line"
                )
                if unused.is_cut:
                    message += "; a truncated statement text can only be matched by EXECUTABLE_ID"
                outcome.notices.append(FileNotice(table.file, unused.first_line, message))
