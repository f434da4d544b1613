"""--redact, --anonymize and --key."""

import json
import re
from pathlib import Path

import pytest

import explainer
from explainer import output
from explainer.workload.key_file import KeyFile
from tests.support.helpers import git, plan_of, sample

PARALLEL, SERIAL = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")
ORDERS = "plans/orders.exfmt"
PRIVATE = re.compile(r"CUSTOMER|ORASRV|RETAIL|orders|payroll")


@pytest.mark.parametrize(
    "command",
    [
        *(["show", "--format", format] for format in output.FORMATS),
        *(
            ["check", "--against", "HEAD", "--expect", "parallel", "--format", format]
            for format in output.FINDING_FORMATS
        ),
    ],
    ids=" ".join,
)
def test_no_name_gets_out(cli, repository, command):
    Path(ORDERS).write_text(SERIAL)
    plain, masked = (cli(*command, ORDERS, "payroll.exfmt", *more) for more in ([], ["--anonymize"]))
    assert PRIVATE.search(plain.out)
    assert (masked.status, bool(masked.out), PRIVATE.findall(masked.out + masked.err)) == (plain.status, True, [])


@pytest.mark.parametrize("format", ["text", "json"])
def test_diff(cli, repository, format):
    Path("payroll.exfmt").write_text(SERIAL)
    result = cli("diff", "--anonymize", "--format", format, ORDERS, "payroll.exfmt")
    assert (result.status, "SHIP" in result.out, PRIVATE.findall(result.out + result.err)) == (1, True, [])


@pytest.mark.parametrize("option", ["--redact", "--anonymize"])
def test_accept_ids_are_those_of_the_original_plans(cli, repository, option):
    Path(ORDERS).write_text(SERIAL)
    command = ["check", "--against", "HEAD", "--format", "concise", ORDERS]
    accept = re.search(r'accept = \["\w+"\]', cli(*command).out)[0]
    assert accept in cli(*command, option).out
    Path("explainer.toml").write_text(accept)
    assert cli(*command, option).status == 0


def test_a_plan_that_is_gone_is_masked_too(cli, repository):
    Path(ORDERS).write_text(PARALLEL + sample("db2-join.exfmt"))
    git(repository, "commit", "-am", "Add a second plan")
    Path(ORDERS).write_text(PARALLEL)
    out = cli("check", "--against", "HEAD", "--format", "concise", "--anonymize", ORDERS).out
    assert ("is gone (SELECT" in out, "O.ID" in out) == (True, False)


def test_overrides_and_match_go_by_the_original(cli, repository):
    Path(ORDERS).write_text(SERIAL)
    Path("explainer.toml").write_text('[[overrides]]\npath="orders.*"\nstatement="ora.customer"\nexpect="parallel"')
    assert cli("check", "--anonymize", ORDERS).status == 1
    assert cli("--anonymize", "--match", "ora.customer", ORDERS).status == 0


def test_the_key_is_private_reused_and_written_only_when_it_grows(cli, repository):
    key, options = Path("key.json"), ["--anonymize", "--key", "key.json"]
    first = cli(*options, ORDERS)
    assert (key.stat().st_mode & 0o777, "CUSTOMER" in json.loads(key.read_text())["names"].values()) == (0o600, True)
    before = key.read_text()
    cli(*options, stdin=sample("neoview-join.table.explain"))
    grown = key.stat()
    assert len(key.read_text()) > len(before)
    assert cli(*options, ORDERS) == first
    assert (key.stat().st_ino, key.stat().st_mtime_ns) == (grown.st_ino, grown.st_mtime_ns)


@pytest.mark.parametrize("text", ["null", "[]", "{}", SERIAL])
def test_a_file_that_is_no_key_is_left_alone(cli, repository, text):
    Path("key").write_text(text)
    result = cli("--anonymize", "--key", "key", ORDERS)
    assert (result.status, result.out, Path("key").read_text()) == (2, "", text)


@pytest.mark.parametrize("options", [["--key", "key"], ["--anonymize", "--key", "nowhere/key"]])
def test_nothing_is_printed_unless_the_key_is_kept(cli, repository, options):
    result = cli(*options, ORDERS)
    assert (result.status, result.out, "--key" in result.err) == (2, "", True)


def test_the_api():
    assert PRIVATE.search(explainer.render(SERIAL, redact=True))
    assert not PRIVATE.search(explainer.render(SERIAL, anonymize=True))


def test_an_empty_key_file_is_a_new_key(cli, repository):
    Path("key").touch()
    assert cli("--anonymize", "--key", "key", ORDERS).status == 0
    assert "CUSTOMER" in json.loads(Path("key").read_text())["names"].values()


def test_runs_that_share_a_key_give_each_table_its_own_stand_in(tmp_path):
    runs = [KeyFile(str(tmp_path / "key")) for _ in range(2)]
    plans = [plan_of(SERIAL.replace("CUSTOMER", name)) for name in ("SUPPLIER", "EMPLOYEE")]
    masked = [run.use(lambda names, plan=plan: names.plan(plan)) for run, plan in zip(runs, plans, strict=True)]
    names = json.loads((tmp_path / "key").read_text())["names"]
    assert [names[plan.operators[2].objects[0].name] for plan in masked] == ["SUPPLIER", "EMPLOYEE"]


@pytest.mark.parametrize("branch", ["payroll-fix", "payroll-unknown"])
def test_a_branch_is_a_name_too(cli, repository, branch):
    git(repository, "branch", "payroll-fix")
    Path(ORDERS).write_text(SERIAL)
    result = cli("check", "--anonymize", "--against", branch, ORDERS)
    assert (bool(result.status), PRIVATE.findall(result.out + result.err)) == (True, [])


def test_anonymizing_leaves_the_products_names_in_a_message(cli):
    assert cli("--anonymize", stdin="hello").err == cli(stdin="hello").err
