"""explainer diff."""

from argparse import Namespace

from explainer.cli import console
from explainer.cli.files import input_name, read_file
from explainer.cli.privacy import Privacy
from explainer.cli.settings import load_settings
from explainer.compare.changes import Diff, diff_plans
from explainer.reports.report import Report
from explainer.views.difference import diff_json, draw_diff


def run(arguments: Namespace) -> int:
    settings, privacy, report = load_settings(arguments), Privacy(arguments), Report()
    files = (input_name(arguments.old), input_name(arguments.new))
    old, new = (read_file(file, settings, privacy, report) for file in files)
    names = (privacy.file(files[0]), privacy.file(files[1]))

    def drawn(diff: Diff) -> str:
        if arguments.format == "json":
            return diff_json(diff, names, privacy.report(report).problems_and_notices)
        return draw_diff(diff, names, console.wants_colour()) if diff.plans else ""

    try:
        diff = Diff(tuple(map(privacy.change, diff_plans(old, new).plans)) if old and new else ())
        text = drawn(diff)
    except Exception as error:
        report.problems.append(privacy.failure(files[1], None, error))
        text = drawn(diff := Diff(()))
    messages = privacy.report(report).problems_and_notices
    privacy.save_key()
    console.say_problems(messages)
    console.write(text)
    return 2 if report.problems else int(bool(diff))
