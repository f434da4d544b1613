"""Mask the data in a plan, for plans that leave the team."""

import re
from dataclasses import replace

from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import Dialect
from explainer.ir import Diagnostic, Field, Key, Plan
from explainer.ir.text import Holds
from explainer.ir.transform import transform
from explainer.sql import mask_literals, opaque_spans

_MASK = "?"
_WORD_AFTER_LITERAL = re.compile(r"\?\w+\?")  # As in 'O'Neil'.
_FLAG = re.compile(r"TRUE|FALSE|ON|OFF|SYSTEM|NONE|yes|no|used|enabled|- \(NULL\)\.|")


def redact(plan: Plan) -> Plan:
    """Literals become ?. So does the whole of any string that is not declared to be harmless."""
    dialect = DIALECTS[plan.dialect]

    def field(item: Field) -> Field:
        return item._replace(value=_field(item.name, item.value, dialect))

    def diagnostic(item: Diagnostic) -> Diagnostic:
        # A warning about statistics names objects; any other can quote a value, even without quotes.
        return item if item.missing_statistics else item._replace(text=_MASK)

    def key(item: Key) -> Key:
        return item if item.column else item._replace(text=_masked(item.text))

    statement = plan.statement
    if statement and plan.statement_rewrapped:
        # Where a -- comment ends is then not known.
        statement = statement.replace("\n", " ")
    masked = transform(replace(plan, statement=statement), _rewrite, {Field: field, Diagnostic: diagnostic, Key: key})
    context = (
        item._replace(value=_flag(item.value)) if item.name.startswith("setting ") else item for item in plan.context
    )
    return replace(masked, context=tuple(context))


def _rewrite(text: str, holds: Holds | None) -> str:
    if holds is Holds.SQL:
        return _masked(text)
    return text if holds or not text else _MASK


def _masked(text: str) -> str:
    """Where the quotes may be out of step, literals and code swap places: then all from the first quote on goes."""
    parts = (text[start:end] for start, end in opaque_spans(text))
    out_of_step = any(
        (part[0] == "'" and (part.count("'") % 2 or part.endswith("\\'"))) or (part[0] == "/" and "/*" in part[2:])
        for part in parts
    )
    masked = mask_literals(text)
    if out_of_step or ("`" in text and "'" in text) or _WORD_AFTER_LITERAL.search(masked):
        return mask_literals(re.split(r"'|/\*", text, maxsplit=1)[0]) + _MASK
    return masked


def _flag(value: str) -> str:
    return value if _FLAG.fullmatch(value) else _MASK


def _field(name: str, value: str, dialect: Dialect) -> str:
    if name in dialect.plain_fields:
        return value
    return _masked(value) if name in dialect.sql_fields else _flag(value)
