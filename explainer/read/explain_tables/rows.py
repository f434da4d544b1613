"""A table's rows, with the values that drivers, export tools and spreadsheets spell in their own ways."""

import math
import re
from datetime import datetime
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.read.db2.values import timestamp

LOB_COLUMNS = ("STATEMENT_TEXT", "PREDICATE_TEXT", "LONG_ARGUMENT_VALUE", "COLUMN_NAMES", "PARTITION_COLUMNS")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?) (\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)")
_NULLS = frozenset({"", "-", "?", "\\N", "None", "nan", "NaN", "NaT", "<NA>"})
_NULL_WORD = re.compile(r"[(<\[{]?null[)>\]}]?", re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_HEX = re.compile(r"(?:[xX]'|0x|\\x)((?:[0-9A-Fa-f]{2})+)'?")
# What is left of a text that EXPORT put into a file of its own, or that a spreadsheet took for a formula.
_LOST = re.compile(r".+\.lob\.\d+\.-?\d+/|#[A-Z]+[?!]|Err:\d+|[\[(<]C?LOB[\])>]")


class ExplainRow(NamedTuple):
    table: str
    line: int
    cells: dict[str, str]  # By the column's name, in capitals.
    decimal_comma: bool = False

    def text(self, column: str) -> str:
        """Without padding. Empty for a NULL, and for a column that the table lacks."""
        value = self.cells.get(column, "").strip()
        return "" if value in _NULLS or _NULL_WORD.fullmatch(value) else value

    def long_text(self, column: str) -> str:
        """The text of a CLOB, or empty where the export has lost it."""
        value = self.text(column)
        if digits := _HEX.fullmatch(value):
            return bytes.fromhex(digits[1]).decode(errors="replace").strip()
        return "" if _LOST.fullmatch(value) else value.replace("\r\n", "\n").replace("\r", "\n")

    def has_lost(self, column: str) -> bool:
        return bool(_LOST.fullmatch(self.text(column)))

    def number(self, column: str) -> float | None:
        text = self.text(column)
        grouped = _GROUPED.fullmatch(text)
        # A lone mark before three digits may be the decimal point.
        if grouped and (grouped[1] != ".,"[self.decimal_comma] or len(re.findall(r"\d\D", text)) > 1):
            text = text.replace(grouped[1], "")
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    def amount(self, column: str) -> float | None:
        """Db2 stores -1 for "not known"."""
        value = self.number(column)
        return None if value is None or value < 0 else value

    def printed(self, column: str, format: str = "g") -> str:
        """A figure as db2exfmt rounds it, so that both forms of a plan agree."""
        value = self.amount(column)
        return "" if value is None else f"{value:{format}}"

    def id(self, column: str) -> int:
        value = self.amount(column)
        if value is None or not value.is_integer():
            raise ReadError(f"damaged export: {column} is not a whole number on line {self.line} of {self.table}")
        return int(value)

    def time(self, column: str) -> datetime | None:
        """None for a locale's form, in which the day cannot be told from the month."""
        text = self.text(column)
        if parts := _YEAR_FIRST.fullmatch(text):
            text = "{}-{:0>2}-{:0>2} {:0>2}{}".format(*parts.groups())
        try:
            return timestamp(text) or datetime.fromisoformat(text).replace(tzinfo=None)
        except ValueError:
            return None


class ExplainTable(NamedTuple):
    columns: frozenset[str]
    rows: list[ExplainRow]
    at_row_limit: bool = False  # It has just as many as a client's limit would leave.
