"""What is sent to the workers."""

import multiprocessing
from concurrent import futures
from functools import partial

import pytest

from explainer.cli import workers
from explainer.workload.outcome import FileNotice, Outcome


class CountedWork:
    times_sent = 0

    def __reduce__(self):
        self.times_sent += 1
        return CountedWork, ()

    def __call__(self, file):
        return Outcome(notices=[FileNotice(file, None, "seen")])


@pytest.mark.parametrize("start_method", multiprocessing.get_all_start_methods())
def test_the_work_with_its_catalog_reaches_each_worker_once(tmp_path, monkeypatch, start_method):
    pool = partial(futures.ProcessPoolExecutor, mp_context=multiprocessing.get_context(start_method))
    monkeypatch.setattr(futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    work, paths = CountedWork(), [tmp_path / str(number) for number in range(100)]
    for path in paths:
        path.touch()
    files = list(map(str, paths))
    assert [outcome.notices[0].file for outcome in workers.on_all_cores(work, files)] == files
    assert work.times_sent in ((0,) if start_method == "fork" else (1, 2))
