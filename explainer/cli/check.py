"""explainer check."""

import os
from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from explainer.cli import console
from explainer.cli.facts import load_facts, tell_unused_facts
from explainer.cli.files import STANDARD_INPUT, Span, find_files, plans_in, workload_of
from explainer.cli.workers import over_files
from explainer.errors import UsageError
from explainer.findings import Level
from explainer.output import write_findings
from explainer.rules.regression import plan_regression
from explainer.workload import CheckedPlan, Workload
from explainer.workload.outcome import FileNotice, Outcome, Problem

if TYPE_CHECKING:
    from explainer.cli.git import Commit
    from explainer.cli.history import GitHistory


def run(arguments: Namespace) -> int:
    workload, outcome = workload_of(arguments), Outcome()
    files, privacy = find_files(arguments.files, workload.settings, outcome), workload.privacy
    if arguments.against is None and arguments.select == [plan_regression.name]:
        raise UsageError(f"{plan_regression.name} needs --against REV")
    load_facts(arguments, files, workload, outcome)
    try:
        pushed = _pushed_commit(files)
        history = None if arguments.against is None else _history(files, arguments.against, pushed, workload)
    except UsageError as error:
        raise UsageError(_reason(error, workload)) from None
    outcome.revision = history.revision if history else None

    work = partial(_check_file, workload, arguments.unverified, pushed, history)
    outcome.add(over_files(work, files, workload, may_split=not (pushed or history)))
    tell_unused_facts(arguments, workload, outcome)
    outcome.house_rules = [item.rule(hides_names=privacy.renames) for item in workload.settings.requirements]
    for folder in filter(os.path.isdir, arguments.files):
        for file, finding in history.deleted_files(folder, outcome.counts) if history else ():
            policy = workload.settings.policy(file, None)
            if plan_regression.name not in policy.ignore:
                outcome.findings.append((file, finding))
                outcome.counts["failing"] += finding.level.reaches(policy.fail_on)
    for folder in [*filter(os.path.isdir, arguments.files)][:1] if outcome.counts["plans"] else ():
        outcome.notices += [FileNotice(folder, None, text) for text in workload.unmatched_patterns(outcome.counts)]
    outcome = privacy.outcome(outcome)
    console.say_problems(outcome.problems_and_notices)
    if arguments.format in ("github", "sarif") and not privacy.renames:
        from explainer.output.annotations import with_repository_paths

        outcome = with_repository_paths(outcome, STANDARD_INPUT)
    console.write(write_findings(outcome, arguments.format, console.style()))
    if arguments.format not in ("text", "json"):
        console.say(outcome.summary())
    return 2 if outcome.problems else 1 if outcome.counts["failing"] else 0


def _pushed_commit(files: list[str]) -> "Commit | None":
    """At a push, and under --to-ref, pre-commit leaves the work tree as it is, which may be on another branch."""
    revision = os.environ.get("PRE_COMMIT_TO_REF")
    if not (revision and os.environ.get("PRE_COMMIT_FROM_REF")) or STANDARD_INPUT in files:
        return None
    from explainer.cli.versions import pushed_commit

    return pushed_commit(revision)


def _history(files: list[str], revision: str, pushed: "Commit | None", workload: Workload) -> "GitHistory":
    from explainer.cli.history import GitHistory

    if STANDARD_INPUT in files:
        raise UsageError("--against needs files in a git repository, not standard input")
    return GitHistory(files, revision, pushed, workload)


def _reason(error: UsageError, workload: Workload) -> str:
    from explainer.cli.git import GitError

    if workload.privacy.renames and isinstance(error, GitError):
        return f"{error.failure}; run without --anonymize to see git's reason"
    return str(error)


def _problem(file: str, error: Exception, workload: Workload) -> Problem:
    if isinstance(error, UsageError):
        return Problem(file, None, _reason(error, workload))
    return workload.privacy.failure(file, None, error)


def _read(file: str, pushed: "Commit | None", workload: Workload, outcome: Outcome) -> Iterable[CheckedPlan]:
    if pushed:
        from explainer.cli.versions import read_pushed

        if (plans := read_pushed(pushed, file, workload.settings.encoding, outcome)) is not None:
            return [workload.take(plan, file) for plan in plans]
    return plans_in(file, workload, outcome)


def _check_file(
    workload: Workload,
    lists_all: bool,
    pushed: "Commit | None",
    history: "GitHistory | None",
    file: str,
    span: Span | None = None,
) -> Outcome:
    outcome = Outcome()
    try:
        plans = plans_in(file, workload, outcome, span) if span else _read(file, pushed, workload, outcome)
    except Exception as error:
        return Outcome(problems=[_problem(file, error, workload)])
    to_compare = list(plans) if history else []
    judged = []
    for checked in to_compare or plans:
        try:
            judged += [(checked.policy, finding) for finding in workload.masked(checked).all_findings]
            outcome.counts["plans"] += 1
            outcome.counts.update(checked.matched_patterns)
        except Exception as error:
            outcome.problems.append(workload.privacy.failure(file, checked.plan.line, error))
    old_notes, welcome = set[tuple[str, int, int]](), set[str]()
    if history and (to_compare or outcome.counts["failed_explains"] or not outcome.problems):
        try:
            verdicts, old_notes, welcome = history.judge(file, to_compare, outcome.counts)
            judged += verdicts
            if verdicts and not to_compare:  # The guard has said why there is no plan, and that can be accepted.
                outcome.problems = [item for item in outcome.problems if not item.message.startswith("no plan found")]
        except Exception as error:
            outcome.problems.append(_problem(file, error, workload))
    for policy, finding in judged:
        outcome.counts["unverified"] += finding.unverified
        if lists_all or not finding.counted_only:
            outcome.findings.append((file, finding))
            is_old = finding.level is Level.NOTE and (finding.rule, finding.operator, finding.line) in old_notes
            outcome.counts["old_notes"] += is_old
            outcome.counts["failing"] += (
                finding.level.reaches(policy.fail_on) and not is_old and finding.message not in welcome
            )
    return outcome
