"""explainer check."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from explainer.cli import console
from explainer.cli.files import STANDARD_INPUT, find_files, read_file
from explainer.cli.privacy import Privacy
from explainer.cli.settings import Settings, load_settings
from explainer.cli.workers import on_all_cores
from explainer.errors import UsageError
from explainer.properties import Analysis
from explainer.reports import write_report
from explainer.reports.report import Problem, Report
from explainer.rules.verify.plan_regression import plan_regression

if TYPE_CHECKING:
    from explainer.cli.history import History


def run(arguments: Namespace) -> int:
    settings, privacy, report = load_settings(arguments), Privacy(arguments), Report(width=console.width())
    files = find_files(arguments.files, settings, report)
    history = None
    if arguments.against is not None:
        from explainer.cli.history import History

        if STANDARD_INPUT in files:
            raise UsageError("--against needs files in a git repository, not standard input")
        history = History(files, arguments.against, settings, privacy)
        report.revision = history.revision
    elif arguments.select == [plan_regression.name]:
        raise UsageError(f"{plan_regression.name} needs --against REV")

    work = partial(_check_file, arguments, settings, privacy, history)
    # Workers would each hand out stand-ins of their own.
    parts = map(work, files) if privacy.renames else on_all_cores(work, files)
    for part in console.with_progress(parts, len(files)):
        report.add(part)
    report = privacy.report(report)
    privacy.save_key()
    console.say_problems(report.problems_and_notices)
    console.write(write_report(report, arguments.format, console.wants_colour()))
    if arguments.format not in ("text", "json"):
        console.say(report.summary())
    return 2 if report.problems else 1 if report.counts["failing"] else 0


def _check_file(
    arguments: Namespace, settings: Settings, privacy: Privacy, history: "History | None", file: str
) -> Report:
    report = Report()
    plans = read_file(file, settings, privacy, report)
    judged = []
    for plan in plans:
        try:
            policy = settings.policy(file, plan)
            judged += [(policy, finding) for finding in policy.findings(Analysis(privacy.plan(plan)))]
            report.counts["plans"] += 1
        except Exception as error:
            report.problems.append(privacy.failure(file, plan.line, error))
    if history and plans:
        try:
            judged += history.judge(file, plans, report.counts)
        except UsageError as error:
            report.problems.append(Problem(file, None, str(error)))
        except Exception as error:
            report.problems.append(privacy.failure(file, None, error))
    for policy, finding in judged:
        report.counts["unverified"] += finding.unverified
        if arguments.unverified or not finding.counted_only:
            report.findings.append((file, finding))
            report.counts["failing"] += finding.level.reaches(policy.fail_on)
    return report
