"""Release 0.1.0 wrote the snapshots and the `accept` ids in project/, for made-up plans. Never write them again."""

import json
import shutil
from pathlib import Path

import pytest

from explainer.compare.shape import VERSION
from tests.support.helpers import git

PROJECT = Path(__file__).parent / "project"


@pytest.fixture
def project(cli, pytester, monkeypatch):
    shutil.copytree(PROJECT, pytester.path, dirs_exist_ok=True)
    monkeypatch.chdir(pytester.path)
    return pytester.path


def snapshots(folder):
    return {path.name: path.read_text() for path in folder.rglob("*.shape")}


def run(pytester, *arguments):
    return pytester.runpytest_subprocess("-p", "no:hypothesispytest", "snapshot_tests.py", *arguments)


def test_snapshots_pass_untouched(project, pytester):
    result = run(pytester)
    assert (result.ret, "unused" in result.stdout.str()) == (0, False)
    assert snapshots(project) == snapshots(PROJECT)


def test_snapshots_still_guard(project, pytester):
    shutil.copy(project / "before/fetch.exfmt", project / "plans")
    assert run(pytester).parseoutcomes()["failed"] == 1


def test_an_update_rewrites_them_in_place_and_splits_the_shared_one(project, pytester):
    assert run(pytester, "--snapshot-update").ret == 0
    before, after = snapshots(PROJECT), snapshots(project)
    assert before.keys() - after.keys() == {"test_shared_file[a1].shape"}
    assert len(after) == len(before) + 1
    assert all(text.startswith("shape 1 ") for text in before.values())
    assert all(text.startswith(f"shape {VERSION} ") for text in after.values())
    assert run(pytester).ret == 0


def test_settings_and_accepted_changes_hold(cli, project):
    shutil.copytree(PROJECT / "before", project / "plans", dirs_exist_ok=True)
    for command in (["init"], ["add", "."], ["commit", "-m", "Add plans"]):
        git(project, *command)
    shutil.copytree(PROJECT / "plans", project / "plans", dirs_exist_ok=True)

    def check():
        result = cli("check", "--against", "HEAD", "--format", "json", "plans")
        return result.status, [(item["rule"], item["level"]) for item in json.loads(result.out)["findings"]]

    status, findings = check()
    assert (status, findings.count(("plan-regression", "note"))) == (0, 3)
    assert not {"large-broadcast", "missing-merge"} & dict(findings).keys()
    (project / "explainer.toml").unlink()
    status, findings = check()
    assert (status, findings.count(("plan-regression", "error"))) == (1, 3)
    assert {"large-broadcast", "missing-merge"} <= dict(findings).keys()
