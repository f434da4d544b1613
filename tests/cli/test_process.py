"""The command as a process: killed, or with nowhere to write."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.helpers import ROOT

resource = pytest.importorskip("resource")

SLOW, SERIAL = "samples/db2-slow-join.exfmt", "samples/db2-serial-fetch.exfmt"
COMMANDS = [
    ["show", SLOW],
    ["show", "--format=html", SLOW],
    ["check", "--expect=parallel", SERIAL],
    ["tune", "--format=sql", SLOW],
    ["diff", SLOW, SERIAL],
    ["capture", "SHOP"],
    ["rules"],
    ["--help"],
    ["--version"],
]
STUCK_WORKERS = """
import multiprocessing, os, sys, time
from explainer.cli import workers

def work(file):
    os.write(1, b"at work\\n")
    time.sleep(600)

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    workers._cores, workers._WORTH_SPREADING = lambda: 2, 0
    list(workers.on_all_cores(work, [__file__] * 4))
"""


def run(arguments, unbuffered, most_bytes=None, **streams):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    return subprocess.run(
        [sys.executable, "-B", "-m", "explainer", *arguments],
        cwd=ROOT,
        env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
        preexec_fn=limit if most_bytes else None,
        text=True,
        **{"stderr": subprocess.PIPE, **streams},
    )


buffered_or_not = pytest.mark.parametrize("unbuffered", ["", "1"], ids=["buffered", "unbuffered"])


@buffered_or_not
@pytest.mark.parametrize("arguments", COMMANDS, ids=" ".join)
def test_output_that_is_cut_short_is_an_error(tmp_path, arguments, unbuffered):
    with open(tmp_path / "out", "w") as out:
        result = run(arguments, unbuffered, 10, stdout=out)
    message = "explainer: the output is incomplete, since it could not be written: File too large\n"
    assert (result.returncode, result.stderr, (tmp_path / "out").stat().st_size) == (2, message, 10)


@buffered_or_not
@pytest.mark.parametrize("arguments", [["capture", "SHOP"], ["check", "missing"], ["--wrong"]], ids=" ".join)
def test_also_where_the_message_has_no_room(tmp_path, arguments, unbuffered):
    with open(tmp_path / "out", "w") as out:
        assert run(arguments, unbuffered, 10, stdout=out, stderr=out).returncode == 2


@buffered_or_not
@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["check", "--expect=parallel", SERIAL], 1)])
def test_a_closed_pipe_is_no_error(arguments, status, unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        result = run(arguments, unbuffered, stdout=pipe)
    assert (result.returncode, result.stderr) == (status, "")


@pytest.mark.parametrize("start_method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_the_main_process(tmp_path, name, start_method):
    (script := tmp_path / "stuck.py").write_text(STUCK_WORKERS)
    command = [sys.executable, script, start_method]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert [process.stdout.readline() for _ in range(2)] == [b"at work\n"] * 2
            process.send_signal(getattr(signal, name))
            process.communicate(timeout=30)  # The pipes end only when no worker holds them.
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == -getattr(signal, name)
