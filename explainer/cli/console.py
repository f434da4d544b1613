"""Standard output for the result, standard error for everything else."""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, TextIO, TypeVar

from explainer.ascii import WIDTH, printable

# These load every rule and reader, which --version and help have no use for.
if TYPE_CHECKING:
    from explainer.output.style import Style
    from explainer.workload.outcome import Outcome, Problem

Item = TypeVar("Item")

_LEAST_WIDTH = 60


def set_up() -> None:
    # Python has no object for a stream that the shell closed.
    sys.stdout, sys.stderr = _buffered(sys.stdout or io.StringIO()), _buffered(sys.stderr or io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def _buffered(stream: TextIO) -> TextIO:
    """Under PYTHONUNBUFFERED, Python drops without an error what a write leaves over, as on a full disk."""
    if not isinstance(getattr(stream, "buffer", None), io.RawIOBase):
        return stream
    return open(stream.fileno(), "w", buffering=1, encoding=stream.encoding, errors=stream.errors, closefd=False)


@contextmanager
def relayed() -> Iterator[None]:
    """For a library that prints by itself, and ignores a failure to."""
    out, err = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        for stream, text in ((sys.stdout, out.getvalue()), (sys.stderr, err.getvalue())):
            if text:
                _send(stream, text)


def _width() -> int:
    """The terminal's. In a pipe it is fixed, so that output does not depend on the window."""
    if not sys.stdout.isatty():
        return WIDTH
    from shutil import get_terminal_size

    return max(_LEAST_WIDTH, get_terminal_size((WIDTH, 24)).columns)


def style() -> "Style":
    from explainer.output.style import Style

    wants_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Style(colour=wants_colour, width=_width())


def write(text: str) -> None:
    _send(sys.stdout, text)


def say(message: str) -> None:
    _send(sys.stderr, f"{printable(message)}\n")


def say_problems(problems: "Iterable[Problem]") -> None:
    from explainer.wording.text import location
    from explainer.workload.outcome import FileNotice

    for problem in problems:
        label = "note: " if isinstance(problem, FileNotice) else ""
        say(f"explainer: {location(problem.file, problem.line)}: {label}{problem.message}")


def say_passed_over(outcome: "Outcome") -> None:
    from explainer.wording.text import counted

    if count := outcome.counts["passed_over"]:
        say(f"explainer: {counted(count, 'file')} passed over")


def with_progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit="file", leave=False, delay=0.3)


def _send(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python would try the rest again as it ends, and then exit with 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # The reader of a closed pipe (EINVAL on Windows) has seen enough. The exit status still tells the verdict.
        if not isinstance(error, BrokenPipeError) and error.errno != errno.EINVAL:
            raise OSError(f"the output is incomplete, since it could not be written: {error.strerror}") from None
