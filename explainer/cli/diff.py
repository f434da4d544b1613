"""explainer diff."""

import os
from argparse import Namespace
from typing import NamedTuple

from explainer.cli import console
from explainer.cli.facts import load_metrics, tell_unused_rows
from explainer.cli.files import export_files, find_files, input_name, is_in, plans_in, workload_of
from explainer.errors import UsageError
from explainer.output.difference import diff_json, draw_diff
from explainer.workload import CheckedPlan, Workload
from explainer.workload.comparison import Diff, PlanDiff, compare, masked
from explainer.workload.measurements import Measurements
from explainer.workload.outcome import FileNotice, Outcome
from explainer.workload.sections import compare_sections, families
from explainer.workload.timing import Sections, WrongOrderError, timed

# The plans of each file, by what pairs it with a file of the other side.
Side = dict[str, list[CheckedPlan]]


class _SideMetrics(NamedTuple):
    path: str
    tables: dict[str, Measurements]  # For each file of plans.
    left_over: set[str]

    def sections(self, checked: CheckedPlan) -> Sections:
        table = self.tables.get(checked.file or "")
        return table.sections_of(checked.plan, checked.file) if table and checked.file not in self.left_over else {}

    def places(self) -> dict[str | None, str]:
        """For each file, where in the folder its table is."""
        return {file: os.path.relpath(table.file, self.path) for file, table in self.tables.items()}


def run(arguments: Namespace) -> int:
    workload, outcome = workload_of(arguments), Outcome()
    settings, privacy = workload.settings, workload.privacy
    paths = (arguments.old, arguments.new)
    found = [find_files([path], settings, outcome) for path in paths]
    in_folders = not all(map(_is_one_input, paths, found))
    if in_folders and not all(map(os.path.isdir, paths)):
        raise UsageError("diff takes two files or two folders")
    metrics = [_metrics(path, files, workload, outcome) for path, files in zip(paths, found, strict=True)]
    old, new = (
        _read_side(path if in_folders else None, files, workload, outcome)
        for path, files in zip(paths, found, strict=True)
    )

    def drawn(diff: Diff) -> str:
        if arguments.format == "json":
            return diff_json(diff.worst_first() if in_folders else diff, privacy.outcome(outcome).problems_and_notices)
        if arguments.format == "html":
            from explainer.output.html import draw_diff as draw_page

            return draw_page(diff.worst_first(), privacy.outcome(outcome).problems_and_notices + outcome.passed_over)
        return draw_diff(diff.worst_first(), console.style()) if diff.plans else ""

    try:
        changes = _timed(_changes(old, new, not outcome.problems), metrics[0], metrics[1], outcome)
        diff = Diff(tuple(masked(change, workload) for change in changes))
        text = drawn(diff)
    except Exception as error:
        outcome.problems.append(privacy.failure(input_name(arguments.new), None, error))
        text = drawn(diff := Diff(()))
    messages = privacy.outcome(outcome).problems_and_notices
    console.say_problems(messages)
    console.say_passed_over(outcome)
    console.write(text)
    return 2 if outcome.problems else int(bool(diff))


def _metrics(path: str, files: list[str], workload: Workload, outcome: Outcome) -> _SideMetrics:
    """They are kept apart from the plans, and so cannot change a verdict. Nor can a table that is unreadable."""
    own, told = Workload(workload.settings), Outcome()
    own.piped = workload.piped
    tables = load_metrics([path], None, files, own, told)
    outcome.notices += [FileNotice(*item[:2], f"times are not compared: {item.message}") for item in told.problems]
    tell_unused_rows(tables.values(), os.path.isdir(path), outcome)
    return _SideMetrics(path, tables, own.left_over)


def _timed(changes: list[PlanDiff], old: _SideMetrics, new: _SideMetrics, outcome: Outcome) -> list[PlanDiff]:
    old_places, new_places = old.places(), new.places()
    in_both = {*old_places.values()} & {*new_places.values()}

    def crosses_captures(change: PlanDiff) -> bool:
        """The statement left the top in one database's subfolder, and is new in another's."""
        if not (change.before and change.after):
            return False
        places = {old_places.get(change.before.file), new_places.get(change.after.file)}
        return len(places & in_both) == 2

    try:
        return timed(changes, old.sections, new.sections, crosses_captures)
    except WrongOrderError:
        message = "times are not compared: the same sections have fewer executions here; give the earlier capture first"
        outcome.notices.append(FileNotice(new.path, None, message))
        return changes


def _is_one_input(path: str, files: list[str]) -> bool:
    """A file, or a folder with nothing but an export of the explain tables."""
    return not os.path.isdir(path) or (len(files) == 1 and bool(export_files(files[0])) and is_in(path, files[0]))


def _read_side(folder: str | None, files: list[str], workload: Workload, outcome: Outcome) -> Side:
    def name(file: str) -> str:
        # The names of an export's files can hold its time.
        return os.path.relpath(os.path.dirname(file) if export_files(file) else file, folder) if folder else ""

    return {name(file): list(plans_in(file, workload, outcome)) for file in files}


def _is_pair(change: PlanDiff) -> bool:
    return bool(change.old and change.new and not change.is_unrelated)


def _changes(old: Side, new: Side, all_read: bool) -> list[PlanDiff]:
    """A statement's sections together, then within files of one name. What is left may have moved to another file."""
    sections = [
        item
        for family in families([*old, *new])
        for item in compare_sections(*({name: side[name] for name in family if name in side} for side in (old, new)))
    ]
    taken = {name for item in sections for name in (item.old_file, item.new_file)}
    old, new = ({name: plans for name, plans in side.items() if name not in taken} for side in (old, new))
    gone = [plan for name, plans in old.items() if name not in new for plan in plans]
    added = [plan for name, plans in new.items() if name not in old for plan in plans]
    changes: list[PlanDiff] = []
    for name, plans in new.items():
        if name in old and (all_read or (old[name] and plans)):
            changes += compare(old[name], plans)
    if "" in new:
        return changes
    loose = [change for change in changes if not _is_pair(change)]
    gone += [change.before for change in loose if change.before]
    added += [change.after for change in loose if change.after]
    return [*(item.change for item in sections), *filter(_is_pair, changes), *compare(gone, added, same_file=False)]
