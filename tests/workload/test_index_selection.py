"""What an index saves, against its size and its upkeep."""

import json
import random

import pytest

import explainer
from tests.support.db2 import Object, Op, join, report, table_scan

MEGABYTE = 1 << 20


def find(table, column, size=1e7):
    scan = table_scan(f"S.{table}", "Q1", size, (f"(Q1.{column} = ?)", 1 / size))
    return report(scan, f"SELECT * FROM S.{table} WHERE {column} = ?")


def write(operator, statement):
    return report(Op(operator, table_scan("SYSIBM.GENROW", "Q2", 1), Object("S.T"), cost=70), statement)


@pytest.fixture
def tuned(cli, tmp_path):
    def run(plans, *options):
        """Each plan comes with its executions and its seconds."""
        for name, (text, *_) in plans.items():
            (tmp_path / f"{name}.exfmt").write_text(text)
        rows = (f"{name}.exfmt,{runs},{seconds * 1000}\n" for name, (_, runs, seconds) in plans.items())
        (tmp_path / "workload.csv").write_text("FILE,NUM_EXECUTIONS,STMT_EXEC_TIME\n" + "".join(rows))
        run.text = " ".join(cli("tune", *options, tmp_path).out.split())
        return json.loads(cli("tune", "--format", "json", *options, tmp_path).out)

    return run


def keys(result):
    return sorted(action["command"].split(" ON S.")[1].split(" COLLECT")[0] for action in result["actions"])


def test_the_savings_add_up_to_the_headline(tuned):
    customers = table_scan("S.C", "Q2", 5e6, ("(Q2.EMAIL = ?)", 2e-7))
    both = report(join(table_scan("S.O", "Q1", 4e7), customers, equal=("(Q1.C_ID = Q2.ID)", 2e-7), rows=8))
    result = tuned(
        {"a": (both, 100, 600), "b": (find("T", "A"), 100, 100), "c": (report(table_scan("S.U", "Q1", 1e7)), 9, 300)}
    )
    assert [round(action["saves"], 2) for action in result["actions"]] == [0.3, 0.3, 0.1]
    assert [round(action["share"], 2) for action in result["actions"]] == [0.6, 0.6, 0.1]
    assert "3 actions would save about 70% of it" in tuned.text
    assert "for these plans, which make up 30% of the workload" in tuned.text
    assert "The input shows no writes" in tuned.text


def test_an_index_has_a_row_id_for_each_row_and_each_key_once():
    unique, repeated = (
        explainer.tune(report(table_scan("S.T", "Q1", 1e7, ("(Q1.A = ?)", factor))))[0].bytes for factor in (1e-7, 1e-3)
    )
    assert (unique, repeated) == (pytest.approx(1e7 * (7 + 8 + 9)), pytest.approx(1e7 * 7 + 1000 * 17))


@pytest.mark.parametrize(
    ("operator", "statement", "is_slowed"),
    [
        ("INSERT", "INSERT INTO S.T VALUES (?)", True),
        ("DELETE", "DELETE FROM S.T WHERE K = ?", True),
        ("UPDATE", "UPDATE S.T SET V = 1, A = COALESCE(?, 2) WHERE K = ?", True),
        ("UPDATE", "UPDATE S.T SET V = CASE WHEN K = 1 THEN 1 END, A = 2", True),
        ("UPDATE", "UPDATE S.T SET ROW = (?, ?, ?)", True),
        ("UPDATE", "UPDATE S.T X SET (V, X.A) = (1, 2)", True),
        ("UPDATE", "UPDATE S.T SET V = A WHERE A = ?", False),
    ],
)
def test_upkeep_counts_the_writes_that_change_the_index(tuned, operator, statement, is_slowed):
    result = tuned({"find": (find("T", "A"), 100, 100), "change": (write(operator, statement), 1e6, 10_000)})
    assert keys(result) == ([] if is_slowed else ["T (A)"])
    assert [item["reason"] for item in result["left_out"]] == (["slows_writes"] if is_slowed else [])
    assert (f"1M {operator.lower()}s (change)" in tuned.text) == is_slowed


def test_upkeep_is_taken_off_the_saving(tuned):
    result = tuned({"find": (find("T", "A"), 100, 800), "add": (write("INSERT", "INSERT INTO S.T VALUES (?)"), 9, 200)})
    assert result["actions"][0]["saves"] == pytest.approx(0.8 - 0.2 * 0.9 / 2, abs=0.01)


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ("1GB", ["BIG (A)", "T (A)", "U (A)"]),
        ("470MB", ["BIG (A)"]),
        ("490 mb", ["BIG (A)", "T (A)"]),
        ("30M", ["T (A)"]),
        ("0", []),
    ],
)
def test_a_budget_keeps_what_saves_most(tuned, budget, expected):
    plans = {
        "big": (find("BIG", "A", 2e7), 100, 900),
        "t": (find("T", "A", 1e6), 100, 70),
        "u": (find("U", "A", 1e6), 100, 30),
    }
    result = tuned(plans, "--budget", budget)
    assert keys(result) == expected
    assert [item["reason"] for item in result["left_out"]] == ["over_budget"] * (3 - len(expected))
    assert result["summary"]["saves"] + sum(item["saves"] for item in result["left_out"]) == pytest.approx(1, abs=0.01)


def test_a_budget_cuts_an_index_back_before_it_gives_it_up(tuned):
    scan = table_scan("S.T", "Q1", 1e7, ("(Q1.A = ?)", 1e-3), ("(Q1.B < ?)", 1e-3))
    plans = {"a": (report(scan).replace("?", "5"), 100, 100)}
    assert [keys(tuned(plans, "--budget", size)) for size in ("1GB", "100MB")] == [["T (A, B)"], ["T (A)"]]


def equalities(table, columns, size, factor):
    return report(table_scan(f"S.{table}", "Q1", size, *((f"(Q1.{column} = 5)", factor) for column in columns)))


def test_room_in_the_budget_goes_to_the_prefix_of_an_index_that_was_cut(tuned):
    plans = {"t": (equalities("T", "A", 1e7, 1e-3), 100, 300), "u": (equalities("U", "AB", 3e6, 1e-4), 100, 100)}
    assert keys(tuned(plans, "--budget", "30MB")) == ["U (A)"]


def test_under_a_budget_statements_share_the_column_that_their_indexes_start_with(tuned):
    plans = {columns: (equalities("U", columns, 3e6, 1e-3), 100, 100) for columns in ("AB", "AC")}
    result = tuned(plans, "--budget", "30MB")
    assert (keys(result), result["summary"]["saves"]) == (["U (A)"], pytest.approx(1, abs=0.02))


@pytest.mark.parametrize("size", ["20", "-1GB", "GB", "1e400GB"])
def test_a_budget_needs_a_number_and_a_unit(cli, size):
    result = cli("tune", f"--budget={size}", "samples/workload")
    assert (result.status, "such as 500MB" in result.err) == (2, True)


@pytest.mark.parametrize("format", ["text", "sql", "json"])
def test_the_order_of_the_files_does_not_matter(cli, tmp_path, format):
    chance, files = random.Random(1), []
    for number in range(12):
        predicates = [(f"(Q1.{column} = 1)", 0.001) for column in chance.sample("ABCD", 2)]
        (path := tmp_path / f"{number}.exfmt").write_text(report(table_scan("S.T", "Q1", 1e7, *predicates)))
        files.append(path)
    assert len({cli("tune", "--format", format, *chance.sample(files, 12)).out for _ in range(4)}) == 1


def test_every_costly_plan_is_named(tuned):
    tuned({f"whole{number:02}": (report(table_scan("S.U", "Q1", 1e7)), 9, 300 + number) for number in range(20)})
    assert all(f"whole{number:02}, 5%" in tuned.text for number in range(20))


def test_copies_of_a_plan_share_its_metrics(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.exfmt").write_text(find("T", "A"))
    (tmp_path / "workload.csv").write_text("STMT_TEXT,STMT_EXEC_TIME\nSELECT * FROM S.T WHERE A = ?,60000\n")
    assert "2 plans, 60 s of run time" in cli("tune", tmp_path).out
