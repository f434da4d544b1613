"""Find the files that make up an export of Db2's explain tables."""

import os
from contextlib import suppress
from itertools import islice

from explainer.read.explain_tables import is_plan_table, table_of
from explainer.read.explain_tables.recognition import OPERATOR

_FILES_SAMPLED, _SAMPLE_BYTES = 20, 2**16


def export_files(file: str) -> list[str]:
    """The files of all tables in this one's folder."""
    folder = os.path.dirname(file)
    return [os.path.join(folder, name) for name in sorted(os.listdir(folder or ".")) if table_of(name)]


def one_for_each_export(files: list[str]) -> list[str]:
    """An export goes by its file of operators, which is where a plan's lines are."""
    found: list[str] = []
    folders: set[str] = set()
    for file in files:
        if not table_of(file) or not os.path.exists(file):
            found.append(file)
        elif (folder := os.path.realpath(os.path.dirname(file))) not in folders:
            folders.add(folder)
            found.append(_operator_file(file))
    return found


def _operator_file(file: str) -> str:
    with suppress(OSError):  # Told when the export is read.
        return next((path for path in export_files(file) if table_of(path) == OPERATOR), file)
    return file


def holds_plan_table(paths: list[str]) -> bool:
    """Whether a folder without plans holds a table of Db2 for z/OS instead."""
    likely_first = sorted(paths, key=lambda path: "PLAN_TABLE" not in path.upper())
    for path in islice(filter(os.path.isfile, likely_first), _FILES_SAMPLED):
        with suppress(OSError), open(path, "rb") as stream:
            if is_plan_table(stream.read(_SAMPLE_BYTES).replace(b"\0", b"").decode("latin_1")):
                return True
    return False
