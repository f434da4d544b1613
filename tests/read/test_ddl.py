"""The catalog: what a script leaves in the database, and which indexes Db2 would take."""

import json

import pytest

from explainer.advisor.catalog import fitted, is_met_by
from explainer.advisor.merging import merge
from explainer.errors import ReadError
from explainer.ir import Catalog, DataObject
from explainer.ir.actions import CreateIndex, IndexKey
from explainer.read.ddl import read_ddl
from tests.support import db2
from tests.support.helpers import sample

TABLE = "CREATE TABLE S.T (A INT NOT NULL, B INT, C INT)"
INDEX = "CREATE INDEX S.I ON S.T (A)"
ROUTINE = """CREATE PROCEDURE P() BEGIN
  DECLARE C CURSOR FOR SELECT A /
    B, BEGIN FROM T ORDER BY CASE WHEN A = 1 THEN 0 END FOR READ ONLY;
  CASE A WHEN 1 THEN FOR R AS SELECT A FROM T DO SET B = 1; END FOR; END CASE;
  DELETE FROM T WHERE END > 1 AND CASE WHEN A = 1 THEN 0 END = 0;
  REPEAT SET B = 2; UNTIL B = 2 END REPEAT;
  CREATE INDEX S.INSIDE ON S.T (C); DROP TABLE S.T;
END"""
T = DataObject("S", "T")


def read(text):
    return read_ddl(text.encode(), None)


def indexes(text):
    facts = [entry.index_facts for entry in read(text) if entry.index_facts]
    return [f"{index.table}({','.join(key.text for key in index.columns)})" for index in facts]


@pytest.mark.parametrize(
    "end", [";", "@", "/", "\n/", "!", "#", "$", "%", "~", "^", "§", "$$", "@ -- done", "\nGO", ""]
)
@pytest.mark.parametrize("is_declared", [False, True])
def test_any_terminator(end, is_declared):
    parts = ["CONNECT TO D", "SET SCHEMA S", TABLE, ROUTINE, INDEX, "ALTER TABLE T ADD UNIQUE (B)", "COMMIT WORK"]
    directive = f"--#SET TERMINATOR {end.split()[0]}\n" if is_declared and end else ""
    assert read(directive + "".join(f"{part}{end}\n" for part in parts)) == read(";".join(parts) + ";")
    assert indexes(";".join(parts)) == ["S.T(A)", "S.T(B)"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"{TABLE};\n--#SET TERMINATOR @\n{ROUTINE}@\n--#SET TERMINATOR ;\n{INDEX};", ["S.T(A)"]),
        (f"{TABLE} IN TS1, TS2 CYCLE; {INDEX}", ["S.T(A)"]),
        (f"CONNECT TO D; {TABLE}; CREATE /* new */ INDEX IF NOT EXISTS S.I ON DB.S.T (A);", ["S.T(A)"]),
        ("CREATE TABLE T# (A$ INT, B@C INT); CREATE INDEX I ON T# (A$, B@C);", ['T#("A$","B@C")']),
        ("CREATE TABLE T (A DEC(9) CONSTRAINT K PRIMARY KEY CHECK (A > 0), B CHAR(2) UNIQUE);", ["T(A)", "T(B)"]),
        ("CREATE TABLE T (A INT PRIMARY KEY REFERENCES U (X) NOT ENFORCED, B INT UNIQUE NOT ENFORCED);", ["T(A)"]),
        ("CREATE TABLE T (A INT, B INT, CONSTRAINT K PRIMARY KEY (B, A), UNIQUE(A));", ["T(B,A)", "T(A)"]),
        (
            f"{TABLE}; ALTER TABLE S.T ADD UNIQUE (A) NOT ENFORCED ADD UNIQUE (B) ADD D INT UNIQUE;",
            ["S.T(B)", "S.T(D)"],
        ),
        (f"{TABLE}; ALTER TABLE S.T ADD (CONSTRAINT K PRIMARY KEY (A), UNIQUE (B));", ["S.T(A)", "S.T(B)"]),
        (f"{TABLE}; ALTER TABLE S.T PRIMARY KEY (A);", ["S.T(A)"]),
        (f"{TABLE}; ALTER TABLE S.T ADD PRIMARY KEY (A) DROP PRIMARY KEY ADD PRIMARY KEY (B);", ["S.T(B)"]),
        (f"{TABLE}; ALTER TABLE S.T ADD CONSTRAINT K UNIQUE (A); ALTER TABLE S.T DROP CONSTRAINT K;", []),
        (f"{TABLE}; {INDEX}; DROP INDEX S.I; CREATE INDEX S.I ON S.T (B);", ["S.T(B)"]),
        (f"{TABLE}; {INDEX}; DROP INDEX Z.I;", ["S.T(A)"]),
        (f"DROP TABLE IF EXISTS S.T; {TABLE}; {INDEX}; DROP TABLE S.T; {TABLE};", []),
        (f"{TABLE}; {INDEX}; ALTER TABLE S.T DROP COLUMN A CASCADE;", []),
        (f"{TABLE}; {INDEX}; ALTER TABLE S.T ALTER COLUMN A DROP NOT NULL;", ["S.T(A)"]),
        (f"{TABLE}; {INDEX}; ALTER TABLE S.T RENAME COLUMN A TO Z; RENAME TABLE S.T TO U;", ["S.U(Z)"]),
        (f"{TABLE}; {INDEX}; RENAME INDEX S.I TO J; DROP INDEX S.J;", []),
        (f"{TABLE}; CREATE ALIAS S.V FOR TABLE S.T; CREATE INDEX S.I ON S.V (A);", ["S.T(A)"]),
        ("UPDATE U SET SCHEMA = 'Z'; CREATE TABLE T (QUERY INT UNIQUE);", ["T(QUERY)"]),
        (f"{TABLE}; CREATE INDEX I ON T (A);", ["S.T(A)"]),
        (f"{TABLE}; {INDEX}; {TABLE}; {INDEX};", ["S.T(A)"]),
        (f"{TABLE} IN X; {INDEX}; DROP TABLESPACE X; CREATE TABLE U (A INT);", []),
        (f"{TABLE} IN X; {INDEX}; DROP TABLESPACES Y, X; CREATE TABLE U (A INT);", []),
        (f"{TABLE} IN X; {INDEX}; DROP TABLESPACE Y;", ["S.T(A)"]),
        (f"{TABLE}; {INDEX};\n\ufeffDROP INDEX S.I;\n\ufeffRENAME S.T TO U; CREATE INDEX J ON U (B)", ["S.U(B)"]),
    ],
)
def test_the_indexes_that_a_script_leaves(script, expected):
    assert indexes(script) == expected


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"{TABLE};\nCREATE INDEX S.I ON", "cut off"),
        (f"{TABLE};\nCREATE TRIGGER G BEGIN ATOMIC SET A = 1;\n{INDEX};", "cut off"),
        (f"{TABLE};\nECHO it's;\n{INDEX};", "never closed"),
        (f"{TABLE};\nECHO it's;\n{INDEX};\nECHO that's all;", "not closed"),
        (f"{TABLE};\nCREATE VIEW V AS (SELECT 1\n{INDEX};", "brackets"),
        (f"{TABLE};\nCREATE BITMAP INDEX I ON S.T (A);", "cannot be read"),
        (f"{TABLE};\nCREATE INDEX ON S.T;", "cannot be read"),
    ],
)
def test_no_statement_is_lost_without_a_word(script, cause):
    with pytest.raises(ReadError, match=cause) as error:
        read(script)
    assert error.value.line == 2


@pytest.mark.parametrize(
    "text",
    [
        "ECHO Next we drop table S.T;",
        "echo create table done",
        "!rm /tmp/*.del;",
        "  ! echo it's done;",
        "/* Old: /* why */ DROP TABLE S.T; */",
        "/* See /tmp/*.sql */",
        "GRANT CREATE TABLE, ALTER TABLE TO U;",
        "CREATE TABLE IF NOT EXISTS S.T (Z INT);",
        "ALTER TABLE S.T ADD PART P3 STARTING 1 ENDING 2;",
        "CREATE PROCEDURE P() BEGIN INSERT INTO U SELECT 1 AS END FROM V; DROP TABLE S.T; END;",
    ],
)
def test_what_changes_no_table(text):
    assert read(f"{TABLE};\n{text}\n{INDEX}; /* Done. */") == read(f"{TABLE}; {INDEX};")


@pytest.mark.parametrize("prompt", ["", "$ db2look -d D -e\n"])
@pytest.mark.parametrize(
    ("end", "count"),
    [("COMMIT WORK;", 1), (f"COMMIT WORK; {INDEX};", 1), (f"COMMIT WORK; CONNECT RESET; TERMINATE; {INDEX};", 0)],
)
def test_db2look_cut_after_a_commit(prompt, end, count):
    notes = []
    read_ddl(f"{prompt}-- Created using DB2LOOK\nCONNECT TO D; {TABLE}; {end}".encode(), None, notes.append)
    assert len(notes) == count


def test_two_databases_are_not_merged():
    assert indexes(f"CONNECT TO PROD; {TABLE}; connect to prod; {TABLE}; {INDEX};") == ["S.T(A)"]
    assert indexes(f"CONNECT TO PROD; CREATE TABLE U (A INT); CONNECT TO TEST; {TABLE}; {INDEX};") == ["S.T(A)"]
    with pytest.raises(ReadError, match="line 2: this table is in two databases"):
        read(f"CONNECT TO PROD; {TABLE}; CONNECT TO TEST;\n{TABLE}; {INDEX};")


def test_columns_and_pages():
    (table,) = read(
        """CREATE LARGE TABLESPACE "D" IN DATABASE PARTITION GROUP G PAGESIZE 8192; CREATE TABLESPACE X PAGESIZE 16 K;
        CREATE DISTINCT TYPE S.CODE AS "SYSIBM  ".CHAR(3) WITH COMPARISONS;
        CREATE TABLE T (A CHARACTER VARYING(10 CODEUNITS32) NOT NULL, B DEC(9, 2), C S.CODE, D OTHER) INDEX IN X IN D;
        ALTER TABLE T ALTER B SET DATA TYPE BIGINT ALTER B SET NOT NULL ADD COLUMN E CLOB(1M);"""
    )
    assert table.definitions == (
        ("A", "VARCHAR", 40, False),
        ("B", "BIGINT", None, False),
        ("C", "CHAR", 3, True),
        ("D", "", None, True),
        ("E", "CLOB", None, True),
    )
    assert (table.table_space, table.page_size, table.index_page_size) == ("D", 8192, 16384)


@pytest.mark.parametrize(
    ("column", "side", "page", "is_advised", "said"),
    [
        ("VARCHAR(1021)", "Q1.A", 4096, True, ""),
        ("VARCHAR(1022)", "Q1.A", 4096, False, "a key of 1,025 bytes, and pages of 4 KB allow 1,024"),
        ("VARCHAR(1022)", "Q1.A", 8192, True, ""),
        ("VARCHAR(3000)", "Q1.A", None, True, "pages of 16 KB or more"),
        ("VARCHAR(3000)", "UPPER(Q1.A)", 8192, False, "pages of 8 KB allow 2,048"),
        ("VARCHAR(30000)", "SUBSTR(Q1.A, 3, 10)", 4096, True, ""),
        ("CLOB(1M)", "UPPER(Q1.A)", 32768, False, "an expression over A, which is a LOB"),
    ],
)
def test_an_index_that_db2_would_refuse(cli, tmp_path, column, side, page, is_advised, said):
    space = f"CREATE TABLESPACE SECRET PAGESIZE {page};" if page else ""
    (tmp_path / "catalog.ddl").write_text(f"{space} CREATE TABLE S.T (A {column}, SECRET_B SECRET_TYPE) IN SECRET;")
    scan = db2.table_scan("S.T", "Q1", 1e6, (f"({side} = 'x')", 1e-5))
    (tmp_path / "q.exfmt").write_text(db2.report(scan, f"SELECT * FROM S.T Q1 WHERE {side} = 'x'"))
    (finding,) = json.loads(cli("check", "--format", "json", tmp_path).out)["findings"]
    script = cli("tune", "--format", "sql", tmp_path).out
    assert (bool(finding["commands"]), "\nCREATE INDEX" in script) == (is_advised, is_advised)
    assert said in finding["help"]
    assert ("search by a shorter column" in finding["help"]) != is_advised
    for format in ("json", "html"):
        masked = cli("--anonymize", "--format", format, tmp_path)
        assert (masked.status, "SECRET" in masked.out) == (0, False)


@pytest.mark.parametrize(("page", "count"), [(4096, 2), (8192, 1)])
def test_no_merging_or_widening_outgrows_the_page(page, count):
    script = f"""CREATE TABLESPACE D PAGESIZE {page};
        CREATE TABLE S.T (A INT, B CHAR(200), C VARCHAR(700), D VARCHAR(700)) IN D;"""
    fixes = [CreateIndex(T, ((IndexKey("A"),),), (covered,)) for covered in "CD"]
    assert len(set(merge(fixes, Catalog(read(script))).values())) == count
    twin = fitted(fixes[0], Catalog(read(f"{script} CREATE INDEX S.I ON S.T (A, D);")))
    assert bool(twin.widens) == (count == 1)


@pytest.mark.parametrize(
    ("index", "is_met"),
    [
        ("(A, B, C DESC)", True),
        ("(A DESC, B, C DESC)", True),
        ("(A, B DESC, C)", True),
        ("(A, B DESC, C) DISALLOW REVERSE SCANS", False),
        ("(A, B, C)", False),
        ("(A, C DESC, B)", False),
        ("(A, B RANDOM, C DESC)", False),
    ],
)
def test_which_index_gives_an_order(index, is_met):
    order = (IndexKey("B"), IndexKey("C", True))
    fix = CreateIndex(T, ((IndexKey("A"),), order[:1], order[1:]), order=order)
    assert is_met_by(fix, read(f"{TABLE}; CREATE INDEX S.I ON S.T {index};")[1].index_facts) == is_met


def test_no_literal_in_an_indexs_name():
    key = IndexKey("A", expression="COALESCE((A + 4711), 'it''s x')")
    assert CreateIndex(T, ((key,),)).name.name == "T_COALESCE_A_IX"


@pytest.mark.parametrize(("shown", "advised"), [(None, 16384), (2048, 16384), (20000, 40000)])
def test_the_statement_heap_is_raised(cli, tmp_path, shown, advised):
    text = sample("advice/optimizer-cut-short.exfmt")
    if shown:
        text = text.replace(
            "\t\t---------\n", f"\t\t---------\n\t\tSTMTHEAP: (Statement heap size)\n\t\t\t{shown}\n", 1
        )
    (tmp_path / "q.exfmt").write_text(text)
    (finding,) = json.loads(cli("check", "--format", "json", tmp_path).out)["findings"]
    assert f"STMTHEAP {advised} AUTOMATIC" in finding["help"]
