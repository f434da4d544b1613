"""Find and read the inputs, on all cores where that pays."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from explainer.cli.settings import Settings
from explainer.ir import Plan
from explainer.read import read
from explainer.read.limits import MAX_INPUT_BYTES
from explainer.reports.report import Problem

STANDARD_INPUT = "<stdin>"
# Below this, starting the workers takes longer than the work.
_WORTH_SPREADING = 3 * 2**20
_FILE_OVERHEAD = 4096  # Opening and decoding a file takes as long as reading this much of one.

Result = TypeVar("Result")


def input_name(argument: str) -> str:
    return STANDARD_INPUT if argument == "-" else argument


def find_files(arguments: list[str], settings: Settings) -> tuple[list[str], list[Problem]]:
    files: list[str] = []
    problems: list[Problem] = []

    def unreadable(error: OSError) -> None:
        problems.append(Problem(error.filename, None, f"cannot read this folder: {error.strerror}"))

    for argument in arguments or ["-"]:
        if not os.path.isdir(argument):
            files.append(input_name(argument))
            continue
        found = []
        for folder, subfolders, names in os.walk(argument, onerror=unreadable):
            subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
            paths = (os.path.normpath(os.path.join(folder, name)) for name in names)
            found += [path for path in paths if settings.matches(path, settings.include)]
        if not found:
            problems.append(
                Problem(
                    argument,
                    None,
                    f"no plan found: no file in this folder fits {', '.join(settings.include)}",
                )
            )
        files += sorted(found)
    return files, problems


def read_file(file: str) -> tuple[list[Plan], list[Problem]]:
    try:
        if file == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
        else:
            with open(file, "rb") as stream:
                data = stream.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        return [], [Problem(file, None, f"cannot read this file: {error.strerror}")]
    plans, errors = read(data)
    return plans, [Problem(file, error.line, error.message) for error in errors]


def in_turn(work: Callable[[str], Result], files: list[str]) -> Iterable[Result]:
    return _with_progress(map(work, files), len(files))


def on_all_cores(work: Callable[[str], Result], files: list[str]) -> Iterator[Result]:
    """The results in the order of the files."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(files))
    # A pipe can only be read by this process.
    regular = workers > 1 and STANDARD_INPUT not in files and all(map(os.path.isfile, files))
    if not regular or sum(os.path.getsize(file) + _FILE_OVERHEAD for file in files) < _WORTH_SPREADING:
        yield from in_turn(work, files)
        return
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Ctrl-C reaches the workers too. Only this process acts on it, so that they print no traceback.
    with ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        results = pool.map(work, files, chunksize=max(1, min(16, len(files) // (8 * workers))))
        try:
            yield from _with_progress(results, len(files))
        finally:
            pool.shutdown(cancel_futures=True)


def _with_progress(results: Iterator[Result], total: int) -> Iterable[Result]:
    if total < 2 or not sys.stderr.isatty():
        return results
    from tqdm import tqdm

    return tqdm(results, total=total, unit="file", leave=False, delay=0.3)
