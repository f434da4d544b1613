"""The files of one export to plans."""

from collections.abc import Mapping

from explainer.errors import ReadError
from explainer.read import Reading
from explainer.read.decoding import guess_notices
from explainer.read.explain_tables.delimited import read_table
from explainer.read.explain_tables.plans import read_tables
from explainer.read.explain_tables.recognition import TABLES, table_of
from explainer.read.explain_tables.rows import Table


def read_export(files: Mapping[str, bytes], encoding: str | None = None) -> Reading:
    """`files` holds the bytes of each file by its name. Never raises."""
    tables: dict[str, Table] = {}
    any_guessed = False
    endings: dict[str, bytes] = {}
    try:
        for file, data in files.items():
            name = table_of(file)
            if name in tables:
                raise ReadError(f"this folder has two files for {name}; give each export a folder of its own")
            if name in TABLES:
                tables[name], guessed = read_table(name, data, encoding)
                any_guessed |= guessed
                endings[name] = data[-2:].rstrip(b"\0")[-1:]
        _require_last_figures(endings)
    except ReadError as error:
        return Reading([], [error], [])
    reading = read_tables(tables)
    if any_guessed:
        reading.notices.extend(guess_notices(reading.plans))
    return reading


def _require_last_figures(endings: Mapping[str, bytes]) -> None:
    """One tool wrote the files. If it closed the others' last lines, one that stops in a figure has lost digits."""
    unclosed = [name for name, last in endings.items() if last not in b"\r\n"]
    if len(unclosed) == 1 < len(endings) and endings[unclosed[0]] in b"0123456789.":
        raise ReadError(
            f"incomplete export: {unclosed[0]} seems cut off in a figure; its last line has no line end, "
            "and those of the other files have"
        )
