"""Distribution keys and replicas for a workload."""

import json
import re
import shutil

import pytest

import explainer
from explainer.read.ddl import read_ddl
from tests.support import neoview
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
    assert "joined without a table queue to DW.CUSTOMER (cust1, cust2, cust3 and cust4)" in tuned.text
    assert "no longer collocated with DW.SALE_TAX (tax)" in tuned.text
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
    assert "returns old rows until it is refreshed" in tuned.text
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
