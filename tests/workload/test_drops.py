"""Indexes that cost and do not help, and the counters of tables and indexes."""

import json
import re
import shutil

import pytest

from paste_page import jobs
from tests.support import db2
from tests.support.helpers import ROOT

CASES = ROOT / "tests/faults"
TABLE = "CREATE TABLE S.T (A INT NOT NULL, B INT NOT NULL, C INT, D VARCHAR(9))"
WRITES = "TABSCHEMA,TABNAME,ROWS_INSERTED\nS,T,5000000\n"
PERIOD = "INDNAME,INDEX_SCANS,LASTUSED,CREATE_TIME,DB_CONN_TIME,CAPTURE_TIME\n"
IDLE = f"{PERIOD}I,0,0001-01-01,2020-01-01,2026-01-01,2026-06-01\n"


def ddl(*statements, table=TABLE):
    """`I (A)` is short for an index on S.T."""
    whole = (re.sub(r"^(UNIQUE )?(\w+) \(", r"CREATE \1INDEX S.\2 ON S.T (", text) for text in statements)
    return "".join(f"{text};\n" for text in ("CREATE TABLE S.OTHER (X INT)", table, *whole))


@pytest.fixture
def tune(cli, tmp_path):
    def run(catalog, *options, statement="SELECT X FROM S.OTHER", **files):
        (tmp_path / "q.exfmt").write_text(db2.report(db2.table_scan("S.OTHER", "Q1", 10), statement, drawn=False))
        (tmp_path / "catalog.ddl").write_text(catalog)
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text)
        result = cli("tune", *(options or ["--format=json"]), tmp_path)
        assert result.status == 0, result.err
        return result

    return run


def drops(result):
    actions = (action for action in json.loads(result.out)["actions"] if action["command"].startswith("DROP"))
    return {action["command"].rpartition(".")[2]: action for action in actions}


@pytest.mark.parametrize(
    ("statements", "dropped"),
    [
        (["I (A)", "J (A, B)", "K (A, B, C)"], "IJ"),
        (["I (A)", "J (A)", "K (A)"], "JK"),
        (["I (B)", "J (A, B)"], ""),
        (["I (A, B DESC)", "J (A, B, C)"], ""),
        (["I (A, B DESC)", "J (A DESC, B, C)"], "I"),
        (["I (A)", "J (A, B) DISALLOW REVERSE SCANS"], ""),
        (["I (A) DISALLOW REVERSE SCANS", "J (A)"], "I"),
        (["UNIQUE I (A)", "J (A, B)"], ""),
        (["I (A)", "UNIQUE J (A)"], "I"),
        (["I (A, B)", "UNIQUE J (A) INCLUDE (B, C)"], ""),
        (["I (A) INCLUDE (C)", "J (A, B)"], ""),
        (["I (C)", "J (C, D) EXCLUDE NULL KEYS"], ""),
        (["I (A)", "J (A RANDOM, B)"], ""),
        (["I (A) CLUSTER", "J (A, B)"], ""),
        (["I (A)", "J (A) CLUSTER"], "I"),
        (["I (A) SOME NEW OPTION", "J (A, B)"], ""),
        (["I (SUBSTR(D, 1, 2))", "J (SUBSTR(D, 1, 3), A)"], ""),
        (["I (A)", "ALTER TABLE S.T ADD PRIMARY KEY (A, B)"], "I"),
        (["I (B, A)", "J (B, A, C)", "K (A)", "ALTER TABLE S.T ADD PRIMARY KEY (A, B)"], ""),
        (["I (A)", "J (A, B)", "ALTER TABLE S.T ADD CONSTRAINT F FOREIGN KEY (A) REFERENCES S.OTHER (X)"], ""),
        (["I (A)", "J (A, C)", "ALTER TABLE S.T ADD FOREIGN KEY (B, A) REFERENCES S.OTHER NOT ENFORCED"], ""),
        (["ALTER TABLE S.T ADD COLUMN E INT REFERENCES S.OTHER (X)", "I (E)", "J (E, A)"], ""),
        (
            [
                "I (A)",
                "J (A, B)",
                "ALTER TABLE S.T ADD CONSTRAINT F FOREIGN KEY (A) REFERENCES S.OTHER",
                "ALTER TABLE S.T DROP FOREIGN KEY F",
            ],
            "I",
        ),
    ],
)
def test_prefixes(tune, statements, dropped):
    assert "".join(sorted(drops(tune(ddl(*statements))))) == dropped


@pytest.mark.parametrize(("option", "dropped"), [("NOT PARTITIONED", []), ("PARTITIONED", ["I"])])
def test_a_partitioned_index_is_no_prefix_of_a_global_one(tune, option, dropped):
    table = f"{TABLE} PARTITION BY RANGE (B) (STARTING 1 ENDING 9 EVERY 1)"
    assert [*drops(tune(ddl("I (A)", f"J (A, B) {option}", table=table)))] == dropped


def test_a_chain_names_the_index_that_stays(tune):
    found = drops(tune(ddl("I (A)", "J (A, B)", "K (A, B, C)")))
    assert ["prefix of S.K " in action["reason"] for action in found.values()] == [True, True]


@pytest.mark.parametrize(
    "definition",
    [
        '(A DESC, "b c") NOT PARTITIONED IN "my space" INCLUDE (C) PCTFREE 5 DISALLOW REVERSE SCANS COMPRESS YES',
        "(D || 'it''s', C * 1.5 DESC) PAGE SPLIT HIGH COLLECT SAMPLED DETAILED STATISTICS EXCLUDE NULL KEYS",
    ],
)
def test_the_undo_is_the_same_index(tune, definition):
    action = drops(tune(ddl(f"I {definition}"), tables=WRITES, indexes=IDLE))["I"]
    assert (action["impact"], action["undo"]) == ("blocking", f"CREATE INDEX S.I ON S.T {definition}")


@pytest.mark.parametrize(
    ("indexes", "is_dropped"),
    [
        (IDLE, True),
        (IDLE.replace("0001-01-01", "1/1/1").replace("2026-01-01", "1 Jan 2026"), True),
        (IDLE.replace("0001-01-01", '"May 30, 2026"'), False),
        (f"```csv\n{IDLE.replace('_', ' ').lower()}```\n", True),
        (IDLE.replace("I,0,", "I,1,"), False),
        (IDLE.replace("0001-01-01", "2026-05-30"), False),
        (IDLE.replace("2020-01-01", "2026-05-30"), False),
        (IDLE.replace("2026-01-01", "2026-05-30"), False),
        (IDLE.replace("I,0,0001-01-01", "I,9,2026-02-01"), True),
        (IDLE.replace("I,0,0001-01-01", "I,9,2025-02-01"), False),
        (IDLE.replace("I,0,0001-01-01", "I,-,-"), False),
        (f"{IDLE}I,3,0001-01-01,2020-01-01,2026-01-01,2026-06-01\n", False),
        ("INDNAME,INDEX_SCANS,LASTUSED\nI,0,0001-01-01\nJ,5,2026-06-01\n", False),
        ("INDNAME,INDEX_SCANS,LASTUSED\nI,0,2025-06-01\nJ,5,2026-06-01\n", True),
        ("Index use\n\nindname;lastused\nI  ;01.06.2025\nJ;01.06.2026\n", True),
        ("INDNAME,LASTUSED\nI,01/02/2026\nJ,03/13/2026\n", True),
        ("INDNAME,LASTUSED\nI,01/03/2026\nJ,13/03/2026\n", False),
        ("INDSCHEMA,INDNAME,LASTUSED\nELSE,I,20250601\nS,J,20260601\n", False),
        (
            "INDNAME LASTUSED\n------- ----------\nI       06/01/2025\nJ       06/21/2026\n\n  2 record(s) selected.\n",
            True,
        ),
    ],
)
def test_unused(tune, indexes, is_dropped):
    result = tune(ddl("I (A)"), tables=WRITES, indexes=indexes)
    assert (bool(drops(result)), result.err) == (is_dropped, "")


def test_an_unused_index_on_a_quiet_table_stays(tune):
    assert not drops(tune(ddl("I (A)"), tables=WRITES.replace("5000000", "50"), indexes=IDLE))


def test_an_unknown_time_is_said(tune):
    result = tune(ddl("I (A)"), "--format=text", tables=WRITES, indexes="INDNAME,INDEX_SCANS\nI,0\n")
    assert ("DROP" in result.out, "lacks DB_CONN_TIME" in " ".join(result.out.split())) == (False, True)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"tables": "seat,guest\n1,2\n"}, "tables.csv:1: note: not used: the first row must name"),
        ({"tables": ""}, "the first row must name"),
        ({"indexes": "TABNAME,IID,INDEX_SCANS\nT,1,0\n"}, "add INDNAME"),
        ({"indexes": "INDNAME,LASTUSED\nI,01/02/2026\n"}, "the day or the month could come first"),
        ({"indexes": IDLE[:-15]}, "but the header has 6"),
    ],
)
def test_a_file_that_is_of_no_use_is_a_note(tune, files, said):
    assert said in tune(ddl("I (A)"), **files).err


def test_an_index_that_a_guideline_names_stays(tune):
    statement = "SELECT X FROM S.OTHER /* <OPTGUIDELINES><IXSCAN TABLE='T' INDEX='i'/></OPTGUIDELINES> */"
    assert not drops(tune(ddl("I (A)", "J (A, B)"), statement=statement))


def test_a_catalog_that_may_be_cut_gives_no_drop(tune):
    assert not drops(tune("-- created using DB2LOOK\nCONNECT TO D;\n" + ddl("I (A)", "J (A, B)")))


@pytest.mark.parametrize("options", [[], ["--anonymize"]])
def test_an_index_that_a_plan_reads_stays(cli, tmp_path, options):
    shutil.copytree(ROOT / "samples/workload", tmp_path / "w")
    catalog, plans = tmp_path / "w/catalog.ddl", "".join(path.read_text() for path in tmp_path.glob("w/*.exfmt"))
    indexes = re.findall(r'CREATE INDEX "\w+ *"\."(\w+)" ON (\S+ *"\."\w+")\s*(\(.*?\))', catalog.read_text(), re.S)
    name, table, keys = next(index for index in indexes if index[0] in plans)
    catalog.write_text(f"{catalog.read_text()}\nCREATE INDEX A.A ON {table} {keys};\n")
    found = drops(cli("tune", "--format=json", *options, tmp_path / "w"))
    assert len(found) == 1
    assert options or ([*found], f".{name}." in found["A"]["reason"]) == (["A"], True)


@pytest.mark.parametrize("format", ["text", "sql", "json"])
def test_masking(tune, format):
    catalog = ddl("I (HIDDEN_COLUMN || 'SECRET', HIDDEN_KEY) IN HIDDEN_SPACE", "HIDDEN_1 (A)", "HIDDEN_2 (A, HIDDEN_B)")
    files = {"tables": WRITES.replace(",T,", ",HIDDEN_T,"), "indexes": IDLE}
    catalog = catalog.replace("S.T ", "S.HIDDEN_T ")
    redacted, renamed = (tune(catalog, f"--format={format}", how, **files) for how in ("--redact", "--anonymize"))
    assert redacted.out.count("DROP INDEX") == renamed.out.count("DROP INDEX") == 2
    assert ("SECRET" in redacted.out + renamed.out, "HIDDEN" in renamed.out + renamed.err) == (False, False)


def test_hundreds_of_drops_leave_the_first_screen_short(tune):
    catalog = ddl(*(f"I{number} (A)" for number in range(300)))
    text, script = tune(catalog, "--format=text").out, tune(catalog, "--format=sql").out
    assert (text.count("DROP INDEX"), "And 294 more" in text, script.count("\n-- DROP INDEX")) == (5, True, 299)


def upkeep(cli, folder, inserted):
    (folder / "tables.csv").write_text(
        f"TABNAME,MEMBER,ROWS_INSERTED\nAUDIT_LOG,0,{inserted}\nAUDIT_LOG,1,{inserted}\n"
    )
    return json.loads(cli("tune", "--format=json", folder).out)["left_out"][0]["upkeep"]


def test_the_workloads_own_writes_count_once(cli, tmp_path):
    folder = shutil.copytree(CASES / "price/two-reads-and-many-inserts", tmp_path / "w")
    own = upkeep(cli, folder, 0)
    assert upkeep(cli, folder, 75_000_000) == own
    assert upkeep(cli, folder, 100_000_000) - own == pytest.approx(50e6 * 20e-6 / 240_190)


@pytest.mark.parametrize(
    ("tables", "has_metrics", "said"),
    [
        ("TABNAME,ROWS_INSERTED\nELSE,5\n", True, "The input shows no writes"),
        ("TABNAME,ROWS_INSERTED\nAUDIT_LOG,0\n", True, "CREATE INDEX"),
        ("TABNAME,ROWS_INSERTED\nAUDIT_LOG,50000\n", True, "adds to 50K inserts (by tables.csv): about 1 s"),
        ("TABNAME,ROWS_INSERTED\nAUDIT_LOG,900000000\n", False, "900M inserts (by tables.csv) is unknown"),
        ("TABNAME,ROWS_INSERTED,ROWS_READ\nAUDIT_LOG,900000000,600000000\n", False, "Not worth it"),
    ],
)
def test_counted_writes_in_the_price(cli, tmp_path, tables, has_metrics, said):
    unwanted = shutil.ignore_patterns("catalog.ddl", *([] if has_metrics else ["workload.csv"]))
    folder = shutil.copytree(CASES / "drops/writes-of-others", tmp_path / "w", ignore=unwanted)
    (folder / "tables.csv").write_text(tables)
    text = " ".join(cli("tune", folder).out.split())
    assert (said in text, "not seen" in text) == (True, "not seen" in said)


@pytest.mark.parametrize(("folder", "ending"), [("", ".csv"), ("plans/", ".csv"), ("", " (1).csv")])
def test_the_paste_page_takes_the_counters_for_what_they_are(folder, ending):
    paths = sorted((CASES / "drops/unused-for-months").iterdir())
    result = jobs.run("tune", [], {folder + path.name.replace(".csv", ending): path.read_bytes() for path in paths}, {})
    assert (result.messages, "DROP INDEX APP.AUDIT_IX6" in result.outputs["tune.sql"]) == ([], True)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("0,0001-01-01,2025-06-01", "was not used in the 365 days from 2025-06-01 to 2026-06-01"),
        ("-,0001-01-01,2025-06-01", "was not used in the 365 days from 2025-06-01 to 2026-06-01"),
        ("0,0001-01-01,2026-05-20", "LASTUSED shows no use ever of 1 index"),
        ("0,0001-01-01,-", "LASTUSED shows no use ever of 1 index"),
        ("-,0001-01-01,-", "LASTUSED shows no use ever of 1 index"),
        ("0,-,2025-06-01", "No scan was counted"),
        ("4,0001-01-01,2025-06-01", None),
        ("0,2026-05-31,2025-06-01", None),
    ],
)
def test_an_export_without_the_time_counted(tune, row, said):
    indexes = f"INDNAME,INDEX_SCANS,LASTUSED,CREATE_TIME\nI,{row}\nJ,5,2026-06-01,2020-01-01\n"
    text = " ".join(tune(ddl("I (A)"), "--format=text", tables=WRITES, indexes=indexes).out.split())
    assert said in text if said else "S.I" not in text
    assert ("DROP" in text) == ("not used" in str(said))


@pytest.mark.parametrize(
    ("narrow", "dropped"), [("I,0,0001-01-01", "IJ"), ("I,7,2026-06-01", "I"), ("X,0,0001-01-01", "I")]
)
def test_an_unused_index_stays_only_to_take_over_from_its_prefix(tune, narrow, dropped):
    indexes = IDLE.replace("\nI,", "\nJ,") + f"{narrow},2020-01-01,2026-01-01,2026-06-01\n"
    assert "".join(sorted(drops(tune(ddl("I (A)", "J (A, B)"), tables=WRITES, indexes=indexes)))) == dropped


def test_a_missing_tables_file_is_said(tune):
    assert "without tables.csv" in tune(ddl("I (A)"), indexes=IDLE).err


@pytest.mark.parametrize("options", [[], ["--anonymize"]])
def test_the_page_lists_the_same_drops(cli, tmp_path, options):
    folder = shutil.copytree(CASES / "drops/unused-for-months", tmp_path / "w")
    shutil.copy(CASES / "drops/redundant-indexes/audit_ins.exfmt", folder)
    wanted = drops(cli("tune", "--format=json", *options, folder)).values()
    page = cli("show", "--format=html", *options, folder).out
    assert (len(wanted), page.count("<b>Drop</b>"), "AUDIT_IX" in page) == (4, 4, not options)
    assert all(action["command"] in page and action["undo"] in page for action in wanted)
    assert "DROP INDEX" not in cli("show", "--format=html", "--match=AUDIT", *options, folder).out
