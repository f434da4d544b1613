"""Work through files, on all cores when there is enough input."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from explainer.cli import console
from explainer.cli.files import STANDARD_INPUT, Span, export_files, spans_of
from explainer.read.decoding import GUESSED
from explainer.workload import Workload
from explainer.workload.outcome import Outcome, Problem

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Below this, starting the workers takes longer than the work.
_WORTH_SPREADING = 3 * 2**20
_FILE_OVERHEAD = 4096  # Opening and decoding a file takes as long as reading this much of one.
_MOST_WORKERS = 61  # Windows cannot wait for more.
_SPANS_PER_WORKER = 4  # So that none is left alone with the last one for long.

Work = Callable[..., Outcome]  # Given a file, and a Span if it is to read only that.
_work: Work  # In a worker. It holds the catalog and the metrics, which are too large to send with each task.


class _Task(NamedTuple):
    position: int
    file: str
    span: Span | None = None


def over_files(work: Work, files: list[str], workload: Workload, may_split: bool = True) -> Outcome:
    # Workers would each hand out stand-ins of their own.
    outcomes = map(work, files) if workload.privacy.renames else on_all_cores(work, files, may_split)
    whole = Outcome()
    for outcome in console.with_progress(outcomes, len(files)):
        whole.add(outcome)
    return whole


def on_all_cores(work: Work, files: list[str], may_split: bool = False) -> Iterator[Outcome]:
    """One for each file, in their order."""
    workers = min(_cores(), _MOST_WORKERS)
    # A pipe can only be read by this process.
    regular = workers > 1 and STANDARD_INPUT not in files and all(map(os.path.isfile, files))
    total = sum(os.path.getsize(file) + _FILE_OVERHEAD for file in files) if regular else -1
    is_worth_it = total >= _WORTH_SPREADING
    tasks = [*_tasks(files, total / workers / _SPANS_PER_WORKER if may_split else total)] if is_worth_it else []
    if len(tasks) < 2:
        yield from map(work, files)
        return
    results = zip(tasks, _surviving(work, tasks, min(workers, len(tasks))), strict=True)
    for _, pieces in groupby(results, lambda result: result[0].position):
        first, *others = (outcome for _, outcome in pieces)
        for other in others:
            first.add(other)
        guesses = [notice for notice in first.notices if notice.message == GUESSED]
        first.notices = [notice for notice in first.notices if notice not in guesses[1:]]
        yield first


def _tasks(files: list[str], most_bytes: float) -> Iterator[_Task]:
    for position, file in enumerate(files):
        size, spans = os.path.getsize(file), []
        if size > max(most_bytes, _WORTH_SPREADING) and not export_files(file):
            with suppress(OSError):  # Reported when it is read.
                spans = spans_of(file, ceil(size / most_bytes))
        yield from (_Task(position, file, span) for span in spans) if spans[1:] else [_Task(position, file)]


def _do(task: _Task) -> Outcome:
    return _work(task.file, task.span) if task.span else _work(task.file)


def _surviving(work: Work, tasks: list[_Task], workers: int) -> Iterator[Outcome]:
    done = 0
    while done < len(tasks):
        for outcome in _together(work, tasks[done:], workers):
            done += 1
            yield outcome
        # A worker that dies takes the pool with it. Only going on one by one shows which file was the cause.
        for outcome in _one_by_one(work, tasks[done:]):
            done += 1
            yield outcome


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _together(work: Work, tasks: list[_Task], workers: int) -> Iterator[Outcome]:
    """Ends early if a worker dies."""
    from concurrent.futures import BrokenExecutor

    with _pool(work, workers) as pool:
        try:
            yield from pool.map(_do, tasks, chunksize=max(1, min(16, len(tasks) // (8 * workers))))
        except BrokenExecutor:
            return
        finally:
            pool.shutdown(cancel_futures=True)


def _one_by_one(work: Work, tasks: list[_Task]) -> Iterator[Outcome]:
    """Ends with the first file whose worker dies."""
    from concurrent.futures import BrokenExecutor

    with _pool(work, 1) as pool:
        for task in tasks:
            try:
                yield pool.submit(_do, task).result()
            except BrokenExecutor:
                message = "not verified: the process that checked this file died, perhaps for lack of memory"
                yield Outcome(problems=[Problem(task.file, None, message)])
                return


def _pool(work: Work, workers: int) -> "ProcessPoolExecutor":
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, initializer=_set_up_worker, initargs=(work,))


def _set_up_worker(work: Work) -> None:
    import signal
    from threading import Thread

    global _work
    _work = work
    # Ctrl-C reaches the workers too. Only the main process acts on it, so that they print no traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A main process that is killed cannot stop its workers, which would hold its output open for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
