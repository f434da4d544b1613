"""How Db2 is given a guideline, and how it says that it did not follow one."""

from explainer import sql

REFUSAL_SQLCA = (437, 13)
REFUSAL_CODES = frozenset({"EXP0001W", "EXP0002W", "EXP0003W", "EXP0004W", "EXP0009W", "EXP0012W", "EXP0035W"})


def embeds_guideline(statement: str | None) -> bool:
    text = (statement or "").upper()
    return "<OPTGUIDELINES" in text and any(
        text.startswith("/*", start) and "<OPTGUIDELINES" in text[start:end] for start, end in sql.opaque_spans(text)
    )
