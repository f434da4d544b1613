"""A self-contained web page that shows plans, or the differences between their versions."""

from collections.abc import Mapping, Sequence

from explainer.output import timing
from explainer.output.columns import footnotes
from explainer.output.difference import change_title, summary
from explainer.output.findings import ready_commands, tag
from explainer.output.json import Json
from explainer.output.page.actions import PlanLinks, served_plans
from explainer.output.page.addresses import AddressedPlan, plan_keys
from explainer.output.page.comparison import changes, side_by_side, sides, verdict_counts
from explainer.output.page.drawing import drawing, operator_links
from explainer.output.page.plan_list import Entry, entries, rankings
from explainer.output.page.standalone import standalone_page
from explainer.output.page.traffic_map import traffic_maps
from explainer.output.style import Style
from explainer.output.tuning.drops import DROP_CAUTION, drop_reason
from explainer.output.tuning.sentences import (
    caution,
    closing_paragraphs,
    reservations,
    saving,
    where,
    worth,
)
from explainer.output.tuning.sentences import headline as tuning_headline
from explainer.output.tuning.traffic import link_name, place_name, shipped
from explainer.wording.costs import cost_sentence
from explainer.wording.metrics import run_figures
from explainer.wording.narration import narrate, remote_statements
from explainer.wording.properties import headline
from explainer.wording.text import counted, location, percent, short_number
from explainer.workload import CheckedPlan
from explainer.workload.comparison import Diff
from explainer.workload.digest import digest
from explainer.workload.drops import Drop
from explainer.workload.outcome import FileNotice, Problem, tally
from explainer.workload.timing import timing_of
from explainer.workload.tuning import tune

_TEMPLATE_FUNCTIONS = (
    caution,
    change_title,
    closing_paragraphs,
    cost_sentence,
    counted,
    drop_reason,
    footnotes,
    headline,
    link_name,
    location,
    narrate,
    operator_links,
    percent,
    place_name,
    ready_commands,
    remote_statements,
    run_figures,
    saving,
    served_plans,
    shipped,
    short_number,
    sides,
    tag,
    tally,
    verdict_counts,
    where,
    worth,
)


def draw(checked_plans: Sequence[CheckedPlan], style: Style, drops: Mapping[str, Sequence[Drop]] | None = None) -> str:
    tuning, keys = tune([*map(digest, checked_plans)], drops=drops), [*plan_keys(checked_plans)]
    return _page(
        entries(checked_plans),
        [AddressedPlan(checked, f"plan={key}") for checked, key in zip(checked_plans, keys, strict=True)],
        [{"key": key, "plans": {"plan": at}} for at, key in enumerate(keys)],
        style.problems,
        title=checked_plans[0].title if len(checked_plans) == 1 else f"{len(checked_plans)} query plans",
        changes=None,
        timing=None,
        tuning=tuning,
        drop_caution=DROP_CAUTION,
        tuning_headline=" ".join([tuning_headline(tuning), *reservations(tuning, style)]),
        plan_links=PlanLinks(tuning),
        maps=traffic_maps(tuning) if len(checked_plans) > 1 else [],
    )


def draw_diff(diff: Diff, problems: Sequence[Problem]) -> str:
    listed = [[*sides(change).values()][-1] for change in diff.plans]
    addressed_plans: list[AddressedPlan] = []
    items: list[Json] = []
    for change, key in zip(diff.plans, plan_keys(listed), strict=True):
        positions = {name: at for at, name in enumerate(sides(change), len(addressed_plans))}
        addressed_plans += [AddressedPlan(side, f"plan={key}&view={name}") for name, side in sides(change).items()]
        items.append({"key": key, "plans": positions, **side_by_side(change)})
    outcome = summary(diff) if diff.plans else "No plans were compared."
    title = change_title(diff.plans[0]) if len(diff.plans) == 1 else outcome
    return _page(
        entries(listed, [change.time for change in diff.plans]),
        addressed_plans,
        items,
        problems,
        title=title,
        summary=outcome,
        changes=changes(diff.plans),
        tuning=None,
        maps=[],
        timing=timing_of(diff),
        timing_overview=timing.overview,
        time_row=timing.row,
        time_sentences=timing.sentences,
    )


def _page(
    listed: Sequence[Entry],
    addressed_plans: list[AddressedPlan],
    items: list[Json],
    problems: Sequence[Problem],
    **values: object,
) -> str:
    return standalone_page(
        addressed_plans=addressed_plans,
        entries=listed,
        problems=[problem for problem in problems if not isinstance(problem, FileNotice)],
        notices=[problem for problem in problems if isinstance(problem, FileNotice)],
        data={
            "drawings": [drawing(addressed.checked) for addressed in addressed_plans],
            "entries": items,
            "rankings": rankings(listed),
        },
        **{helper.__name__: helper for helper in _TEMPLATE_FUNCTIONS},
        **values,
    )
