"""explainer show."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from explainer import output
from explainer.cli import console
from explainer.cli.facts import load_facts, load_index_activity, tell_unused_facts
from explainer.cli.files import find_files, plans_in, workload_of
from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.output.index import ranked
from explainer.output.style import Style
from explainer.wording.operators import label
from explainer.wording.text import counted
from explainer.workload import CheckedPlan, Workload
from explainer.workload.outcome import FileNotice, Outcome, Problem
from explainer.workload.privacy import Privacy

# With the real name of its file.
Chosen = tuple[str, CheckedPlan]


def run(arguments: Namespace) -> int:
    if arguments.focus and (arguments.list or arguments.format != "tree"):
        raise UsageError("--focus is for the tree; it does not go with --list or another --format")
    workload, outcome = workload_of(arguments), Outcome()
    chosen, privacy = list(_chosen_plans(arguments, workload, outcome)), workload.privacy
    if arguments.sort == "time" and chosen and not any(checked.plan.metrics for _, checked in chosen):
        message = "--sort time needs metrics for these plans: a workload.csv beside them, or --metrics FILE"
        outcome.problems.append(Problem(chosen[0][0], None, message))
    format = "index" if arguments.list else arguments.format
    style = console.style()._replace(
        details=arguments.details, focus=arguments.focus, masked=privacy.masks, renamed=privacy.renames
    )

    def draw(some: list[Chosen]) -> str:
        masked = privacy.outcome(outcome)
        messages = masked.problems_and_notices if format == "json" else masked.problems
        messages = messages + outcome.passed_over if format == "html" else messages
        plans = [checked for _, checked in some]
        plans = ranked(plans, arguments.sort) if arguments.sort else plans
        if some and _lists_drops(arguments):
            from explainer.output import html
            from explainer.workload.drops import survey

            return html.draw(plans, style._replace(problems=messages), survey(workload, outcome))
        return output.draw(plans, format, style._replace(problems=messages)) if some or format == "json" else ""

    try:
        text = draw(chosen)
    except Exception:
        # A format is one document, so the plans at fault have to be found and left out.
        chosen = list(_drawable(chosen, format, style, privacy, outcome))
        text = draw(chosen)

    messages = privacy.outcome(outcome).problems_and_notices
    for _, checked in chosen:
        if format not in ("tree", "html"):  # These two list the caveats themselves.
            messages += [FileNotice(checked.file or "", line, message) for message, line in checked.plan.caveats]
        if format in output.PIN_FORMATS:
            from explainer.output.pin import limits

            messages += [
                FileNotice(checked.file or "", checked.plan.line, limit)
                for limit in limits(checked.analysis, format, style)
            ]
    console.say_problems(messages)
    console.say_passed_over(outcome)
    console.write(text)
    return 2 if outcome.problems else 0


def _lists_drops(arguments: Namespace) -> bool:
    """Not for a choice of the plans, since advice for the others may count on an index."""
    return arguments.format == "html" and not (arguments.list or arguments.plan or arguments.match)


def _chosen_plans(arguments: Namespace, workload: Workload, outcome: Outcome) -> Iterator[Chosen]:
    files = find_files(arguments.files, workload.settings, outcome)
    load_facts(arguments, files, workload, outcome)
    if lists_drops := _lists_drops(arguments):
        from explainer.workload.drops import indexes_used

        load_index_activity(arguments.files, files, workload, outcome)
    number, any_fits = 0, False
    for file in console.with_progress(files, len(files)):
        for checked in plans_in(file, workload, outcome):
            number += 1
            if lists_drops:
                outcome.used_indexes |= indexes_used(checked)
            try:
                if arguments.plan in (None, number) and (
                    not arguments.match or _mentions(checked.plan, arguments.match)
                ):
                    any_fits = True
                    yield file, workload.masked(replace(checked, number=number))
            except Exception as error:
                outcome.problems.append(workload.privacy.failure(file, checked.plan.line, error))
    tell_unused_facts(arguments, workload, outcome)
    if number and not any_fits:
        message = f"no plan matches --plan or --match; --list shows the {counted(number, 'plan')}"
        outcome.problems.append(Problem(files[0], None, message))


def _drawable(chosen: list[Chosen], format: str, style: Style, privacy: Privacy, outcome: Outcome) -> Iterator[Chosen]:
    for file, checked in chosen:
        try:
            output.draw([checked], format, style)
        except UsageError as error:
            outcome.problems.append(Problem(file, checked.plan.line, str(error)))
        except Exception as error:
            outcome.problems.append(privacy.failure(file, checked.plan.line, error))
        else:
            yield file, checked


def _mentions(plan: Plan, text: str) -> bool:
    wanted = " ".join(text.casefold().split())
    texts = [plan.statement or "", *map(label, plan.operators.values())]
    return any(wanted in " ".join(candidate.casefold().split()) for candidate in texts)
