"""Tells the plans among the user's files from the catalog, the metrics and the rest, by what each file holds."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from explainer.cli.files import CATALOG, FACT_FILES, INDEXES, METRICS, TABLES
from explainer.errors import ReadError
from explainer.read import read
from explainer.read.activity import read_index_activity, read_table_activity
from explainer.read.ddl import read_ddl
from explainer.read.decoding import NOT_TEXT
from explainer.read.explain_tables import is_lob_file, table_of
from explainer.read.metrics import read_metrics
from explainer.wording.text import counted, listed

Files = Mapping[str, bytes]  # By path. One with a / was in a folder that was chosen whole.

SETTINGS = "explainer.toml"
_PLAN_ENDINGS = (".exfmt", ".expln", ".explain")
_CREATES_TABLE = re.compile(rb"\bCREATE\s+TABLE\b", re.IGNORECASE)


class Fact(NamedTuple):
    title: str
    option: str  # Empty for one that is found only under its usual name.
    usual_name: str
    endings: tuple[str, ...]
    reader: Callable[[bytes, str | None], object]

    def reads(self, data: bytes, encoding: str | None) -> bool:
        try:
            return bool(self.reader(data, encoding))
        except ReadError:
            return False


_METRICS = Fact("table of metrics", "--metrics", METRICS, (".csv",), read_metrics)
_FACTS = (
    Fact("catalog", "--catalog", CATALOG, (".ddl", ".sql"), read_ddl),
    Fact("file of index counters", "", INDEXES, (), read_index_activity),
    Fact("file of table counters", "", TABLES, (), read_table_activity),
    _METRICS,
)


class SortedFiles(NamedTuple):
    plans: dict[str, bytes]  # And settings.
    facts: dict[tuple[Path, Fact], list[tuple[str, bytes]]]  # By folder. The first is used.
    skipped: dict[str, bytes]
    notes: list[str]

    @property
    def has_plans(self) -> bool:
        return any(Path(name).name != SETTINGS for name in self.plans)


def is_hidden(name: str) -> bool:
    """Inside a folder. What the user chose by itself counts, whatever its name."""
    return any(part.startswith(".") or part in ("node_modules", "__MACOSX") for part in name.split("/")[1:])


def sort_files(files: Files, encoding: str | None, hides_names: bool) -> SortedFiles:
    """A folder has one catalog and one table of metrics, and so have the loose files."""
    found, facts = SortedFiles({}, {}, {}, []), []
    for name, data in files.items():
        if fact := _fact_in(name, data, encoding):
            facts.append((fact, name, data))
        elif _is_skipped(name, data, encoding):
            found.skipped[name] = data
        else:
            found.plans[name] = data
    with_plans = {folder for name in found.plans for folder in Path(name).parents}
    for fact, name, data in sorted(facts, key=lambda item: Path(item[1]).name not in FACT_FILES):
        folder = next((folder for folder in Path(name).parents if folder in with_plans), Path())
        found.facts.setdefault((folder, fact), []).append((name, data))
    if found.skipped:
        which = "" if hides_names else f": {listed([*found.skipped], 5)}"
        found.notes.append(f"skipped {counted(len(found.skipped), 'file')} with no plan{which}")
    for (_, fact), candidates in found.facts.items():
        if len(candidates) > 1:
            candidates.sort(
                key=lambda file: Path(file[0]).name != fact.usual_name and not fact.reads(file[1], encoding)
            )
            which = "" if hides_names else f", {candidates[0][0]}"
            found.notes.append(f"skipped {counted(len(candidates) - 1, 'file')}: only one {fact.title} is read{which}")
    return found


def _is_skipped(name: str, data: bytes, encoding: str | None) -> bool:
    """A statement, or what else lies in a folder. A file that is named like a plan must hold one."""
    path = Path(name.lower())
    if path.suffix in _PLAN_ENDINGS or path.name == SETTINGS or table_of(name) or is_lob_file(name):
        return False
    if "/" in name and path.name.startswith("readme"):  # It may quote a piece of a plan.
        return not read(data, encoding).plans
    return ("/" in name or path.suffix == ".sql") and not _has_plans(data, encoding)


def _fact_in(name: str, data: bytes, encoding: str | None) -> Fact | None:
    """One that cannot be read is still taken for what its ending says, so that the command tells what is wrong."""
    ending = Path(name).suffix.lower()
    if usual := next((fact for fact in _FACTS if Path(name).name == fact.usual_name), None):
        return usual
    if table_of(name):
        return None
    for fact in _FACTS:
        # As a browser saves a second download: "tables (1).csv".
        if not fact.option and ending == ".csv" and fact.reads(data, encoding):
            return fact
        if ending in fact.endings and not _has_plans(data, encoding):
            return fact if ending != ".sql" or _CREATES_TABLE.search(data.replace(b"\0", b"")) else None
    # What the CLP or db2mon printed has no ending of its own.
    return _METRICS if _METRICS.reads(data, encoding) and not _has_plans(data, encoding) else None


def _has_plans(data: bytes, encoding: str | None) -> bool:
    """Whole or damaged."""
    reading = read(data, encoding)
    return bool(reading.plans) or any(
        not error.message.startswith(("no plan found", NOT_TEXT)) for error in reading.errors
    )
