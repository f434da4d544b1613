"""How Db2 is given a guideline, and how it says that it did not follow one."""

from explainer import sql
from explainer.ir import CompileWarning, Plan

SUBOPTIMAL = 437
_NOT_APPLIED = CompileWarning(SUBOPTIMAL, 13)
REFUSAL_CODES = frozenset({"EXP0001W", "EXP0002W", "EXP0003W", "EXP0004W", "EXP0009W", "EXP0012W", "EXP0035W"})


def embeds_guideline(statement: str | None) -> bool:
    text = (statement or "").upper()
    return "<OPTGUIDELINES" in text and any(
        text.startswith("/*", start) and "<OPTGUIDELINES" in text[start:end] for start, end in sql.opaque_spans(text)
    )


def refusals(plan: Plan) -> list[str]:
    """Db2's own words, the most telling first."""
    signs = [f"{item.code} {item.text}".rstrip(". ") for item in plan.diagnostics if item.code in REFUSAL_CODES]
    signs += ["SQL0437W with reason 13"] * (plan.compile_warning == _NOT_APPLIED)
    signs += ["RETURN has the argument OPROFERR"] * plan.profile.has_error
    return list(dict.fromkeys(signs))
