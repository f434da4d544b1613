"""What the paste page makes of its inputs, without a browser."""

import pytest

from paste_page import jobs
from tests.support.helpers import ROOT, sample

SLOW, PARALLEL, SERIAL = (f"db2-{name}.exfmt" for name in ("slow-join", "parallel-fetch", "serial-fetch"))


def files(**names):
    """As the browser hands them over."""
    paths = {name.replace("__", "/").replace("_", "."): source for name, source in names.items()}
    return {path: memoryview(sample(source).encode()) for path, source in paths.items()}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (files(before__a_exfmt=PARALLEL), files(after__a_exfmt=SERIAL), "1 plan compared: 1 changed (1 worse)."),
        (files(a_txt=PARALLEL, b_txt=SLOW), files(a_txt=SERIAL, b_txt=SLOW), "2 plans compared: 1 changed (1 worse)."),
        (files(a_txt=PARALLEL), files(a_txt=SERIAL, b_txt=SLOW), "1 plan compared: 1 changed (1 worse); 1 added."),
    ],
)
def test_any_files_or_folders_can_be_compared(old, new, said):
    result = jobs.run("diff", [], new, old)
    assert (said in result.outputs["comparison.html"], result.messages) == (True, [])


@pytest.mark.parametrize("catalog", ["catalog_ddl", "shop_ddl", "db2look_sql"])
def test_facts_are_known_by_what_they_hold_and_a_name_is_no_option(catalog):
    given = files(**{"--q": "workload/q2654507319.exfmt", catalog: "workload/catalog.ddl"})
    result = jobs.run(
        "tune", [], {"results.csv": b"A,B\n1,2\n", **given, "m.csv": b"FILE,STMT_EXEC_TIME\n--q,9000\n"}, {}
    )
    said = " ".join(result.outputs["actions.txt"].split())
    assert ("a wider version of" in said, "of run time" in said) == (True, True)
    assert result.messages == ["note: skipped 1 file: only one table of metrics is read, m.csv"]


@pytest.mark.parametrize("folder", ["", "top/"])
def test_facts_under_other_names_give_the_same_actions(folder):
    usual = {folder + path.name: memoryview(path.read_bytes()) for path in (ROOT / "samples/workload").iterdir()}
    other = {name.replace("catalog.ddl", "Shop.SQL").replace("workload.", "top."): usual[name] for name in usual}
    bare = {name: data for name, data in usual.items() if name.endswith(".exfmt")}
    assert jobs.run("tune", [], other, {}) == jobs.run("tune", [], usual, {}) != jobs.run("tune", [], bare, {})


@pytest.mark.parametrize("catalog", ["top__schema__shop_sql", "other__shop_ddl", "top__schema__catalog_ddl"])
def test_a_catalog_in_a_folder_without_plans_serves_those_nearest(catalog):
    given = files(top__plans__q="workload/q2654507319.exfmt", **{catalog: "workload/catalog.ddl"})
    result = jobs.run("tune", [], given, {})
    assert ("a wider version of" in " ".join(result.outputs["actions.txt"].split()), result.messages) == (
        True,
        [],
    )


@pytest.mark.parametrize("name", ["plan_sql", "plan_ddl", "plan_csv", "top__plan_sql"])
def test_a_plan_is_a_plan_under_any_ending(name):
    result = jobs.run("tune", [], files(**{name: SLOW}), {})
    assert (result.outputs["actions.txt"].startswith("1 plan"), result.messages) == (True, [])


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("q.sql", "SELECT 1 FROM T", "note: skipped 1 file with no plan"),
        ("empty.sql", "", "note: skipped 1 file with no plan"),
        ("cut.sql", sample(SLOW).partition("HSJOIN")[0], "cut.sql:"),
        ("views.ddl", "SELECT 1 FROM T;", "views.ddl:1: no table found"),
        ("results.csv", "A,B\n1,2\n", "must name a column"),
        ("top/views.ddl", "SELECT 1 FROM T;", "top/views.ddl:1: no table found"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_of_no_use_is_told_and_the_plan_is_still_read(name, text, said):
    result = jobs.run("tune", [], {**files(top__a_txt=SLOW), name: memoryview(text.encode())}, {})
    (message,) = result.messages
    assert (said in message, result.outputs["actions.txt"].startswith("1 plan")) == (True, True)


@pytest.mark.parametrize("job", ["show", "tune", "diff", "share"])
def test_facts_alone_ask_for_a_plan(job):
    given = files(shop_sql="workload/catalog.ddl", top_csv="workload/workload.csv")
    (message,) = jobs.run(job, [], given, given if job == "diff" else {}).messages
    assert "need a plan" in message


def test_a_folder_gives_its_plans_whatever_their_endings():
    result = jobs.run("tune", [], {**files(top__a_txt=SLOW, top__b=SERIAL), "top/a.sql": b"SELECT 1"}, {})
    assert result.outputs["actions.txt"].startswith("2 plans")
    assert result.messages == ["note: skipped 1 file with no plan: top/a.sql"]


def test_the_clps_table_counts_as_metrics_under_any_name():
    files = {path.name: path.read_bytes() for path in (ROOT / "tests/faults/metrics/clp-table").iterdir()}
    result = jobs.run("tune", [], files, {})
    assert "of run time" in result.outputs["actions.txt"]
    assert [message for message in result.messages if "note:" not in message] == []


def folder(source, top="top/"):
    return {top + path.name: path.read_bytes() for path in sorted((ROOT / "samples" / source).iterdir())}


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("old", "new"), [("a/", "b/"), ("", ""), ("a/", ""), ("a/plans/", "b/plans/")])
@pytest.mark.parametrize("metrics", ["workload.csv", "top (1).csv"])
def test_a_comparison_has_the_run_times(old, new, metrics):
    before, after = (
        {name.replace("workload.csv", metrics): data for name, data in folder(source, top).items()}
        for source, top in (("workload", old), ("workload-after", new))
    )
    result = jobs.run("diff", [], after, before)
    assert ("3 faster" in result.outputs["comparison.html"], result.messages) == (True, [])


def test_metrics_that_lie_beside_a_folder_serve_its_comparison():
    before, after = (
        {name.replace("top/workload", "workload"): data for name, data in folder(source).items()}
        for source in ("workload", "workload-after")
    )
    assert "3 faster" in jobs.run("diff", [], after, before).outputs["comparison.html"]


COUNTERS = {
    "tables.csv": b"TABSCHEMA,TABNAME,ROWS_INSERTED\nSHOP,ORDERS,5000000\n",
    "indexes.csv": b"INDSCHEMA,INDNAME,INDEX_SCANS,LASTUSED,DB_CONN_TIME,CAPTURE_TIME\n"
    b"SHOP,IDLE_IX,0,2020-01-01,2026-01-01-00.00.00,2026-06-01-00.00.00\n",
}


@pytest.mark.parametrize("top", ["", "top/"])
@pytest.mark.parametrize(("job", "output"), [("tune", "actions.txt"), ("show", "plans.html")])
def test_the_counters_of_a_captured_folder_show_an_unused_index(job, output, top):
    plain = folder("workload", top)
    plain[top + "catalog.ddl"] += b"\nCREATE INDEX SHOP.IDLE_IX ON SHOP.ORDERS (TOTAL);\n"
    counted = plain | {top + name: data for name, data in COUNTERS.items()}
    drops = ["DROP INDEX SHOP.IDLE_IX" in jobs.run(job, [], given, {}).outputs[output] for given in (plain, counted)]
    assert drops == [False, True]


def test_what_else_lies_in_a_folder_is_no_error():
    others = {
        "top/README.md": b"# Plans\nThe slow one starts so:\n" + sample(SLOW).partition("HSJOIN")[0].encode(),
        "top/notes.txt": b"Ask about SQL0911N.",
        "top/logo.png": bytes(range(256)),
        "top/.DS_Store": b"\0\0\0\1Bud1",
        "top/._a.exfmt": b"\0\5\26\7",
        "top/.git/HEAD": b"ref: refs/heads/main",
    }
    plan = files(top__a_exfmt=SLOW)
    result = jobs.run("tune", [], plan | others, {})
    assert result.outputs == jobs.run("tune", [], plan, {}).outputs
    assert result.messages == ["note: skipped 3 files with no plan: top/README.md, top/notes.txt and top/logo.png"]
    assert jobs.run("tune", ["--anonymize"], plan | others, {}).messages == ["note: skipped 3 files with no plan"]


@pytest.mark.parametrize(("name", "text"), [("top/b.exfmt", ""), ("top/b.txt", sample(SLOW).partition("HSJOIN")[0])])
def test_a_damaged_plan_in_a_folder_is_still_an_error(name, text):
    (message,) = jobs.run("tune", [], files(top__a_exfmt=SLOW) | {name: text.encode()}, {}).messages
    assert (message.startswith(f"{name}:"), "note:" in message) == (True, False)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("select * from orders", "This is an SQL statement"),
        ("-- slow\n/* very */ WITH a AS (VALUES 1) SELECT * FROM a;", "This is an SQL statement"),
        ("SET SCHEMA SHOP;\nUPDATE t SET a = 1;", "This is an SQL statement"),
        ('db2 "EXPLAIN PLAN FOR SELECT 1 FROM T"', "This is an SQL statement"),
        ('DB21034E  The command ...\nSQL0219N  The required Explain table "X" does not exist.', "step 2"),
        ("DB2 SQL Error: SQLCODE=-219, SQLSTATE=42704", "step 2"),
        ("SQL1024N  A database connection does not exist.", "step 1"),
        ("SQL0911N  The current transaction has been rolled back.", 'db2 "? SQL0911"'),
        ("*** ERROR[4082] Object T does not exist or is inaccessible.", "an error from the database"),
        ('SQL0601N  The name ... existing\nname "SYSTOOLS.EXPLAIN_INSTANCE" of type "TABLE".', "go on with step 3"),
        ('SQL0601N  The name ... existing\nname "SHOP.ORDERS" of type "TABLE".', 'db2 "? SQL0601"'),
        ('SQL0206N  "X" is not valid in the context where it is used.', "does not know a column"),
        ("SQL0437W  Performance of this complex query might be sub-optimal.", "a warning from Db2"),
        ("-bash: db2exfmt: command not found", "db2profile"),
        ("'db2' is not recognized as an internal or external command,", "Db2 command window"),
        ("/home/db2inst1/orders.exfmt\n", "only the name of a file"),
        ("DB20000I  The SQL command completed successfully.", "run db2exfmt"),
        ("Connecting to the Database.\nOutput is in orders.exfmt.\n", "choose that file"),
    ],
)
@pytest.mark.parametrize("name", ["pasted", "q.sql", "top/out.txt"])
def test_a_statement_or_an_error_gets_a_next_step(text, said, name):
    outputs, messages = jobs.run("show", [], {name: text if name == "pasted" else text.encode()}, {})
    assert (outputs, said in messages[0]) == ({}, True)


def test_a_comparison_says_which_box_lacks_its_plan():
    plan, statement = {"pasted": sample(SLOW)}, {"pasted": "SELECT 1 FROM T"}
    assert jobs.run("diff", [], new=plan, old=statement).messages[0].startswith("Old: This is an SQL statement")
    assert jobs.run("diff", [], new=statement, old=plan).messages[0].startswith("New: This is an SQL statement")


def test_a_plan_beside_a_statement_or_after_an_error_is_read():
    result = jobs.run("tune", [], {"pasted": "SELECT 1 FROM T", "a": f"SQL0204N\n{sample(SLOW)}".encode()}, {})
    assert result.outputs["actions.txt"].startswith("1 plan")
    assert [message.partition(",")[0] for message in result.messages] == ["pasted: This is an SQL statement"]


@pytest.mark.parametrize(
    ("encoding", "table"), [("gbk", "\u8ba2\u5355"), ("cp1252", "B\xdcCHER"), ("cp037", "AUFTRAG")]
)
def test_the_encoding_is_for_files_only(encoding, table):
    file = {"top/a.txt": sample(SLOW).replace("ORDERS", table).encode(encoding)}
    pasted = {"pasted": sample(SLOW).replace("ORDERS", "\u0417\u0410\u041a\u0410\u0417")}
    assert table in jobs.run("tune", [], file, {}, encoding).outputs["tune.sql"]
    script = jobs.run("tune", [], file | pasted, {}, encoding).outputs["tune.sql"]
    assert (table in script, "\u0417\u0410\u041a\u0410\u0417" in script) == (True, True)


@pytest.mark.parametrize("pasted", [{}, {"pasted": sample(SLOW)}])
@pytest.mark.parametrize(("encoding", "said"), [("klingon", "'klingon'"), ("ascii", "a.txt:2: ")])
def test_a_wrong_encoding_is_named(encoding, said, pasted):
    (message,) = jobs.run("show", [], {"a.txt": b"\n\xdc"} | pasted, {}, encoding).messages
    assert (said in message, "explainer" in message) == (True, False)


def masked(text):
    return jobs.run("share", ["--anonymize"], {"pasted": text}, {}).outputs["masked.txt"]


@pytest.mark.parametrize("name", [SLOW, PARALLEL, "db2-join.exfmt", "neoview-join.listing.explain"])
def test_masked_text_keeps_its_stand_ins(name):
    assert masked(once := masked(sample(name))) == once


def test_advice_for_masked_text_has_the_same_stand_ins():
    script = jobs.run("tune", ["--anonymize"], {"pasted": masked(sample(SLOW))}, {}).outputs["tune.sql"]
    assert "ON SCHEMA_1.TABLE_1 " in script


@pytest.mark.parametrize(
    ("stand_in", "secret"),
    [("TABLE_2", "PAYROLL"), ("= ?", "= 4711"), ("= ?", "= '-+-'"), ("Access Plan:", "PAYROLL\nAccess Plan:")],
)
def test_text_that_is_only_partly_masked_is_masked(stand_in, secret):
    assert secret not in masked(masked(sample(SLOW)).replace(stand_in, secret))


def test_a_file_of_masked_text_still_loses_its_name():
    result = jobs.run("show", ["--anonymize"], {"payroll.txt": masked(sample(SLOW)).encode()}, {})
    assert "payroll" not in result.outputs["plans.html"]
