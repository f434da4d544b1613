"""Whether a printed report reads back as the plans that it was drawn from."""

from dataclasses import fields, replace

import explainer
from explainer import sql
from explainer.ir import Figure, Form
from explainer.privacy import redact
from explainer.privacy.anonymizer import Anonymizer
from explainer.read import read
from tests.support.helpers import NEED_LITERALS

MASKINGS = {"plain": lambda plan: plan, "redacted": redact, "anonymized": lambda plan: Anonymizer().plan(plan)}
# These doubts are about flaws of the text, which a report that is drawn from the plan does not have.
_MENDED = ("the graph is damaged", "graph and details disagree")


def mended(plan):
    return replace(plan, caveats=tuple(caveat for caveat in plan.caveats if not caveat.message.startswith(_MENDED)))


def findings(plan):
    found = explainer.check(plan, unverified=True, ignore=NEED_LITERALS)
    return sorted((item.rule, item.level, item.operator) for item in found)


def facts(plan):
    """All of the IR but for line numbers and the fields that are only for display."""
    found = {field.name: getattr(plan, field.name) for field in fields(plan) if field.name != "operators"}
    found["form"] = Form.LISTING if plan.form is Form.ROWS else plan.form
    found["diagnostics"] = [item._replace(line=0) for item in plan.diagnostics]
    found["caveats"] = len(plan.caveats)
    found["settings"] = {name: value for name, value in plan.settings if name != "?"}
    # Masking leaves a blank where a comment was.
    found["statement"] = sql.tidy(plan.statement or "")
    for id, operator in plan.operators.items():
        for name in (field.name for field in fields(operator) if field.name not in ("line", "fields")):
            value = getattr(operator, name)
            respelt = isinstance(value, Figure) and found["form"] is Form.LISTING and value.value is not None
            found[f"{name} of {id}"] = value.value if respelt else value
    return found | {"findings": findings(plan)}


def differences(plans):
    reading = read(explainer.render(plans, "report"))
    if reading.errors or len(reading.plans) != len(plans):
        return [("refused", [str(error) for error in reading.errors], len(reading.plans))]
    found = []
    for number, (plan, again) in enumerate(zip(plans, reading.plans, strict=True)):
        before, after = facts(mended(plan)), facts(mended(again))
        found += [
            (f"{key} in {number}", value, after.get(key)) for key, value in before.items() if value != after.get(key)
        ]
    return found
