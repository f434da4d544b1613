"""Runs in the browser: turns what the page asks for into command lines, and runs them on its files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from explainer.cli.files import CATALOG, METRICS
from explainer.cli.main import main
from explainer.errors import ReadError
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
_FACTS: dict[str, tuple[str, tuple[str, ...], Callable[[bytes, None], object]]] = {
    "--catalog": (CATALOG, (".ddl", ".sql"), read_ddl),
    "--metrics": (METRICS, (".csv",), read_metrics),
}
_SETTINGS = "explainer.toml"


class Result(NamedTuple):
    outputs: dict[str, str]
    messages: list[str]


def run(job: str, options: Sequence[str], files: Files, old_files: Files) -> Result:
    outputs: dict[str, str] = {}
    messages: dict[str, None] = {}
    with TemporaryDirectory() as folder, chdir(folder):
        # Nobody names files here, so each counts, whatever its ending. A folder's settings may say otherwise.
        Path(_SETTINGS).write_text('include = ["*"]')
        statements = [name for name in (*old_files, *files) if "/" in name and name.lower().endswith(".sql")]
        if statements:
            messages[f"explainer: note: {counted(len(statements), '.sql file')} passed over"] = None
        old, new = ({name: side[name] for name in side if name not in statements} for side in (old_files, files))
        arguments = _sides(old, new) if job == "diff" else _inputs(new)
        for name, command in _JOBS[job].items():
            with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
                main([*command, *options, *arguments])
            outputs[name] = out.getvalue()
            messages |= dict.fromkeys(err.getvalue().splitlines())
    return Result({name: text for name, text in outputs.items() if text}, [*messages])


def _write(files: Files, folder: str) -> None:
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data)


def _tops(files: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(name.partition("/")[0] for name in files)]


def _inputs(files: Files) -> list[str]:
    """Files and folders as if they were named on the command line, and the facts among them by their options."""
    _write(files, ".")
    plans = _tops(files)
    options = [f"--config={name}" for name in files if Path(name).name == _SETTINGS][:1]
    for option in _FACTS:
        for name in sorted((name for name in files if _holds(option, name, files[name])), key=_is_unusual)[:1]:
            plans.remove(name)
            options.append(f"{option}={name}")
    return [*options, "--", *([name for name in plans if name != _SETTINGS] or ["."])]


def _is_unusual(name: str) -> bool:
    return name not in (CATALOG, METRICS)


def _holds(option: str, name: str, data: bytes) -> bool:
    """Under its usual name, or else if it reads as such. Those in a folder are found by the command."""
    usual, endings, read = _FACTS[option]
    if name == usual or "/" in name or not name.lower().endswith(endings) or table_of(name):
        return name == usual
    try:
        return bool(read(data, None))
    except ReadError:
        return False


def _sides(old: Files, new: Files) -> list[str]:
    paths = []
    for side, files in (("old", old), ("new", new)):
        plans = {name: data for name, data in files.items() if not any(_holds(fact, name, data) for fact in _FACTS)}
        _write(plans, side)
        paths.append(f"{side}/{tops[0]}" if len(tops := _tops(plans)) == 1 else side)
    if Path(paths[0]).is_dir() != Path(paths[1]).is_dir():
        paths = [str(Path(path).parent) if Path(path).is_file() else path for path in paths]
    return ["--", *paths]
