"""explainer show."""

from argparse import Namespace
from collections.abc import Iterator

from explainer import views
from explainer.cli import console
from explainer.cli.files import find_files, read_file
from explainer.cli.privacy import Privacy
from explainer.cli.settings import Settings, load_settings
from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.reports.report import FileNotice, Problem, Report
from explainer.views.checked_plan import CheckedPlan, Style
from explainer.views.ranking import ranked
from explainer.wording.operators import label
from explainer.wording.text import counted

# With the real name of its file.
Chosen = tuple[str, CheckedPlan]


def run(arguments: Namespace) -> int:
    settings, privacy, report = load_settings(arguments), Privacy(arguments), Report()
    chosen = list(_chosen_plans(arguments, settings, privacy, report))
    format = "index" if arguments.list else arguments.format
    plain = Style(details=arguments.details, masked=arguments.redact or arguments.anonymize, renamed=privacy.renames)

    def draw(some: list[Chosen]) -> str:
        masked = privacy.report(report)
        messages = masked.problems_and_notices if format == "json" else masked.problems
        messages = messages + report.passed_over if format == "html" else messages
        style = plain._replace(colour=console.wants_colour(), problems=messages, width=console.width())
        plans = [checked for _, checked in some]
        return (
            views.draw(ranked(plans, arguments.sort) if arguments.sort else plans, format, style)
            if some or format == "json"
            else ""
        )

    try:
        text = draw(chosen)
    except Exception:
        # A format is one document, so the plans at fault have to be found and left out.
        chosen = list(_drawable(chosen, format, plain, privacy, report))
        text = draw(chosen)

    messages = privacy.report(report).problems_and_notices
    if format not in ("tree", "html"):  # These two list the caveats themselves.
        messages += [
            FileNotice(checked.file or "", caveat.line, caveat.message)
            for _, checked in chosen
            for caveat in checked.analysis.plan.caveats
        ]
    if format in views.PIN_FORMATS:
        from explainer.views.pin import limits

        messages += [
            FileNotice(checked.file or "", checked.analysis.plan.line, limit)
            for _, checked in chosen
            for limit in limits(checked.analysis, format, plain)
        ]
    console.say_problems(messages)
    if passed_over := report.counts["passed_over"]:
        console.say(f"explainer: {counted(passed_over, 'file')} passed over")
    console.write(text)
    return 2 if report.problems else 0


def _chosen_plans(arguments: Namespace, settings: Settings, privacy: Privacy, report: Report) -> Iterator[Chosen]:
    files = find_files(arguments.files, settings, report)
    number, any_fits = 0, False
    for file in console.with_progress(files, len(files)):
        for plan in read_file(file, settings, privacy, report):
            number += 1
            try:
                if arguments.plan in (None, number) and (not arguments.match or _mentions(plan, arguments.match)):
                    any_fits = True
                    analysis = Analysis(privacy.plan(plan))
                    findings = settings.policy(file, plan).findings(analysis)
                    yield file, CheckedPlan(analysis, findings, privacy.file(file), number)
            except Exception as error:
                report.problems.append(privacy.failure(file, plan.line, error))
    if number and not any_fits:
        message = f"no plan fits --plan or --match; --list shows the {counted(number, 'plan')}"
        report.problems.append(Problem(files[0], None, message))


def _drawable(chosen: list[Chosen], format: str, style: Style, privacy: Privacy, report: Report) -> Iterator[Chosen]:
    for file, checked in chosen:
        try:
            views.draw([checked], format, style)
        except UsageError as error:
            report.problems.append(Problem(file, checked.analysis.plan.line, str(error)))
        except Exception as error:
            report.problems.append(privacy.failure(file, checked.analysis.plan.line, error))
        else:
            yield file, checked


def _mentions(plan: Plan, text: str) -> bool:
    wanted = " ".join(text.casefold().split())
    texts = [plan.statement or "", *map(label, plan.operators.values())]
    return any(wanted in " ".join(candidate.casefold().split()) for candidate in texts)
