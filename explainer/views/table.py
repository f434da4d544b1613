"""A row for each operator, then a row for each process fragment."""

from collections.abc import Iterator, Sequence

from tabulate import tabulate

from explainer.plan import Route
from explainer.properties import Analysis
from explainer.views.columns import cells, footnotes, informative
from explainer.views.subject import Style, Subject, joined
from explainer.words import arrow, dealing, fragment_name, label, listed, named, percent, shortened

_FIGURES = {"ID", "ROWS", "ACTUAL", "OWN COST", "TOTAL COST", "SHARE", "FRAGMENT", "SIZE", "LINE", "#"}


def draw(subjects: Sequence[Subject], style: Style) -> str:
    return joined(block for subject in subjects for block in _blocks(subject))


def tabulated(rows: list[dict[str, str]]) -> list[str]:
    headings = informative(list(rows[0]), rows)
    table = tabulate(
        [[row[name] for name in headings] for row in rows],
        headings,
        disable_numparse=True,
        colalign=["right" if name in _FIGURES else "left" for name in headings],
    )
    return table.splitlines()


def _blocks(subject: Subject) -> Iterator[list[str]]:
    analysis = subject.analysis
    operators = [
        {"ID": str(operator.id), "OPERATOR": shortened(label(operator), 60), **cells(analysis, operator)}
        for operator in analysis.operators
    ]
    yield [subject.title]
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
        "FLOW": f"{arrow(exchange)} {dealing(exchange.consumers.partitioning)}".strip() if exchange else "",
        "SHARE": percent(sum(analysis.shares.get(member.id, 0) for member in members)) if analysis.shares else "",
        "OPERATORS": listed([str(member.id) for member in members], 10),
    }
