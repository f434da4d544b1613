"""The difference between plans, side by side on one web page that needs nothing but itself."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explainer.compare.equality import changed_facts
from explainer.compare.facts import SPELLINGS, spelt
from explainer.compare.matching import Entry, Status
from explainer.compare.pairing import lookalikes
from explainer.compare.shape import Node
from explainer.ir import Operator, Plan
from explainer.output.columns import cells, footnotes, informative
from explainer.output.difference import change_paragraphs, change_title, summary
from explainer.output.standalone import assets, standalone_page
from explainer.properties import Analysis
from explainer.wording.conditions import condition_lines, described_detail
from explainer.wording.operators import named, short_statement
from explainer.wording.properties import headline
from explainer.wording.text import location, long_number
from explainer.workload.comparison import Diff, PlanDiff
from explainer.workload.outcome import FileNotice, Problem

_HEADINGS = {"ROWS": "Rows", "ACTUAL": "Actual", "TOTAL COST": "Cost", "SHARE": "Share"}
_DEEPEST_INDENT = 20


class Match(NamedTuple):
    """What became of an operator. `link` is the same on both sides."""

    status: Status = Status.SAME
    link: int | None = None
    partner: Operator | None = None
    changes: Sequence[str] = ()


class Row(NamedTuple):
    operator: Operator
    depth: int
    detail: str
    conditions: list[str]
    cells: dict[str, str]
    match: Match


class Pane(NamedTuple):
    label: str
    place: str
    analysis: Analysis
    headings: list[str]
    rows: list[Row]


class Section(NamedTuple):
    change: PlanDiff
    verdict: str
    cost: str
    statement: str
    paragraphs: list[str]
    panes: list[Pane]  # Empty for a plan that is only listed.


def draw_page(diff: Diff, problems: Sequence[Problem]) -> str:
    indents = "".join(f".d{depth} {{ --depth: {depth}; }}\n" for depth in range(_DEEPEST_INDENT + 1))
    sections = [_section(change, is_alone=len(diff.plans) == 1) for change in diff.plans]
    return standalone_page(
        "diff_page",
        assets("diff_page", ["page.css"]) + indents,
        assets("diff_page", ["page.js"]),
        summary=summary(diff) if diff.plans else "No plans were compared.",
        drawn=[section for section in sections if section.panes],
        unchanged=[section for section in sections if not section.panes],
        edited=_edited([section.change for section in sections if section.panes]),
        problems=[problem for problem in problems if not isinstance(problem, FileNotice)],
        notices=[problem for problem in problems if isinstance(problem, FileNotice)],
        headings=_HEADINGS,
        deepest=_DEEPEST_INDENT,
        **{helper.__name__: helper for helper in (change_title, footnotes, headline, location, named)},
    )


def _section(change: PlanDiff, is_alone: bool) -> Section:
    plans = [plan for plan in (change.old, change.new) if plan]
    costs = [plan.operators[plan.root].cost.value for plan in plans]
    cost = "" if None in costs else " \N{RIGHTWARDS ARROW} ".join(dict.fromkeys(map(long_number, filter(None, costs))))
    first, *rest = change_paragraphs(change)
    paragraphs = [first.removeprefix(" ".join(change.regressions)).strip(), *rest]
    panes = list(_panes(change)) if change or change.cost_jumped or is_alone else []
    return Section(change, _verdict(change), cost, short_statement(plans[-1], 200), paragraphs, panes)


def _verdict(change: PlanDiff) -> str:
    if not (change.old and change.new):
        return "added" if change.new else "gone"
    if change:
        return "worse" if change.regressions else "changed"
    return "cost changed" if change.cost_jumped else "same shape"


def _edited(changes: list[PlanDiff]) -> dict[int, int]:
    """For the position of an added plan, that of a plan that is gone and looks like it."""
    gone = {index: change.old for index, change in enumerate(changes) if change.old and not change.new}
    added = {index: change.new for index, change in enumerate(changes) if change.new and not change.old}
    return {new: old for old, new in lookalikes(gone, added)}


def _panes(change: PlanDiff) -> Iterator[Pane]:
    for label, side in (("Old", change.before), ("New", change.after)):
        if side:
            analysis, plan, file = side.analysis, side.plan, side.file
            rows = list(_rows(analysis, _matches(change, plan, is_new=label == "New")))
            headings = informative(list(_HEADINGS), [row.cells for row in rows])
            yield Pane(label, location(file, plan.line), analysis, headings, rows)


def _rows(analysis: Analysis, matches: list[Match]) -> Iterator[Row]:
    for (operator, depth, _, repeat), match in zip(analysis.plan.walk(), matches, strict=True):
        if repeat:
            yield Row(operator, depth, "shared, shown above", [], {}, match)
        else:
            conditions = list(condition_lines(analysis, operator, in_full=True))
            if operator.ship and operator.ship.statement:
                conditions.append(operator.ship.statement)
            yield Row(
                operator, depth, described_detail(analysis, operator), conditions, cells(analysis, operator), match
            )


def _matches(change: PlanDiff, plan: Plan, is_new: bool) -> list[Match]:
    """One for each visit of the plan's walk."""
    other = change.old if is_new else change.new
    if other is None:
        return [Match() for _ in plan.walk()]
    if not change.entries:  # The shapes are the same, visit by visit.
        return [Match(link=link, partner=visit.operator) for link, visit in enumerate(other.walk())]
    # A shared operator is visited several times.
    found: defaultdict[tuple[int | None, int, bool], deque[Match]] = defaultdict(deque)
    for link, entry in enumerate(change.entries):
        node, id, other_id = (
            (entry.new, entry.new_id, entry.old_id) if is_new else (entry.old, entry.old_id, entry.new_id)
        )
        if node:
            match = Match(entry.status)
            if other_id is not None:
                match = Match(entry.status, link, other.operators[other_id], _changes(entry) if is_new else ())
            found[id, node.depth, node.facts.same_as is not None].append(match)
    return [found[visit.operator.id, visit.depth, visit.repeat].popleft() for visit in plan.walk()]


def _changes(entry: Entry) -> list[str]:
    old, new = entry.old, entry.new
    if old is None or new is None:
        return []
    renamed = [f"was {_name(old)}"] if _name(old) != _name(new) else []
    return renamed + [
        "the remote statement differs"
        if field == "remote"
        else f"{SPELLINGS[field].name}: {spelt(was)} \N{RIGHTWARDS ARROW} {spelt(now)}"
        for field, was, now in changed_facts(old, new)
    ]


def _name(node: Node) -> str:
    return " ".join([node.name, *node.objects])
