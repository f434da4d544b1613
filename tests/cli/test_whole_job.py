"""The README's four commands, typed into a shell, against the stand-ins for Db2's tools."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import db2_tools
from tests.support.helpers import ROOT, require, sample


def cache(folder):
    _, *rows = csv.reader(sample(f"{folder}/workload.csv").splitlines())
    return [
        {"id": id, "text": file, "report": sample(f"{folder}/{file}"), "figures": [*map(int, figures)]}
        for file, id, *figures in rows
    ]


def test_capture_tune_capture_diff(tmp_path):
    require(shutil.which("sh"), "sh")
    commands = re.search(r"(?m)^explainer capture MYDB --to before.*\n.*\n.*\n.*", (ROOT / "README.md").read_text())[0]
    (tools := tmp_path / "tools").mkdir()
    results = []
    for command, state in zip(commands.splitlines(), ["workload"] * 2 + ["workload-after"] * 2, strict=True):
        statements = cache(state)
        statements[-1]["waits"] = {"LOCK_WAIT_TIME": 0.9 * statements[-1]["figures"][1]}
        environment = db2_tools.install(tools, {"cache": statements, "ddl": sample("workload/catalog.ddl")})
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
        results.append(subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environment, capture_output=True))
    assert [result.returncode for result in results] == [0, 0, 0, 1]
    script = (tmp_path / "tune.sql").read_text()
    assert "\nCREATE INDEX SHOP.TAX_ZIP_IX" in script
    assert "MON_LOCKWAITS" in script
    assert results[-1].stdout.startswith(b"By measured run time, the workload got faster.")
    assert results[-1].stdout.endswith(b"3 changed (3 better); 1 no longer captured. By run time: 3 faster.\n")
