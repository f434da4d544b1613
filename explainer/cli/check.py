"""explainer check."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from explainer.cli import console
from explainer.cli.files import STANDARD_INPUT, find_files, on_all_cores, read_file
from explainer.cli.settings import Settings, load_settings
from explainer.errors import UsageError
from explainer.properties import Analysis
from explainer.redact import redact
from explainer.reports import write_report
from explainer.reports.report import Report
from explainer.rules.verify.plan_regression import plan_regression

if TYPE_CHECKING:
    from explainer.cli.history import History


def run(arguments: Namespace) -> int:
    settings = load_settings(arguments)
    files, problems = find_files(arguments.files, settings)
    history = None
    if arguments.against is not None:
        from explainer.cli.history import History

        if STANDARD_INPUT in files:
            raise UsageError("--against needs files in a git repository, not standard input")
        history = History(files, arguments.against, settings)
    elif arguments.select == [plan_regression.name]:
        raise UsageError(f"{plan_regression.name} needs --against REV")

    report = Report(problems=problems, revision=history.revision if history else None)
    for part in on_all_cores(partial(_check_file, arguments, settings, history), files):
        report.add(part)
    console.say_problems(report.problems)
    console.write(write_report(report, arguments.format, console.wants_colour()))
    if arguments.format not in ("text", "json"):
        console.say(report.summary())
    return 2 if report.problems else 1 if report.counts["failing"] else 0


def _check_file(arguments: Namespace, settings: Settings, history: "History | None", file: str) -> Report:
    plans, problems = read_file(file)
    report = Report(problems=problems)
    judged = []
    for plan in plans:
        policy = settings.policy(file, plan)
        judged += [
            (policy, finding) for finding in policy.findings(Analysis(redact(plan) if arguments.redact else plan))
        ]
    if history and plans:
        judged += history.judge(file, plans, report.counts)
    for policy, finding in judged:
        report.counts["unverified"] += finding.unverified
        if arguments.unverified or not finding.counted_only:
            report.findings.append((file, finding))
            report.counts["failing"] += finding.level.reaches(policy.fail_on)
    report.counts["plans"] = len(plans)
    return report
