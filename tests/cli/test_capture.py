"""The capture script, run by sh and ksh against stand-ins for Db2's tools."""

import csv
import json
import shutil
import subprocess

import pytest

from tests.support import db2_tools
from tests.support.helpers import require, sample

REPORTS = [sample(f"advice/{name}.exfmt") for name in ("unindexed-join", "unindexed-order", "many-fetches")]
FIGURES = [[10, 9000, 1, 5, 1], [20, 1000, 9, 5, 1], [30, 10, 5, 99, 1]]
IDS = [f"{number:064X}" for number in (1, 2, 3)]
OTHERS = {"time": "2026-03-02-11.00.00.000000", "report": "another session's", "tag": ""}
TEXTS = ["SELECT $(touch ran) \x1b[2J \x9b2J"] * 3
# AIX's sh is a ksh that has these aliases even in a script. Newer ones have dropped them.
ALIASES = ["autoload", "functions", "hash", "history", "integer", "local", "r", "stop", "suspend", "type"]
PRELUDES = {"sh": "", "bash": "set -o posix\n", "ksh": "".join(f"alias {name}='echo alias'\n" for name in ALIASES)}


@pytest.fixture(params=["sh", "ksh"])
def capture(request, cli, tmp_path, monkeypatch):
    shell = require(shutil.which(request.param), request.param)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    (tools := tmp_path / "tools").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(*options, reports=REPORTS, ids=IDS, figures=FIGURES, texts=TEXTS, waits=(), leaves_rows=False, **state):
        cache = [
            {"id": id, "text": text, "report": report, "figures": counts, "waits": dict(waits)}
            for id, text, report, counts in zip(ids, texts, reports, figures, strict=True)
        ]
        state = {"cache": cache, "ddl": sample("workload/catalog.ddl"), "instances": [OTHERS], **state}
        (tmp_path / "capture.sh").write_text(PRELUDES[request.param] + cli("capture", "MYDB", *options).out)
        environment = db2_tools.install(tools, state)
        done = subprocess.run([shell, "capture.sh"], env=environment, capture_output=True, errors="replace")
        done.state = json.loads((tools / "state.json").read_text())
        assert done.state["instances"] == [OTHERS] or leaves_rows
        assert not {"\x1b", "\x9b"} & set(done.stderr)
        assert [*tmp_path.rglob("ran"), *tmp_path.rglob(".capture*")] == []
        return done

    return run


def files(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_from_the_cache_to_a_ranked_list(capture, cli, tmp_path):
    folder = "-my 'plans' $(touch ran)"
    assert capture("--top", "2", f"--to={folder}").returncode == 0
    assert sorted(files(tmp_path / folder).values(), key=len)[-2:] == sorted(REPORTS[:2], key=len)
    result = cli("tune", "--format", "json", tmp_path / folder)
    assert (result.status, result.err, json.loads(result.out)["summary"]["weighed_by"]) == (0, "", "seconds")
    assert json.loads(result.out)["actions"][0]["share"] == pytest.approx(0.9, abs=0.01)


def test_real_reports_are_found_by_their_names_again(capture, cli, tmp_path, corpus):
    reports = [(corpus / f"db2/labs-blu-actuals-q{number}.exfmt").read_text() for number in (1, 2, 4)]
    assert capture(reports=reports).returncode == 0
    plans = json.loads(cli("--format", "json", "plans").out)["plans"]
    assert sorted(plan["metrics"]["executions"] for plan in plans) == [10, 20, 30]


@pytest.mark.parametrize(("by", "first"), [("time", 0), ("cpu", 1), ("rows", 2)])
def test_the_ranking(capture, tmp_path, by, first):
    capture("--top", "1", "--by", by)
    assert REPORTS[first] in files(tmp_path / "plans").values()


def test_a_name_outlives_a_compilation_and_two_sections_keep_apart(capture, tmp_path):
    capture()
    names = files(tmp_path / "plans").keys()
    capture(
        ids=[id.replace("0", "A") for id in IDS],
        reports=[text.replace("Cost: \t\t", "Cost: \t\t1") for text in REPORTS],
    )
    assert files(tmp_path / "plans").keys() == names
    capture("--to", "twice", reports=[REPORTS[0]] * 3)
    assert len(files(tmp_path / "twice")) == 7


@pytest.mark.parametrize(
    ("errors", "said"),
    [
        ({IDS[0]: "SQL20501N"}, "left the package cache"),
        ({IDS[0]: "SQL20503N"}, "SQL20503N"),
        ({"db2exfmt": "-"}, "no whole plan"),
    ],
)
def test_a_statement_that_fails_is_named_and_its_old_file_stays(capture, tmp_path, errors, said):
    capture()
    before = files(tmp_path / "plans")
    done = capture(errors=errors)
    assert (done.returncode, IDS[0] in done.stderr, said in done.stderr) == (1, True, True)
    assert before.items() <= files(tmp_path / "plans").items()


@pytest.mark.parametrize(
    ("errors", "remedy"),
    [
        ({"CALL": "SQL0219N"}, "SYSINSTALLOBJECTS"),
        ({"CALL": "SQL0220N"}, "db2exmig"),
        ({"CALL": "SQL0551N"}, "GRANT"),
        ({"CONNECT TO": "SQL1013N"}, "cannot connect"),
    ],
)
def test_what_stops_it_has_a_remedy(capture, errors, remedy):
    done = capture(errors=errors)
    assert (done.returncode, remedy in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("\ufeff-- why; not\r\nSELECT 1\r\nFROM T; -- done\r\n", "SELECT 1 FROM T"),
        (
            "DELETE FROM T WHERE A = ';'' -- $(touch ran)\n;DROP'@\n",
            "DELETE FROM T WHERE A = ';'' -- $(touch ran)\n;DROP'",
        ),
        ("SELECT 'a \r\n\r\n-- b'\r\nFROM T\r\n", "SELECT 'a \n\n-- b' FROM T"),
        ("SELECT 'a\rb'\rFROM T\r", "SELECT 'a\nb' FROM T"),
        ("SELECT 'é' /* it's\n*/ FROM T", "SELECT 'é' /* it's */ FROM T"),
        ("SELECT 1 FROM T@\rDROP TABLE T@", None),
        ("SELECT 1 FROM T /* <A B='x;'/> */;", "SELECT 1 FROM T /* <A B='x;'/> */"),
        ("SELECT 1 FROM T -- all?\rWHERE A = 1@ -- done\r\x1a", "SELECT 1 FROM T  WHERE A = 1"),
        ("SELECT 1 FROM T; DROP TABLE T;", None),
        ("SELECT 1 FROM T@\nDROP TABLE T@", None),
        ("SELECT 'open; DROP TABLE T;", None),
        ("-- nothing\n", None),
    ],
)
def test_a_file_is_only_ever_explained(capture, tmp_path, text, sent):
    (tmp_path / "sql/a b").mkdir(parents=True)
    (tmp_path / "sql/a b/q=1.sql").write_bytes(text.encode())
    done = capture("--sql", "sql")
    explained = [
        command.partition(" FOR ")[2].strip() for command in done.state["commands"] if "EXPLAIN PLAN" in command
    ]
    assert (done.returncode, explained) == ((0, [sent]) if sent else (1, []))
    assert (tmp_path / "sql/a b/q=1.exfmt").exists() == bool(sent)
    assert not any(command.startswith(("DROP", "DELETE FROM T")) for command in done.state["commands"])


def test_files_without_explain_tables_or_a_table(capture, tmp_path):
    (tmp_path / "a.sql").write_text("SELECT 1 FROM APP.GONE")
    (tmp_path / "b.sql").write_text("SELECT 1 FROM APP.T")
    assert "SYSINSTALLOBJECTS" in capture("--sql", ".", has_tables=False).stderr
    done = capture("--sql", ".", "--to", "out", errors={"APP.GONE": "SQL0204N"})
    assert (done.returncode, "a.sql: SQL0204N" in done.stderr, list(files(tmp_path / "out"))) == (1, True, ["b.exfmt"])


@pytest.mark.parametrize("options", [[], ["--sql", "sql"], ["--sql", "sql", "--schema", "app"]])
def test_shellcheck(cli, options):
    command = [require(shutil.which("shellcheck"), "shellcheck"), "-"]
    assert (
        subprocess.run(command, input=cli("capture", "MYDB", *options).out, text=True, capture_output=True).stdout == ""
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["A;B"],
        ["DB", "--top", "0"],
        ["DB", "--to", "a\nb"],
        ["DB", "--sql", "s", "--by", "cpu"],
        ["DB", "--schema", "APP"],
        *(["DB", "--sql", "s", "--schema", name] for name in ("", "A; B", '"A"B"', '"A\nB"')),
    ],
)
def test_a_wrong_call(cli, arguments):
    assert cli("capture", *arguments)[:2] == (2, "")


def test_two_sections_of_a_statement_keep_their_files(capture, tmp_path):
    sections = [REPORTS[0].replace("QUERYNO:", f"SECTION {number}\n\tQUERYNO:") for number in range(3)]

    def plans_after(**state):
        capture(reports=sections, **state)
        return {name: text for name, text in files(tmp_path / "plans").items() if name.endswith(".exfmt")}

    first = plans_after()
    assert len(set(first.values())) == 3
    assert plans_after(figures=FIGURES[::-1]) == plans_after(errors={IDS[0]: "SQL20501N"}) == first


def test_a_file_that_is_cut_short_replaces_nothing(capture, tmp_path):
    capture()
    before = files(tmp_path / "plans")
    cut = [text[: text.index("Plan Details") + 200] for text in REPORTS]
    assert capture(reports=cut, ddl=sample("workload/catalog.ddl")[:900]).returncode == 1
    assert files(tmp_path / "plans") == before


@pytest.mark.parametrize("state", [{"errors": {"DELETE": "SQL0551N"}}, {"deletes_nothing": True}])
def test_rows_that_cannot_be_deleted_are_named(capture, state):
    done = capture(leaves_rows=True, **state)
    assert (done.returncode, done.stderr.count("run: DELETE FROM")) == (1, 3)


def test_a_file_that_is_skipped_names_the_cause(capture, tmp_path):
    for name, encoding in (("a.sql", "utf-16"), ("b.SQL", "ascii"), ("b.sql", "ascii")):
        (tmp_path / name).write_text("SELECT 1 FROM T", encoding)
    said = capture("--sql", ".").stderr
    assert ("a.sql: it seems to be UTF-16" in said, "already been explained into" in said) == (True, True)


def plans_in(folder):
    return sorted(path.read_text() for path in folder.glob("*.exfmt"))


@pytest.mark.parametrize(
    ("labels", "encoding"),
    [
        (["Nom du paramètre : ", "Valeur du paramètre : "], "latin-1"),
        (["パラメーター名: ", "パラメーター値: "], "shift-jis"),
        (["参数名\uff1a", "参数值\uff1a"], "utf-8"),
    ],
)
def test_a_translated_clp(capture, tmp_path, labels, encoding):
    done = capture(labels=labels, encoding=encoding, texts=["SELECT 1"] * 3)
    assert (done.returncode, plans_in(tmp_path / "plans")) == (0, sorted(REPORTS))


def test_an_answer_that_cannot_be_read_stops_it_after_one_instance(capture):
    done = capture(labels=["Name_", "Value_"], leaves_rows=True)
    assert (done.returncode, len(done.state["instances"]), "left behind" in done.stderr) == (2, 2, True)


@pytest.mark.parametrize("locale", ["C.UTF-8", "unset"])
def test_a_character_cut_at_byte_70_loses_no_statement(capture, tmp_path, monkeypatch, locale):
    if locale == "unset":
        monkeypatch.delenv("LC_ALL")
        monkeypatch.setenv("LANG", "C.UTF-8")
    done = capture(texts=["SELECT 1", "SELECT '".ljust(69, "x") + "語'", "SELECT 3"])
    assert (done.returncode, plans_in(tmp_path / "plans")) == (0, sorted(REPORTS))
    # The CLP takes its code page from the locale, so it must get the user's.
    assert done.state["locales"] == [locale]


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [("SQL0551N", 2, '"SYSTOOLS.EXPLAIN_INSTANCE". SQLSTATE=42501 Ask for: GRANT'), ("SQL0911N", 1, "ロールバック")],
)
def test_an_error_is_told_up_to_its_cause(capture, tmp_path, code, status, said):
    (tmp_path / "a.sql").write_text("SELECT 1 FROM T")
    done = capture("--sql", ".", errors={"EXPLAIN PLAN": code})
    assert (done.returncode, said in done.stderr, "DB21034E" in done.stderr) == (status, True, False)


def test_the_catalog_has_every_users_tables_and_the_page_sizes(capture, tmp_path):
    capture("--top", "1")
    ddl = (tmp_path / "plans/catalog.ddl").read_text()
    assert ('"CUSTOMER"' in ddl, "PAGESIZE 8192" in ddl) == (True, True)


@pytest.mark.parametrize(("given", "owner"), [("app", "APP"), ('"it\'s ""$(touch ran)"', "it's \"$(touch ran)")])
def test_bare_table_names_need_a_schema(capture, tmp_path, given, owner):
    (tmp_path / "a.sql").write_text("SELECT 1 FROM BARE")
    done = capture("--sql", ".", owner=owner)
    assert (done.returncode, "--schema" in done.stderr) == (1, True)
    assert capture("--sql", ".", "--schema", given, owner=owner).returncode == 0
    assert "FROM BARE" in (tmp_path / "a.exfmt").read_text()


def left_over(done):
    return [line.strip() for line in done.stderr.partition("did not write")[2].splitlines() if line.startswith("  ")]


def test_plans_of_an_earlier_capture_are_named_and_kept(capture, tmp_path):
    assert "did not write" not in capture().stderr
    before = plans_in(tmp_path / "plans")
    done = capture("--top", "1")
    old = sorted(name for name, text in files(tmp_path / "plans").items() if text in REPORTS[1:])
    assert (done.returncode, left_over(done)) == (0, [f"./plans/{name}" for name in old])
    assert plans_in(tmp_path / "plans") == before
    assert not any(name in (tmp_path / "plans/workload.csv").read_text() for name in old)


def test_a_plan_whose_sql_file_is_gone_is_named(capture, tmp_path):
    (tmp_path / "sql/a b").mkdir(parents=True)
    for name in ("a b/kept.sql", "a b/kept.exfmt", "a b/gone.exfmt"):
        (tmp_path / "sql" / name).write_text("SELECT 1 FROM T")
    done = capture("--sql", "sql")
    assert (done.returncode, left_over(done)) == (0, ["./sql/a b/gone.exfmt"])


def test_a_signal_leaves_no_rows_behind(capture, tmp_path):
    done = capture(terminate_after=2)
    assert (done.returncode, done.state["clock"], done.state["commands"][-1].upper()) == (2, 2, "TERMINATE")
    listed = [line.split(",")[0] for line in (tmp_path / "plans/workload.csv").read_text().splitlines()[1:]]
    assert sorted(listed) == sorted(path.name for path in tmp_path.glob("plans/*.exfmt"))


def test_only_queries_of_the_explain_tables_are_passed_over(capture, tmp_path):
    capture(texts=["SELECT EXPLAIN_NOTE FROM APP.CLAIMS", "SELECT * FROM SYSTOOLS.EXPLAIN_STREAM", "SELECT 1"])
    assert plans_in(tmp_path / "plans") == sorted(REPORTS[::2])


def test_a_cache_without_metrics_is_said_to_be_unranked(capture):
    assert "mon_act_metrics" in capture("--top", "1", figures=[[0] * 5] * 3).stderr
    assert "mon_act_metrics" not in capture("--top", "1").stderr


@pytest.mark.parametrize("capture", PRELUDES, indirect=True)
def test_a_locale_that_the_server_lacks(capture, tmp_path, monkeypatch):
    """ssh passes the client's on. bash, which is Red Hat's sh, then warns whenever it is set."""
    monkeypatch.setenv("LC_ALL", "xx_YY.UTF-8")
    (tmp_path / "a.sql").write_text("SELECT 1 FROM T")
    done = capture("--sql", ".")
    assert (done.returncode, done.stderr.count("setlocale") <= 1) == (0, True)


def test_an_interrupted_capture_keeps_the_rows_of_plans_still_in_use(capture, tmp_path):
    capture()
    before = files(tmp_path / "plans")
    assert (capture(terminate_after=1).returncode, files(tmp_path / "plans")) == (2, before)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("lacks", [[], ["FED_WAIT_TIME", "LOG_DISK_WAIT_TIME"]])
def test_the_waits_that_this_db2_has(capture, tmp_path, lacks):
    waits = {"TOTAL_ACT_WAIT_TIME": 70, "LOCK_WAIT_TIME": None, "POOL_READ_TIME": 8, "FCM_TQ_RECV_WAIT_TIME": 9}
    done = capture("--top", "1", waits=waits, lacks=lacks, figures=[[10, 9000, None, 5, 1]] * 3, texts=["1 - 2"] * 3)
    (row,) = rows_of(tmp_path / "plans/workload.csv")
    assert (done.returncode, len(row), row.keys() & lacks) == (0, 17 - len(lacks), set())
    assert [row[name] for name in ("TOTAL_CPU_TIME", "ROWS_RETURNED", *waits)] == ["", "1", "70", "", "8", "9"]


def test_a_db2_that_lacks_another_column_stops_it(capture):
    done = capture(lacks=["PLANID"])
    assert (done.returncode, "PLANID" in done.stderr) == (2, True)


ODD, CREATED = 'my  "T", $(touch ran)', "2025-01-01-00.00.00.000000"
VIEWS = {
    "SYSCAT.TABLES": [["APP     ", ODD, "T", "U"], ["APP     ", "IDLE", "T", "U"], ["APP     ", "A_VIEW", "V", "U"]],
    "SYSCAT.INDEXES": [
        ["APP     ", ODD, "APP     ", "é, 1", 1, "2026-03-01", CREATED],
        ["APP     ", ODD, "APP     ", "IDLE_IX", 2, "0001-01-01", CREATED],
    ],
    "MON_GET_TABLE": [["APP", ODD, 1, 2, 3, 4, 5], ["APP", ODD, 10, 20, 30, 40, 5]],
    "MON_GET_INDEX": [["APP", ODD, 1, 7, 1, 0], ["APP", ODD, 1, 70, 1, 0]],
    "MON_GET_DATABASE": [[CREATED], [db2_tools.ACTIVATED]],
}


def test_the_counters_of_tables_and_indexes(capture, tmp_path):
    assert capture("--top", "1", views=VIEWS).returncode == 0
    period = [db2_tools.ACTIVATED, db2_tools.NOW]
    assert [[*row.values()] for row in rows_of(tmp_path / "plans/tables.csv")] == [
        ["APP", "IDLE", "0", "0", "0", "0", "0", *period],
        ["APP", ODD, "11", "22", "33", "44", "5", *period],
    ]
    assert [[*row.values()] for row in rows_of(tmp_path / "plans/indexes.csv")] == [
        ["APP", ODD, "APP", "é, 1", "1", "77", "2", "0", "2026-03-01", CREATED, *period],
        ["APP", ODD, "APP", "IDLE_IX", "2", "0", "0", "0", "0001-01-01", CREATED, *period],
    ]


def test_counters_that_cannot_be_had_leave_no_old_ones(capture, tmp_path):
    capture("--top", "1", views=VIEWS)
    done = capture("--top", "1", errors={"MON_GET_INDEX": "SQL0551N"})
    assert (done.returncode, "skipped indexes.csv: SQL0551N" in done.stderr) == (1, True)
    assert {"indexes.csv", "indexes.csv.old", "tables.csv"} - files(tmp_path / "plans").keys() == {"indexes.csv"}


def test_from_the_counters_to_a_drop(capture, cli):
    table = 'APP."{}"'.format(ODD.replace('"', '""'))
    extra = f"CREATE TABLE {table} (A INT);\nCREATE INDEX APP.IDLE_IX ON {table} (A);\nTERMINATE;\n"
    views = {**VIEWS, "MON_GET_TABLE": [["APP", ODD, 10**6, 0, 0, 0, 0]]}
    capture(views=views, ddl=sample("workload/catalog.ddl") + extra)
    result = cli("tune", "--format", "json", "plans")
    (drop,) = (action for action in json.loads(result.out)["actions"] if "reason" in action)
    assert (result.err, drop["command"], "60 days" in drop["reason"]) == ("", "DROP INDEX APP.IDLE_IX", True)
