"""Text to plans."""

import re
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read import db2, neoview
from explainer.read.notice import Notice
from explainer.read.page import Page
from explainer.read.paste import clean

__all__ = ["Notice", "Reading", "read"]

_READERS = (db2.read_plans, neoview.read_plans)
# A graph's id, a table's row, or a listing's heading.
_MIDDLE_OF_A_PLAN = re.compile(r"\n *(?:\( *\d+\)[ \n]|(?:[\d.]+ +){2}\d+ +[a-z_]+ |\w+ =+ +SEQ_NO )")


class Reading(NamedTuple):
    """The whole plans of one input, in order, what could not be read, and what else the user should hear."""

    plans: list[Plan]
    errors: list[ReadError]
    notices: list[Notice]


def read(source: str | bytes, encoding: str | None = None) -> Reading:
    try:
        page = clean(source.decode(encoding) if encoding and isinstance(source, bytes) else source)
    except ReadError as error:
        return Reading([], [error], [])
    found = [item for reader in _READERS for item in reader(page)] or [_no_plan(page)]
    found.sort(key=lambda item: item.line or 0)
    return Reading(
        [item for item in found if isinstance(item, Plan)],
        [item for item in found if isinstance(item, ReadError)],
        [],
    )


def _no_plan(page: Page) -> ReadError:
    if not page.lines:
        return ReadError("no plan found: the input is empty", 1)
    for index, _ in page.find(_MIDDLE_OF_A_PLAN):
        return page.error(index, "incomplete plan: this looks like part of a plan whose top is missing")
    return ReadError(
        "no plan found: expected the output of db2exfmt or of a Neoview or Trafodion EXPLAIN, with no lines wrapped",
        1,
    )
