"""One Db2 optimization profile, with a statement profile for each plan."""

from collections.abc import Sequence

from explainer import sql
from explainer.dialects import DB2
from explainer.dialects.db2.guidelines import without_guidelines
from explainer.errors import UsageError
from explainer.properties import Analysis
from explainer.sql.statement import read_statement
from explainer.views.checked_plan import CheckedPlan, Style, joined
from explainer.views.pin.guideline import Guideline
from explainer.views.pin.requests import xml_lines


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<OPTPROFILE VERSION="9.1.0.0">']
    written: dict[str, tuple[int, list[str]]] = {}
    for checked in checked_plans:
        key = _statement_key(checked.analysis, style)
        guideline = list(xml_lines(Guideline(checked.analysis, style.renamed).element(), depth=2))
        first, its_guideline = written.setdefault(sql.tidy(key), (checked.number, guideline))
        if its_guideline != guideline:
            raise UsageError(f"plans {first} and {checked.number} differ for one statement: choose one with --plan")
        if its_guideline is guideline:
            text = key.replace("]]>", "]]]]><![CDATA[>")
            lines += [f'  <STMTPROFILE ID="plan {checked.number}">', f"    <STMTKEY><![CDATA[{text}]]></STMTKEY>"]
            lines += [*guideline, "  </STMTPROFILE>"]
    return joined([[*lines, "</OPTPROFILE>"]])


def _statement_key(analysis: Analysis, style: Style) -> str:
    statement = without_guidelines(analysis.plan.statement or "")
    if analysis.dialect is not DB2:
        reason = f"{analysis.dialect.title} has none"
    elif style.masked:
        reason = "a masked statement would never match the real one"
    elif not statement:
        reason = "it needs the statement, which the text does not show"
    elif read_statement(statement).cut:
        reason = "it needs the whole statement, and this one is cut short"
    else:
        return statement.removesuffix(";").rstrip()
    raise UsageError(f"no optimization profile: {reason}; use --format pin")
