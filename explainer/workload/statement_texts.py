"""Which statements the text in a row of metrics can stand for. Clients and db2mon cut long texts without a sign."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from explainer import sql
from explainer.read.metrics import Row
from explainer.sql.cuts import ends_early

_MIN_PREFIX_LENGTH = 150  # Characters. Too many statements share a shorter prefix.
_MIN_CODE_LENGTH = 50  # Characters of SQL in that prefix, which may be mostly comment.
_LENGTH_TOLERANCE = 2  # A cut text loses a blank at its end, or a part of a character.
_ELLIPSES = ("...", "\u2026")
_NAME_AT_END = re.compile(r"[^\W\d]\w*\Z")


def comparable(text: str) -> str:
    """Without layout, case and comments. For a truncated text, the result is a prefix of the whole text's."""
    parts, position = [], 0
    for start, end in sql.opaque_spans(text):
        parts.append("".join(text[position:start].casefold().split()))
        if text[start] in "'\"":
            parts.append(text[start:end])
        position = end
    code, quote, cut_name = text[position:].partition('"')
    return "".join([*parts, *code.casefold().split(), quote, cut_name.rstrip()]).rstrip(";")


class StatementTexts:
    def __init__(self, statements: Mapping[str, str], rows: Sequence[Row]) -> None:
        """The plans' statements are given by their comparable texts."""
        self._statements, self._texts = statements, sorted(statements)
        # A CR was there when the text was cut, or came when the file was saved. So lengths are taken both ways.
        self._rulers = [_Ruler(rows, counts_returns) for counts_returns in (False, True)]

    def begun_by(self, row: Row) -> list[str]:
        """At most two of the comparable texts that this row's was cut from. None if it looks whole."""
        text = row.statement.strip()
        start = comparable(text.rstrip(".\u2026\ufffd-/"))  # The cut may have split a character, or a comment's mark.
        if len(row.statement) + row.returns < _MIN_PREFIX_LENGTH or len(start) < _MIN_CODE_LENGTH:
            return []
        at = bisect_left(self._texts, start)
        begun = [whole for whole in self._texts[at : at + 2] if whole.startswith(start)]
        is_cut = begun and (self.looks_cut(row) or any(self._splits_name(row, start, whole) for whole in begun))
        return begun if is_cut else []

    def _splits_name(self, row: Row, start: str, whole: str) -> bool:
        """Whether the table's longest text stops inside a name. ORDERS is no part of ORDERS_OLD, or of ORDERS2."""
        name = _NAME_AT_END.search(row.statement[-128:])
        if (
            not name
            or not any(ruler.is_longest(row) for ruler in self._rulers)
            or not whole[len(start) :][:1].isalpha()
        ):
            return False
        return name[0].casefold() not in re.findall(r"\w+", self._statements[whole].casefold())

    def looks_cut(self, row: Row) -> bool:
        is_at_limit = any(ruler.is_at_limit(row) for ruler in self._rulers)
        return is_at_limit or row.statement.rstrip().endswith(_ELLIPSES) or ends_early(row.statement)


class _Ruler:
    """What the lengths of a table's texts say of the limit that cut them."""

    def __init__(self, rows: Sequence[Row], counts_returns: bool) -> None:
        self._counts_returns = counts_returns
        self._longest = max(map(self._length, rows), default=0)
        # Where one of the longest texts is plainly cut, that length is the client's limit.
        self._is_limit = any(map(ends_early, {row.statement for row in rows if self.is_longest(row)}))

    def _length(self, row: Row) -> int:
        return len(row.statement) + (row.returns if self._counts_returns else 0)

    def is_longest(self, row: Row) -> bool:
        return self._length(row) == self._longest

    def is_at_limit(self, row: Row) -> bool:
        length = self._length(row)
        size = length + len(row.statement.encode(errors="replace")) - len(row.statement)
        if row.width:
            return size >= row.width - _LENGTH_TOLERANCE
        return size >= self._longest - _LENGTH_TOLERANCE and (
            self._is_limit or any(_is_round(kept + lost) for kept in (length, size) for lost in (0, 1))
        )


def _is_round(length: int) -> bool:
    """Whether it looks like a length limit that a person or a client would set."""
    return length % 50 == 0 or length % 64 == 0 or length in (160, 180, 240, 254, 32672)
