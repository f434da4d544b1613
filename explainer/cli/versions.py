"""Which versions of a file are checked and compared."""

import os
import shlex
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from explainer.cli.files import export_files
from explainer.cli.git import (
    Commit,
    GitError,
    commit_at,
    merge_base,
    nearest_repository,
    path_in,
    removed_since,
    top_of,
)
from explainer.compare.pairing import edits, subject
from explainer.ir import Plan
from explainer.read import Reading, read
from explainer.read.explain_tables import export_among, table_of
from explainer.workload.outcome import Outcome


class Earlier(NamedTuple):
    commit: Commit
    path: str
    reading: Reading
    same_file: bool

    def pin_command(self, plan: Plan, encoding: str | None) -> str | None:
        """None where a name holds a control character, which no report prints as it is, or no one file has the plan."""
        if _export_at(self.commit, self.path):
            return None
        number = [old.line for old in self.reading.plans].index(plan.line) + 1
        elsewhere = [] if nearest_repository(Path.cwd()) == self.commit.top else ["-C", str(self.commit.top)]
        # By its id, since HEAD moves on.
        fetch = ["git", *elsewhere, "cat-file", "--filters", f"{self.commit.id[:12]}:{self.path}"]
        decoding = ["--encoding", encoding] if encoding else []
        show = ["explainer", "show", *decoding, "--plan", str(number), "--format", "pin"]
        command = f"{shlex.join(fetch)} | {shlex.join(show)}"
        return command if command.isprintable() else None


def effective_revision(revision: str) -> str:
    """In CI and at a push, HEAD already holds the change, and pre-commit says where it began."""
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    if revision != "HEAD" or not start:
        return revision
    return merge_base(start, os.environ.get("PRE_COMMIT_TO_REF") or "HEAD")[:12] or start


def pushed_commit(revision: str) -> Commit | None:
    return commit_at(top_of(Path.cwd()), revision)


def read_pushed(pushed: Commit, file: str, encoding: str | None, outcome: Outcome) -> list[Plan] | None:
    """None for a file that is no part of that commit. Whatever else there is to say goes into the outcome."""
    path = pushed.find(file) if Path(file).resolve().is_relative_to(pushed.top) else None
    if path is None:
        return None
    reading = _read_at(pushed, path, encoding)
    outcome.add_reading(file, reading)
    return reading.plans


def version_at(commit: Commit, file: str, encoding: str | None) -> Earlier | None:
    path = commit.find(file)
    return Earlier(commit, path, _read_at(commit, path, encoding), same_file=True) if path else None


def earlier_version(
    commit: Commit, pushed: Commit | None, file: str, plans: list[Plan], encoding: str | None
) -> Earlier | None:
    """None for a new file."""
    if path := commit.find(file) or _export_in_its_place(commit, file):
        return Earlier(commit, path, _read_at(commit, path, encoding), same_file=True)
    # Reports are so alike that git takes unrelated ones for a rename, and misses one whose plan has
    # changed much. What they explain tells better.
    subjects = set(map(subject, plans))
    sources = _possible_sources(commit, pushed, path_in(commit.top, file))
    for source in sources:
        reading = _read_removed(commit, source, encoding)
        if subjects.intersection(map(subject, reading.plans)):
            return Earlier(commit, source, reading, same_file=False)
    for source in sources:
        reading = _read_removed(commit, source, encoding)
        if edits(dict(enumerate(reading.plans)), dict(enumerate(plans))):
            return Earlier(commit, source, reading, same_file=True)
    return None


def _export_in_its_place(commit: Commit, file: str) -> str | None:
    """The names of an export's files can hold its time."""
    earlier = export_among(commit.beside(path_in(commit.top, file))) if export_files(file) else []
    return next(filter(table_of, earlier), None)


def _export_at(commit: Commit, path: str) -> list[str]:
    files = export_among(commit.beside(path)) if table_of(path) else []
    return files if path in files else []


def _possible_sources(commit: Commit, pushed: Commit | None, path: str) -> list[str]:
    removed = removed_since(commit, pushed if pushed and pushed.top == commit.top else None)
    suffix = PurePosixPath(path).suffix.casefold()
    renamed = [source for source, target in removed.items() if target == path]
    return renamed + [source for source in removed if PurePosixPath(source).suffix.casefold() == suffix]


def _read_at(commit: Commit, path: str, encoding: str | None) -> Reading:
    if files := _export_at(commit, path):
        from explainer.read.explain_tables.export import read_export

        return read_export({file: commit.content(file).data for file in files}, encoding)
    content = commit.content(path)
    reading = read(content.data, encoding)
    if content.complaint and not reading.plans:
        raise GitError(f"git cannot read this file at {commit.id[:12]}", content.complaint)
    # Git passes over a filter that this clone has no command for, in silence.
    is_unreadable = content.data and not reading.plans and all(error.line == 1 for error in reading.errors)
    if is_unreadable and (name := commit.filter_of(path)):
        raise GitError(f"this file holds no plan at {commit.id[:12]}", f"is git's filter {name} set up in this clone?")
    return reading


# Every new file looks through the same removed ones.
_read_removed = cache(_read_at)
