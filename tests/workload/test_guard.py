"""The guard, and diff, on more than shapes."""

import json
import re
import shutil

import pytest

import explainer
from tests.support import db2
from tests.support.helpers import ROOT, git, sample

PAIRS = ROOT / "tests/faults/guard"


def pair(name):
    return [next(PAIRS.glob(f"{name}.{age}.*")).read_text() for age in ("old", "new")]


@pytest.fixture
def guard(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "init")

    def run(old, new, *options, settings=""):
        (tmp_path / "explainer.toml").write_text(settings)
        (tmp_path / "q.exfmt").write_text(old)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "--allow-empty", "-m", "Add a plan")
        (tmp_path / "q.exfmt").write_text(new)
        result = cli("check", "--against", "HEAD", *options, "q.exfmt")
        return result.status, " ".join(result.out.split())

    return run


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("partition-elimination-lost", "data partitions read rose from 1 of 731 to all 731"),
        ("statistics-of-an-emptied-table", "rows of APP.OUTBOX: 4,000,000 -> 0"),
        ("wrong-index-chosen", "rows read rose from 5 to 5,000"),
        ("hash-join-became-loop-over-a-scan", "the old plan expected 300 outer rows"),
        ("other-statement", "unrelated statement"),
        ("explain-failed", "now fails"),
    ],
)
def test_a_regression_has_its_figures_and_can_be_accepted(guard, name, figures):
    status, said = guard(*pair(name))
    assert (status, figures in said) == (1, True), said
    assert guard(*pair(name), settings=re.search(r'accept = \["\w+"\]', said)[0])[0] == 0


@pytest.mark.parametrize("settings", ["max-cost-ratio = 1000", "floors = { plan-regression = 200_000 }"])
@pytest.mark.parametrize("name", ["wrong-index-chosen", "hot-small-table-scanned"])
def test_a_higher_limit_loosens_it(guard, name, settings):
    assert guard(*pair(name), settings=settings)[0] == 0


def test_a_weak_key_may_give_way_to_a_scan(guard):
    keyed = db2.by_index("S.T", "Q1", 1e6, ("(Q1.K = 1)", 0.25))
    scanned = db2.table_scan("S.T", "Q1", 1e6, ("(Q1.K = 1)", 0.25), cost=1e6)
    assert guard(db2.report(keyed), db2.report(scanned))[0] == 0


def test_the_only_statement_no_longer_compiles(guard):
    old, new = pair("explain-failed")
    cut = old.index(">>prepare s2")
    assert guard(old[cut:], new[cut:])[0] == 1


def test_a_deleted_plan_is_a_note(guard):
    old = pair("explain-failed")[0]
    status, said = guard(old, old[: old.index(">>prepare s2")])
    assert (status, "is gone" in said) == (0, True)


def test_a_stricter_isolation_is_told(guard):
    old = pair("wrong-index-chosen")[0]
    assert (
        "cursor stability became repeatable read" in guard(old, old.replace("CURSOR STABILITY", "REPEATABLE READ"))[1]
    )


def test_only_a_new_note_fails(guard):
    def scans(*tables):
        return "".join(
            db2.report(db2.table_scan(name, "Q1", 1e6, ("(Q1.K = 1)", 1e-5)), f"SELECT * FROM {name}")
            for name in tables
        )

    status, said = guard(scans("S.A"), scans("S.A").replace("1e+06", "2e+06"), "--fail-on", "note")
    assert (status, "selective-table-scan" in said, "Not counted" in said) == (0, True, True)
    assert guard(scans("S.A"), scans("S.A", "S.B"), "--fail-on", "note")[0] == 1


def test_a_new_error_in_the_same_shape():
    (change,) = explainer.diff(sample("db2-join.exfmt"), sample("faulty/merge-key-mismatch.exfmt"))
    assert change.is_worse
    assert "error[merge-key-mismatch]: MDTQ 2 merges on" in change.sentences[-1]


def test_two_folders_start_with_a_line_for_each_plan_the_worst_first(cli, tmp_path):
    for age in ("old", "new"):
        (tmp_path / age).mkdir()
        for name in ("hash-join-became-index-probes", "index-replaced-by-a-wider-one", "hot-small-table-scanned"):
            shutil.copy(PAIRS / f"{name}.{age}.exfmt", tmp_path / age / f"{name}.exfmt")
    lines = cli("diff", tmp_path / "old", tmp_path / "new").out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["worse", "changed", "better"]
    assert lines[-1] == "3 plans compared: 3 changed (1 worse, 1 better, 1 neither better nor worse)."
    summary = json.loads(cli("diff", "--format", "json", tmp_path / "old", tmp_path / "new").out)["summary"]
    assert (summary["worse"], summary["better"]) == (1, 1)


def test_real_plans(corpus):
    def change(*names):
        return next(iter(explainer.diff(*((corpus / name).read_bytes() for name in names))))

    needle = change("db2-more/needle-recursive-subquery-mended-graph.txt", "db2/needle-recursive-subquery-graph.txt")
    assert "POSTING_PK_IX: the index entries read rose from 131 to 962,000" in needle.regressions[0]
    month = change("db2-more/asof-month-flat.exfmt", "db2-more/asof-month-partitioned.exfmt")
    assert "partitioned by range" in month.causes[0].new


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("DELETE FROM S.A WHERE K = ?", 1),
        ("SELECT V FROM S.B WHERE K = ?", 1),
        ("SELECT MAX(W) FROM S.A WHERE X > ?", 1),
        ("SELECT V, W FROM S.A WHERE K = ? AND X = 1", 0),
        ("SELECT V FROM S.A WHERE X = ?", 0),
    ],
)
def test_an_edit_is_told_from_another_statement(guard, statement, status):
    new = db2.report(db2.table_scan("S.B" if "S.B" in statement else "S.A", "Q1", 100), statement)
    assert guard(db2.report(db2.table_scan("S.A", "Q1", 100), "SELECT V FROM S.A WHERE K = ?"), new)[0] == status


def test_another_index_chosen_on_empty_statistics(guard):
    old, new = (
        db2.by_index("S.A", "Q1", 4e6, ("(Q1.K = 1)", 2.5e-7)),
        db2.by_index("S.A", "Q1", 0, ("(Q1.V = 1)", 0.04), index="V"),
    )
    assert (guard(db2.report(old), db2.report(new))[0], guard(db2.report(new), db2.report(old))[0]) == (1, 0)


def test_most_data_partitions_in_place_of_one(guard):
    old = pair("partition-elimination-lost")[0]
    new = re.sub(r"(data partitions accessed\)\s+)1\b", r"\g<1>700", old)
    assert "data partitions read rose from 1 of 731 to 700" in guard(old, new)[1]


def test_a_count_of_data_partitions_that_is_left_to_run_time_proves_nothing(guard):
    old = pair("partition-elimination-lost")[0]
    new = re.sub(r"(data partitions accessed\)\s+)1\b", r"\g<1>731", old)
    assert "data partitions" in guard(old, new)[1]
    assert "data partitions" not in guard(old, re.sub(r"(are Estimated\)\s+)FALSE", r"\1TRUE", new))[1]


def test_a_change_for_the_better_never_fails(guard):
    assert guard(*pair("hot-small-table-scanned")[::-1], "--fail-on", "note")[0] == 0


def test_a_deleted_file_is_a_note_and_a_renamed_one_is_not(cli, guard, tmp_path):
    (tmp_path / "other.exfmt").write_text(sample("db2-join.exfmt"))
    guard(*[pair("dearer")[0].replace("ORDERS", "SALES")] * 2)
    (tmp_path / "other.exfmt").rename(tmp_path / "moved.exfmt")
    assert "is gone" not in cli("check", "--against", "HEAD", ".").out
    (tmp_path / "moved.exfmt").unlink()
    assert (
        "other.exfmt:1: note[plan-regression] this file"
        in cli("check", "--against", "HEAD", "--format", "concise", ".").out
    )


def test_probes_are_told_as_probes_though_the_table_grew(guard):
    outer, equal = db2.table_scan("S.U", "Q2", 9e5), ("(Q1.K = Q2.K)", 1e-6)
    hashed = db2.join(outer, db2.table_scan("S.T", "Q1", 1e5), equal=equal)
    probed = db2.join(outer, db2.by_index("S.T", "Q1", 1e6, equal), "NLJOIN", equal, cost=1e7)
    assert "S.T: a read of 100,000 rows became 900,000 probes" in guard(db2.report(hashed), db2.report(probed))[1]
