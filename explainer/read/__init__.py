"""Text to plans."""

from collections.abc import Iterator
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read import db2, db2expln, neoview
from explainer.read.decoding import decode, guess_notices, parts_of
from explainer.read.explain_tables import refusal as table_refusal
from explainer.read.ledger import Ledger, Notice, unreadable
from explainer.read.leftovers import leftovers
from explainer.read.limits import require_input_size
from explainer.read.page import Page
from explainer.read.paste import clean

__all__ = ["Notice", "Reading", "read", "read_parts"]

# db2expln comes first, since its drawing starts like a graph of db2exfmt.
_READERS = (db2expln.read_plans, db2.read_plans, neoview.read_plans)


class Reading(NamedTuple):
    """The whole plans of one input, in order, what could not be read, and any notices for the user."""

    plans: list[Plan]
    errors: list[ReadError]
    notices: list[Notice]


def read(source: str | bytes, encoding: str | None = None) -> Reading:
    """Never raises. `encoding` is that of bytes; without it they are Unicode, or else taken for Windows-1252."""
    whole = Reading([], [], [])
    for part in read_parts(source, encoding):
        whole.plans.extend(part.plans)
        whole.errors.extend(part.errors)
        whole.notices.extend(part.notices)
    return whole


def read_parts(source: str | bytes, encoding: str | None = None, after_lines: int | None = None) -> Iterator[Reading]:
    """The same piece by piece. `after_lines` places a source that is itself a piece, and so need hold no plan."""
    is_answered, told_guess = after_lines is not None, False
    try:
        require_input_size(len(source))
        for part, lines_before in parts_of(source, after_lines or 0):
            text, guessed, undecoded = decode(part, encoding, lines_before)
            page, errors = clean(text, lines_before)
            found = [*errors, *([undecoded] if undecoded else []), *_read_page(page)]
            found.sort(key=lambda item: item.line or 0)
            plans = [item for item in found if isinstance(item, Plan)]
            errors = [item for item in found if isinstance(item, ReadError)]
            notices = [item for item in found if isinstance(item, Notice)]
            guesses = list(guess_notices(plans)) if guessed and not told_guess else []
            told_guess |= bool(guesses)
            is_answered |= bool(plans or errors) or any(notice.needs_no_plan for notice in notices)
            yield Reading(plans, errors, notices + guesses)
        if not is_answered:
            raise _no_plan(page)
    except ReadError as error:
        yield Reading([], [error], [])


def _read_page(page: Page) -> list[Plan | ReadError | Notice]:
    ledger = Ledger(len(page.lines))
    found: list[Plan | ReadError | Notice] = []
    for reader in _READERS:
        try:
            found.extend(reader(page, ledger))
        except Exception as error:
            found.append(unreadable(error, page.number(0)))
    return [*found, *leftovers(page, ledger)]


def _no_plan(page: Page) -> ReadError:
    if not page.lines:
        return ReadError("no plan found: the input is empty", 1)
    if refusal := table_refusal(page.text):
        return refusal
    return ReadError(
        "no plan found: expected the output of db2exfmt, of db2expln, or of EXPLAIN in Neoview, Trafodion or SQL/MX, "
        "with no lines wrapped",
        1,
    )
