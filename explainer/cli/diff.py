"""explainer diff."""

from argparse import Namespace

from explainer.cli import console
from explainer.cli.files import input_name, read_file
from explainer.compare.changes import Diff, diff_plans
from explainer.redact import redact
from explainer.views.difference import diff_json, draw_diff


def run(arguments: Namespace) -> int:
    files = (input_name(arguments.old), input_name(arguments.new))
    (old, old_problems), (new, new_problems) = map(read_file, files)
    problems = old_problems + new_problems
    if arguments.redact:
        old, new = list(map(redact, old)), list(map(redact, new))
    diff = diff_plans(old, new) if old and new else Diff(())
    console.say_problems(problems)
    if arguments.format == "json":
        console.write(diff_json(diff, files, problems))
    elif diff.plans:
        console.write(draw_diff(diff, files, console.wants_colour()))
    return 2 if problems else int(bool(diff))
