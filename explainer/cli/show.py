"""explainer show."""

from argparse import Namespace

from explainer import views
from explainer.cli import console
from explainer.cli.files import find_files, in_turn, read_file
from explainer.cli.settings import load_settings
from explainer.plan import Plan
from explainer.properties import Analysis
from explainer.redact import redact
from explainer.reports.report import Problem
from explainer.views.subject import Style, Subject
from explainer.words import counted, label


def run(arguments: Namespace) -> int:
    settings = load_settings(arguments)
    files, problems = find_files(arguments.files, settings)
    subjects = []
    number = 0
    for file, (plans, unread) in zip(files, in_turn(read_file, files), strict=True):
        problems += unread
        for plan in plans:
            number += 1
            if arguments.plan in (None, number) and (not arguments.match or _mentions(plan, arguments.match)):
                analysis = Analysis(redact(plan) if arguments.redact else plan)
                subjects.append(Subject(analysis, settings.policy(file, plan).findings(analysis), file, number))
    if number and not subjects:
        problems.append(
            Problem(files[0], None, f"no plan fits --plan or --match; --list shows the {counted(number, 'plan')}")
        )

    format = "index" if arguments.list else arguments.format
    console.say_problems(problems)
    if format not in ("tree", "html"):  # These two list the caveats themselves.
        caveats = ((subject.file, caveat) for subject in subjects for caveat in subject.analysis.plan.caveats)
        console.say_problems(Problem(file or "", caveat.line, f"note: {caveat.message}") for file, caveat in caveats)
    if subjects or format == "json":
        console.write(views.draw(subjects, format, Style(console.wants_colour(), arguments.details, problems)))
    return 2 if problems else 0


def _mentions(plan: Plan, text: str) -> bool:
    wanted = " ".join(text.casefold().split())
    texts = [plan.statement or "", *map(label, plan.operators.values())]
    return any(wanted in " ".join(candidate.casefold().split()) for candidate in texts)
