"""Bytes to text. A large input is cut into parts, so that memory holds only one as lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read.ledger import Notice

NOT_TEXT = "this is binary data, not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark"
GUESSED = "the input is not Unicode and was read as Windows-1252; if names or text look wrong, give --encoding"
_MIXED = "UTF-16 and 8-bit text are mixed, so nothing is read from here on; save the file in one encoding"
_UNICODE, _GUESSES = ["utf_8", "utf_16"], ["cp1252", "latin_1"]
_PLAN_WORDS = (
    "End of section",
    "RETURN",
    "OPERATOR",
    "SEQ_N",
    "Cumulative",
    "Operator #",
    " root ",
    "E+00",
    "  |\r",
    "  |\n",
)
_IN_8_BITS = "|".join(map(re.escape, _PLAN_WORDS))
_IN_16_BITS = "|".join(re.escape("\0".join(word)) for word in _PLAN_WORDS)
_START_OF_16_BITS = "(?:\xff\xfe|\xfe\xff)?\0?[ -~]\0(?:[\t-~]\0){3}"


class Decoded(NamedTuple):
    text: str
    guessed: bool = False  # Whether Windows-1252 was assumed because no Unicode encoding fits.
    error: ReadError | None = None  # Why the text ends before the input does.


def decode(source: str | bytes, encoding: str | None, lines_before: int = 0) -> Decoded:
    if isinstance(source, bytes) and encoding:
        source = _decode_as(source, encoding, lines_before)
    # Latin-1 gives each byte as one character.
    end = _change_of_encoding(source if isinstance(source, str) else source.decode("latin_1"))
    if end == 0:
        raise ReadError(NOT_TEXT, lines_before + 1)
    head = source[:end]
    text, guessed = (head, False) if isinstance(head, str) else _detect(head)
    return Decoded(text, guessed, None if end is None else ReadError(_MIXED, lines_before + text.count("\n") + 1))


def _decode_as(data: bytes, encoding: str, lines_before: int) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = lines_before + data.count(b"\n", 0, error.start) + 1
        raise ReadError(f"the byte 0x{data[error.start]:02X} is not valid in {encoding}", line) from None
    except (LookupError, UnicodeError):
        raise ReadError(f"the input cannot be decoded as {encoding!r}", 1) from None


def _detect(data: bytes) -> tuple[str, bool]:
    # Most input is UTF-8, and importing the detector takes longer than reading a plan.
    with suppress(UnicodeDecodeError):
        return data.decode().removeprefix("\ufeff"), False
    from charset_normalizer import from_bytes

    # Rulers and graphs look like noise to its statistics, so it is given no sample: the first
    # encoding that fits all the bytes wins.
    best = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_UNICODE + _GUESSES, preemptive_behaviour=False).best()
    if best is None:
        raise ReadError(NOT_TEXT, 1)
    return str(best), best.encoding in _GUESSES


def _change_of_encoding(units: str) -> int | None:
    """Where a plan was appended in another encoding, as PowerShell's >> does. Decoded as one, it would be lost."""
    if "\0" not in units:
        return None
    if units.startswith(("\xff\xfe", "\xfe\xff")):
        narrow = re.search(_IN_8_BITS, units)
        return (units.rfind("\0", 0, narrow.start()) + 2) // 2 * 2 if narrow else None
    wide = re.search(_IN_16_BITS, units) and re.search(_START_OF_16_BITS, units)
    return wide.start() if wide else None


def guess_notices(plans: list[Plan]) -> Iterator[Notice]:
    """No detector tells GBK from Windows-1252 by one name, so the user is told where the guess shows."""
    for plan in plans:
        if not all(map(str.isascii, _texts(plan))):
            yield Notice(GUESSED, plan.line)
            return


def _texts(plan: Plan) -> Iterator[str]:
    yield from (plan.statement or "", plan.rewritten_statement or "")
    yield from (str(entry.object) for entry in plan.catalog)
    for operator in plan.operators.values():
        yield from map(str, operator.objects)
        yield from (predicate.text for predicate in operator.predicates)
        yield from (field.value for field in operator.fields)
        yield from (key.text for stream in operator.inputs for key in stream.columns)


_PART_SIZE = 2**19
_REPORT_START = "\n******************** EXPLAIN INSTANCE ********************"
# Each report can be read without what comes before it, unless the input holds one of these.
_REACHES_ACROSS_REPORTS = (
    r"\x00",  # A change of encoding ends the reading.
    r"&#?\w{1,31};",  # One entity can show that all the others are HTML too.
    # A Neoview plan takes its statement, settings and statistics from anywhere in its session.
    r"root\s[^\n]{0,160}?(?:[\d#]E[-+][\d#]{2}|###)",
    r"OPERATOR\s+OPT\b",
    r"SEQ_NO +\d",
    "LEFT_CHILD_SEQ",
)


def parts_of(source: str | bytes, lines: int = 0) -> Iterator[tuple[str | bytes, int]]:
    """Each part with the number of lines before it. `lines` is above 0 if the source was itself cut from an input."""
    spelled: Any = str.encode if isinstance(source, bytes) else str
    signs = () if lines else _REACHES_ACROSS_REPORTS  # The whole input was searched before it was cut.
    if len(source) <= _PART_SIZE or any(re.search(spelled(sign), source) for sign in signs):
        yield source, lines
        return
    mark = spelled(_REPORT_START)
    start = 0
    while end := source.find(mark, start + _PART_SIZE) + 1:
        yield source[start:end], lines
        lines += source.count(mark[:1], start, end)
        start = end
    yield source[start:], lines
