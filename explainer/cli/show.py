"""explainer show."""

from argparse import Namespace

from explainer import views
from explainer.cli import console
from explainer.cli.files import find_files, in_turn, read_file
from explainer.cli.settings import load_settings
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.redact import redact
from explainer.reports.report import Problem
from explainer.views.checked_plan import CheckedPlan, Style
from explainer.wording.operators import label
from explainer.wording.text import counted


def run(arguments: Namespace) -> int:
    settings = load_settings(arguments)
    files, problems = find_files(arguments.files, settings)
    checked_plans = []
    number = 0
    for file, (plans, unread) in zip(files, in_turn(read_file, files), strict=True):
        problems += unread
        for plan in plans:
            number += 1
            if arguments.plan in (None, number) and (not arguments.match or _mentions(plan, arguments.match)):
                analysis = Analysis(redact(plan) if arguments.redact else plan)
                checked_plans.append(
                    CheckedPlan(analysis, settings.policy(file, plan).findings(analysis), file, number)
                )
    if number and not checked_plans:
        problems.append(
            Problem(files[0], None, f"no plan fits --plan or --match; --list shows the {counted(number, 'plan')}")
        )

    format = "index" if arguments.list else arguments.format
    console.say_problems(problems)
    if format not in ("tree", "html"):  # These two list the caveats themselves.
        caveats = ((checked.file, caveat) for checked in checked_plans for caveat in checked.analysis.plan.caveats)
        console.say_problems(Problem(file or "", caveat.line, f"note: {caveat.message}") for file, caveat in caveats)
    if checked_plans or format == "json":
        console.write(views.draw(checked_plans, format, Style(console.wants_colour(), arguments.details, problems)))
    return 2 if problems else 0


def _mentions(plan: Plan, text: str) -> bool:
    wanted = " ".join(text.casefold().split())
    texts = [plan.statement or "", *map(label, plan.operators.values())]
    return any(wanted in " ".join(candidate.casefold().split()) for candidate in texts)
