"""db2expln's sections."""

from collections.abc import Iterator

from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read.ledger import Ledger, Notice, unreadable
from explainer.read.page import Page

_HINTS = (
    "End of section",
    "Estimated Cardinality",
    "Section Code Page",
    "Optimizer Plan:",
    "(ID)",
    "Error compiling statement",
    "Partition Parallel ",  # And not db2exfmt's Parallelism.
)


def read_plans(page: Page, ledger: Ledger) -> Iterator[Plan | ReadError | Notice]:
    if not page.may_hold(*_HINTS):
        return
    # Imported late, so that the other forms do not pay for the reader.
    from explainer.read.db2expln.frame import find_sections
    from explainer.read.db2expln.section import read_section

    for section in find_sections(page):
        result: Plan | ReadError | Notice
        try:
            result = read_section(page, section)
        except Exception as error:
            result = unreadable(error, page.number(section.start))
        ledger.enter(section.own_lines(page), refused=isinstance(result, ReadError))
        yield result
