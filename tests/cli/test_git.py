"""check --against, where git does more than hand out a blob."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.helpers import ROOT, git, sample

PARALLEL, SERIAL = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")
ORDERS = "plans/orders.exfmt"
AGAINST = ("check", "--select", "plan-regression", "--against", "HEAD")
WITH_EXPLAINER = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def commit(repository, files):
    for name, text in files.items():
        (repository / name).write_text(text)
    git(repository, "add", "-A")
    git(repository, "commit", "-m", "Change")


@pytest.fixture
def filtered(repository):
    """Git holds the parallel plan packed, and the work tree has the serial one."""
    git(repository, "config", "filter.pack.clean", "gzip -n")
    git(repository, "config", "filter.pack.smudge", "gzip -d")
    commit(repository, {".gitattributes": "*.exfmt filter=pack\n", ORDERS: PARALLEL + "\n"})
    (repository / ORDERS).write_text(SERIAL)
    return repository


def test_the_old_version_goes_through_its_filter(cli, filtered, monkeypatch):
    assert cli(*AGAINST, ORDERS).status == 1
    monkeypatch.chdir("plans")
    assert cli(*AGAINST, "orders.exfmt").status == 1


@pytest.mark.parametrize("required", ["true", "false"])
def test_a_filter_that_fails(cli, filtered, required):
    git(filtered, "config", "filter.pack.smudge", "echo vault is locked >&2; false")
    git(filtered, "config", "filter.pack.required", required)
    result = cli(*AGAINST, ORDERS)
    assert (result.status, "vault is locked" in result.err) == (2, True)
    result = cli(*AGAINST, "--anonymize", ORDERS)
    assert (result.status, "vault" in result.err, "orders" in result.err) == (2, False, False)


def test_a_filter_that_this_clone_lacks(cli, filtered):
    git(filtered, "config", "--remove-section", "filter.pack")
    result = cli(*AGAINST, ORDERS)
    assert (result.status, "filter pack" in result.err) == (2, True)


def test_a_pointer_that_nothing_resolves(cli, repository):
    commit(repository, {ORDERS: f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"})
    (repository / ORDERS).write_text(SERIAL)
    result = cli(*AGAINST, ORDERS)
    assert (result.status, "Git LFS pointer" in result.err) == (2, True)


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
@pytest.mark.parametrize("reachable", [True, False])
def test_a_partial_clone(cli, repository, tmp_path_factory, monkeypatch, filter, reachable):
    commit(repository, {ORDERS: SERIAL})
    git(repository, "config", "uploadpack.allowFilter", "true")
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    monkeypatch.chdir(clone := tmp_path_factory.mktemp("clone"))
    git(clone, "clone", f"--filter={filter}", repository.as_uri(), ".")
    if not reachable:
        git(clone, "remote", "set-url", "origin", (repository / "moved").as_uri())
    result = cli("check", "--against", "HEAD~1", ORDERS)
    assert (result.status, "moved" in result.err) == ((1, False) if reachable else (2, True))


@pytest.mark.parametrize("lost", [f"HEAD:{ORDERS}", "HEAD:plans", "HEAD"])
def test_a_lost_object_is_no_new_file(cli, repository, lost):
    id = git(repository, "rev-parse", lost).stdout.strip()
    (repository / ".git/objects" / id[:2] / id[2:]).unlink()
    assert cli(*AGAINST, ORDERS).status == 2


def test_a_damaged_branch_is_not_an_unborn_one(cli, repository):
    (repository / ".git/refs/heads/main").write_text("damaged\n")
    assert cli(*AGAINST, ORDERS).status == 2


@pytest.mark.parametrize(("ignorecase", "status"), [("true", 1), ("false", 0)])
def test_a_name_in_another_case(cli, repository, ignorecase, status):
    git(repository, "config", "core.ignorecase", ignorecase)
    (repository / "plans/Orders.EXFMT").write_text(SERIAL)
    assert cli(*AGAINST, "plans/Orders.EXFMT").status == status


def test_the_pushed_commit_is_read_and_not_the_work_tree(cli, repository, monkeypatch):
    git(repository, "switch", "-c", "worse")
    git(repository, "mv", "plans", "moved")
    commit(repository, {"moved/orders.exfmt": SERIAL, "moved/bad.exfmt": sample("faulty/merge-key-mismatch.exfmt")})
    git(repository, "switch", "main")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "worse")
    assert cli(*AGAINST, "moved/orders.exfmt").status == 1
    assert cli("check", "moved/bad.exfmt").status == 1
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "main")
    (repository / ORDERS).write_text(SERIAL)
    assert cli(*AGAINST, ORDERS).status == 0


def test_real_hooks_show_a_change_and_stop_a_push(repository, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PATH", WITH_EXPLAINER["PATH"])
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("cache")))
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[1] | {"language": "system"}
    commit(repository, {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})})
    git(remote := tmp_path_factory.mktemp("remote"), "init", "--bare")
    git(repository, "remote", "add", "origin", remote.as_uri())
    git(repository, "push", "origin", "main")
    for branch, text in {"changed": PARALLEL.replace("ORASRV", "OTHER"), "worse": SERIAL}.items():
        git(repository, "switch", "-c", branch)
        commit(repository, {ORDERS: text})
        git(repository, "switch", "main")
    subprocess.run([sys.executable, "-m", "pre_commit", "install", "-t", "pre-push"], check=True)
    assert "note[plan-regression]" in git(repository, "push", "origin", "changed").stdout
    refused = git(repository, "push", "origin", "worse", check=False)
    assert (refused.returncode, "error[plan-regression]" in refused.stdout) == (1, True)


@pytest.mark.parametrize("inside", [True, False])
def test_the_help_pins_the_old_plan(cli, repository, monkeypatch, tmp_path_factory, inside):
    name = "plans/it's  $(a) very long name; that no line of a terminal has room for.exfmt"
    other = sample("db2-join.exfmt")
    old = (ROOT / "tests/faults/regressions/index-to-table-scan.old.exfmt").read_text()
    commit(repository, {name: other + old})
    (repository / name).write_text(
        (ROOT / "tests/faults/regressions/index-to-table-scan.new.exfmt").read_text() + other
    )
    monkeypatch.chdir("plans" if inside else tmp_path_factory.mktemp("elsewhere"))
    (finding,) = json.loads(cli(*AGAINST, "--format", "json", repository / name).out)["findings"]
    (command,) = finding["commands"]
    assert finding["help"].endswith(command)
    assert f"   try: {command}\n" in cli(*AGAINST, repository / name).out
    commit(repository, {})
    ran = subprocess.run(command, shell=True, env=os.environ | WITH_EXPLAINER, capture_output=True, text=True)
    assert "<OPTGUIDELINES>" in ran.stdout, ran.stderr
    assert ran.stdout == cli("show", "--format", "pin", stdin=old).out


@pytest.mark.parametrize("format", ["text", "json", "github", "sarif"])
def test_anonymize_keeps_the_path_out(cli, repository, monkeypatch, format):
    (repository / ORDERS).write_text(SERIAL)
    monkeypatch.chdir("plans")
    result = cli(*AGAINST, "--anonymize", "--format", format, "orders.exfmt")
    assert (result.status, "orders.exfmt" in result.out, "plans/" in result.out) == (1, False, False)


def test_a_submodule_is_compared_with_the_commit_that_the_superproject_records(cli, repository, monkeypatch):
    outer = repository / "outer"
    outer.mkdir()
    git(outer, "init", "--initial-branch=main")
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", str(repository), "sub")
    git(outer, "commit", "-m", "Add the plans")
    (outer / "sub/plans/orders.exfmt").write_text(sample("db2-serial-fetch.exfmt"))
    git(outer / "sub", "commit", "-am", "Explain again")
    monkeypatch.chdir(outer)
    assert "error[plan-regression]" in cli("check", "--against", "main", "sub").out
    git(outer, "mv", "sub", "moved")
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(outer / ".git"))
        assert "error[plan-regression]" in cli("check", "--against", "main", "moved").out
    monkeypatch.chdir(outer / "moved")
    assert cli("check", "--against", "main", ".").status == 0
