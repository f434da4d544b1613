"""How Db2 is given a guideline, and how it says that it did not follow one."""

from enum import StrEnum

from explainer import sql
from explainer.dialects.db2 import split_name
from explainer.ir import Operator

REFUSAL_SQLCA = (437, 13)
REFUSAL_CODES = frozenset({"EXP0001W", "EXP0002W", "EXP0003W", "EXP0004W", "EXP0009W", "EXP0012W", "EXP0035W"})


def embeds_guideline(statement: str | None) -> bool:
    text = (statement or "").upper()
    return "<OPTGUIDELINES" in text and any(
        text.startswith("/*", start) and "<OPTGUIDELINES" in text[start:end] for start, end in sql.opaque_spans(text)
    )


def without_guidelines(statement: str) -> str:
    kept, position = [], 0
    for start, end in sql.opaque_spans(statement):
        if embeds_guideline(statement[start:end]):
            kept.append(statement[position:start])
            position = end
    return " ".join([*kept, statement[position:]]).strip()


class Method(StrEnum):
    """The elements that ask for an access or a join."""

    ANY_ACCESS = "ACCESS"
    TABLE_SCAN = "TBSCAN"
    INDEX_SCAN = "IXSCAN"
    LIST_PREFETCH = "LPREFETCH"
    INDEX_ANDING = "IXAND"
    INDEX_ORING = "IXOR"
    XML_INDEX_SCAN = "XISCAN"
    XML_INDEX_ANDING = "XANDOR"
    NESTED_LOOP_JOIN = "NLJOIN"
    HASH_JOIN = "HSJOIN"
    MERGE_JOIN = "MSJOIN"


_METHODS = {method.value: method for method in Method}


def method_of(operator: Operator) -> Method | None:
    """The request that has the operator's own name."""
    return _METHODS.get(split_name(operator.name).base)
