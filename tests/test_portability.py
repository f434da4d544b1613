"""Early releases of Python 3.11, Windows by simulation, and a clone that was not installed in place."""

import ast
import errno
import multiprocessing
import os
import re
import subprocess
import sys
import sysconfig
from concurrent import futures
from functools import partial

import pytest
from lark import Transformer

from explainer.cli import arguments, console, workers
from explainer.parsers import Parser
from tests.support.helpers import ROOT, sample

FAULTY = "samples/faulty/missing-merge.explain"


def has_possessive_group(pattern):
    """By scanning, since many patterns are put together from pieces that do not parse alone."""
    plain = re.sub(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", "x", pattern)
    return bool(re.search(r"\)(?:[*+?]|\{[\d,]+\})\+", plain))


def test_the_scan_tells_possessive_groups():
    assert all(map(has_possessive_group, ["(?:ab)*+", "(a|b)++c", "(a)?+", "(a){2,}+", r"(\\)*+"]))
    assert not any(map(has_possessive_group, ["(?>(?:ab)*)", "a*+", r"\)*+", "[()*+]", "(a)+?"]))


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.0 to 3.11.4 mismatch them."""
    texts = [
        (path.name, node.value)
        for path in (ROOT / "explainer").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    texts += [
        (path.name, line)
        for path in (ROOT / "grammars").glob("*.lark")
        for line in path.read_text("utf-8").splitlines()
        if not line.lstrip().startswith("//")
    ]
    assert [(name, text) for name, text in texts if has_possessive_group(text)] == []


def test_a_file_on_another_drive(cli, tmp_path, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    (tmp_path / "a.exfmt").write_text(sample("db2-serial-fetch.exfmt"))
    (tmp_path / "x.toml").write_text('[[overrides]]\npath = "a.*"\nexpect = "parallel"')
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        result = cli("check", "--config", tmp_path / "x.toml", tmp_path)
    assert (result.status, result.err) == (1, "")


def test_no_more_workers_than_windows_allows(cli, monkeypatch):
    sizes, real_pool = [], futures.ProcessPoolExecutor

    def pool(size, **options):
        sizes.append(size)
        return real_pool(1, **options)

    monkeypatch.setattr(futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(workers, "_cores", lambda: 128)
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    assert (cli("check", *[FAULTY] * 70).status, max(sizes)) == (1, 61)


def test_workers_that_are_spawned(cli, repository, monkeypatch):
    for name in ("orders", "other"):
        (repository / f"plans/{name}.exfmt").write_text(sample("db2-serial-fetch.exfmt"))
    command = ["check", "--redact", "--against", "HEAD", "plans"]
    alone = cli(*command)
    spawning = partial(futures.ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
    monkeypatch.setattr(futures, "ProcessPoolExecutor", spawning)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    assert (cli(*command), alone.status) == (alone, 1)


@pytest.mark.parametrize(
    ("platform", "word", "files"),
    [
        ("win32", "*.exfmt", ["a.exfmt", "b[1].exfmt"]),
        ("win32", "b[1].*", ["b[1].exfmt"]),
        ("win32", "?.txt", ["?.txt"]),
        ("win32", "*.none", ["*.none"]),
        ("linux", "*.exfmt", ["*.exfmt"]),
    ],
)
def test_wildcards(tmp_path, monkeypatch, platform, word, files):
    for name in ("a.exfmt", "b[1].exfmt", "?.txt", "c.txt"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", platform)
    assert arguments.parse_arguments(["check", word])[1].files == files


@pytest.mark.parametrize(("code", "status"), [(errno.EINVAL, 1), (errno.ENOSPC, 2)])
def test_a_closed_pipe_is_einval(cli, tmp_path, monkeypatch, code, status):
    def refuse(text):
        raise OSError(code, os.strerror(code))

    with open(tmp_path / "out", "w") as stream, monkeypatch.context() as patch:
        stream.write = refuse
        patch.setattr(console.sys, "stdout", stream)
        result = cli("check", FAULTY)
    assert (result.status, bool(result.err)) == (status, status == 2)


def test_a_clone_finds_its_own_grammars():
    # -S keeps out the import hook of an editable install, and PYTHONPATH brings the libraries back.
    result = subprocess.run(
        [sys.executable, "-S", "-m", "explainer", "check", FAULTY],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": sysconfig.get_path("purelib")},
        capture_output=True,
    )
    assert (result.returncode, result.stderr) == (1, b"")


def test_a_missing_grammar_is_not_an_empty_one():
    with pytest.raises(FileNotFoundError, match=r"nothing\.lark"):
        Parser("nothing", Transformer(), "start").parse("")
