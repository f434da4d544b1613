"""The first screen: the statement, where its cost goes, the tree, the plan in plain words, and what to try."""

from collections.abc import Iterator, Sequence

from explainer import sql
from explainer.ascii import paint, paragraph, wrap_sql
from explainer.findings import Level
from explainer.output.columns import footnotes, runs_footnotes
from explainer.output.findings import finding_lines, ready_commands
from explainer.output.style import Style, joined
from explainer.output.tree_lines import mark_footnotes, tree_lines
from explainer.wording.costs import cost_sentence, why_it_costs
from explainer.wording.metrics import run_figures
from explainer.wording.narration import narrate, remote_statements
from explainer.wording.text import abridged, counted
from explainer.workload import CheckedPlan
from explainer.workload.outcome import tally

_STATEMENT_LINES = 5
_SCREENFUL = 20  # Lines of a tree, after which its findings are out of sight.


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(block for checked in checked_plans for block in _blocks(checked, style) if block)


def _blocks(checked: CheckedPlan, style: Style) -> Iterator[list[str]]:
    analysis, plan, width = checked.analysis, checked.analysis.plan, style.width
    statement = sql.one_line(plan.statement or "")
    statement = statement if style.details else abridged(statement, _STATEMENT_LINES * (width - 8))
    title = [paint(line, "strong", style.colour) for line in paragraph([checked.title], width)]
    yield [*title, *(wrap_sql(statement, "", "", width) if statement else [])]
    tree = [*tree_lines(checked, style), *footnotes(analysis), *runs_footnotes(analysis)]
    yield [
        *paragraph([*filter(None, [run_figures(plan), cost_sentence(analysis)])], width),
        *(_preview(checked, width) if tree[_SCREENFUL:] else []),
    ]
    yield [*tree, *(line for note in mark_footnotes(checked, tree) for line in paragraph([note], width))]
    for number, finding in enumerate(checked.findings, 1):
        is_advice = (
            finding.level is Level.NOTE
            and not finding.unverified
            and finding.line == plan.operators[finding.operator].line
        )
        yield finding_lines(checked.file, finding, style.colour, width, f"{number}. ", located=not is_advice)
    yield paragraph(narrate(analysis, with_costs=False), width)
    for sentence, remote in remote_statements(analysis):
        yield [*paragraph([sentence], width), *wrap_sql(sql.one_line(remote), "    ", "    ", width)]
    if style.details and plan.rewritten_statement:
        yield ["The optimized statement:", *wrap_sql(sql.one_line(plan.rewritten_statement), "    ", "    ", width)]
    verdict = tally(checked.findings).capitalize()
    not_made = f"; {counted(checked.unverified_of_note, 'check')} not made" if checked.unverified_of_note else ""
    yield paragraph([f"{verdict}{not_made}.", *([] if checked.findings else why_it_costs(analysis))], width)


def _preview(checked: CheckedPlan, width: int) -> Iterator[str]:
    for finding in (finding for finding in checked.findings[:1] if not finding.unverified):
        yield from paragraph([f"{finding.level.capitalize()} 1 (details below the tree): {finding.message}."], width)
        yield from (f"  try: {command}" for command in ready_commands(finding)[:1])
