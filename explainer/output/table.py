"""A row for each operator, then a row for each process fragment."""

from collections.abc import Iterator, Sequence

from tabulate import tabulate

from explainer.ir import Route
from explainer.output.columns import FIGURES, cells, footnotes, informative
from explainer.output.style import Style, joined
from explainer.properties import Analysis
from explainer.wording.operators import arrow, distribution_name, label, named
from explainer.wording.properties import fragment_name
from explainer.wording.text import listed, percent, shortened
from explainer.workload import CheckedPlan

_FIGURES = FIGURES | {"COST", "ESTIMATE", "FRAGMENT", "SIZE", "LINE", "#"}


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(block for checked in checked_plans for block in _blocks(checked))


def tabulated(rows: list[dict[str, str]]) -> list[str]:
    headings = informative(list(rows[0]), rows)
    table = tabulate(
        [[row[name] for name in headings] for row in rows],
        headings,
        disable_numparse=True,
        colalign=["right" if name in _FIGURES else "left" for name in headings],
    )
    return table.splitlines()


def _blocks(checked: CheckedPlan) -> Iterator[list[str]]:
    analysis = checked.analysis
    operators = [
        {"ID": str(operator.id), "OPERATOR": shortened(label(operator), 60), **cells(analysis, operator)}
        for operator in analysis.operators
    ]
    yield [checked.title]
    yield tabulated(operators) + footnotes(analysis)
    numbers = {boundary: str(number) for number, boundary in enumerate(analysis.fragments)}
    yield tabulated([_fragment(analysis, boundary, numbers) for boundary in analysis.fragments])


def _fragment(analysis: Analysis, boundary: int, numbers: dict[int, str]) -> dict[str, str]:
    members = analysis.fragments[boundary]
    top = analysis.plan.operators[boundary]
    parent = analysis.parents.get(boundary)
    # A DAM fragment starts at its partition_access, and its counts are those of the split_top above.
    exchange = top.exchange or (parent.exchange if parent and parent.route is Route.FAN_IN else None)
    reader = top if top.exchange else parent
    return {
        "FRAGMENT": numbers[boundary],
        "RUNS IN": fragment_name(analysis, boundary),
        "FEEDS": numbers[analysis.placements[reader.id].fragment] if reader else "",
        "THROUGH": named(top) if reader else "",
        "FLOW": f"{arrow(exchange)} {distribution_name(exchange.consumers.partitioning)}".strip() if exchange else "",
        "SHARE": percent(sum(analysis.cost_fractions.get(member.id, 0) for member in members))
        if analysis.cost_fractions
        else "",
        "OPERATORS": listed([str(member.id) for member in members], 10),
    }
