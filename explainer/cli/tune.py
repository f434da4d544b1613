"""explainer tune."""

from argparse import Namespace
from functools import partial

from explainer.cli import console
from explainer.cli.facts import load_facts, load_index_activity, tell_unused_facts
from explainer.cli.files import Span, find_files, plans_in, workload_of
from explainer.cli.workers import over_files
from explainer.output.tuning import write_json, write_text
from explainer.output.tuning.script import write_sql
from explainer.workload import Workload
from explainer.workload.digest import digest
from explainer.workload.drops import indexes_used, survey
from explainer.workload.outcome import Outcome
from explainer.workload.tuning import tune


def run(arguments: Namespace) -> int:
    workload, outcome = workload_of(arguments), Outcome()
    files = find_files(arguments.files, workload.settings, outcome)
    load_facts(arguments, files, workload, outcome)
    load_index_activity(arguments.files, files, workload, outcome)
    outcome.add(over_files(partial(_digest_file, workload), files, workload))
    tell_unused_facts(arguments, workload, outcome)
    messages = workload.privacy.outcome(outcome).problems_and_notices
    console.say_problems(messages)
    console.say_passed_over(outcome)
    if outcome.digests or arguments.format == "json":
        write = {"text": write_text, "sql": write_sql, "json": write_json}[arguments.format]
        style = console.style()._replace(
            problems=messages, masked=workload.privacy.masks, renamed=workload.privacy.renames
        )
        drops = survey(workload, outcome)
        console.write(write(tune(outcome.digests, arguments.budget, drops), style))
    return 2 if outcome.problems else 0


def _digest_file(workload: Workload, file: str, span: Span | None = None) -> Outcome:
    outcome = Outcome()
    for checked in plans_in(file, workload, outcome, span):
        outcome.used_indexes |= indexes_used(checked)
        try:
            outcome.digests.append(digest(workload.masked(checked)))
        except Exception as error:
            outcome.problems.append(workload.privacy.failure(file, checked.plan.line, error))
    return outcome
