"""One web page that needs nothing but itself."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from explainer import __version__
from explainer.ir import Operator
from explainer.reports.json import Json
from explainer.reports.report import tally
from explainer.reports.text import location, tag
from explainer.views.checked_plan import CheckedPlan, Style
from explainer.views.columns import cells, footnotes, node_map_note, particulars
from explainer.views.diagram import edges
from explainer.wording.narration import narrate, remote_statements
from explainer.wording.operators import detail
from explainer.wording.properties import fragment_name, headline

_SCRIPTS = ("layout.js", "drawing.js", "controls.js")


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    css, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(_asset("page.html")).render(
        checked_plans=checked_plans,
        problems=style.problems,
        drawings=[_drawing(checked) for checked in checked_plans],
        css=css,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(css)}; script-src {_hash(script)}",
        version=__version__,
        **{
            helper.__name__: helper
            for helper in (footnotes, headline, location, narrate, remote_statements, tag, tally)
        },
    )
    # Pure ASCII survives any redirection or mail gateway.
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _asset(name: str) -> str:
    return files("explainer.views").joinpath("page", name).read_text("ascii")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _drawing(checked: CheckedPlan) -> Json:
    analysis = checked.analysis
    marks = checked.findings_by_operator()
    widths = {edge.source: edge.width for edge in edges(analysis)}

    def describe(operator: Operator) -> Json:
        return {
            "name": operator.name,
            "kind": operator.kind,
            "what": analysis.semantics[operator.id].what,
            "line": operator.line,
            "detail": detail(operator),
            "cells": [[name.capitalize(), text] for name, text in cells(analysis, operator).items() if text],
            "share": analysis.shares.get(operator.id, 0),
            "width": widths.get(operator.id, 1),
            "fragment": analysis.placements[operator.id].fragment,
            "nodeMap": node_map_note(operator),
            "particulars": list(particulars(analysis, operator)),
            "findings": [
                {
                    "level": finding.level,
                    "tag": tag(finding),
                    "message": finding.message,
                    "help": finding.help,
                }
                for finding in marks.get(operator.id, ())
            ],
        }

    return {
        "operators": {operator.id: describe(operator) for operator in analysis.operators},
        "visits": [[visit.operator.id, visit.depth, visit.repeat] for visit in analysis.plan.walk()],
        "fragments": [[boundary, fragment_name(analysis, boundary)] for boundary in analysis.fragments],
    }
