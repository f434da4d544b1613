"""Where a statement's time went."""

import json

import pytest

from tests.support import db2

SCAN = db2.report(db2.table_scan("APP.T", "Q1", 1e6, ("(Q1.K = ?)", 1e-6)), "SELECT V FROM APP.T WHERE K = ?")


@pytest.fixture
def measured(cli, tmp_path):
    """A scan that wants an index, and ran for 1,000 s. Gives the note on its waits."""

    def run(cpu=None, **waits):
        figures = {"NUM_EXECUTIONS": 100, "STMT_EXEC_TIME": 1e6, **{name: 1000 * s for name, s in waits.items()}}
        figures |= {} if cpu is None else {"TOTAL_CPU_TIME": cpu * 1e6}
        (tmp_path / "q.exfmt").write_text(SCAN)
        (tmp_path / "workload.csv").write_text(
            f"FILE,{','.join(figures)}\nq.exfmt,{','.join(f'{value:.0f}' for value in figures.values())}\n"
        )
        run.screen, run.tuned = (" ".join(cli(command, tmp_path).out.split()) for command in ("show", "tune"))
        run.saves = json.loads(cli("tune", "--format", "json", tmp_path).out)["summary"]["saves"]
        findings = json.loads(cli("check", "--format", "json", tmp_path).out)["findings"]
        return next((item for item in findings if item["rule"] == "mostly-waiting"), None)

    return run


@pytest.mark.parametrize(
    ("waits", "awaited", "look_at"),
    [
        ({"LOCK_WAIT_TIME": 800}, "for locks", "MON_LOCKWAITS"),
        ({"LOG_DISK_WAIT_TIME": 500, "LOG_BUFFER_WAIT_TIME": 300}, "for the log", "MON_GET_TRANSACTION_LOG"),
        ({"FED_WAIT_TIME": 800}, "for a remote server", "remote statement"),
        ({"LOCK_WAIT_TIME": 450, "LOG_DISK_WAIT_TIME": 350}, "for locks and for the log", "MON_LOCKWAITS"),
        ({}, "for something that the metrics do not name", "explainer capture"),
    ],
)
def test_waits_that_no_plan_mends_come_first_and_are_no_saving(measured, waits, awaited, look_at):
    note = measured(200, **waits)
    assert note["message"] == f"the statement spends 80% of its 17 minutes waiting {awaited}"
    assert look_at in note["help"]
    assert "1. note[mostly-waiting]" in measured.screen
    assert measured.saves == pytest.approx(0.2, abs=0.01)
    assert "No saving is counted for the 80%" in measured.tuned
    assert look_at in measured.tuned


@pytest.mark.parametrize(
    ("cpu", "waits"),
    [
        (100, {"POOL_READ_TIME": 300, "PREFETCH_WAIT_TIME": 500, "DIRECT_READ_TIME": 100}),
        (100, {"FCM_TQ_RECV_WAIT_TIME": 900}),
        (100, {"TOTAL_ACT_WAIT_TIME": 10}),
        (400, {}),
        (0, {}),
        (None, {}),
        (16_000, {}),
    ],
)
def test_other_time_is_the_plans(measured, cpu, waits):
    assert measured(cpu, **waits) is None
    assert measured.saves > 0.95


def test_the_first_screen_divides_the_time(measured):
    assert measured(500, LOCK_WAIT_TIME=300, POOL_READ_TIME=150, LOG_DISK_WAIT_TIME=1) is None
    assert "Its time is 50% CPU time, 30% lock waits, 15% waits for reads and 5% other waits." in measured.screen
    assert measured.saves == pytest.approx(0.7, abs=0.01)
    measured(400)
    assert "It waits for 60% of its time." in measured.screen


def test_a_coordinator_that_waits_for_a_blocked_partition_does_not_halve_the_lock_waits(measured):
    assert "90% of its" in measured(100, LOCK_WAIT_TIME=900, FCM_TQ_RECV_WAIT_TIME=1000)["message"]
    assert "all its agents together is 50% waits on table queues, 45% lock waits and 5% CPU time" in measured.screen


def test_naming_some_of_the_waits_does_not_hide_the_rest(measured):
    note = measured(100, TOTAL_ACT_WAIT_TIME=900, LOCK_WAIT_TIME=300, POOL_READ_TIME=0)
    assert "90% of its" in note["message"]
    assert "MON_LOCKWAITS" in note["help"]
    assert measured.saves == pytest.approx(0.1, abs=0.01)
