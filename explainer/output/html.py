"""One web page that needs nothing but itself."""

from collections.abc import Sequence

from explainer.output.columns import footnotes
from explainer.output.findings import ready_commands, tag
from explainer.output.page.drawing import drawing, operator_links
from explainer.output.page.plan_list import entries, rankings
from explainer.output.standalone import assets, standalone_page
from explainer.output.style import Style
from explainer.output.tuning import caution, closing_paragraphs, plan_names
from explainer.output.tuning import headline as tuning_headline
from explainer.wording.costs import cost_sentence
from explainer.wording.narration import narrate, remote_statements
from explainer.wording.properties import headline
from explainer.wording.text import counted, location, percent
from explainer.workload import CheckedPlan
from explainer.workload.outcome import tally
from explainer.workload.tuning import Action, digest, tune

_STYLES = ("page.css", "frame.css", "drawing.css", "panel.css", "phone.css", "print.css")
_SCRIPTS = (
    "layout.js",
    "drawing.js",
    "panel.js",
    "viewport.js",
    "selection.js",
    "plans.js",
    "search.js",
    "print.js",
    "controls.js",
)
_WORDING = (
    cost_sentence,
    counted,
    footnotes,
    headline,
    location,
    narrate,
    percent,
    ready_commands,
    remote_statements,
    tag,
    tally,
)


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    tuning = tune([*map(digest, checked_plans)])

    def places(action: Action) -> dict[int, int]:
        """For the position of each plan that it serves, that of the finding."""
        return {use.plan: tuning.plans[use.plan].findings.index(use.finding) for use in action.uses}

    return standalone_page(
        "page",
        assets("page", _STYLES),
        assets("page", _SCRIPTS),
        checked_plans=checked_plans,
        entries=entries(checked_plans),
        tuning=tuning,
        tuning_headline=tuning_headline(tuning),
        plan_names=plan_names(tuning),
        problems=style.problems,
        data={"drawings": [drawing(checked) for checked in checked_plans], "rankings": rankings(checked_plans)},
        **{helper.__name__: helper for helper in (*_WORDING, operator_links, places, caution, closing_paragraphs)},
    )
