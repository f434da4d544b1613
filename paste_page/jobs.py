"""Runs in the browser: turns what the page asks for into command lines, and runs them on its files."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from explainer.cli.files import CATALOG, FACT_FILES, INDEXES, METRICS, TABLES
from explainer.cli.main import main
from explainer.errors import ReadError
from explainer.read import read
from explainer.read.activity import read_index_activity, read_table_activity
from explainer.read.ddl import read_ddl
from explainer.read.explain_tables import table_of
from explainer.read.metrics import read_metrics
from explainer.wording.text import counted

Files = Mapping[str, bytes]  # By path. One with a / was in a folder that was chosen whole.

# For each job its commands, each with the file name under which its output is offered.
_JOBS = {
    "show": {"plans.html": ["show", "--format=html"]},
    "tune": {"actions.txt": ["tune"], "tune.sql": ["tune", "--format=sql"]},
    "diff": {"comparison.html": ["diff", "--format=html"]},
    "share": {"masked.txt": ["show", "--format=report"]},
}
_SETTINGS = "explainer.toml"
_CREATES_TABLE = re.compile(rb"\bCREATE\s+TABLE\b", re.IGNORECASE)


class _Fact(NamedTuple):
    title: str
    option: str  # Empty for one that is found only under its usual name.
    usual_name: str
    endings: tuple[str, ...]
    reader: Callable[[bytes, None], object]

    def reads(self, data: bytes) -> bool:
        try:
            return bool(self.reader(data, None))
        except ReadError:
            return False


_FACTS = (
    _Fact("catalog", "--catalog", CATALOG, (".ddl", ".sql"), read_ddl),
    _Fact("file of index counters", "", INDEXES, (), read_index_activity),
    _Fact("file of table counters", "", TABLES, (), read_table_activity),
    _Fact("table of metrics", "--metrics", METRICS, (".csv",), read_metrics),
)


class _Sorted(NamedTuple):
    plans: dict[str, bytes]  # And settings.
    facts: dict[tuple[Path, _Fact], list[tuple[str, bytes]]]  # By folder. The first is used.


class Result(NamedTuple):
    outputs: dict[str, str]
    messages: list[str]


def run(job: str, options: Sequence[str], files: Files, old_files: Files) -> Result:
    outputs: dict[str, str] = {}
    notes: list[str] = []
    old, new = (_sort(side, notes, "--anonymize" in options) for side in (old_files, files))
    messages = dict.fromkeys(f"explainer: note: {note}" for note in notes)
    for side in (old, new) if job == "diff" else (new,):
        if not side.plans.keys() - {_SETTINGS}:
            return Result(
                {}, [*messages, "explainer: no plan found: a statement, a catalog or metrics need a plan beside them"]
            )
    with TemporaryDirectory() as folder, chdir(folder):
        # Nobody names files here, so each counts, whatever its ending. A folder's settings may say otherwise.
        Path(_SETTINGS).write_text('include = ["*"]')
        arguments = _sides(old.plans, new.plans) if job == "diff" else _inputs(new)
        for name, command in _JOBS[job].items():
            with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
                main([*command, *options, *arguments])
            outputs[name] = out.getvalue()
            messages |= dict.fromkeys(_with_own_names(err.getvalue(), new).splitlines())
    return Result({name: text for name, text in outputs.items() if text}, [*messages])


def _with_own_names(messages: str, files: _Sorted) -> str:
    for (folder, fact), ((name, _), *_) in files.facts.items():
        messages = messages.replace(f"explainer: {folder / fact.usual_name}:", f"explainer: {name}:")
    return messages


def _write(files: Files, folder: str) -> None:
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data)


def _tops(files: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(name.partition("/")[0] for name in files)]


def _sort(files: Files, notes: list[str], hides_names: bool) -> _Sorted:
    """By what each holds. A folder has one catalog and one table of metrics, and so have the loose files."""
    found, statements, facts = _Sorted({}, {}), 0, []
    for name in sorted(files, key=lambda name: Path(name).name not in FACT_FILES):
        data = bytes(files[name])  # The browser hands over a memoryview.
        fact = _fact_in(name, data)
        if fact is None and name.lower().endswith(".sql") and not _has_plans(data):
            statements += 1
        elif fact is None:
            found.plans[name] = data
        else:
            facts.append((fact, name, data))
    with_plans = {folder for name in found.plans for folder in Path(name).parents}
    for fact, name, data in facts:
        folder = next((folder for folder in Path(name).parents if folder in with_plans), Path())
        found.facts.setdefault((folder, fact), []).append((name, data))
    if statements:
        notes.append(f"{counted(statements, '.sql file')} passed over")
    for (_, fact), candidates in found.facts.items():
        if len(candidates) > 1:
            candidates.sort(key=lambda file: Path(file[0]).name != fact.usual_name and not fact.reads(file[1]))
            others, first = counted(len(candidates) - 1, "file"), candidates[0][0]
            which = "" if hides_names else f", {first}"
            notes.append(f"{others} passed over: only one {fact.title} is read{which}")
    return found._replace(plans={name: found.plans[name] for name in files if name in found.plans})


def _fact_in(name: str, data: bytes) -> _Fact | None:
    """One that cannot be read is still taken for what its ending says, so that the command tells what is wrong."""
    ending = Path(name).suffix.lower()
    if usual := next((fact for fact in _FACTS if Path(name).name == fact.usual_name), None):
        return usual
    for fact in _FACTS:
        # As a browser saves a second download: "tables (1).csv".
        if not fact.option and ending == ".csv" and not table_of(name) and fact.reads(data):
            return fact
        if ending in fact.endings and not table_of(name) and not _has_plans(data):
            return fact if ending != ".sql" or _CREATES_TABLE.search(data.replace(b"\0", b"")) else None
    # What the CLP or db2mon printed has no ending of its own.
    metrics = _FACTS[-1]
    return metrics if not table_of(name) and metrics.reads(data) and not _has_plans(data) else None


def _has_plans(data: bytes) -> bool:
    """Whole or damaged."""
    reading = read(data, None)
    return bool(reading.plans) or any(not error.message.startswith("no plan found") for error in reading.errors)


def _inputs(files: _Sorted) -> list[str]:
    """Files and folders as if they were named on the command line, and the facts among them by their options."""
    _write(files.plans, ".")
    options = [f"--config={name}" for name in files.plans if Path(name).name == _SETTINGS][:1]
    for (folder, fact), ((name, data), *_) in files.facts.items():
        if folder == Path() and fact.option:
            _write({name: data}, ".")
            options.append(f"{fact.option}={name}")
        else:  # Under its usual name, the command finds it for the plans of that folder.
            _write({fact.usual_name: data}, str(folder))
    return [*options, "--", *(name for name in _tops(files.plans) if name != _SETTINGS)]


def _sides(old: Files, new: Files) -> list[str]:
    paths = []
    for side, plans in (("old", old), ("new", new)):
        _write(plans, side)
        paths.append(f"{side}/{tops[0]}" if len(tops := _tops(plans)) == 1 else side)
    if Path(paths[0]).is_dir() != Path(paths[1]).is_dir():
        paths = [str(Path(path).parent) if Path(path).is_file() else path for path in paths]
    return ["--", *paths]
