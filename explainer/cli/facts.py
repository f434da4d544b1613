"""Find and read the catalog and the metrics: those that are named, or else those beside the plans."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from explainer.cli.files import CATALOG, METRICS, STANDARD_INPUT
from explainer.errors import ReadError
from explainer.wording.text import counted
from explainer.workload import Workload
from explainer.workload.outcome import FileNotice, Outcome, Problem

if TYPE_CHECKING:
    from explainer.workload.facts import KnownTables, Measurements

Facts = TypeVar("Facts")


def load_facts(arguments: Namespace, files: list[str], workload: Workload, outcome: Outcome) -> None:
    folders, encoding = [Path(name) for name in arguments.files if os.path.isdir(name)], workload.settings.encoding

    def read(path: str | None, reader: Callable[[str, bytes, str | None], Facts]) -> Facts | None:
        try:
            return None if path is None else reader(path, Path(path).read_bytes(), encoding)
        except OSError as error:
            outcome.problems.append(Problem(str(path), None, f"cannot read this file: {error.strerror}"))
        except ReadError as error:
            outcome.problems.append(Problem(str(path), error.line, error.message))
        return None

    @cache
    def nearest(folder: Path, name: str) -> str | None:
        inside = (parent for parent in folder.parents if any(parent.is_relative_to(top) for top in folders))
        return next((str(place / name) for place in (folder, *inside) if os.path.isfile(place / name)), None)

    def beside(file: str, name: str) -> str | None:
        return None if file == STANDARD_INPUT else nearest(Path(file).parent, name)

    catalog, metrics = cache(lambda path: read(path, _tables)), cache(lambda path: read(path, _measurements))
    for file in files:
        found = catalog(arguments.catalog or beside(file, CATALOG)), metrics(arguments.metrics or beside(file, METRICS))
        if any(found):
            workload.facts[file] = found


def _tables(path: str, data: bytes, encoding: str | None) -> "KnownTables":
    from explainer.read.ddl import read_ddl
    from explainer.workload.facts import KnownTables

    return KnownTables(path, read_ddl(data, encoding))


def _measurements(path: str, data: bytes, encoding: str | None) -> "Measurements":
    from explainer.read.metrics import read_metrics
    from explainer.workload.facts import Measurements

    return Measurements(path, read_metrics(data, encoding))


def tell_unused_rows(arguments: Namespace, workload: Workload, outcome: Outcome) -> None:
    """Not for one file of a captured folder, which is bound to leave most rows unused."""
    if not arguments.metrics and not any(map(os.path.isdir, arguments.files)):
        return
    fitted = Counter((file, line) for file, line, _ in outcome.used_rows)
    for table in dict.fromkeys(table for _, table in workload.facts.values() if table):
        counts = [(row, fitted[table.file, row.metrics.lines[0]]) for row in table.rows]
        for rows, what in (
            ([row for row, count in counts if not count], "no plan"),
            ([row for row, count in counts if count > 1 and not row.file], "several statements"),
        ):
            if rows:
                fits = "fits" if len(rows) == 1 else "fit"
                message = f"{counted(len(rows), 'row')} of {len(table.rows):,} {fits} {what}, the first on this line"
                remedy = "; a text that is cut needs EXECUTABLE_ID beside it" * table.may_be_cut(rows[0])
                outcome.notices.append(FileNotice(table.file, rows[0].metrics.lines[0], message + remedy))
