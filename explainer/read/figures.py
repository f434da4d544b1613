"""Numbers as the databases print them."""

import math
import re
from functools import lru_cache

from explainer.ir import NO_FIGURE, Figure

_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d*)?")


def figure(text: str | None) -> Figure:
    """Masks, NA and the -1 that stands for "not known" keep their text and have no value."""
    if not text:
        return NO_FIGURE
    try:
        value = float(text)
    except ValueError:
        return Figure(None, text)
    return Figure(value if 0 <= value < math.inf else None, text)


def grouped_figure(text: str | None) -> Figure:
    """A figure that may have commas between its thousands."""
    if text and _THOUSANDS.fullmatch(text):
        return figure(text.replace(",", ""))._replace(text=text)
    return figure(text)


@lru_cache(maxsize=256)  # A report prints most figures twice.
def local_figure(text: str | None) -> Figure:
    """A figure from C's %g, which has no thousands marks: a comma is a locale's decimal point."""
    if text and "," in text:
        return figure(text.replace(",", "."))._replace(text=text)
    return figure(text)


def whole_number(text: str | None) -> int | None:
    value = grouped_figure(text).value
    return None if value is None else int(value)


def count(text: str | None) -> int | None:
    """A number of processes or the like, of which 0 means "not known"."""
    return whole_number(text) or None
