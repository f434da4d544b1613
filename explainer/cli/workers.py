"""Work through files, on all cores where that pays."""

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from explainer.cli.files import STANDARD_INPUT
from explainer.workload.outcome import Outcome, Problem

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Below this, starting the workers takes longer than the work.
_WORTH_SPREADING = 3 * 2**20
_FILE_OVERHEAD = 4096  # Opening and decoding a file takes as long as reading this much of one.
_MOST_WORKERS = 61  # Windows cannot wait for more.

Work = Callable[[str], Outcome]


def on_all_cores(work: Work, files: list[str]) -> Iterator[Outcome]:
    """The results in the order of the files."""
    workers = min(_cores(), len(files), _MOST_WORKERS)
    # A pipe can only be read by this process.
    regular = workers > 1 and STANDARD_INPUT not in files and all(map(os.path.isfile, files))
    if not regular or sum(os.path.getsize(file) + _FILE_OVERHEAD for file in files) < _WORTH_SPREADING:
        yield from map(work, files)
        return
    done = 0
    while done < len(files):
        for outcome in _together(work, files[done:], workers):
            done += 1
            yield outcome
        # A worker that dies takes the pool with it. Only going on one by one shows which file was the cause.
        for outcome in _one_by_one(work, files[done:]):
            done += 1
            yield outcome


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _together(work: Work, files: list[str], workers: int) -> Iterator[Outcome]:
    """Ends early if a worker dies."""
    from concurrent.futures import BrokenExecutor

    with _pool(workers) as pool:
        try:
            yield from pool.map(work, files, chunksize=max(1, min(16, len(files) // (8 * workers))))
        except BrokenExecutor:
            return
        finally:
            pool.shutdown(cancel_futures=True)


def _one_by_one(work: Work, files: list[str]) -> Iterator[Outcome]:
    """Ends with the first file whose worker dies."""
    from concurrent.futures import BrokenExecutor

    with _pool(1) as pool:
        for file in files:
            try:
                yield pool.submit(work, file).result()
            except BrokenExecutor:
                message = "not verified: the process that checked this file died, perhaps for lack of memory"
                yield Outcome(problems=[Problem(file, None, message)])
                return


def _pool(workers: int) -> "ProcessPoolExecutor":
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Ctrl-C reaches the workers too. Only this process acts on it, so that they print no traceback.
    return ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
