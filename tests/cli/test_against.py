"""check --against, in real repositories."""

import re
import sys

import pytest

from tests.support.helpers import drift, git, sample

PARALLEL, SERIAL = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")


@pytest.fixture
def check(cli, repository):
    def run(text=None, name="plans/orders.exfmt", revision="HEAD"):
        if text:
            (repository / name).write_text(text)
        result = cli("check", "--against", revision, "plans")
        return result._replace(out=" ".join(result.out.split()))

    return run


def test_drift_passes(check):
    result = check(drift(PARALLEL))
    assert result.status == 0
    assert "1 plan compared with HEAD: 0 changed" in result.out


def test_a_regression_fails_until_it_is_accepted(check, repository):
    result = check(SERIAL)
    assert result.status == 1
    assert "error[plan-regression]" in result.out
    (repository / "explainer.toml").write_text(re.search(r'accept = \["\w+"\]', result.out)[0])
    result = check()
    assert (result.status, "note[plan-regression]" in result.out) == (0, True)
    assert check(sample("db2-serial-fetch.exfmt").replace("ORASRV", "OTHER")).status == 1


def test_another_change_is_a_note(check):
    result = check(PARALLEL.replace("ORASRV", "OTHER"))
    assert (result.status, "note[plan-regression]" in result.out, "1 changed" in result.out) == (
        0,
        True,
        True,
    )


def test_a_plan_that_is_gone_is_a_note(check, repository):
    check(PARALLEL + sample("db2-join.exfmt"))
    git(repository, "commit", "-am", "Add a second plan")
    assert "is gone (SELECT O.ID" in check(PARALLEL).out


def test_a_new_file(check):
    result = check(SERIAL, "plans/new.exfmt")
    assert (result.status, "0 changed, 1 new" in result.out) == (0, True)


@pytest.mark.parametrize("staged", [True, False])
def test_a_renamed_file_is_held_against_its_old_self(check, repository, staged):
    (repository / "plans/orders.exfmt").unlink()
    (repository / "plans/m\xfcller x.exfmt").write_text(SERIAL)
    if staged:
        git(repository, "add", "-A")
    assert check().status == 1


def test_a_lookalike_of_a_deleted_file_is_new(check, repository):
    git(repository, "mv", "plans/orders.exfmt", "plans/other.exfmt")
    assert check(SERIAL.replace("FROM ORA.CUSTOMER", "FROM ORA.SUPPLIER"), "plans/other.exfmt").status == 0


def test_no_commit_yet(check, repository):
    git(repository, "checkout", "--orphan", "fresh")
    assert check(SERIAL).status == 0


@pytest.mark.parametrize("revision", ["nowhere", "", "HEAD~9"])
def test_an_unknown_revision(check, revision):
    result = check(revision=revision)
    assert (result.status, "unknown revision" in result.err) == (2, True)


def test_from_a_subfolder_and_outside_a_repository(cli, repository, monkeypatch, tmp_path_factory):
    (repository / "plans/orders.exfmt").write_text(SERIAL)
    monkeypatch.chdir(repository / "plans")
    assert cli("check", "--against", "HEAD", "orders.exfmt").status == 1
    monkeypatch.chdir(elsewhere := tmp_path_factory.mktemp("elsewhere"))
    assert cli("check", "--against", "HEAD", repository / "plans").status == 1
    (elsewhere / "a.exfmt").write_text(SERIAL)
    assert "not in one" in cli("check", "--against", "HEAD", "a.exfmt").err


def test_pre_commits_from_ref_stands_in_for_head(check, repository, monkeypatch):
    check(SERIAL)
    git(repository, "commit", "-am", "Fall back")
    assert check().status == 0
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~1")
    assert check().status == 1


def test_the_rule_cannot_be_selected_without_a_revision(cli):
    assert cli("check", "--select", "plan-regression", "samples").status == 2


def test_the_shape_serves_as_a_textconv_driver(repository):
    (repository / ".gitattributes").write_text("*.exfmt diff=plan\n")
    git(repository, "config", "diff.plan.textconv", f"'{sys.executable}' -m explainer show --format shape")
    for text, removed in [(drift(PARALLEL), False), (SERIAL, True)]:
        (repository / "plans/orders.exfmt").write_text(text)
        lines = git(repository, "diff").stdout.splitlines()
        assert (bool(lines), "-    MDTQ" in lines) == (removed, removed)


def test_a_file_that_was_renamed_and_edited_a_little(check, repository):
    (repository / "plans/orders.exfmt").unlink()
    assert check(SERIAL.replace("SELECT REGION,", "SELECT REGION, MAX(K),"), "plans/renamed.exfmt").status == 1


def test_a_link_is_held_against_what_it_pointed_to(check, repository):
    link = repository / "plans/orders.exfmt"
    link.rename(repository / "old.txt")
    link.symlink_to("../old.txt")
    git(repository, "add", "-A")
    git(repository, "commit", "-m", "Link")
    (repository / "new.txt").write_text(SERIAL)
    link.unlink()
    link.symlink_to("../new.txt")
    assert "worse than at HEAD" in check().out
