"""Put back the texts that EXPORT with LOBSINFILE wrote into files of their own."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath

from explainer.errors import ReadError
from explainer.read.decoding import decode
from explainer.read.explain_tables.rows import LOB_COLUMNS, Table

_LOCATION = re.compile(r"(?P<file>.+\.lob)\.(?P<start>\d{1,12})\.(?P<length>-?\d{1,12})/", re.I)


def fill_in_lobs(table: Table, files: Mapping[str, bytes], encoding: str | None) -> None:
    """A text whose file is not at hand keeps its location, and so counts as lost."""
    by_name = {_name(path): data for path, data in files.items()}
    for row in table.rows:
        for column in table.columns.intersection(LOB_COLUMNS):
            if not (place := _LOCATION.fullmatch(row.text(column))):
                continue
            start, length, data = int(place["start"]), int(place["length"]), by_name.get(_name(place["file"]))
            if length <= 0:
                row.cells[column] = ""
            elif data is not None and start + length > len(data):
                raise ReadError(f"incomplete export: the LOB file that line {row.line} of {row.table} names is cut off")
            elif data is not None:
                row.cells[column] = decode(data[start : start + length], encoding).text


def _name(path: str) -> str:
    return PureWindowsPath(path).name.casefold()  # It takes either kind of slash.
