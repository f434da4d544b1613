import json
import os
import subprocess
import sys

import jsonschema
import pytest

import explainer
from explainer.cli import files, workers
from explainer.workload.outcome import Outcome
from tests.support import db2
from tests.support.helpers import ROOT, node_file, sample

SERIAL, FAULTY = "samples/db2-serial-fetch.exfmt", "samples/faulty/missing-merge.explain"
COMMAND = [sys.executable, "-m", "explainer"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["show", FAULTY], 0),
        (["check", SERIAL], 0),
        (["check", SERIAL, "--expect", "parallel"], 1),
        (["check", FAULTY, "--ignore", "spill,missing-merge"], 0),
        (["check", FAULTY, "--select", "spill"], 0),
        (["check", "samples/faulty/ship-without-tq.exfmt"], 1),
        (["check", "samples/faulty/ship-without-tq.exfmt", "--fail-on", "error"], 0),
        (["check", "samples/advice", "--fail-on", "note"], 1),
        (["check", "samples/advice"], 0),
        (["check", FAULTY, "missing.exfmt"], 2),
        (["check", "grammars"], 2),
        (["check", FAULTY, "--select", "missing-marge"], 2),
        (["--format", "pdf"], 2),
    ],
)
def test_exit_status(cli, arguments, status):
    assert cli(*arguments).status == status


def test_help_and_version(cli):
    assert cli("--version").out == f"explainer {explainer.__version__}\n"
    assert all("examples:" in cli(*command, "--help").out for command in ([], ["show"], ["check"], ["diff"], ["rules"]))


@pytest.mark.parametrize("command", [[], ["show"], ["capture"], ["tune"], ["check"], ["diff"], ["rules"]])
def test_the_help_command_gives_the_help(cli, command):
    result = cli("help", *command)
    assert result.out.startswith(" ".join(["usage: explainer", *command, "["]))
    assert result == cli(*command, "--help") == (0, result.out, "")


def test_help_on_a_misspelt_command_suggests_the_right_one(cli):
    assert cli("help", "chek") == (2, "", "explainer: unknown command 'chek'; did you mean 'check'?\n")
    assert cli("help", "help") == cli("help", "--help") == cli("help")


def test_a_plan_in_a_file_named_help_is_read_by_its_path(cli, tmp_path, monkeypatch):
    (tmp_path / "help").write_text(sample("neoview-join.table.explain"))
    monkeypatch.chdir(tmp_path)
    assert "root" in cli("./help").out
    assert "root" in cli("show", "help").out


def test_other_plans_are_shown_beside_what_cannot_be_read(cli):
    text = sample("neoview-join.table.explain")
    result = cli(
        "show",
        "--format",
        "json",
        "missing.exfmt",
        "-",
        "pyproject.toml",
        stdin=text[: text.index("1    .")] + text,
    )
    document = json.loads(result.out)
    assert (result.status, len(document["plans"])) == (2, 1)
    assert [(error["file"], error["line"]) for error in document["errors"]] == [
        ("missing.exfmt", None),
        ("<stdin>", 14),
        ("pyproject.toml", 1),
    ]
    assert "explainer: <stdin>:14: incomplete plan" in result.err


def test_choosing_among_plans(cli, snapshot):
    text = "".join(map(sample, ["db2-join.exfmt", "faulty/missing-merge.explain", "db2-serial-fetch.exfmt"]))

    def numbers(*arguments):
        return [plan["number"] for plan in json.loads(cli("--format", "json", *arguments, stdin=text).out)["plans"]]

    assert (
        numbers("--plan", 2),
        numbers("--match", "group  by region"),
        numbers("--match", "ora.customer"),
    ) == ([2], [3], [1, 3])
    assert cli("--plan", 4, stdin=text).status == 2
    assert cli("--list", stdin=text).out == snapshot


def test_every_check_not_made_is_counted_and_can_be_listed(cli):
    assert cli("check", "samples/neoview-join.table.explain").out == "1 plan checked: no findings; 1 check not made.\n"
    assert "could not verify that sort 5" in cli("check", "--unverified", "samples/neoview-join.table.explain").out


def test_concise(cli):
    assert cli("check", "--format", "concise", FAULTY).out.startswith(f"{FAULTY}:22: error[missing-merge] ORDER BY")


@pytest.fixture
def odd_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b: 5%\n.exfmt").write_text(db2.report(db2.ship("S.100%0A::stop[x](y){0}", on="MULT"), drawn=False))
    return "a,b: 5%\n.exfmt"


def test_github_annotations_are_escaped(cli, odd_file):
    unread, finding = cli("check", "--format", "github", odd_file, "missing").out.splitlines()
    assert unread.startswith("::error file=missing,line=1,title=unreadable plan::")
    assert finding.startswith("::error file=a%2Cb%3A 5%25%0A.exfmt,line=")
    assert "::S.100%250A::stop" in finding


def test_sarif_is_valid(cli, odd_file):
    log = json.loads(cli("check", "--format", "sarif", odd_file, "missing", ROOT / "samples/advice").out)
    result = log["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2Cb%3A%205%25%0A.exfmt"
    assert "stop\\[x\\](y){{0}}" in result["message"]["text"]
    schema = json.loads(
        node_file("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0*.json", "the SARIF schema").read_text()
    )
    jsonschema.validate(log, schema)


def test_many_files_are_spread_over_the_cores_and_keep_their_order(cli, monkeypatch):
    arguments = ["check", "--format", "json", "samples/faulty", "samples/advice", "tests/cases"]
    alone = cli(*arguments)
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    assert cli(*arguments) == alone
    if os.cpu_count() > 1:
        assert str(os.getpid()) not in [each.revision for each in workers.on_all_cores(process_id, [FAULTY] * 4)]


def process_id(file):
    return Outcome(revision=str(os.getpid()))


def on_a_terminal(*arguments, **variables):
    pty = pytest.importorskip("pty")
    reader, writer = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run([*COMMAND, *arguments], cwd=ROOT, stdout=writer, env=environment, check=True)
    try:
        return os.read(reader, 65536).decode()
    finally:
        os.close(reader)
        os.close(writer)


def test_colour_only_on_a_terminal(cli):
    name = "samples/faulty/unordered-merge.explain"
    coloured = on_a_terminal(name)
    assert "\x1b[1;31m^ error[unordered-merge]" in coloured
    assert "\x1b[35mesp_exchange  1->8" in coloured
    assert "\x1b" not in on_a_terminal(name, NO_COLOR="1") + cli(name).out


def test_a_closed_pipe_ends_quietly_with_the_verdict():
    process = subprocess.Popen([*COMMAND, "check", FAULTY], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    with process.stderr:
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_ctrl_c_ends_quietly(cli, monkeypatch):
    def interrupt(data, encoding):
        raise KeyboardInterrupt

    monkeypatch.setattr(files, "read_parts", interrupt)
    assert cli(FAULTY) == (130, "", "")


def test_it_works_without_a_cache_and_with_a_broken_one(tmp_path):
    (tmp_path / "file").touch()
    for home in (tmp_path / "file", tmp_path, tmp_path):
        for cached in tmp_path.glob("explainer/*"):
            cached.write_bytes(cached.read_bytes()[:200])
        result = subprocess.run(
            [*COMMAND, "check", SERIAL],
            cwd=ROOT,
            env={**os.environ, "XDG_CACHE_HOME": str(home)},
            capture_output=True,
        )
        assert (result.returncode, result.stderr) == (0, b"")


def test_the_api_refuses_what_it_cannot_do():
    text = sample("neoview-join.table.explain")
    with pytest.raises(explainer.ReadError, match="incomplete plan"):
        explainer.parse(text + text[: text.index("1    .")])
    with pytest.raises(ValueError, match="did you mean 'parallel'"):
        explainer.check(explainer.parse(text)[0], expect="paralel")
    with pytest.raises(ValueError, match="unknown format"):
        explainer.render(explainer.parse(text), "pdf")


def test_a_finding_is_not_held_back_for_a_rule_that_does_not_run(cli):
    text = db2.report(db2.ship(on="MULT"))
    assert "error[partitioning-mismatch]" in cli("check", "--ignore", "ship-without-tq", stdin=text).out
