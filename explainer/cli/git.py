"""Ask git. Whatever it cannot answer is an error, so that no failure passes for a new file."""

import os
import posixpath
import subprocess
import unicodedata
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from explainer.errors import UsageError
from explainer.read.limits import MAX_INPUT_BYTES

_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class GitError(UsageError):
    """Git's own reason is kept apart, since it may name files and hosts."""

    def __init__(self, failure: str, reason: str) -> None:
        super().__init__(f"{failure}: {reason}")
        self.failure = failure


class Content(NamedTuple):
    data: bytes
    complaint: str  # A filter that is not `required` can fail while git succeeds.


class Commit(NamedTuple):
    top: Path
    id: str

    def find(self, file: str) -> str | None:
        """The path under which this commit holds a file of the work tree."""
        path, paths = self._link_target(file) or path_in(self.top, file), _paths(self)
        if path in paths:
            return path
        return _paths_by_folded_name(self).get(_folded(path)) if _ignores_case(self.top) else None

    def _link_target(self, file: str) -> str | None:
        """A link may have pointed elsewhere in this commit, or have been a file."""
        folder, name = os.path.split(os.path.abspath(file))
        if not os.path.islink(file) or not Path(folder).resolve().is_relative_to(self.top):
            return None
        path = posixpath.join(path_in(self.top, folder), name)
        if path not in _paths(self):
            return None
        if not _git(self.top, "--literal-pathspecs", "ls-tree", self.id, "--", path).startswith(_LINK_MODE):
            return path
        target = _git(self.top, "cat-file", "blob", f"{self.id}:{path}")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return target if target in _paths(self) else None

    def beside(self, path: str) -> list[str]:
        """The files of this path's folder."""
        folder = posixpath.dirname(path)
        return sorted(other for other in _paths(self) if posixpath.dirname(other) == folder)

    def filter_of(self, path: str) -> str | None:
        name = _git(self.top, "check-attr", "-z", "filter", "--", path).split("\0")[2]
        return None if name in ("unspecified", "unset", "set") else name

    def content(self, path: str) -> Content:
        """As a checkout would write it: through Git LFS, other filters and `working-tree-encoding`."""
        with TemporaryFile() as errors:
            with _start(self.top, ["cat-file", "--filters", f"{self.id}:{path}"], errors.fileno()) as process:
                data = process.stdout.read(MAX_INPUT_BYTES + 1) if process.stdout else b""
            errors.seek(0)
            complaint = _one_line(errors.read())
        failure = f"git cannot read this file at {self.id[:12]}"
        if process.returncode and len(data) <= MAX_INPUT_BYTES:
            raise GitError(failure, complaint or f"exit status {process.returncode}")
        if data.startswith(_LFS_POINTER):
            raise GitError(failure, complaint or "it gave a Git LFS pointer; run git lfs install and git lfs fetch")
        return Content(data, complaint)


def nearest_repository(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def _start(folder: Path, arguments: list[str], errors: int) -> "subprocess.Popen[bytes]":
    # Under a hook, git's variables fit the working directory's repository and no other.
    is_own = nearest_repository(folder) == nearest_repository(Path.cwd())
    environment = {name: value for name, value in os.environ.items() if is_own or name not in _HOOK_VARIABLES}
    try:
        return subprocess.Popen(["git", *arguments], cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors)
    except OSError as error:
        raise UsageError(f"reading a revision needs git: {error.strerror}") from None


def _git(folder: Path, *arguments: str, may_say_no: bool = False) -> str:
    """With `may_say_no`, exit status 1 is git's answer that there is no such thing, and gives an empty text."""
    with _start(folder, list(arguments), subprocess.PIPE) as process:
        output, errors = process.communicate()
    if process.returncode and not (may_say_no and process.returncode == 1):
        raise GitError(f"git {arguments[0]} failed", _one_line(errors) or f"exit status {process.returncode}")
    return os.fsdecode(output).removesuffix("\n")


def _one_line(errors: bytes) -> str:
    return " ".join(errors.decode(errors="replace").split())


@cache
def top_of(folder: Path) -> Path:
    try:
        return Path(_git(folder, "rev-parse", "--show-toplevel")).resolve()
    except GitError as error:
        raise GitError("--against needs a git repository, and this file is not in one", str(error)) from None


def repository_of(file: str) -> Path:
    """The top of its work tree."""
    path, here = Path(file).resolve(), Path.cwd()
    # Under a hook, git's variables only fit the working directory, so that is asked where it can answer.
    if path.is_relative_to(here):
        between = path.relative_to(here).parents[:-1]
        if not any((here / folder / ".git").exists() for folder in between):
            return top_of(here)
    return top_of(path.parent)


def path_in(top: Path, file: str) -> str:
    # By length, since the user may have typed the top in another case.
    return "/".join(Path(file).resolve().parts[len(top.parts) :])


def commit_at(top: Path, revision: str) -> Commit | None:
    """None for HEAD in a repository with no commit yet."""
    name = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision, may_say_no=True)
    if name:
        return Commit(top, _git(top, "rev-parse", "--verify", f"{name}^{{commit}}"))
    if revision != "HEAD":
        raise GitError("unknown revision", f"{revision!r}; in a shallow clone, fetch it first")
    _git(top, "symbolic-ref", "HEAD")  # Fails if the branch is damaged, and not merely unborn.
    return None


def recorded_commit(top: Path, revision: str) -> Commit | None:
    """Seen from outside a submodule, a revision is the superproject's, which records a commit of the submodule."""
    above = (
        "" if Path.cwd().resolve().is_relative_to(top) else _git(top, "rev-parse", "--show-superproject-working-tree")
    )
    if not above:
        return commit_at(top, revision)
    if not (outer := recorded_commit(Path(above).resolve(), revision)):
        return None
    path = path_in(outer.top, str(top))
    entry = _git(outer.top, "--literal-pathspecs", "ls-tree", outer.id, "--", path).split()
    if not entry:  # It may have been moved since.
        links = (line.split() for line in _git(outer.top, "ls-tree", "-r", outer.id).splitlines())
        entry = next((link for link in links if link[0] == _SUBMODULE_MODE and _has_commit(top, link[2])), [])
    if entry[:1] != [_SUBMODULE_MODE]:
        return outer  # It was a plain folder then, or not there.
    if not _has_commit(top, entry[2]):
        raise GitError("a submodule lacks the commit that the revision records", f"fetch {entry[2][:12]} in {path}")
    return Commit(top, entry[2])


def _has_commit(top: Path, id: str) -> bool:
    return bool(_git(top, "rev-parse", "--verify", "--quiet", f"{id}^{{commit}}", may_say_no=True))


def merge_base(one: str, other: str) -> str:
    """Empty if they have none."""
    return _git(Path.cwd(), "merge-base", "--end-of-options", one, other, may_say_no=True)


@cache
def removed_since(old: Commit, new: Commit | None) -> dict[str, str | None]:
    """The paths that `new`, or else the work tree, no longer has, each with what git takes for its new name."""
    commits = [old.id, new.id] if new else [old.id]
    changes = _git(old.top, "diff", "--name-status", "-z", "--find-renames", "--diff-filter=DR", *commits, "--")
    words = iter(changes.split("\0")[:-1])
    return {next(words): next(words) if status.startswith("R") else None for status in words}


@cache
def _paths(commit: Commit) -> frozenset[str]:
    return frozenset(_git(commit.top, "ls-tree", "-r", "-z", "--name-only", commit.id).split("\0")[:-1])


@cache
def _paths_by_folded_name(commit: Commit) -> dict[str, str]:
    return {_folded(path): path for path in sorted(_paths(commit))}


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


@cache
def _ignores_case(top: Path) -> bool:
    return _git(top, "config", "--type=bool", "core.ignorecase", may_say_no=True) == "true"
