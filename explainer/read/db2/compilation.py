"""What RETURN's arguments and the statement say about how the plan was compiled."""

import re
from dataclasses import replace

from explainer.dialects.db2_guidelines import embeds_guideline, refusals
from explainer.ir import CompileWarning, ForcedBy, Plan, Profile
from explainer.read.db2.details import Block
from explainer.read.db2.sections import Report
from explainer.read.page import Page

_SQLCA = re.compile(r"SQLCODE\W{0,3}(\d{1,5})\b(?:.*?Message tokens?\W{0,3}(\d{1,5})\b)?", re.I)
_GUIDELINE_END = re.compile(r"(?:</OPTGUIDELINES>|<OPTGUIDELINES/>)\s*\*/", re.I)
_LINES_ABOVE = 6


def with_compilation(plan: Plan, page: Page, report: Report, root: Block | None) -> Plan:
    if root:
        sqlca = _SQLCA.match(root.argument("SQLCA") or "")
        plan = replace(
            plan,
            compile_warning=CompileWarning(int(sqlca[1]), int(sqlca[2]) if sqlca[2] else None) if sqlca else None,
            profile=Profile(*(_is_set(root, name) for name in ("OPT_PROF", "STMTPROF", "OPROFERR"))),
            reoptimized=_is_set(root, "REOPT"),
        )
    start = min(span.start for span in report.values())
    above = "\n".join(page.lines[max(start - _LINES_ABOVE, 0) : start])
    is_given = plan.profile.matched or embeds_guideline(plan.statement) or _GUIDELINE_END.search(above)
    return replace(plan, forced_by=ForcedBy.GUIDELINE) if is_given and not refusals(plan) else plan


def _is_set(root: Block, name: str) -> bool:
    return root.argument(name) not in (None, "NONE", "FALSE")
