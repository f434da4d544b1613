"""What RETURN's arguments and the statement say about how the plan was compiled."""

import re
from dataclasses import replace

from explainer.dialects.db2.guidelines import REFUSAL_SQLCA, embeds_guideline
from explainer.ir import CompileWarning, ForcedBy, Plan, Profile
from explainer.read.db2.details import Block
from explainer.read.db2.sections import Report
from explainer.read.page import Page

_SQLCA = re.compile(r"SQLCODE\W{0,3}(\d{1,5})\b(?:.*?Message tokens?\W{0,3}(\d{1,5})\b)?", re.I)
_GUIDELINE_END = re.compile(r"(?:</OPTGUIDELINES>|<OPTGUIDELINES/>)\s*\*/", re.I)
_LINES_ABOVE = 6


def with_compilation(plan: Plan, page: Page, report: Report, root: Block | None) -> Plan:
    start = min(span.start for span in report.values())
    above = "\n".join(page.lines[max(start - _LINES_ABOVE, 0) : start])
    return compiled_as(plan, root, follows_guideline=bool(_GUIDELINE_END.search(above)))


def compiled_as(plan: Plan, root: Block | None, follows_guideline: bool = False) -> Plan:
    if root and root.shows_arguments:
        plan = replace(
            plan,
            compile_warning=_warning(root.argument("SQLCA") or ""),
            profile=Profile(*(_is_set(root, name) for name in ("OPT_PROF", "STMTPROF", "OPROFERR"))),
            reoptimized=_is_set(root, "REOPT"),
        )
    is_given = plan.profile.matched or embeds_guideline(plan.statement) or follows_guideline
    is_refused = plan.profile.has_error or any(
        item and item.refuses_guideline for item in (plan.compile_warning, *plan.diagnostics)
    )
    return replace(plan, forced_by=ForcedBy.GUIDELINE) if is_given and not is_refused else plan


def _warning(sqlca: str) -> CompileWarning | None:
    if not (match := _SQLCA.match(sqlca)):
        return None
    code, reason = int(match[1]), int(match[2]) if match[2] else None
    return CompileWarning(code, reason, (code, reason) == REFUSAL_SQLCA)


def _is_set(root: Block, name: str) -> bool:
    return root.argument(name) not in (None, "NONE", "FALSE")
