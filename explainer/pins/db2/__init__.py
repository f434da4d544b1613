"""A Db2 plan as an optimization guideline, to stand in its statement."""

from explainer.dialects.db2.guidelines import embeds_guideline
from explainer.errors import UsageError
from explainer.pins import Pin
from explainer.pins.db2.access_requests import xml_lines
from explainer.pins.db2.guideline import Guideline
from explainer.properties import Analysis
from explainer.sql.statement import StatementKind, read_statement


def pin(analysis: Analysis, renamed: bool) -> Pin:
    if read_statement(analysis.plan.statement).kind is StatementKind.OTHER:
        raise UsageError("no pin: Db2 ignores an embedded guideline outside SELECT, INSERT, UPDATE, DELETE and MERGE")
    guideline = Guideline(analysis, renamed)
    first, *middle, last = xml_lines(guideline.element())
    return Pin([f"/* {first}", *middle, f"{last} */"], limits(analysis, guideline))


def limits(analysis: Analysis, guideline: Guideline) -> list[str]:
    sentences = list(guideline.limits.sentences())
    if embeds_guideline(analysis.plan.statement):
        sentences.append("the statement already has a guideline: take that one out")
    return sentences
