"""Runs in the browser: turns what the page asks for into command lines, and runs them on its files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from explainer.cli.files import CATALOG, METRICS, export_files
from explainer.cli.main import main

Files = Mapping[str, bytes]  # By path. One with a / was in a folder that was chosen whole.

# For each job its commands, each with the file name under which its output is offered.
_JOBS = {
    "show": {"plans.html": ["show", "--format=html"]},
    "tune": {"actions.txt": ["tune"], "tune.sql": ["tune", "--format=sql"]},
    "diff": {"comparison.html": ["diff", "--format=html"]},
    "share": {"masked.txt": ["show", "--format=report"]},
}
_SETTINGS = "explainer.toml"


class Result(NamedTuple):
    outputs: dict[str, str]
    messages: list[str]


def run(job: str, options: Sequence[str], files: Files, old_files: Files) -> Result:
    with TemporaryDirectory() as folder, chdir(folder):
        arguments = _sides(old_files, files) if job == "diff" else _inputs(files)
        outputs: dict[str, str] = {}
        messages: dict[str, None] = {}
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


def _tops(files: Files) -> list[str]:
    return [*dict.fromkeys(name.partition("/")[0] for name in files)]


def _inputs(files: Files) -> list[str]:
    """Files and folders as if they were named on the command line, and the facts beside them by their options."""
    _write(files, ".")
    plans = _tops(files)
    options = [f"--config={name}" for name in files if Path(name).name == _SETTINGS][:1]
    for option, usual in (("--catalog", CATALOG), ("--metrics", METRICS)):
        for name in [*_like(usual, plans)][:1]:
            plans.remove(name)
            options.append(f"{option}={name}")
    return [*options, "--", *([name for name in plans if name != _SETTINGS] or ["."])]


def _like(usual: str, names: list[str]) -> Iterator[str]:
    return (name for name in names if Path(name).suffix.lower() == Path(usual).suffix and not export_files(name))


def _sides(old: Files, new: Files) -> list[str]:
    _write(old, "old")
    _write(new, "new")
    sides = {"old": _tops(old), "new": _tops(new)}
    paths = [f"{side}/{tops[0]}" if len(tops) == 1 else side for side, tops in sides.items()]
    if Path(paths[0]).is_dir() != Path(paths[1]).is_dir():
        paths = [path if Path(path).is_dir() else str(Path(path).parent) for path in paths]
    if any("/" not in name for name in (*old, *new)):  # A file that was picked counts, whatever its ending.
        Path(_SETTINGS).write_text('include = ["*"]')
    return ["--", *paths]
