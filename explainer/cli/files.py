"""Find and read the inputs. The files of an export of the explain tables count as one input."""

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from explainer.dialects import DB2
from explainer.read import Reading, read_parts
from explainer.read.decoding import parts_of
from explainer.read.explain_tables import OPERATOR, OTHER_PRODUCT, export_among, is_lob_file, is_plan_table, table_of
from explainer.read.limits import MAX_INPUT_BYTES
from explainer.workload import CheckedPlan, Workload
from explainer.workload.outcome import FileNotice, Outcome, Problem
from explainer.workload.privacy import Privacy
from explainer.workload.settings import Settings, load_settings

STANDARD_INPUT = "<stdin>"
CATALOG, METRICS, TABLES, INDEXES = FACT_FILES = "catalog.ddl", "workload.csv", "tables.csv", "indexes.csv"


def workload_of(arguments: Namespace) -> Workload:
    settings = load_settings(arguments.config, vars(arguments))
    return Workload(settings, Privacy(arguments.redact, arguments.anonymize, arguments.key))


def input_name(argument: str) -> str:
    return STANDARD_INPUT if argument == "-" else argument


def find_files(arguments: list[str], settings: Settings, outcome: Outcome) -> list[str]:
    """Files that are skipped are counted in the outcome. An export of the explain tables is one file."""
    files: list[str] = []
    for argument in arguments or ["-"]:
        if not os.path.isdir(argument):
            files.append(input_name(argument))
            continue
        paths = sorted(path for path in _files_under(argument, outcome) if os.path.basename(path) not in FACT_FILES)
        fitting = [path for path in paths if settings.includes(path) or _is_wanted_table(path, argument, settings)]
        outcome.counts["passed_over"] += len(paths) - len(fitting)
        if not fitting:
            message = f"no plan found: no file in this folder fits {settings.include_in_words}"
            outcome.problems.append(Problem(argument, None, OTHER_PRODUCT if holds_plan_table(paths) else message))
        for path in fitting:
            if obstacle := _obstacle(path):
                outcome.problems.append(Problem(path, None, f"cannot read this file: {obstacle}"))
            else:
                files.append(path)
    return one_for_each_export(files)


def _is_wanted_table(path: str, argument: str, settings: Settings) -> bool:
    return bool(export_files(path)) and (settings.includes_exports or is_in(argument, path))


def is_in(folder: str, path: str) -> bool:
    return os.path.dirname(os.path.abspath(path)) == os.path.abspath(folder)


def _files_under(top: str, outcome: Outcome) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        outcome.problems.append(Problem(error.filename, None, f"cannot read this folder: {error.strerror}"))

    for folder, subfolders, names in os.walk(top, onerror=unreadable):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "node_modules")
        for link in filter(os.path.islink, (os.path.join(folder, name) for name in subfolders)):
            message = "this link to a folder is not followed; name it on the command line to read it"
            outcome.notices.append(FileNotice(os.path.normpath(link), None, message))
        yield from (os.path.normpath(os.path.join(folder, name)) for name in names)


def _obstacle(path: str) -> str | None:
    """A pipe that nobody named may have no writer, and opening it would wait forever."""
    try:
        return None if stat.S_ISREG(os.stat(path).st_mode) else "it is a pipe, socket or device"
    except OSError as error:
        return error.strerror


class Span(NamedTuple):
    """A run of whole reports in a large file."""

    start: int
    size: int
    lines_before: int


def spans_of(file: str, count: int) -> list[Span]:
    """About that many, or one where the file must be read whole."""
    data, spans, start = bytes_of(file), list[Span](), 0
    for part, lines_before in parts_of(data) if len(data) <= MAX_INPUT_BYTES else ():
        if spans and spans[-1].size < len(data) / count:
            spans[-1] = spans[-1]._replace(size=spans[-1].size + len(part))
        else:
            spans.append(Span(start, len(part), lines_before))
        start += len(part)
    return spans


def plans_in(file: str, workload: Workload, outcome: Outcome, span: Span | None = None) -> Iterator[CheckedPlan]:
    """The whole plans one after the other, so that they need not all be kept. The rest goes into the outcome."""
    settings = workload.settings
    try:
        if span:
            with open(file, "rb") as stream:
                stream.seek(span.start)
                parts: Iterable[Reading] = read_parts(stream.read(span.size), settings.encoding, span.lines_before)
        elif export_files(file):
            parts = [_read_export(file, settings)]
        else:
            parts = read_parts(workload.piped.get(file) or bytes_of(file), settings.encoding)
        tables, _ = workload.facts.get(file, (None, None))
        for reading in parts:
            outcome.add_reading(file, reading)
            for plan in reading.plans:
                if tables and plan.dialect == DB2.name and (fits := tables.fits(plan)) is not None:
                    outcome.catalog_fits.add((tables.file, fits))
                yield workload.take(plan, file)
    except OSError as error:
        outcome.problems.append(Problem(error.filename or file, None, f"cannot read this file: {error.strerror}"))
    except Exception as error:
        outcome.problems.append(workload.privacy.failure(file, None, error))


def _read_export(file: str, settings: Settings) -> Reading:
    from explainer.read.explain_tables.export import read_export

    paths = export_files(file)
    for path in (file, *paths):
        if obstacle := _obstacle(path):
            raise OSError(None, obstacle, path)
    return read_export({path: bytes_of(path) for path in paths}, settings.encoding)


def bytes_of(file: str) -> bytes:
    if file == STANDARD_INPUT:
        if sys.stdin is None:
            raise OSError(None, "standard input is closed; name a file")
        return sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    with open(file, "rb") as stream:
        return stream.read(MAX_INPUT_BYTES + 1)


_FILES_SAMPLED, _SAMPLE_BYTES = 20, 2**16


def export_files(file: str) -> list[str]:
    """The files of the export that this one is a part of. Empty for any other file."""
    if not (table_of(file) or is_lob_file(file)):
        return []
    folder, name = os.path.split(file)
    try:
        names = export_among(sorted({name, *os.listdir(folder or ".")}))
    except OSError:  # Reported when the file is read.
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
