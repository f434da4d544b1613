import io
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from syrupy.extensions.amber import AmberSnapshotExtension

from explainer.cli.main import main
from tests.support.helpers import ROOT, git, require, sample

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class ProjectSnapshots(AmberSnapshotExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(ROOT / "snapshots")


@pytest.fixture
def snapshot(snapshot):
    return snapshot.use_extension(ProjectSnapshots)


@pytest.fixture
def pytester(pytester, monkeypatch):
    """A pytest that a test starts is no worker of this one. syrupy would leave its snapshots to a controller."""
    for name in [name for name in os.environ if name.startswith("PYTEST_XDIST_")]:
        monkeypatch.delenv(name)
    return pytester


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process, from the project's root unless the test moves."""
    monkeypatch.chdir(ROOT)
    monkeypatch.delenv("PRE_COMMIT_FROM_REF", raising=False)

    def run(*arguments, stdin=""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        result = Result(status, *capsys.readouterr())
        assert "internal error" not in result.err
        return result

    return run


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("EXPLAINER_SHARED"):
        pytest.skip("real plans are not part of the project: set EXPLAINER_SHARED to the folder that holds corpus/")
    return Path(os.environ["EXPLAINER_SHARED"]).resolve() / "corpus"


@pytest.fixture(scope="session")
def playwright():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        require(None, "Playwright")
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, playwright):
    if request.param == "firefox":
        firefox = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
    else:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=require(shutil.which("chromium"), "Chromium"), args=quiet)
    yield browser
    browser.close()


@pytest.fixture
def repository(cli, tmp_path, monkeypatch):
    """The working directory: a git repository with plans/orders.exfmt, a parallel fetch, committed."""
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans/orders.exfmt").write_text(sample("db2-parallel-fetch.exfmt"))
    require(shutil.which("git"), "git")
    git(tmp_path, "init", "--initial-branch=main")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Add a plan")
    monkeypatch.chdir(tmp_path)
    return tmp_path
