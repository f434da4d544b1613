"""The catalog and the metrics beside the plans."""

import json

import pytest

from explainer.read.metrics import read_metrics
from explainer.workload.measurements import left_over
from tests.support import db2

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
        ({"csv": "FILE,ROWS_READ\nq.exfmt,many\n"}, "workload.csv:2: ROWS_READ is not a count"),
        ({"csv": "FILE,ROWS_READ\nq.exfmt\n"}, "workload.csv:2: this row has 1"),
        ({"ddl": "TABLE X\nCARD 5\n"}, "catalog.ddl:1: no table found"),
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


@pytest.mark.parametrize(("rows", "said"), [(2, "2 rows of 2 fit several statements"), (1, "fits several statements")])
def test_texts_that_are_cut_before_they_part(run, rows, said):
    start = f"SELECT {' || '.join(f'COLUMN_{number}' for number in range(20))}"
    text = "".join(db2.report(db2.scan(table), f"{start} FROM {table}") for table in ("S.A", "S.B"))
    result = run("tune", text=text, csv="STMT_TEXT,STMT_EXEC_TIME\n" + f"{start[:200]},5\n" * rows)
    assert (said in result.err, "by EXECUTABLE_ID" in result.err) == (True, True)


@pytest.mark.parametrize(
    ("csv", "left"),
    [("FILE,ROWS_READ\nq12.exfmt,5\n", ["q12-2.exfmt", "q7.exfmt"]), ("STMT_TEXT,ROWS_READ\nVALUES 1,5\n", [])],
)
def test_files_left_from_an_earlier_capture(csv, left):
    names = ["q12.exfmt", "q12-2.exfmt", "q7.exfmt", "mine.exfmt"]
    assert left_over(read_metrics(csv.encode(), None), names) == left
