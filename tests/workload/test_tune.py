"""explainer tune."""

import json
import re

import pytest

import explainer
from explainer.cli import workers
from explainer.read import decoding
from tests.support import db2
from tests.support.helpers import ROOT, sample

REMEDIES = ROOT / "tests/faults/remedies"


def slow(table, *predicates, cost=400_000):
    scan = db2.Op("TBSCAN", db2.Object(table, rows=8e7), rows=20, cost=cost, predicates=predicates)
    return db2.report(scan, f"SELECT V FROM {table}").replace("\t0.25", "\t0.0005")


def runs(script):
    return [line for line in script.splitlines() if line and not line.startswith("--")]


def test_actions_are_merged_and_weighed(cli, tmp_path):
    (tmp_path / "one.exfmt").write_text(slow("APP.T", "(Q1.B = 1)", cost=100_000))
    (tmp_path / "two.exfmt").write_text(slow("APP.T", "(Q1.A = 1)", "(Q1.B = 1)", cost=500_000))
    (tmp_path / "whole.exfmt").write_text(db2.report(db2.scan("APP.U", rows=1e6, cost=400_000)))
    result = json.loads(cli("tune", "--format", "json", tmp_path).out)
    (action,) = result["actions"]
    assert action["command"] == "CREATE INDEX APP.T_B_A_IX ON APP.T (B, A) COLLECT SAMPLED DETAILED STATISTICS"
    assert (action["impact"], action["undo"]) == ("online", "DROP INDEX APP.T_B_A_IX")
    assert action["files"] == [str(tmp_path / "two.exfmt"), str(tmp_path / "one.exfmt")]
    assert action["share"] == pytest.approx(0.6, abs=0.01)
    assert [(item["file"], item["share"]) for item in result["unhelped"]] == [
        (str(tmp_path / "whole.exfmt"), pytest.approx(0.4))
    ]


def test_what_one_plan_shows_of_a_table_holds_for_the_others():
    volatile = (REMEDIES / "runstats-on-a-volatile-table.exfmt").read_text()
    silent = volatile.partition("Extended Statistics")[0].replace("VOLATILE", "VISIBLE ")
    assert [len(explainer.tune(texts)) for texts in ([silent], [silent, volatile])] == [1, 0]


def test_the_script_runs_only_what_is_online(cli):
    script = cli("tune", "--format", "sql", "samples/advice").out
    assert "db2 -tvf" in script
    for action in json.loads(cli("tune", "--format", "json", "samples/advice").out)["actions"]:
        text = action["command"].replace("'", "''") if action["command"].startswith("RUNSTATS") else action["command"]
        is_run = action["impact"] == "online" and not action["waits"] and action["dialect"] == "db2"
        assert (text in script, any(text in line for line in runs(script))) == (True, is_run), text


def test_statistics_wait_for_a_reorg(cli):
    reorg, runstats = explainer.tune(sample("advice/needs-reorg.exfmt"))
    assert ("INPLACE" in reorg.command, reorg.waits, runstats.waits) == (True, False, True)
    script = cli("tune", "--format", "sql", "samples/advice/needs-reorg.exfmt").out
    assert (runs(script), "REORG_STATUS" in script) == ([f"{reorg.command};"], True)


def test_the_script_tests_for_a_profile(cli):
    script = "\n".join(runs(cli("tune", "--format", "sql", "samples/advice/stale-statistics.exfmt").out))
    assert script.index("STATISTICS_PROFILE IS NOT NULL") < script.index("USE PROFILE") < script.index("DISTRIBUTION")


def test_names_stay_text(cli, tmp_path):
    (tmp_path / "a\nDROP TABLE X;.exfmt").write_text(slow("APP.T", """(Q1."a';b" = 'x')"""))
    (command,) = runs(cli("tune", "--format", "sql", tmp_path).out)
    assert command.startswith("""CREATE INDEX APP.T_AB_IX ON APP.T ("a';b")""")


@pytest.mark.parametrize("format", ["text", "sql", "json"])
def test_masking(cli, format):
    result = cli("tune", "--anonymize", "--format", format, "samples/db2-slow-join.exfmt", "absent.exfmt")
    assert (result.status, "CREATE INDEX" in result.out) == (2, True)
    assert [word for word in ("ORDERS", "4711", "slow-join", "absent") if word in result.out + result.err] == []


def test_the_list_says_when_recurring_advice_is_cut_short(cli):
    text = "".join(slow(f"APP.T{number}", "(Q1.A = 1)") for number in range(7)) * 2
    assert "And 2 more" in cli("--list", stdin=text).out


@pytest.mark.parametrize("command", ["check", "tune"])
def test_one_large_file_is_spread_over_the_cores(cli, tmp_path, monkeypatch, command):
    whole = sample("db2-slow-join.exfmt")
    (path := tmp_path / "log.exfmt").write_text("the root of it\n" * 900 + whole * 3 + whole[:2500] + "\n" + whole * 3)
    alone = cli(command, "--format", "json", path)
    monkeypatch.setattr(decoding, "_PART_SIZE", 100)
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    assert len(workers.spans_of(str(path), 8)) > 3
    assert cli(command, "--format", "json", path) == alone


@pytest.mark.parametrize("format", ["text", "sql", "json"])
def test_a_command_keeps_its_condition(cli, format):
    assert "Do this only if the source" in " ".join(
        cli("tune", "--format", format, "samples/advice/not-pushed-down.exfmt").out.replace("--", "").split()
    )


def test_the_later_lines_are_a_script_of_their_own(cli):
    script = cli("tune", "--format", "sql", "samples/advice/needs-reorg.exfmt").out
    later = [line.removeprefix("--later ") for line in script.splitlines() if line.startswith("--later ")]
    assert (later[:2], later[-2:]) == (["--#SET TERMINATOR @", "BEGIN"], ["END@", "--#SET TERMINATOR ;"])


def test_column_groups_are_kept_whichever_plan_shows_them():
    grouped = (REMEDIES / "runstats-drops-column-groups.exfmt").read_text()
    plain = re.sub(r"(column groups:\s+)\d+", r"\g<1>0", grouped, flags=re.I)
    assert ["USE PROFILE" in explainer.tune(texts)[0].command for texts in ([plain], [plain, grouped])] == [False, True]


def test_the_order_that_serves_most_wins():
    one = sample("advice/unclustered-fetch.exfmt")
    other = one.replace("ORDERS_IX", "ORDERS_I2")
    (reorg,) = [action for action in explainer.tune([one, other, other]) if "REORG" in action.command]
    assert "ORDERS_I2" in reorg.command


@pytest.mark.parametrize("schema", ["SYSIBM", "SESSION"])
def test_no_in_place_reorg_of_a_table_that_takes_none(schema):
    text = sample("advice/needs-reorg.exfmt").replace("SHOP    ", schema.ljust(8)).replace("SHOP", schema)
    assert [action for action in explainer.tune(text) if "INPLACE" in action.command] == []


def test_a_script_says_what_it_lacks(cli):
    script = cli("tune", "--format", "sql", "--anonymize", "missing.exfmt", "samples/advice/spill.exfmt").out
    assert [text in script for text in ("1 input could not be read", "stand-ins", "No line of this")] == [True] * 3


def test_many_equal_plans_that_nothing_helps_are_named(cli):
    assert "100% of the workload" in cli("tune", stdin=sample("advice/cartesian-join.exfmt") * 40).out


def test_each_index_of_a_join_cites_its_own_read(cli):
    text = " ".join(cli("tune", "samples/workload").out.split())
    reason = text.partition("SHOP.CUSTOMER (EMAIL)")[2].partition("It would save")[0]
    assert "200,000 rows of SHOP.CUSTOMER, and would read about 1 with this index." in reason
    assert "The statement also needs an index on" in reason
