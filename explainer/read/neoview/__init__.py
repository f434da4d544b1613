"""Neoview's and Trafodion's summary tables, listings and wide rows."""

import re
from collections.abc import Iterator

from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read.ledger import Ledger, Notice
from explainer.read.page import Page

# A table or a listing can also start at its root, when its heading was not copied.
_LANDMARK = r"""(?x)\n\ *+(?:
        (?P<table>LC\ +RC\ +OP\ +OPERATOR)
      | (?P<bare_table>\d+\ +[\d.]+\ +\d+\ +root\ )
      | (?P<listing>-++\ +(?:PLAN\ SUMMARY|NODE\ LISTING)(?=\n))
      | (?P<bare_listing>\w++\ =+\ +SEQ_NO\ .*(?=\n\ *(?:REQUESTS_IN|DESCRIPTION)))
      | (?P<rows>(?:[\w()]++\ ++)*?SEQ_NUM\b.*(?=\n\ *--))
    )"""
_HINTS = ("OPERATOR", "root ", "PLAN SUMMARY", "NODE LISTING", "SEQ_NO")


def read_plans(page: Page, ledger: Ledger) -> Iterator[Plan | ReadError | Notice]:
    if page.may_hold("*** ERROR"):
        from explainer.read.neoview.transcript import Transcript

        yield from Transcript(page).failed_explains()
    if not page.may_hold(*_HINTS):
        return
    starts = [(index, str(match.lastgroup)) for index, match in page.find(re.compile(_LANDMARK))]
    if starts:
        from explainer.read.neoview.plans import plans_at

        yield from plans_at(page, starts, ledger)
