"""Standard output for the result, standard error for everything else."""

import io
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from explainer.ascii import printable
from explainer.reports.report import Problem
from explainer.reports.text import location


def set_up() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write(text: str) -> None:
    _send(sys.stdout, text)


def say(message: str) -> None:
    _send(sys.stderr, f"{printable(message)}\n")


def say_problems(problems: Iterable[Problem]) -> None:
    for file, line, message in problems:
        say(f"explainer: {location(file, line)}: {message}")


def _send(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough. The exit status still tells the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
