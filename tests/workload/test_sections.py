"""A statement's sections, and keys that gave way to a collapsed estimate."""

import json
import re

import pytest

from tests.support import db2
from tests.support.helpers import ROOT, git

CASES = ROOT / "tests/faults/sections"
GOOD, BAD = ((CASES / f"second-section.new.plans/q2607781658{end}.exfmt").read_text() for end in ("", "-2"))
OTHER = BAD.replace("ORDERS", "ITEMS").replace("CUST_ID", "PART").replace("TOTAL FROM", "PRICE FROM")
KEYED, TESTED = ((CASES / f"key-became-a-test.{age}.exfmt").read_text() for age in ("old", "new"))


def write(folder, texts):
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(texts, 1):
        path = folder / ("q7.exfmt" if number == 1 else f"q7-{number}.exfmt")
        path.write_text(text) if text else path.unlink(missing_ok=True)


def commit(folder):
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Capture the plans")


@pytest.fixture
def diff(cli, tmp_path):
    def run(old, new):
        write(tmp_path / "old", old)
        write(tmp_path / "new", new)
        return json.loads(cli("diff", "--format", "json", tmp_path / "old", tmp_path / "new").out)

    return run


@pytest.mark.parametrize(
    ("old", "new", "is_worse"),
    [
        ([GOOD, None], [GOOD, BAD], True),
        ([GOOD, None], [BAD, GOOD], True),
        ([GOOD, None], [None, BAD], True),
        ([GOOD, BAD], [BAD, BAD], True),
        ([None, GOOD, None], [None, GOOD, BAD], True),
        ([GOOD, BAD], [BAD, GOOD], False),
        ([GOOD, BAD], [BAD, None], False),
        ([BAD, None], [BAD, GOOD], False),
        ([GOOD, None], [GOOD, GOOD], False),
        ([GOOD, BAD, None], [BAD, GOOD, BAD], False),
        ([GOOD, None], [GOOD, OTHER], False),
    ],
    ids=lambda value: str(
        [{GOOD: "good", BAD: "bad", OTHER: "other"}.get(x) for x in value] if isinstance(value, list) else value
    ),
)
def test_sections_are_compared_together(cli, repository, diff, monkeypatch, old, new, is_worse):
    write(repository / "cache", old)
    commit(repository)
    before = {path: path.read_text() for path in (repository / "cache").iterdir()}
    write(repository / "cache", new)
    changed = [path for path in (repository / "cache").iterdir() if path.read_text() != before.get(path)]
    guard = ("check", "--select", "plan-regression", "--against", "HEAD")
    assert cli(*guard, "cache").status == cli(*guard, *changed).status == is_worse

    commit(repository)
    git(repository, "branch", "pushed")
    git(repository, "reset", "--hard", "HEAD~")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "pushed")
    assert cli(*guard, *changed).status == is_worse
    assert diff(old, new)["summary"]["worse"] == is_worse


def test_a_further_section_has_a_pin_and_can_be_accepted(cli, repository):
    write(repository / "cache", [GOOD])
    commit(repository)
    write(repository / "cache", [GOOD, BAD])
    call = ("check", "--against", "HEAD", "--format", "json", "--select", "plan-regression", "cache/q7-2.exfmt")
    [finding] = json.loads(cli(*call).out)["findings"]
    assert ":cache/q7.exfmt |" in finding["commands"][0]
    (repository / "explainer.toml").write_text(re.search(r'accept = \["\w+"\]', finding["message"])[0])
    assert cli(*call).status == 0


def test_a_file_that_took_its_neighbours_statement_has_lost_its_plan(cli, repository):
    write(repository / "cache", [GOOD, OTHER])
    commit(repository)
    write(repository / "cache", [GOOD, GOOD])
    result = cli("check", "--against", "HEAD", "cache")
    assert (result.status, "unrelated statement" in " ".join(result.out.split())) == (1, True)


def test_an_old_version_that_cannot_be_read_is_told(cli, repository):
    write(repository / "cache", [GOOD[: GOOD.index("Plan Details") - 300]])
    commit(repository)
    write(repository / "cache", [GOOD])
    assert "not compared" in " ".join(cli("check", "--against", "HEAD", "cache").out.split())


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (KEYED, TESTED.replace("\t21\n", "\t7\n"), "worse"),
        (KEYED, TESTED.replace("Q1", "Q4"), "worse"),
        (TESTED, KEYED, "better"),
        (KEYED.replace("Factor: \t\t\t1\n", "Factor: \t\t\t2e-07\n"), TESTED, "changed"),
        (KEYED, TESTED.replace("Factor: \t\t\t2e-07", "Factor: \t\t\t0.5"), "changed"),
        (KEYED.replace("Factor: \t\t\t1\n", "Factor: \t\t\t2e-05\n"), TESTED.replace("\t21\n", "\t7\n"), "changed"),
    ],
    ids=["cheaper", "renumbered", "back", "no collapse", "no longer selective", "few rows either way"],
)
def test_a_key_that_became_a_sargable_predicate(diff, old, new, verdict):
    assert [plan["verdict"] for plan in diff([old], [new])["plans"]] == [verdict]


def test_a_note_follows_its_table_to_another_schema(cli, tmp_path):
    write(tmp_path, [BAD, BAD.replace("SHOP", "PROD"), GOOD])
    assert "note[" not in cli("diff", tmp_path / "q7.exfmt", tmp_path / "q7-2.exfmt").out
    assert "Only the new plan has note[" in cli("diff", tmp_path / "q7-3.exfmt", tmp_path / "q7-2.exfmt").out


@pytest.mark.parametrize("option", ["--redact", "--anonymize"])
def test_the_keys_are_masked(cli, tmp_path, option):
    write(tmp_path, [text.replace("= ?", "= 'SECRET'") for text in (KEYED, TESTED)])
    said = " ".join(cli("diff", option, tmp_path / "q7.exfmt", tmp_path / "q7-2.exfmt").out.split())
    assert "became a sargable predicate" in said
    assert "SECRET" not in said
    assert ("TENANT" in said) == (option == "--redact")


@pytest.mark.parametrize(("outer_share", "has_collapsed"), [(1e-5, True), (0.01, False)])
def test_a_join_key_that_gave_way_because_the_outer_rows_collapsed(diff, outer_share, has_collapsed):
    def plan(share, key, test, index):
        outer = db2.table_scan("S.A", "Q1", 1e5, ("(Q1.V = 1)", share))
        inner = db2.by_index("S.B", "Q2", 1e7, key, tested=[test], index=index)
        return db2.report(db2.join(outer, inner, "NLJOIN", rows=1, cost=1e5 * share * (14 + 1e7 * key[1] / 500)))

    joined, local = ("(Q1.K = Q2.K)", 1e-7), ("(Q2.W = 2)", 1e-3)
    [change] = diff([plan(0.01, joined, local, "K")], [plan(outer_share, local, joined, "W")])["plans"]
    assert change["verdict"] == "worse"  # Without a collapse, the new plan's own figures show it.
    assert ("the estimate of the outer rows collapsed" in change["regressions"][0]) == has_collapsed


def test_a_key_that_is_now_tested_on_the_fetched_rows(diff):
    def plan(key, test, index):
        return db2.report(db2.by_index("S.T", "Q1", 1e6, key, fetched=[test], index=index))

    selective = ("(Q1.K = 1)", 1e-4)
    [change] = diff([plan(selective, ("(Q1.V = 2)", 0.3), "K")], [plan(("(Q1.V = 2)", 1e-6), selective, "V")])["plans"]
    assert "reads 300,000 entries in place of 100." in change["regressions"][0]
