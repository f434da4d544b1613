"""One Db2 optimization profile, with a statement profile for each plan."""

from collections.abc import Sequence

from explainer import sql
from explainer.dialects import DB2
from explainer.dialects.db2.guidelines import without_guidelines
from explainer.errors import UsageError
from explainer.pins.db2 import limits
from explainer.pins.db2.access_requests import xml_lines
from explainer.pins.db2.guideline import Guideline
from explainer.properties import Analysis
from explainer.sql.statement import read_statement


def profile_lines(analyses: Sequence[tuple[int, Analysis]], is_masked: bool) -> list[str]:
    """Each plan comes with its number."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<OPTPROFILE VERSION="9.1.0.0">']
    written: dict[str, tuple[int, list[str]]] = {}
    for number, analysis in analyses:
        key = _statement_key(analysis, is_masked)
        guideline = list(xml_lines(Guideline(analysis, renamed=False).element(), depth=2))
        first, its_guideline = written.setdefault(sql.tidy(key), (number, guideline))
        if its_guideline != guideline:
            raise UsageError(f"plans {first} and {number} differ for one statement: choose one with --plan")
        if its_guideline is guideline:
            text = key.replace("]]>", "]]]]><![CDATA[>")
            lines += [f'  <STMTPROFILE ID="plan {number}">', f"    <STMTKEY><![CDATA[{text}]]></STMTKEY>"]
            lines += [*guideline, "  </STMTPROFILE>"]
    return [*lines, "</OPTPROFILE>"]


def _statement_key(analysis: Analysis, is_masked: bool) -> str:
    statement = without_guidelines(analysis.plan.statement or "")
    if analysis.dialect is not DB2:
        reason = f"{analysis.dialect.title} has none"
    elif is_masked:
        reason = "a masked statement would never match the real one"
    elif not statement:
        reason = "it needs the statement, which the text does not show"
    elif read_statement(statement).cut:
        reason = "it needs the whole statement, and this one is cut short"
    else:
        return statement.removesuffix(";").rstrip()
    raise UsageError(f"no optimization profile: {reason}; use --format pin")


def profile_limits(analysis: Analysis) -> list[str]:
    key = "STMTKEY is the statement as printed here: compare it with EXPLAIN_STATEMENT.STATEMENT_TEXT"
    return [*limits(analysis, Guideline(analysis, renamed=False)), key]
