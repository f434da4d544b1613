import json

import pytest

from tests.support.helpers import sample
from tests.support.neoview import exchange, root, scan, sort, table


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plans/federated").mkdir(parents=True)
    for name in ("plans/local.exfmt", "plans/federated/remote.exfmt", "plans/notes.txt"):
        (tmp_path / name).write_text(sample("db2-serial-fetch.exfmt"))
    return tmp_path


def found(cli, *arguments):
    return [(f["file"], f["line"]) for f in json.loads(cli("check", "--format", "json", *arguments).out)["findings"]]


@pytest.mark.parametrize("pattern", ["plans/federated/*", "plans/federated", "**/federated/*.exfmt", "remote.*"])
def test_an_override_by_path(cli, project, monkeypatch, pattern):
    (project / "pyproject.toml").write_text(f'[[tool.explainer.overrides]]\npath = "{pattern}"\nexpect = "parallel"\n')
    assert [file for file, _ in found(cli, "plans")] == ["plans/federated/remote.exfmt"]
    assert found(cli, "plans", "--expect", "any") == []
    monkeypatch.chdir(project / "plans")
    assert [file for file, _ in found(cli, ".")] == ["federated/remote.exfmt"]


def test_an_override_by_statement_silences_one_plan(cli, project):
    faulty = root(exchange(sort(scan())))
    (project / "two.explain").write_text(
        table(faulty, "select * from t order by a") + table(faulty, "select * from t2 order by a")
    )
    (project / "explainer.toml").write_text('[[overrides]]\nstatement = "FROM  T"\nignore = ["missing-merge"]\n')
    assert found(cli, "two.explain") == [("two.explain", 24)]


def test_include_and_fail_on(cli, project):
    (project / "explainer.toml").write_text(
        'include = ["*.txt"]\nexpect = "parallel"\nfail-on = "error"\n', "utf-8-sig"
    )
    assert [file for file, _ in found(cli, "plans")] == ["plans/notes.txt"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('fail_on = "error"', "did you mean 'fail-on'"),
        ('ignore = ["missing-marge"]', "did you mean 'missing-merge'"),
        ('expect = "paralel"', "did you mean 'parallel'"),
        ("[floors]\nspil = 1", "did you mean 'spill'"),
        ('[floors]\nspill = "big"', "names and numbers"),
        ('[[overrides]]\npaths = "x"', "did you mean 'path'"),
        ('[[overrides]]\npath = "x"\nselect = ["nope"]', "unknown rule"),
        ('[[overrides]]\nexpect = "parallel"', "needs a 'path' or a 'statement'"),
        ('[overrides]\npath = "x"', "[[overrides]]"),
        ("select = 3", "must be a string or a list"),
        ("select = []", "selects no rule"),
        ("select = [", "explainer.toml"),
    ],
)
def test_a_wrong_setting_is_an_error(cli, project, text, message):
    (project / "explainer.toml").write_text(text)
    result = cli("check", "plans")
    assert (result.status, message in result.err) == (2, True)


def test_diff_names_no_rule_that_is_ignored(cli, tmp_path):
    files = ("samples/db2-parallel-fetch.exfmt", "samples/db2-serial-fetch.exfmt")
    (config := tmp_path / "x.toml").write_text('expect = "parallel"')
    assert "ship-without-tq" in cli("diff", "--config", config, *files).out
    config.write_text('expect = "parallel"\nignore = ["ship-without-tq"]')
    assert "ship-without-tq" not in cli("diff", "--config", config, *files).out
