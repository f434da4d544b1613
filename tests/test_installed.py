"""The package as another project gets it: from a wheel, from a git URL, and through pre-commit."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.helpers import FULL, ROOT, drift, git, require, sample

CASES = ROOT / "tests/cases"
pytestmark = pytest.mark.skipif(not FULL, reason="these install packages: set EXPLAINER_FULL_TESTS=1")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree's package."""
    require(shutil.which("git"), "git")
    folder = tmp_path_factory.mktemp("source")
    for name in ("explainer", "grammars"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    for command in (["init"], ["add", "."], ["commit", "-m", "Package"]):
        git(folder, *command)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_outside_the_checkout(source, tmp_path, way):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    if way == "wheel":
        assert run(sys.executable, "-m", "pip", "wheel", "--no-deps", source).returncode == 0
    url = next(tmp_path.glob("*.whl")).as_uri() if way == "wheel" else f"git+file://localhost{source}"
    run(sys.executable, "-m", "venv", "env")
    scripts = tmp_path / "env/bin"
    installed = run(scripts / "pip", "install", f"plan-explainer[pytest] @ {url}")
    assert installed.returncode == 0, installed.stderr
    assert list(tmp_path.glob("env/lib/*/site-packages/explainer/py.typed"))

    verdict = run(sys.executable, "-m", "explainer", "check", ROOT / "samples").stdout
    assert " errors, " in verdict
    assert run(scripts / "explainer", "check", ROOT / "samples").stdout == verdict
    for format in ("tree", "table", "html"):
        assert run(scripts / "explainer", "--format", format, ROOT / "samples").returncode == 0
    (tmp_path / "test_plan.py").write_text(
        "def test_plan(plan_snapshot):\n    assert open('plan').read() == plan_snapshot\n"
    )
    for case, options, status in [
        ("parallel", ["--snapshot-update"], 0),
        ("parallel", [], 0),
        ("serial", [], 1),
    ]:
        text = (CASES / f"db2-{case}-fetch.report.exfmt").read_text()
        (tmp_path / "plan").write_text(text if options else text.replace(".75", ".99"))
        assert run(scripts / "pytest", "test_plan.py", *options).returncode == status
        assert (
            run(scripts / "explainer", "diff", CASES / "db2-parallel-fetch.report.exfmt", "plan").returncode == status
        )


def test_real_pre_commit(source, tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    revision = git(source, "rev-parse", "HEAD").stdout.strip()
    hooks = "[{id: explainer-check}, {id: explainer-regressions}]"
    (project / ".pre-commit-config.yaml").write_text(
        f"repos: [{{repo: '{source.as_uri()}', rev: '{revision}', hooks: {hooks}}}]\n"
    )

    def pre_commit(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "pre_commit", *arguments], cwd=project, capture_output=True, text=True
        )

    def commit(text):
        (project / "orders.exfmt").write_text(text)
        git(project, "add", ".")
        result = git(project, "commit", "-m", "Plan", check=False)
        return result.returncode, result.stderr

    git(project, "init")
    pre_commit("install")
    parallel, serial = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")
    assert commit(parallel)[0] == 0
    assert commit(drift(parallel))[0] == 0
    for text, rule in [
        (serial, "plan-regression"),
        (sample("faulty/merge-key-mismatch.exfmt"), "merge-key-mismatch"),
    ]:
        status, output = commit(text)
        assert (status, f"error[{rule}]" in output) == (1, True), output

    monkeypatch.setenv("SKIP", "explainer-regressions")
    assert commit(serial)[0] == 0
    monkeypatch.delenv("SKIP")
    in_ci = pre_commit("run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")
    assert (in_ci.returncode, "error[plan-regression]" in in_ci.stdout) == (1, True)
