"""One web page that needs nothing but itself."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from explainer import __version__
from explainer.reports.report import tally
from explainer.reports.text import location, tag
from explainer.views.checked_plan import CheckedPlan, Style
from explainer.views.columns import footnotes
from explainer.views.page.drawing import drawing
from explainer.views.page.links import operator_links
from explainer.views.page.plan_list import entries, rankings
from explainer.wording.costs import cost_sentence
from explainer.wording.narration import narrate, remote_statements
from explainer.wording.properties import headline
from explainer.wording.text import counted, percent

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
_WORDING = (cost_sentence, counted, footnotes, headline, location, narrate, percent, remote_statements, tag, tally)


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    css, script = "\n".join(map(_asset, _STYLES)), "\n".join(map(_asset, _SCRIPTS))
    environment = Environment(
        loader=FunctionLoader(_asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update({helper.__name__: helper for helper in _WORDING}, operator_links=operator_links)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # The default would sort the keys.
    page = environment.get_template("page.html").render(
        checked_plans=checked_plans,
        entries=entries(checked_plans),
        problems=style.problems,
        data={"drawings": [drawing(checked) for checked in checked_plans], "rankings": rankings(checked_plans)},
        css=css,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(css)}; script-src {_hash(script)}",
        version=__version__,
    )
    # Pure ASCII survives any redirection or mail gateway.
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _asset(name: str) -> str:
    return files("explainer.views").joinpath("page", name).read_text("ascii")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
