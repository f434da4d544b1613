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
    try:
        for file, data in files.items():
            name = table_of(file)
            if name in tables:
                raise ReadError(f"this folder has two files for {name}; give each export a folder of its own")
            if name in TABLES:
                tables[name], guessed = read_table(name, data, encoding)
                any_guessed |= guessed
    except ReadError as error:
        return Reading([], [error], [])
    reading = read_tables(tables)
    if any_guessed:
        reading.notices.extend(guess_notices(reading.plans))
    return reading
