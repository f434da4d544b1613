"""What advice makes of the catalog beside the plans."""

import json

import pytest

from explainer.read.ddl import read_ddl
from tests.support import db2
from tests.support.helpers import ROOT, sample

STATEMENT = "SELECT * FROM S.T WHERE A = 1 AND B = 2"
TABLE = 'CREATE TABLE "S       "."T" ("A" INT, "B" INT, "SECRET" CLOB(1M)) IN "TS" ORGANIZE BY ROW;\n'


def plan():
    return db2.report(db2.table_scan("S.T", "Q1", 1e6, ("(Q1.A = 1)", 0.002), ("(Q1.B = 2)", 0.01)), STATEMENT)


@pytest.fixture
def run(cli, tmp_path):
    def run(*arguments, ddl, text=None):
        (tmp_path / "q.exfmt").write_text(text or plan())
        (tmp_path / "catalog.ddl").write_text(ddl)
        return cli(*arguments, tmp_path)

    return run


@pytest.mark.parametrize(
    ("ddl", "keys", "said"),
    [
        ("", "(A, B)", ""),
        ('CREATE INDEX "S"."I" ON "S"."T" ("B" ASC, "A" DESC) INCLUDE NULL KEYS;', None, "S.I has these columns"),
        ('ALTER TABLE "S"."T" ADD CONSTRAINT "K" PRIMARY KEY ("A", "B") ENFORCED;', None, "a key of S.T has"),
        ('ALTER TABLE "S"."T" ADD UNIQUE ("A", "B") NOT ENFORCED;', "(A, B)", ""),
        ('CREATE INDEX "S"."I" ON "S"."T" ("B" ASC);', "(B, A)", "it is a wider version of S.I"),
        ('CREATE UNIQUE INDEX "S"."I" ON "S"."T" ("B" ASC) INCLUDE ("A");', "(A, B)", ""),
        ('CREATE INDEX "S"."I" ON "S"."U" ("A" ASC, "B" ASC);', "(A, B)", ""),
        ('CREATE INDEX "Z"."I" ON "Z"."T" ("A" ASC, "B" ASC);', "(A, B)", ""),
        ("CREATE VIEW V AS SELECT 'x;CREATE INDEX I ON S.T (A, B)' FROM T;", "(A, B)", ""),
        (
            "CREATE PROCEDURE P() BEGIN IF A THEN SET B = (CASE A WHEN 1 THEN 2 END); END IF;\n"
            "SET SCHEMA = CURRENT USER; CREATE INDEX S.I ON S.T (A, B); END;",
            "(A, B)",
            "",
        ),
        ("CREATE TRIGGER G BEGIN CASE A WHEN 1 THEN X; END CASE; END;CREATE INDEX S.I ON S.T (A, B);", None, "S.I has"),
        ("CREATE INDEX S.I ON S.T (A RANDOM, B);", None, "RANDOM order"),
        ("CREATE INDEX S.I ON S.T (A RANDOM);", "(A, B)", ""),
        ('CREATE TABLE S.T (A INT, B INT) ORGANIZE BY ROW USING ((A, B), ("C"));', None, "a dimension of S.T has"),
        ("CREATE TABLE S.T (A VARCHAR(32000 OCTETS), B INT);", None, "too long for a key"),
        ("CREATE TABLE S.T (A VARCHAR(320 OCTETS), B INT);", "(A, B)", ""),
        ('SET CURRENT SCHEMA = "S   "@\ncreate index i on t (a, b)@\n', None, "S.I has these columns"),
    ],
)
def test_advice_knows_the_indexes(run, ddl, keys, said):
    (finding,) = json.loads(run("check", "--format", "json", ddl=TABLE + ddl).out)["findings"]
    assert [command.partition(" ON S.T ")[2][:6] for command in finding["commands"]] == [keys] * bool(keys)
    assert said in finding["help"]


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (TABLE.replace("BY ROW", 'BY ROW USING ( ( "A" ) )'), "clustered_by_blocks"),
        (TABLE + 'ALTER TABLE "S"."T" VOLATILE CARDINALITY;', "volatile"),
        (TABLE + 'ALTER TABLE "S"."T" APPEND ON;', "appends"),
    ],
)
def test_a_tables_kind(text, fact):
    assert [getattr(read_ddl(ddl.encode(), None)[0], fact) for ddl in (TABLE, text)] == [False, True]


def test_real_catalogs(corpus):
    entries = read_ddl((corpus / "db2look/sample-database.ddl").read_bytes(), None)
    assert sum(entry.lists_indexes for entry in entries) == 58
    assert sum(entry.index_facts is not None for entry in entries) == 35
    assert [str(entry.object) for entry in entries if entry.clustered_by_blocks] == ["CRAIG.EMPMDC"]


@pytest.mark.parametrize("command", ["tune", "check"])
def test_a_new_index_takes_no_name_of_another_tables(run, command):
    advised = run(command, ddl=TABLE + "CREATE INDEX S.T_A_B_IX ON S.ARCHIVE (A, B);").out
    assert "CREATE INDEX S.T_A_B_IX2 ON S.T " in advised


def test_an_index_that_has_changed_since_the_plan_is_not_given_up(run):
    ddl = sample("workload/catalog.ddl")
    text = sample("workload/q2654507319.exfmt")
    assert "a wider version of" in run("tune", text=text, ddl=ddl).out
    wider = ddl.replace('("STORE_ID" ASC)', '("STORE_ID" ASC, "PLACED" DESC)')
    advice = run("tune", text=text, ddl=wider).out
    assert ("CREATE INDEX" in advice, "a wider version of" in advice) == (True, False)
    assert "PLACED" not in run("--anonymize", "--format", "json", text=text, ddl=wider).out


@pytest.mark.parametrize(("option", "is_advised"), [("ALLOW", False), ("DISALLOW", True)])
def test_an_index_that_cannot_be_read_backwards(run, option, is_advised):
    ddl = f"{TABLE}CREATE INDEX SHOP.I ON SHOP.ORDERS (CUST_ID, PLACED) {option} REVERSE SCANS;"
    assert (
        "(CUST_ID, PLACED DESC)" in run("tune", text=sample("workload/q3651447830.exfmt"), ddl=ddl).out
    ) == is_advised


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_a_catalog_with_any_line_ends(end):
    text = sample("workload/catalog.ddl").replace(";", "@")
    assert read_ddl(text.replace("\n", end).encode(), None) == read_ddl(text.encode(), None)


def test_db2look_without_its_last_lines_is_read_with_a_note(cli, tmp_path):
    case = ROOT / "tests/faults/catalog/case-end-for-read-only"
    whole = "-- Created using DB2LOOK\nCONNECT TO D;\n" + (case / "catalog.ddl").read_text().partition("COMMIT WORK")[0]
    (tmp_path / "cut.ddl").write_text(whole)
    result = cli("check", "--catalog", tmp_path / "cut.ddl", case / "q.exfmt")
    assert (result.status, "already" in result.out, "indexes may be missing" in result.err) == (0, True, True)
