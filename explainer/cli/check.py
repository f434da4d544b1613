"""explainer check."""

import os
from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from explainer.cli import console
from explainer.cli.files import STANDARD_INPUT, find_files, plans_in
from explainer.cli.privacy import Privacy
from explainer.cli.settings import Settings, load_settings
from explainer.cli.workers import on_all_cores
from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.reports import write_report
from explainer.reports.report import Problem, Report
from explainer.rules.verify.plan_regression import plan_regression

if TYPE_CHECKING:
    from explainer.cli.git import Commit
    from explainer.cli.history import History


def run(arguments: Namespace) -> int:
    settings, privacy, report = load_settings(arguments), Privacy(arguments), Report(width=console.width())
    files = find_files(arguments.files, settings, report)
    if arguments.against is None and arguments.select == [plan_regression.name]:
        raise UsageError(f"{plan_regression.name} needs --against REV")
    try:
        pushed = _pushed_commit(files)
        history = None if arguments.against is None else _history(files, arguments.against, pushed, settings, privacy)
    except UsageError as error:
        raise UsageError(_reason(error, privacy)) from None
    report.revision = history.revision if history else None

    work = partial(_check_file, arguments, settings, privacy, pushed, history)
    # Workers would each hand out stand-ins of their own.
    parts = map(work, files) if privacy.renames else on_all_cores(work, files)
    for part in console.with_progress(parts, len(files)):
        report.add(part)
    report = privacy.report(report)
    console.say_problems(report.problems_and_notices)
    if arguments.format in ("github", "sarif") and not privacy.renames:
        from explainer.reports.annotations import with_repository_paths

        report = with_repository_paths(report, STANDARD_INPUT)
    console.write(write_report(report, arguments.format, console.wants_colour()))
    if arguments.format not in ("text", "json"):
        console.say(report.summary())
    return 2 if report.problems else 1 if report.counts["failing"] else 0


def _pushed_commit(files: list[str]) -> "Commit | None":
    """At a push, and under --to-ref, pre-commit leaves the work tree as it is, which may be on another branch."""
    revision = os.environ.get("PRE_COMMIT_TO_REF")
    if not (revision and os.environ.get("PRE_COMMIT_FROM_REF")) or STANDARD_INPUT in files:
        return None
    from explainer.cli.versions import pushed_commit

    return pushed_commit(revision)


def _history(
    files: list[str], revision: str, pushed: "Commit | None", settings: Settings, privacy: Privacy
) -> "History":
    from explainer.cli.history import History

    if STANDARD_INPUT in files:
        raise UsageError("--against needs files in a git repository, not standard input")
    return History(files, revision, pushed, settings, privacy)


def _reason(error: UsageError, privacy: Privacy) -> str:
    from explainer.cli.git import GitError

    if privacy.renames and isinstance(error, GitError):
        return f"{error.failure}; run without --anonymize to see git's reason"
    return str(error)


def _problem(file: str, error: Exception, privacy: Privacy) -> Problem:
    if isinstance(error, UsageError):
        return Problem(file, None, _reason(error, privacy))
    return privacy.failure(file, None, error)


def _read(file: str, pushed: "Commit | None", settings: Settings, privacy: Privacy, report: Report) -> Iterable[Plan]:
    if pushed:
        from explainer.cli.versions import read_pushed

        if (plans := read_pushed(pushed, file, settings.encoding, report)) is not None:
            return plans
    return plans_in(file, settings, privacy, report)


def _check_file(
    arguments: Namespace,
    settings: Settings,
    privacy: Privacy,
    pushed: "Commit | None",
    history: "History | None",
    file: str,
) -> Report:
    report = Report()
    try:
        plans = _read(file, pushed, settings, privacy, report)
    except Exception as error:
        return Report(problems=[_problem(file, error, privacy)])
    to_compare = list(plans) if history else []
    judged = []
    for plan in to_compare or plans:
        try:
            policy = settings.policy(file, plan)
            judged += [(policy, finding) for finding in policy.findings(Analysis(privacy.plan(plan)))]
            report.counts["plans"] += 1
        except Exception as error:
            report.problems.append(privacy.failure(file, plan.line, error))
    if history and to_compare:
        try:
            judged += history.judge(file, to_compare, report.counts)
        except Exception as error:
            report.problems.append(_problem(file, error, privacy))
    for policy, finding in judged:
        report.counts["unverified"] += finding.unverified
        if arguments.unverified or not finding.counted_only:
            report.findings.append((file, finding))
            report.counts["failing"] += finding.level.reaches(policy.fail_on)
    return report
