"""Find the files that make up an export of Db2's explain tables."""

import os
from contextlib import suppress
from itertools import islice

from explainer.read.explain_tables import export_among, is_plan_table, table_of
from explainer.read.explain_tables.recognition import OPERATOR, is_lob_file

_FILES_SAMPLED, _SAMPLE_BYTES = 20, 2**16


def export_files(file: str) -> list[str]:
    """The files of the export that this one is a part of. None for any other file."""
    if not (table_of(file) or is_lob_file(file)):
        return []
    folder, name = os.path.split(file)
    try:
        names = export_among(sorted({name, *os.listdir(folder or ".")}))
    except OSError:  # Told when the file is read.
        return []
    return [os.path.join(folder, other) for other in names] if name in names else []


def one_for_each_export(files: list[str]) -> list[str]:
    """An export goes by its file of operators, which is where a plan's lines are."""
    found: list[str] = []
    folders: set[str] = set()
    for file in files:
        if not (export := export_files(file)) or not os.path.exists(file):
            found.append(file)
        elif (folder := os.path.realpath(os.path.dirname(file))) not in folders:
            folders.add(folder)
            found.append(next((path for path in export if table_of(path) == OPERATOR), file))
    return found


def holds_plan_table(paths: list[str]) -> bool:
    """Whether a folder without plans holds a table of Db2 for z/OS instead."""
    likely_first = sorted(paths, key=lambda path: "PLAN_TABLE" not in path.upper())
    for path in islice(filter(os.path.isfile, likely_first), _FILES_SAMPLED):
        with suppress(OSError), open(path, "rb") as stream:
            if is_plan_table(stream.read(_SAMPLE_BYTES).replace(b"\0", b"").decode("latin_1")):
                return True
    return False
