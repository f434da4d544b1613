"""Plans of several databases, and plans that an earlier capture left."""

import json
import shutil

import pytest

import explainer
from explainer.workload.databases import Database, identify
from tests.support.helpers import ROOT

FAULTS = ROOT / "tests/faults/capture"
PLAN = (FAULTS / "two-databases/prod/a.exfmt").read_text()
BARE, INDEXED = ((FAULTS / f"two-databases/{name}/catalog.ddl").read_text() for name in ("prod", "test"))


def folder(path, database, catalog=None):
    path.mkdir()
    (path / "a.exfmt").write_text(PLAN.replace("PROD", database))
    if catalog:
        (path / "catalog.ddl").write_text(catalog)


def actions(cli, *arguments):
    return json.loads(cli("tune", "--format", "json", *arguments).out)["actions"]


def test_each_database_gets_its_own_command_and_the_script_runs_those_of_one(cli, tmp_path):
    folder(tmp_path / "one", "PROD")
    folder(tmp_path / "two", "TEST")
    assert [(action["database"], len(action["files"])) for action in actions(cli, tmp_path)] == [
        ("PROD", 1),
        ("TEST", 1),
    ]
    script = cli("tune", "--format", "sql", tmp_path).out
    assert [line[:9] for line in script.splitlines() if "CREATE INDEX" in line] == ["CREATE IN", "-- CREATE"]
    assert "connect to PROD" in script
    assert "Not run, since these are for TEST" in script


def test_two_databases_of_one_name_are_told_apart_by_their_catalogs(cli, tmp_path):
    folder(tmp_path / "one", "SHOP", BARE)
    folder(tmp_path / "two", "SHOP", INDEXED)
    assert [action["database"] for action in actions(cli, tmp_path)] == [f"SHOP ({tmp_path / 'one/catalog.ddl'})"]


@pytest.mark.parametrize("other", [BARE, "CREATE TABLE HR.STAFF (ID INTEGER);", None])
def test_catalogs_that_agree_are_of_one_database(cli, tmp_path, other):
    folder(tmp_path / "one", "SHOP", BARE)
    folder(tmp_path / "two", "SHOP", other)
    assert [(action["database"], len(action["files"])) for action in actions(cli, tmp_path)] == [("SHOP", 2)]


def test_a_plan_without_a_name_joins_a_database_only_if_there_is_just_one():
    unnamed, prod, test = (Database("db2", name) for name in ("", "PROD", "TEST"))
    assert identify([unnamed, prod]) == [prod, prod]
    assert identify([unnamed, prod, test]) == [unnamed, prod, test]


@pytest.mark.parametrize(
    "command", [["tune"], ["tune", "--format=sql"], ["show", "--format=html"], ["show", "--format=report"]]
)
def test_anonymize_hides_the_databases_and_their_catalogs(cli, tmp_path, command):
    folder(tmp_path / "secret1", "ACME", BARE)
    folder(tmp_path / "secret2", "ACME", INDEXED)
    result = cli(*command, "--anonymize", tmp_path)
    assert result.status == 0
    assert [word for word in ("ACME", "secret") if word in result.out + result.err] == []


def test_a_report_that_is_written_again_keeps_its_database():
    assert explainer.parse(explainer.render(PLAN, "report"))[0].database == "PROD"


def test_an_index_made_since_a_plan_was_captured_is_not_called_unused(cli, tmp_path):
    shutil.copytree(FAULTS / "plans-left-over", tmp_path, dirs_exist_ok=True)
    with (tmp_path / "catalog.ddl").open("w") as catalog:
        catalog.write(INDEXED.replace('"CUST_ID" ASC', "CUST_ID, PLACED"))
    tuned = json.loads(cli("tune", "--format", "json", tmp_path).out)
    assert (len(tuned["left_over"]), tuned["actions"]) == (4, [])
    assert "ORDERS_CUST" not in json.dumps(tuned)
    (note,) = json.loads(cli("check", "--format", "json", tmp_path / "q3651447830.exfmt").out)["findings"]
    assert note["help"].startswith("this plan is left from an earlier capture")
    assert note["commands"] == []


def test_plans_of_an_unnamed_database_do_not_take_the_script_from_a_named_one(cli, tmp_path):
    folder(tmp_path / "one", "PROD")
    folder(tmp_path / "two", "TEST")
    unnamed = "".join(line for line in PLAN.splitlines(keepends=True) if "FORMATTED ON DB" not in line)
    for name in ("b", "c"):
        (tmp_path / f"{name}.exfmt").write_text(unnamed)
    script = cli("tune", "--format", "sql", tmp_path).out
    assert "Only the commands for PROD are run" in script
    assert "Not run, since these are for an unnamed database" in script


@pytest.fixture
def untimed(tmp_path):
    """A capture whose metrics are all zero, and a plan of the one before."""
    for name in ("q1111", "q2222"):
        (tmp_path / f"{name}.exfmt").write_text(PLAN)
    (tmp_path / "workload.csv").write_text("FILE,NUM_EXECUTIONS,STMT_EXEC_TIME\nq1111.exfmt,0,0\n")
    return tmp_path


def test_a_left_over_plan_has_no_share_of_the_estimated_cost(cli, untimed):
    (alone,), (together,) = actions(cli, untimed / "q1111.exfmt"), actions(cli, untimed)
    assert together["share"] == alone["share"] > 0.5


def test_left_over_plans_alone_are_not_said_to_need_no_command(cli, untimed):
    assert cli("tune", untimed / "q2222.exfmt").out.startswith("1 plan, all left from an earlier capture. No advice")


def test_other_metrics_do_not_bring_left_over_plans_back(cli, tmp_path):
    (tmp_path / "top.csv").write_text("FILE,NUM_EXECUTIONS,STMT_EXEC_TIME\nq3651447830.exfmt,1000,900000\n")
    assert actions(cli, "--metrics", tmp_path / "top.csv", FAULTS / "plans-left-over") == []
