"""The versions that files had at a git revision."""

import os
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from explainer.compare.pairing import subject
from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.read import Reading, read
from explainer.read.limits import MAX_INPUT_BYTES


class Baseline(NamedTuple):
    """A revision of one repository."""

    top: Path
    commit: str | None  # None in a repository with no commit yet.
    renamed: dict[str, str]  # From the new path to the old.
    deleted: list[str]


class Earlier(NamedTuple):
    reading: Reading
    same_path: bool = True


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise UsageError(f"--against needs git: {error.strerror}") from None
    return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")


def effective_revision(revision: str) -> str:
    """In CI, HEAD already holds the change, and pre-commit's --from-ref says where it began."""
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    if revision != "HEAD" or not start:
        return revision
    end = os.environ.get("PRE_COMMIT_TO_REF", "HEAD")
    return (_git(Path.cwd(), "merge-base", "--end-of-options", start, end) or "")[:12] or start


@cache
def _top(folder: Path) -> Path | None:
    top = _git(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None


def _repository(path: Path) -> Path | None:
    # Under a hook, git's variables only fit the working directory, so that is asked where it can answer.
    here = _top(Path.cwd())
    if here and path.is_relative_to(here):
        between = path.relative_to(here).parents[:-1]
        if not any((here / folder / ".git").exists() for folder in between):
            return here
    return _top(path.parent)


def baselines(files: list[str], revision: str) -> dict[str, Baseline]:
    """For each file in a repository. Raises UsageError for an unknown revision."""
    by_repository: dict[Path, Baseline] = {}
    found = {}
    for file in filter(os.path.exists, files):
        top = _repository(Path(file).resolve())
        if top is None:
            continue
        if top not in by_repository:
            by_repository[top] = _baseline(top, revision)
        found[file] = by_repository[top]
    return found


def _baseline(top: Path, revision: str) -> Baseline:
    commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        if revision == "HEAD":
            return Baseline(top, None, {}, [])
        raise UsageError(f"unknown revision {revision!r}; in a shallow clone, fetch it first")
    changes = _git(top, "diff", "--name-status", "-z", "--find-renames", "--diff-filter=DR", commit, "--") or ""
    words = iter(changes.split("\0")[:-1])
    renamed, deleted = {}, []
    for status in words:
        deleted.append(next(words))
        if status.startswith("R"):
            renamed[next(words)] = deleted[-1]
    return Baseline(top, commit, renamed, deleted)


def _read_at(top: Path, commit: str, path: str, encoding: str | None) -> Reading | None:
    with subprocess.Popen(
        ["git", "cat-file", "blob", f"{commit}:{path}"],
        cwd=top,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        data = process.stdout.read(MAX_INPUT_BYTES + 1) if process.stdout else b""
    return read(data, encoding) if data or not process.returncode else None


# Every new file looks through the same deleted ones.
_read_deleted = cache(_read_at)


def earlier_version(baseline: Baseline, file: str, plans: list[Plan], encoding: str | None) -> Earlier | None:
    """None for a new file."""
    if baseline.commit is None:
        return None
    path = Path(file).resolve().relative_to(baseline.top).as_posix()
    if reading := _read_at(baseline.top, baseline.commit, path, encoding):
        return Earlier(reading)
    # Reports are so alike that git takes unrelated ones for a rename, and misses one whose plan has
    # changed much. What they explain tells better.
    subjects = set(map(subject, plans))
    for source in _sources(baseline, path):
        reading = _read_deleted(baseline.top, baseline.commit, source, encoding)
        if reading and subjects.intersection(map(subject, reading.plans)):
            return Earlier(reading, same_path=False)
    return None


def _sources(baseline: Baseline, path: str) -> Iterator[str]:
    if path in baseline.renamed:
        yield baseline.renamed[path]
    yield from (source for source in baseline.deleted if Path(source).suffix == Path(path).suffix)
