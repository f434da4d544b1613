"""Folders, encodings, notices, and inputs that go wrong."""

import json
import os
import re
import sys

import pytest

import explainer
from explainer import output
from explainer.cli import arguments, files, workers
from explainer.cli.main import main
from explainer.workload.outcome import Outcome
from explainer.workload.policy import Policy
from tests.support.helpers import ROOT, git, sample

SERIAL, TABLE = sample("db2-serial-fetch.exfmt"), sample("neoview-join.table.explain")
CHINESE = SERIAL.replace("RETAIL", "零售").encode("gbk")
COMMANDS = [["show"], ["check"], ["diff", "a.exfmt"]]
TAKEN = ["a.exfmt", "b.EXFMT", "c.Explain", "d.exfmt.1", "e.EXFMT.12"]
OTHERS = ["f.txt", "g.exfmt.bak", "h.1"]


@pytest.fixture
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.exfmt").write_text(SERIAL)
    return tmp_path


def test_what_a_folder_takes(cli, folder):
    for name in TAKEN + OTHERS:
        (folder / name).write_text(SERIAL)
    (folder / "link.exfmt").symlink_to("f.txt")
    result = cli("--format", "json", ".")
    assert [plan["file"] for plan in json.loads(result.out)["plans"]] == [*TAKEN, "link.exfmt"]
    assert (result.status, result.err) == (0, "explainer: 3 files passed over\n")
    assert cli("check", ".").out.endswith("; 3 files passed over.\n")


def test_the_hooks_take_the_same_names():
    first, second = re.findall(r"files: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (first, [name for name in TAKEN + OTHERS if re.search(first, name)]) == (second, TAKEN)


def test_pipes_and_links_that_lead_to_no_file_are_named(cli, folder):
    os.mkfifo("pipe.exfmt")
    os.symlink("nowhere", "dangling.exfmt")
    os.symlink(".", "loop")
    result = cli("check", "--format", "json", ".")
    document = json.loads(result.out)
    assert [error["file"] for error in document["errors"]] == ["dangling.exfmt", "pipe.exfmt"]
    assert [notice["file"] for notice in document["notices"]] == ["loop"]
    assert (result.status, document["summary"]["plans"]) == (2, 1)


@pytest.mark.parametrize(("pattern", "status"), [("plans/*", 1), ("link.*", 1), ("a.exfmt", 1), ("other/*", 0)])
def test_an_override_fits_a_link_and_its_target(cli, folder, pattern, status):
    os.mkdir("plans")
    os.symlink("../a.exfmt", "plans/link.exfmt")
    (folder / "explainer.toml").write_text(f'[[overrides]]\npath = "{pattern}"\nexpect = "parallel"\n')
    assert cli("check", "plans").status == status


@pytest.mark.parametrize("command", COMMANDS)
def test_a_guessed_encoding_is_a_notice_until_one_is_named(cli, folder, command):
    (folder / "a.exfmt").write_bytes(CHINESE)
    result = cli(*command, "a.exfmt", "--format", "json")
    assert (result.status, "note: " in result.err) == (0, True)
    assert "1252" in json.loads(result.out)["notices"][0]["message"]
    assert cli(*command, "a.exfmt", "--encoding", "gbk").err == ""
    (folder / "other.toml").write_text('encoding = "gbk"')
    assert cli(*command, "a.exfmt", "--config", "other.toml").err == ""


def test_the_encoding_holds_in_the_api_and_at_a_revision(cli, repository):
    assert "零售" in explainer.parse(CHINESE, encoding="gbk")[0].statement
    (repository / "plans/orders.exfmt").write_bytes(SERIAL.encode("cp500"))
    git(repository, "commit", "-am", "Use EBCDIC")
    assert "1 plan compared" in cli("check", "--against", "HEAD", "--encoding", "cp500", "plans").out


@pytest.mark.parametrize("name", ["klingon", "hex", "rot13", "undefined", ""])
def test_an_unknown_encoding(cli, name):
    result = cli("check", "--encoding", name, stdin=SERIAL)
    assert (result.status, result.out, "unknown text encoding" in result.err) == (2, "", True)
    with pytest.raises(ValueError, match="unknown text encoding"):
        explainer.parse(CHINESE, encoding=name)


def test_a_failed_explain_is_counted(cli):
    text = f">>explain select * from nowhere;\n\n*** ERROR[4082] Object NOWHERE does not exist.\n\n{TABLE}"
    result = cli("check", stdin=text)
    assert (result.status, result.out.endswith("; 1 explain failed.\n"), "note: " in result.err) == (0, True, True)
    assert json.loads(cli("check", "--format", "json", stdin=text).out)["summary"]["failed_explains"] == 1


@pytest.mark.parametrize(
    ("command", "owner", "name", "is_cursed"),
    [
        ("show", files, "read_parts", lambda data, encoding: data == TABLE.encode()),
        ("check", files, "read_parts", lambda data, encoding: data == TABLE.encode()),
        ("show", Policy, "findings", lambda policy, analysis, real: analysis.plan.dialect == "neoview"),
        ("check", Policy, "findings", lambda policy, analysis, real: analysis.plan.dialect == "neoview"),
        ("show", output, "draw", lambda plans, *_: any(one.file == "0.explain" for one in plans)),
    ],
)
def test_an_exception_costs_one_file(folder, monkeypatch, capsys, command, owner, name, is_cursed):
    real = getattr(owner, name)

    def failing(*given):
        if is_cursed(*given):
            raise KeyError("secret")
        return real(*given)

    monkeypatch.setattr(owner, name, failing)
    (folder / "0.explain").write_text(TABLE)
    assert main([command, "--redact", "--format", "json", "."]) == 2
    out, err = capsys.readouterr()
    document = json.loads(out)
    assert [error["file"] for error in document["errors"]] == ["0.explain"]
    assert (len(document["plans"]) if command == "show" else document["summary"]["plans"]) == 1
    assert ("KeyError" in err, "secret" in out + err) == (True, False)


def die_on_b(file):
    if file == "b":
        os._exit(1)
    return Outcome(revision=file)


def test_a_worker_that_dies_costs_one_file(folder, monkeypatch):
    for name in "abc":
        (folder / name).touch()
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    reports = workers.on_all_cores(die_on_b, list("acbabc"))
    assert [report.revision or f"no {report.problems[0].file}" for report in reports] == [
        *("a", "c", "no b", "a", "no b", "c")
    ]


@pytest.mark.parametrize(
    ("words", "command", "names"),
    [
        ("--redact check f", "check", ["f"]),
        ("--red --format json check f", "check", ["f"]),
        ("--format=json --unverified check f", "check", ["f"]),
        ("--match check f", "show", ["f"]),
        ("f check", "show", ["f", "check"]),
        ("-- check", "show", ["check"]),
    ],
)
def test_options_may_come_before_the_command(words, command, names):
    found, parsed = arguments.parse_arguments(words.split())
    assert (found, parsed.files) == (command, names)


def test_every_option_without_a_value_is_known_as_one():
    switches = set()
    for add_options in arguments._OPTIONS.values():
        add_options(parser := arguments._parser("", "", []))
        switches |= {name for action in parser._actions if action.nargs == 0 for name in action.option_strings}
    assert switches == set(arguments._SWITCHES)


def test_closed_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    assert (main([]), "standard input is closed" in capsys.readouterr().err) == (2, True)
