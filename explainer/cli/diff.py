"""explainer diff."""

import os
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from explainer.cli import console
from explainer.cli.exports import export_files
from explainer.cli.files import find_files, input_name, is_in, read_file
from explainer.cli.privacy import Privacy
from explainer.cli.settings import Settings, load_settings
from explainer.compare.changes import Diff, PlanDiff, diff_plans
from explainer.compare.likeness import are_unrelated
from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.reports.report import Report
from explainer.views.difference import diff_json, draw_diff
from explainer.wording.text import counted

# The plans of each file, by what pairs it with a file of the other side.
Side = dict[str, tuple[str, list[Plan]]]


def run(arguments: Namespace) -> int:
    settings, privacy, report = load_settings(arguments), Privacy(arguments), Report()
    paths = (arguments.old, arguments.new)
    found = [find_files([path], settings, report) for path in paths]
    in_folders = not all(map(_is_one_input, paths, found))
    if in_folders and not all(map(os.path.isdir, paths)):
        raise UsageError("diff takes two files or two folders")
    old, new = (
        _read_side(path if in_folders else None, files, settings, privacy, report)
        for path, files in zip(paths, found, strict=True)
    )

    def drawn(diff: Diff) -> str:
        if arguments.format == "json":
            return diff_json(diff.worst_first() if in_folders else diff, privacy.report(report).problems_and_notices)
        if arguments.format == "html":
            from explainer.views.diff_html import draw_page

            return draw_page(diff.worst_first(), privacy.report(report).problems_and_notices + report.passed_over)
        return draw_diff(diff.worst_first(), console.wants_colour(), console.width()) if diff.plans else ""

    try:
        diff = Diff(tuple(map(privacy.change, _changes(old, new, settings, not report.problems))))
        text = drawn(diff)
    except Exception as error:
        report.problems.append(privacy.failure(input_name(arguments.new), None, error))
        text = drawn(diff := Diff(()))
    messages = privacy.report(report).problems_and_notices
    console.say_problems(messages)
    if passed_over := report.counts["passed_over"]:
        console.say(f"explainer: {counted(passed_over, 'file')} passed over")
    console.write(text)
    return 2 if report.problems else int(bool(diff))


def _is_one_input(path: str, files: list[str]) -> bool:
    """A file, or a folder with nothing but an export of the explain tables."""
    return not os.path.isdir(path) or (len(files) == 1 and bool(export_files(files[0])) and is_in(path, files[0]))


def _read_side(folder: str | None, files: list[str], settings: Settings, privacy: Privacy, report: Report) -> Side:
    def name(file: str) -> str:
        # The names of an export's files can hold its time.
        return os.path.relpath(os.path.dirname(file) if export_files(file) else file, folder) if folder else ""

    return {name(file): (file, read_file(file, settings, privacy, report)) for file in files}


def _is_pair(change: PlanDiff) -> bool:
    return bool(change.old and change.new and not (change and are_unrelated(change.old, change.new)))


def _changes(old: Side, new: Side, settings: Settings, all_read: bool) -> Iterator[PlanDiff]:
    """Within files of one name first. What is left may have moved to another file."""
    files = {id(plan): file for side in (old, new) for file, plans in side.values() for plan in plans}
    gone = [plan for name, (_, plans) in old.items() if name not in new for plan in plans]
    added = [plan for name, (_, plans) in new.items() if name not in old for plan in plans]
    changes: list[PlanDiff] = []
    for name, (file, plans) in new.items():
        if name in old and (all_read or (old[name][1] and plans)):
            changes += diff_plans(old[name][1], plans, True, settings.limits(file)).plans
    if "" not in new:
        loose = [change for change in changes if not _is_pair(change)]
        gone += [change.old for change in loose if change.old]
        added += [change.new for change in loose if change.new]
        changes = list(filter(_is_pair, changes))
        changes += diff_plans(gone, added, False, lambda plan: settings.limits(files[id(plan)])(plan)).plans
    return (replace(change, files=(files.get(id(change.old)), files.get(id(change.new)))) for change in changes)
