"""Time a command, with all the processes that it waits for."""

import compileall
import subprocess
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
EXPLAINER = str(Path(sys.executable).with_name("explainer"))
# A child inherits its parent's peak memory, so each command is started by a small process of its own.
METER = """import os, subprocess, sys, time
start = time.monotonic()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, time.monotonic() - start, os.waitstatus_to_exitcode(status))"""


def measure(commands, rounds):
    """The median CPU seconds, peak kilobytes and elapsed seconds of each command. They take turns, once warm."""
    results = [[] for _ in commands]
    for _ in range(rounds + 1):
        for command, found in zip(commands, results, strict=True):
            *figures, status = subprocess.check_output([sys.executable, "-c", METER, *map(str, command)]).split()
            if int(status) not in (0, 1):
                sys.exit(f"{command} failed")
            found.append(tuple(map(float, figures)))
    return [tuple(median(column) for column in zip(*found[1:] or found, strict=True)) for found in results]


def compile_package():
    # An installed package has its bytecode, even where PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(ROOT / "explainer", quiet=1)
