"""The catalog and the metrics beside the plans."""

import json

import pytest

from explainer.read.ddl import read_ddl
from tests.support import db2
from tests.support.helpers import sample

STATEMENT = "SELECT * FROM S.T WHERE A = 1 AND B = 2"
TABLE = 'CREATE TABLE "S       "."T" ("A" INT, "B" INT, "SECRET" CLOB(1M)) IN "TS" ORGANIZE BY ROW;\n'
ID = "0100000000000000230A00000000000000000000020020250224195408219146"


def plan(size=1e6):
    text = db2.report(db2.table_scan("S.T", "Q1", size, ("(Q1.A = 1)", 0.002), ("(Q1.B = 2)", 0.01)), STATEMENT)
    return text.replace(
        "\n\t\tInput Streams:",
        f"\t\tArguments:\n\t\t---------\n\t\tEXECUTID: (ID)\n\t\t\t{ID}\n\n\t\tInput Streams:",
        1,
    )


@pytest.fixture
def run(cli, tmp_path):
    def run(*arguments, text=None, **files):
        (tmp_path / "q.exfmt").write_text(text or plan())
        for name, content in files.items():
            (tmp_path / {"ddl": "catalog.ddl", "csv": "workload.csv"}[name]).write_text(content)
        return cli(*arguments, tmp_path)

    return run


@pytest.mark.parametrize(
    ("ddl", "keys", "said"),
    [
        ("", "(A, B)", ""),
        ('CREATE INDEX "S"."I" ON "S"."T" ("B" ASC, "A" DESC) INCLUDE NULL KEYS;', None, "S.I has these columns"),
        ('ALTER TABLE "S"."T" ADD CONSTRAINT "K" PRIMARY KEY ("A", "B") ENFORCED;', None, "a key of S.T has"),
        ('ALTER TABLE "S"."T" ADD UNIQUE ("A", "B") NOT ENFORCED;', "(A, B)", ""),
        ('CREATE INDEX "S"."I" ON "S"."T" ("B" ASC);', "(B, A)", "it widens S.I"),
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
    assert sum(entry.lists_indexes for entry in entries) == 57
    assert sum(entry.index_facts is not None for entry in entries) == 35
    assert [str(entry.object) for entry in entries if entry.clustered_by_blocks] == ["CRAIG.EMPMDC"]


@pytest.mark.parametrize(
    "csv",
    [
        "FILE,NUM_EXECUTIONS,COORD_STMT_EXEC_TIME,STMT_EXEC_TIME\nq.exfmt,4,2500,2500\nq.exfmt,0,0,2400\n",
        "FILE,NUM_EXECUTIONS,COORD_STMT_EXEC_TIME,STMT_EXEC_TIME\nq.exfmt,4,0,2500\n",
        "FILE,NUM_EXECUTIONS,STMT_EXEC_TIME\nq.exfmt,4,2500\n",
        f"member;stmt_exec_time;executable_id;num_executions\n0;1.500;x'{ID.lower()}';1\n1;1.000;{ID};3\n",
        f'"STMT_TEXT","NUM_EXECUTIONS","COORD_STMT_EXEC_TIME"\n'
        f'"{STATEMENT.lower().replace(" ", chr(10))}",+4.0E+000,"2,500"\n',
    ],
)
def test_a_row_finds_its_plan(run, csv):
    result = run("--format", "json", csv=csv)
    metrics = json.loads(result.out)["plans"][0]["metrics"]
    assert (metrics["executions"], metrics["seconds"], result.err) == (4, 2.5, "")


def test_a_row_that_fits_no_plan_is_counted(run):
    result = run("tune", csv=f"STMT_TEXT,ROWS_READ\n{STATEMENT},5\n{STATEMENT.replace('2', '3')},7\n")
    assert (result.status, "workload.csv:3: note: 1 row of 2 fits no plan" in result.err) == (0, True)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"csv": "A,B\n1,2\n"}, "workload.csv:1: the first row must name"),
        ({"csv": "FILE,ROWS_READ\nq.exfmt,many\n"}, "workload.csv:2: ROWS_READ holds no count"),
        ({"csv": "FILE,ROWS_READ\nq.exfmt\n"}, "workload.csv:2: this row has 1"),
        ({"ddl": "TABLE X\nCARD 5\n"}, "catalog.ddl:1: no table found"),
        ({"ddl": f"CONNECT TO D;\n{TABLE}"}, "catalog.ddl:2: the file is cut off"),
        ({"ddl": TABLE + TABLE[:40]}, "catalog.ddl:2: the file is cut off"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(run, files, said):
    result = run("tune", **files)
    assert (result.status, said in result.err, "CREATE INDEX" in result.out) == (2, True, True)


@pytest.mark.parametrize(("executions", "is_advised"), [(5, False), (5_000_000, True)])
def test_a_hot_statement_earns_advice(run, executions, is_advised):
    result = run("tune", text=plan(600), csv=f"FILE,NUM_EXECUTIONS\nq.exfmt,{executions}\n")
    assert ("CREATE INDEX" in result.out) == is_advised


@pytest.mark.parametrize(("rows", "is_noted"), [(3e7, False), (3e8, True)])
def test_rows_really_read(run, rows, is_noted):
    result = run("check", csv=f"FILE,NUM_EXECUTIONS,ROWS_READ\nq.exfmt,10,{rows:.0f}\n")
    assert ("reads-more-than-planned" in result.out) == is_noted


@pytest.mark.parametrize("call", [["tune"], ["tune", "--format", "sql"], ["--format", "report"], ["--format", "html"]])
def test_masking_covers_both(run, call):
    ddl = TABLE + "CREATE INDEX S.SECRET_IX ON S.T (B);CREATE INDEX S.X ON S.T (F(SECRET, 'SECRET'));"
    result = run(*call, "--anonymize", ddl=ddl, csv="STMT_TEXT,ROWS_READ\nSELECT 'SECRET',5\n")
    assert (result.status, "SECRET" in result.out + result.err) == (0, False)


def test_the_list_by_time(cli):
    lines = cli("--list", "--sort", "time", "samples/workload").out.splitlines()
    assert "72 minutes" in lines[2]
    assert cli("--list", "--sort", "time", "samples/db2-join.exfmt").status == 2


@pytest.mark.parametrize("command", ["tune", "check"])
def test_a_new_index_takes_no_name_of_another_tables(run, command):
    advised = run(command, ddl=TABLE + "CREATE INDEX S.T_A_B_IX ON S.ARCHIVE (A, B);").out
    assert "CREATE INDEX S.T_A_B_IX2 ON S.T " in advised


def test_an_index_that_has_changed_since_the_plan_is_not_given_up(run):
    ddl = sample("workload/catalog.ddl")
    text = sample("workload/q2654507319.exfmt")
    assert "widens" in run("tune", text=text, ddl=ddl).out
    wider = ddl.replace('("STORE_ID" ASC)', '("STORE_ID" ASC, "PLACED" DESC)')
    advice = run("tune", text=text, ddl=wider).out
    assert ("CREATE INDEX" in advice, "widens" in advice) == (True, False)
    assert "PLACED" not in run("--anonymize", "--format", "json", text=text, ddl=wider).out


@pytest.mark.parametrize(("option", "is_advised"), [("ALLOW", False), ("DISALLOW", True)])
def test_an_index_that_cannot_be_read_backwards(run, option, is_advised):
    ddl = f"{TABLE}CREATE INDEX SHOP.I ON SHOP.ORDERS (CUST_ID, PLACED) {option} REVERSE SCANS;"
    assert (
        "(CUST_ID, PLACED DESC)" in run("tune", text=sample("workload/q3651447830.exfmt"), ddl=ddl).out
    ) == is_advised


@pytest.mark.parametrize(("rows", "said"), [(2, "2 rows of 2 fit no plan"), (1, "fits several statements")])
def test_texts_that_are_cut_before_they_part(run, rows, said):
    start = f"SELECT {' || '.join(f'COLUMN_{number}' for number in range(20))}"
    text = "".join(db2.report(db2.scan(table), f"{start} FROM {table}") for table in ("S.A", "S.B"))
    result = run("tune", text=text, csv="STMT_TEXT,STMT_EXEC_TIME\n" + f"{start[:200]},5\n" * rows)
    assert (said in result.err, "needs EXECUTABLE_ID" in result.err) == (True, True)


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_a_catalog_with_any_line_ends(end):
    text = sample("workload/catalog.ddl").replace(";", "@")
    assert read_ddl(text.replace("\n", end).encode(), None) == read_ddl(text.encode(), None)
