"""Distribution keys and replicas for a workload."""

import json
import re
import shutil

import pytest

import explainer
from explainer.read.ddl import read_ddl
from tests.support import db2, neoview
from tests.support.helpers import ROOT

STAR = ROOT / "tests/faults/warehouse/star"
CATALOG = (STAR / "catalog.ddl").read_text()
SPACES = """CREATE DATABASE PARTITION GROUP WIDE ON DBPARTITIONNUMS (0 TO 15);
CREATE DATABASE PARTITION GROUP HALF ON DBPARTITIONNUMS (0, 1, 2 TO 7);
CREATE LARGE TABLESPACE "TS_DATA" IN DATABASE PARTITION GROUP WIDE PAGESIZE 8192;
CREATE TABLESPACE TS_HALF IN HALF;
"""


@pytest.fixture
def tuned(cli, tmp_path):
    def run(catalog=CATALOG, plans="*", *options):
        for path in STAR.glob(f"{plans}.exfmt"):
            shutil.copy(path, tmp_path)
        shutil.copy(STAR / "workload.csv", tmp_path)
        if catalog:
            (tmp_path / "catalog.ddl").write_text(catalog)
        run.text = " ".join(cli("tune", *options, tmp_path).out.split())
        run.json = json.loads(cli("tune", "--format", "json", *options, tmp_path).out)
        return [action["command"] for action in run.json["actions"]]

    return run


def moves(commands):
    return dict(re.findall(r"""TABLE\('DW', '(\w+)'.*?'"(\w+)"'""", "\n".join(commands)))


def replicas(commands):
    return sorted(re.findall(r"FROM DW\.(\w+)\) DATA", "\n".join(commands)))


@pytest.mark.parametrize("catalog", [CATALOG, None])
def test_a_star_gets_one_key_for_each_fact_table_and_replicas_of_its_small_dimensions(tuned, catalog):
    commands = tuned(catalog)
    assert moves(commands) == {"SALES": "CUST_ID", "CLICKS": "CUST_ID"}
    assert replicas(commands) == ["PAGE", "PRODUCT", "STORE"]
    assert "then collocated with DW.CUSTOMER (in statements cust1, cust2, cust3 and cust4)" in tuned.text
    assert "no longer collocated with DW.SALE_TAX (in statement tax)" in tuned.text
    assert tuned.json["summary"]["saves"] == pytest.approx(0.09, abs=0.01)


def test_a_move_has_its_skew_query_and_its_undo(tuned):
    query, move = tuned(plans="cust1")
    assert query.startswith("SELECT MOD(ABS(BIGINT(HASH4(CUST_ID))), 16), COUNT_BIG(*) FROM DW.SALES")
    assert move.endswith("""('DW', 'SALES', '', '', '', '', '"CUST_ID"', '', '', 'ALLOW_READ_ACCESS', 'MOVE')""")
    assert tuned.json["actions"][1]["undo"] == move.replace("CUST_ID", "SALE_ID")


def test_a_replica_lies_beside_the_large_table_and_is_deferred_only_if_by_column(tuned):
    create, refresh, runstats = tuned(plans="pages")
    assert create.endswith(
        "REFRESH DEFERRED MAINTAINED BY SYSTEM DISTRIBUTE BY REPLICATION IN TS_DATA ORGANIZE BY COLUMN"
    )
    assert (refresh, runstats.split()[:4]) == (
        "REFRESH TABLE DW.PAGE_REPL",
        ["RUNSTATS", "ON", "TABLE", "DW.PAGE_REPL"],
    )
    assert "returns stale rows until it is refreshed" in tuned.text
    assert any(command.endswith("IMMEDIATE DISTRIBUTE BY REPLICATION IN TS_DATA") for command in tuned(plans="dim1"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("COMMIT WORK", 'ALTER TABLE "DW"."SALES" ADD PRIMARY KEY (SALE_ID); COMMIT WORK'),
        ('"CUST_ID" BIGINT', '"CUST_ID" DECIMAL(19)'),
        ('"QTY" INTEGER', '"QTY" CLOB(1M)'),
    ],
)
def test_no_key_that_db2_refuses_or_that_hashes_unlike_its_partner(tuned, old, new):
    assert moves(tuned(CATALOG.replace(old, new, 1), "cust?")) == {}


def test_a_table_moves_to_its_partners_partition_group(tuned):
    commands = tuned(SPACES + CATALOG.replace('IN "TS_DATA"', "IN TS_HALF", 1), "cust?")
    assert "'SALES', 'TS_DATA', 'TS_DATA', 'TS_DATA', ''" in commands[1]
    assert "'SALES', 'TS_HALF', 'TS_HALF', 'TS_HALF', ''" in tuned.json["actions"][1]["undo"]


def test_a_plan_that_ignores_the_rules_has_no_say(tuned, tmp_path):
    (settings := tmp_path / "explainer.toml").write_text('ignore = ["large-broadcast", "large-repartition"]')
    assert tuned(CATALOG, "*", "--config", settings) == []


@pytest.mark.parametrize("format", ["text", "sql", "json"])
def test_anonymize_hides_keys_and_table_spaces(cli, tmp_path, format):
    shutil.copytree(STAR, tmp_path, dirs_exist_ok=True)
    (tmp_path / "catalog.ddl").write_text(SPACES + CATALOG)
    shown = cli("tune", "--anonymize", "--format", format, tmp_path).out
    assert shown.count("ADMIN_MOVE_TABLE") == 4
    assert re.findall("SALES|CUST_ID|TS_DATA|WIDE|PRODUCT", shown) == []


@pytest.mark.parametrize(
    ("options", "key", "partitions"),
    [
        ("DISTRIBUTE BY HASH (A, B) IN TS_HALF", ("A", "B"), 8),
        ("IN TS_DATA PARTITIONING KEY (B) USING HASHING", ("B",), 16),
        ("DISTRIBUTE BY RANDOM", (), None),
    ],
)
def test_the_catalog_gives_the_key_and_the_partitions(options, key, partitions):
    (table,) = read_ddl(f"{SPACES} CREATE TABLE S.T (A INT, B INT) {options};".encode(), None)
    assert (table.distribution.key, table.distribution.partitions) == (key, partitions)


def test_neoview_gets_its_key_in_words(cli):
    def sent(table, rows, now):
        scan = neoview.scan(table, rows=rows)
        to, child = neoview.hashed(8, f"CAT.SCH.{table}.K"), neoview.hashed(8, f"CAT.SCH.{table}.{now}")
        return neoview.exchange(scan, 8, 8, to, child_partitioning_function=child)

    joined = neoview.join(sent("T", 9e7, "ID"), sent("U", 8e6, "K"), on="(CAT.SCH.T.K = CAT.SCH.U.K)", rows=100)
    text = neoview.listing(neoview.root(neoview.exchange(joined)))
    assert "distribute CAT.SCH.T on K, in place of ID" in explainer.check(text)[0].help
    assert "Distribute CAT.SCH.T on K, in place of ID" in " ".join(cli("tune", stdin=text).out.split())
    assert explainer.tune(text) == []


def read(table, alias, rows, key):
    source = db2.Object(f"DW.{table}", "TABLE", alias, rows / 16, "MULT", "ID K N")
    source.spread = f"+1: {alias}.{key}" * bool(key)
    return db2.Op("TBSCAN", source, rows=source.rows, columns=source.columns, spread=source.spread)


def counted(left, right, values):
    joined = db2.join(left, right, equal=("(Q1.K = Q2.K)", 1 / values), spread=left.spread)
    return db2.report(db2.group(db2.tq(db2.group(joined, mode="PARTIAL", rows=1), rows=16), mode="FINAL", rows=1))


def broadcasting(fact="F", rows=2e9, small="D"):
    scan = read(small, "Q2", 2e5, "K")
    return counted(read(fact, "Q1", rows, "ID"), db2.tq(scan, "MULT", "BROADCAST", rows=2e5, columns=scan.columns), 2e5)


def directing():
    scan = read("F", "Q1", 2e9, "ID")
    return counted(db2.tq(scan, "MULT", columns=scan.columns, spread="+1: Q1.K"), read("C", "Q2", 2e8, "K"), 2e8)


def table(name, key, space="TS_DATA", more="", type="INT"):
    return f"CREATE TABLE DW.{name} (ID INT, K {type}, N INT{more}) DISTRIBUTE BY HASH ({key}) IN {space};"


DIMENSION = table("D", "K", more=", PRIMARY KEY (K)")
WIDE_ROWS = ", NOTE VARCHAR(9000)"
BIG_PAGES = "CREATE TABLESPACE TS_BIG IN HALF PAGESIZE 32768;"


@pytest.fixture
def designed(cli, tmp_path):
    def run(plans, *tables):
        for at, plan in enumerate(plans):
            (tmp_path / f"q{at}.exfmt").write_text(plan)
        rows = "".join(f"q{at}.exfmt,500,9000000\n" for at in range(len(plans)))
        (tmp_path / "workload.csv").write_text(f"FILE,NUM_EXECUTIONS,STMT_EXEC_TIME\n{rows}")
        if tables:
            (tmp_path / "catalog.ddl").write_text(SPACES + BIG_PAGES + "\n".join(tables))
        run.text = " ".join(cli("tune", tmp_path).out.split())
        run.actions = json.loads(cli("tune", "--format", "json", tmp_path).out)["actions"]
        return [action["command"] for action in run.actions if action["impact"] == "blocking"]

    return run


def test_a_replica_serves_only_its_own_partition_group(designed):
    plans = [broadcasting(), broadcasting("G", 1e9)]
    facts = (table(name, "ID", space, ", PRIMARY KEY (ID)") for name, space in (("F", "TS_DATA"), ("G", "TS_HALF")))
    assert designed(plans, *facts, DIMENSION)[0].endswith("IN TS_DATA")
    assert "then collocated with DW.F (in statement q0), so" in designed.text


def test_a_replica_follows_a_table_that_moves_to_another_group(designed):
    plans = [directing(), broadcasting("C", 2e8), broadcasting("C", 2e8)]
    commands = designed(plans, table("F", "K"), table("C", "K", "TS_HALF"), table("D", "ID", more=", PRIMARY KEY (ID)"))
    assert "'C', 'TS_DATA'" in commands[1]
    assert commands[2].endswith("REPLICATION IN TS_DATA")


def test_a_replica_is_not_put_on_pages_too_small_for_its_rows(designed):
    commands = designed(
        [broadcasting(rows=2e10)], table("F", "ID"), table("D", "K", "TS_BIG", f"{WIDE_ROWS}, PRIMARY KEY (K)")
    )
    assert commands[0].endswith("BY REPLICATION")
    assert "a table space with pages of 16 KB in the partition group of DW.F" in designed.text


def test_a_table_is_not_moved_to_pages_too_small_for_its_rows(designed):
    commands = designed([directing()], table("F", "ID", "TS_BIG", WIDE_ROWS), table("C", "K"))
    assert moves(commands) == {"F": "K", "C": "K"}
    assert "TS_DATA" not in "".join(commands)
    assert all(", 8), COUNT_BIG" in query for query in commands[::2])


def test_a_large_table_is_not_moved_to_fewer_partitions(designed):
    commands = designed([directing()], table("F", "ID"), table("C", "K", "TS_HALF INDEX IN TS_BIG"))
    assert "'F', '', '', ''" in commands[1]
    assert "'C', 'TS_DATA', 'TS_DATA', 'TS_DATA'" in commands[3]
    assert "'C', 'TS_HALF', 'TS_BIG', 'TS_HALF'" in designed.actions[3]["undo"]


def test_a_replica_that_a_plan_reads_is_neither_copied_nor_created_again(designed):
    using = counted(read("F", "Q1", 2e9, "ID"), read("D_REPL", "Q2", 2e5, ""), 2e5)
    commands = designed([using, broadcasting()])
    assert replicas(commands) == ["D"]
    assert commands[0].startswith("CREATE TABLE DW.D_REPL2 ")
    assert "DW.D_REPL is not a replica of it already" in designed.text
    assert "DW.D_REPL (K)" not in designed.text


def test_two_replicas_never_share_a_name(designed):
    commands = designed([broadcasting(small="D"), broadcasting(small="D#")])
    assert {command for command in commands if "REFRESH TABLE" in command} == {
        "REFRESH TABLE DW.D_REPL",
        "REFRESH TABLE DW.D_REPL2",
    }


def test_a_move_without_an_undo_says_so(designed):
    designed([directing()], table("F", "ID").replace("HASH (ID)", "RANDOM"), table("C", "K"))
    assert "no undo is given" in designed.actions[1]["caution"]
    assert not designed.actions[0]["caution"]


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        (table("F", "ID", more=", PRIMARY KEY (ID)"), "it has a unique key on ID, which must contain"),
        (table("F", "ID", type="DECIMAL(9)"), "it is joined to a column of another type"),
        (table("F", "ID", more=", DOC XML"), "a table with a LOB or XML column can be moved only if"),
    ],
)
def test_a_note_says_why_the_table_keeps_its_key(designed, cli, tmp_path, fact, reason):
    assert designed([directing()], fact, table("C", "K")) == []
    shown = " ".join(cli("show", tmp_path).out.split())
    assert f"distributing DW.F on K is not advised, since {reason}" in shown


def test_a_replica_takes_no_name_that_the_catalog_has(tuned):
    commands = tuned(CATALOG.replace("COMMIT WORK;", "CREATE TABLE DW.STORE_REPL (NOTE INTEGER);\nCOMMIT WORK;"))
    assert "REFRESH TABLE DW.STORE_REPL2" in commands
    assert "DROP TABLE DW.STORE_REPL" not in [action["undo"] for action in tuned.json["actions"]]


def test_a_plan_that_a_move_helps_is_not_said_to_be_better_off_without_it(tuned):
    tuned()
    reasons = {item["file"].rpartition("/")[2]: item["reason"] for item in tuned.json["unhelped"]}
    assert reasons["cust1.exfmt"].startswith("only a new distribution key or a replica helps it")
