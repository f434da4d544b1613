"""diff of two folders with metrics."""

import json

import pytest

from tests.support import db2

HEADER = "FILE,EXECUTABLE_ID,NUM_EXECUTIONS,STMT_EXEC_TIME,LOCK_WAIT_TIME\n"


@pytest.fixture
def compared(cli, tmp_path):
    """Each side is rows of a file's stem, an executable id, runs and milliseconds. q1-2 is a second section of q1."""

    def run(old, new, *options):
        for side, rows in (("old", old), ("new", new)):
            (tmp_path / side).mkdir(exist_ok=True)
            for stem, *_ in rows:
                table = f"APP.{stem.partition('-')[0].upper()}_SECRET"
                (tmp_path / side / f"{stem}.exfmt").write_text(db2.report(db2.scan(table), f"SELECT V FROM {table}"))
            lines = (",".join(map(str, [f"{stem}.exfmt", *rest, ""][:5])) for stem, *rest in rows)
            (tmp_path / side / "workload.csv").write_text(HEADER + "\n".join(lines))
        result = cli("diff", *options, tmp_path / "old", tmp_path / "new")
        run.status, run.err, run.text = result.status, result.err, " ".join(result.out.split())
        return json.loads(cli("diff", "--format", "json", *options, tmp_path / "old", tmp_path / "new").out)

    return run


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (("A", 1000, 10_000), ("B", 500, 6100), "slower"),
        (("A", 1000, 10_000), ("B", 500, 5900), "same"),
        (("A", 1000, 10_000), ("B", 5000, 41_000), "faster"),
        (("A", 1000, 10_000), ("B", 4, 4000), "too_few_runs"),
        (("A", 4, 4000), ("B", 1000, 10_000), "too_few_runs"),
        (("A", 5, 5000), ("B", 5, 10_000), "slower"),
        (("A", 5, 5000), ("B", 5, 9000), "too_few_runs"),
        (("A", 50, 1), ("B", 50, 9), "too_few_runs"),
        (("A", 1000, 10_000), ("A", 1100, 18_000), "slower"),
        (("A", 1000, 10_000), ("A", 1100, 10_100), "faster"),
        (("A", 1000, 10_000), ("A", 1002, 19_000), "too_few_runs"),
        (("A", 1000, 10_000), ("A", 1000, 10_000), "not_run_since"),
        (("A", 1000, 10_000), ("A", 500, 5000), "same"),
        (("", 1000, 10_000), ("", 1100, 11_500), "same"),
        (("", 1000, 10_000), ("", 1000, 10_000), "not_run_since"),
    ],
)
def test_a_statements_verdict(compared, old, new, verdict):
    (plan,) = compared([("q1", *old)], [("q1", *new)])["plans"]
    assert (plan["time"]["verdict"], plan["verdict"], compared.status) == (verdict, "same", 0)


def test_the_counters_of_a_cached_section_are_subtracted(compared):
    (plan,) = compared([("q1", "A", 1000, 10_000)], [("q1", "A", 1100, 18_000)])["plans"]
    assert plan["time"]["new"] == {"executions": 100, "seconds": 8, "seconds_per_run": 0.08}
    assert plan["time"]["subtracted"]
    assert "slower 10 ms 80 ms +700% 1000 -> 100 q1, same plan" in compared.text


def test_a_statements_sections_are_timed_together(compared):
    result = compared([("q1", "A", 1000, 10_000)], [("q1", "A", 1000, 10_000), ("q1-2", "B", 200, 200)])
    assert [plan["time"]["new"]["seconds_per_run"] for plan in result["plans"]] == [0.001, 0.001]
    assert result["time"] == {"verdict": "faster", "statements": 1, "old_seconds": 10, "new_seconds": 1}


def test_the_workload_is_timed_at_the_old_mix(compared):
    old = [("q1", "A", 1000, 100_000), ("q2", "B", 100, 100_000)]
    result = compared(old, [("q1", "C", 100_000, 5_000_000), ("q2", "D", 100, 200_000)])
    assert result["time"] == {"verdict": "slower", "statements": 2, "old_seconds": 200, "new_seconds": 250}
    assert compared.text.startswith("By measured run time, the workload got slower.")
    assert compared.text.index(" q2, ") < compared.text.index(" q1, ")
    assert compared.text.endswith("By run time: 1 slower, 1 faster.")


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        ([("q1", "C", 1000, 110_000), ("q2", "D", 1000, 1000)], "same"),
        ([("q1", "C", 1000, 100_000), ("q2", "D", 1000, 3000)], "same"),
        ([("q1", "C", 1, 9000), ("q2", "D", 1000, 1000)], "too_few_runs"),
        ([("q1", "C", 1, 9000), ("q2", "D", 1000, 100)], "too_few_runs"),
        ([("q1", "C", 1000, 50_000), ("q2", "D", 1000, 3000)], "faster"),
    ],
)
def test_the_workloads_verdict_takes_a_large_change_over_enough_runs(compared, new, verdict):
    assert compared([("q1", "A", 1000, 100_000), ("q2", "B", 1000, 1000)], new)["time"]["verdict"] == verdict


def test_a_statement_that_left_the_top_is_not_gone(compared):
    result = compared([("q1", "A", 10, 1000), ("q2", "B", 10, 3000)], [("q1", "C", 10, 1000), ("q3", "D", 10, 50)])
    assert sorted(plan["time"]["verdict"] for plan in result["plans"]) == ["only_after", "only_before", "same"]
    assert "1 statement, with 75% of the earlier run time" in compared.text
    assert compared.text.endswith("1 plan compared: 0 changed; 1 newly captured, 1 no longer captured.")
    assert "gone" not in compared.text


def test_a_plan_that_an_earlier_capture_left_has_no_time(compared):
    rows = [("q1", "A", 10, 1000), ("q2", "B", 10, 3000)]
    compared(rows, rows)
    assert [plan["time"]["verdict"] for plan in compared(rows, rows[:1])["plans"]] == ["not_run_since", "only_before"]


def test_a_statement_that_now_waits_says_so(compared):
    compared([("q1", "A", 100, 1000, 0)], [("q1", "A", 200, 11_000, 9000)])
    assert "Its time is 90% lock waits" in compared.text


def test_without_times_on_one_side_only_the_plans_are_compared(compared):
    result = compared([("q1", "A", 10, 0), ("q2", "A", 10, 0)], [("q1", "B", 10, 1000)])
    assert (result["time"], compared.text.endswith("0 changed; 1 gone.")) == (None, True)


def test_unreadable_metrics_leave_the_exit_status_alone(compared, cli, tmp_path):
    compared([("q1", "A", 10, 1000)], [("q1", "B", "many", 1000)])
    result = cli("diff", tmp_path / "old", tmp_path / "new")
    assert result.status == 0
    assert "workload.csv:2: note: times are not compared: NUM_EXECUTIONS is not a count" in result.err


def test_masking_keeps_the_times(compared):
    result = compared([("q1", "A", 10, 1000), ("q2", "B", 10, 50)], [("q1", "B", 10, 9000)], "--anonymize")
    assert result["time"]["new_seconds"] == 9
    assert "SECRET" not in compared.text + json.dumps(result)


def dynamic(number):
    return f"0100000000000000{number:02X}0A00000000000000000000020020260302094512118274"


def test_captures_in_the_wrong_order_are_not_timed(compared):
    result = compared([("q1", dynamic(1), 1100, 18_000)], [("q1", dynamic(1), 1000, 10_000)])
    assert (result["time"], compared.status) == (None, 0)
    assert "give the earlier capture first" in compared.err


def test_figures_of_intervals_are_not_subtracted(compared):
    old = [("q1", dynamic(1), 1000, 10_000), ("q2", dynamic(2), 1000, 10_000)]
    result = compared(old, [("q1", dynamic(1), 900, 9000), ("q2", dynamic(2), 1100, 11_900)])
    assert [plan["time"]["verdict"] for plan in result["plans"]] == ["same", "same"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("A", 100, 5000), ("B", 100, "-")),
        (("A", 100, 5000), ("B", 100, 0)),
        (("A", 100, 5000), ("A", 200, 5000)),
        (("A", 100, 5000), ("B", "-", 5000)),
        (("A", 100, "-"), ("B", 100, 5000)),
        (("A", 100, 0), ("A", 200, 5000)),
        (("A", 0, 0), ("A", 100, 5000)),
    ],
)
def test_a_missing_time_is_no_verdict_and_no_move_out_of_the_top(compared, cli, tmp_path, old, new):
    result = compared([("q1", *old), ("q2", "C", 100, 9000)], [("q1", *new), ("q2", "D", 100, 9000)])
    assert result["time"] == {"verdict": "same", "statements": 1, "old_seconds": 9, "new_seconds": 9}
    assert "not timed" in compared.text
    assert "the top" not in compared.text
    assert ">not timed<" in cli("diff", "--format", "html", tmp_path / "old", tmp_path / "new").out


@pytest.mark.parametrize(
    ("left", "milliseconds", "joined", "verdict"),
    [
        (1, 5000, 900_000, None),
        (900_000, 20_000, 1, None),
        (900_000, 10_000, 1, None),
        (900_000, 5000, 1, "faster"),
        (1, 20_000, 900_000, "slower"),
    ],
)
def test_a_small_part_does_not_speak_for_the_workload(compared, left, milliseconds, joined, verdict):
    old = [("q1", "A", 1000, 10_000), ("q2", "B", 1000, left)]
    assert compared(old, [("q1", "C", 1000, milliseconds), ("q3", "D", 1000, joined)])["time"]["verdict"] == verdict
    assert ("no verdict on the workload" in compared.text) == (verdict is None)


def test_the_eviction_of_a_slow_section_makes_nothing_faster(compared):
    result = compared([("q1", "A", 1000, 1000), ("q1-2", "B", 1000, 100_000)], [("q1", "A", 2000, 2000)])
    assert result["time"]["verdict"] == "same"


def test_counters_that_cannot_be_subtracted_are_told(compared):
    compared([("q1", "", 1000, 10_000)], [("q1", "", 1100, 11_500)])
    assert "may include the runs of the first" in compared.text


def test_a_long_list_of_statements_that_left_the_top_is_cut(compared):
    compared([(f"q{n}", f"A{n}", 10, 1000) for n in range(14)], [("q0", "B", 10, 1000)])
    assert "no longer captured: 3 more" in compared.text


def test_a_statement_is_not_timed_against_another_databases(cli, tmp_path):
    for folder, stems in {"old/A": "1", "old/B": "12", "new/A": "12", "new/B": "1"}.items():
        (tmp_path / folder).mkdir(parents=True)
        for stem in stems:
            report = db2.report(db2.scan(f"APP.T{stem}"), f"SELECT V FROM APP.T{stem}")
            (tmp_path / folder / f"q{stem}.exfmt").write_text(report)
        rows = [f"q{stem}.exfmt,{folder}{stem},100,{9000 if 'A' in folder else 1000}," for stem in stems]
        (tmp_path / folder / "workload.csv").write_text(HEADER + "\n".join(rows))
    result = json.loads(cli("diff", "--format", "json", tmp_path / "old", tmp_path / "new").out)
    assert result["time"] == {"verdict": "same", "statements": 2, "old_seconds": 10, "new_seconds": 10}


def test_one_counter_that_fell_shows_that_all_began_again(compared):
    (plan,) = compared([("q1", "A", 100, 10_000, 5000)], [("q1", "A", 150, 10_100, 0)])["plans"]
    assert (plan["time"]["subtracted"], plan["time"]["new"]["executions"]) == (False, 150)


def test_rounded_means_are_not_subtracted(compared, cli, tmp_path):
    compared([("q1", "A", 100_000, 10)], [("q1", "A", 100_100, 11)])
    for table in tmp_path.glob("*/workload.csv"):
        table.write_text(table.read_text().replace("STMT_EXEC_TIME", "AVG_STMT_EXEC_TIME"))
    assert "about the same 10 ms 11 ms" in " ".join(cli("diff", tmp_path / "old", tmp_path / "new").out.split())


def test_a_cost_ratio_that_counts_the_row_limit_is_labelled(cli):
    out = cli("diff", "samples/workload", "samples/workload-after").out
    assert "cost 12,069x lower" in out
    assert "(1,724x lower). Rows: 10, as before. Cost up to the row limit: 12,069x lower." in " ".join(out.split())
    assert out.count("up to the row limit") == 1
