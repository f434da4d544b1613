import sqlite3
from datetime import datetime
from decimal import Decimal

import pytest

import explainer
from explainer.ir import JoinType, Route, Shows
from explainer.read import read
from explainer.read.explain_tables.export import read_export
from explainer.read.explain_tables.rows import ExplainRow
from tests.support.explain_tables import database, files_of, merged, plans_in, save, tables_of
from tests.support.helpers import ROOT, git, plan_of, sample, structure

JOIN, PARALLEL, SERIAL = (plan_of(sample(f"db2-{name}.exfmt")) for name in ("join", "parallel-fetch", "serial-fetch"))
LATER = "2026-03-01-09.30.20.000002"
DESCRIBED = {
    f"{path.stem}-{plan.line}": plan
    for folder in ("samples", "tests/cases", "tests/faults")
    for path in sorted((ROOT / folder).rglob("*.exfmt"))
    for plan in read(path.read_bytes()).plans
    if all(operator.described for operator in plan.operators.values()) and not plan.caveats and len(plan.operators) > 1
}
Z_OS = "QUERYNO,QBLOCKNO,PLANNO,METHOD,TNAME,ACCESSTYPE\n1,1,1,0,ORDERS,R\n"


def without(tables, *names):
    return {name: rows for name, rows in tables.items() if name not in names}


def failures(plan):
    return {(finding.rule, finding.operator) for finding in explainer.check(plan) if finding.level != "note"}


def refusal(files):
    reading = read_export(files)
    assert not reading.plans
    return reading.errors[0].message


@pytest.mark.parametrize("name", DESCRIBED)
def test_the_tables_give_the_reports_verdict_and_a_missing_one_adds_no_failure(name):
    report = DESCRIBED[name]
    tables = tables_of(report)
    (whole,) = plans_in(files_of(tables))
    assert failures(whole) <= failures(report)
    if "PREDICATE" in tables:
        assert failures(whole) == failures(report)
    for missing in (["ARGUMENT"], ["PREDICATE"], ["OBJECT"], ["ARGUMENT", "PREDICATE", "INSTANCE", "STATEMENT"]):
        (plan,) = plans_in(files_of(without(tables, *missing)))
        assert failures(plan) <= failures(report), missing


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"encoding": "utf-16", "delimiter": "\t", "lineterminator": "\r\n"},
        {"encoding": "utf-8-sig", "heading": str.lower, "quoting": 1},
        {"delimiter": ";", "spell": lambda v: f"{v:.5E}".replace(".", ",") if isinstance(v, float) else v},
        {"spell": lambda value: {None: "(null)", "TRUE": "WAHR"}.get(value, value)},
        {"spell": lambda value: "3/1/2026 9:30" if str(value).startswith("2026-") else value},
    ],
)
def test_however_it_is_saved_an_export_has_the_reports_shape(options):
    (plan,) = plans_in(files_of(tables_of(JOIN), **options))
    assert structure(plan) == structure(JOIN)
    assert not explainer.diff(JOIN, plan)
    assert plan.operators[2].exchange == JOIN.operators[2].exchange
    assert [operator.line for operator in plan.operators.values()] == list(range(2, 10))


@pytest.mark.parametrize(
    ("text", "decimal_comma", "value"),
    [
        ("1,23E+08", True, 1.23e8),
        ("13,601", True, 13.601),
        ("13,601", False, 13601),
        ("13.601", True, 13601),
        ("1.317.214,25", True, 1317214.25),
        ("+1.5000E+002", False, 150),
        ("####", False, None),
    ],
)
def test_numbers(text, decimal_comma, value):
    assert ExplainRow("", 1, {"N": text}, decimal_comma).number("N") == value


def test_without_arguments_queues_and_joins_are_unknown_also_when_read_back():
    (plan,) = plans_in(files_of(without(tables_of(JOIN), "ARGUMENT", "PREDICATE")))
    for copy in (plan, plan_of(explainer.render(plan, "report"))):
        assert (copy.operators[2].route, copy.operators[2].exchange.merges) == (Route.UNKNOWN, None)
        assert copy.operators[5].join.type is JoinType.UNKNOWN
        assert not copy.shows & (Shows.KEYS | Shows.PREDICATES | Shows.SETTINGS)
    assert not explainer.diff(JOIN, plan)
    assert "does not show how they are distributed" in " ".join(explainer.render(plan).split())


def test_actual_rows_are_the_mean_and_show_skew():
    tables = tables_of(JOIN)
    tables["ACTUALS"] = [
        {"OPERATOR_ID": 6, "DBPARTITIONNUM": member, "ACTUAL_VALUE": rows}
        for member, rows in enumerate([None, 900_000, 50_000, 10_000])
    ]
    (plan,) = plans_in(files_of(tables))
    for copy in (plan, plan_of(explainer.render(plan, "report", redact=True))):
        assert copy.operators[6].actual_rows.value == 320_000
        assert "skewed-partitions" in {finding.rule for finding in explainer.check(copy)}


def test_requests_that_look_alike_are_refused():
    tables = merged(tables_of(PARALLEL), tables_of(SERIAL, LATER))
    assert list(map(structure, plans_in(files_of(tables)))) == [structure(PARALLEL), structure(SERIAL)]
    assert "EXPLAIN_TIME" in refusal(files_of(tables, lambda v: v[:16] if str(v).startswith("2026-") else v))


@pytest.mark.parametrize("table", ["EXPLAIN_OPERATOR", "EXPLAIN_STREAM"])
def test_a_needed_table_is_whole_or_refused(table):
    files = files_of(tables_of(JOIN))
    data = files.pop(f"{table}.csv")
    assert table in refusal(files)
    assert f"{table} has no header row" in refusal(files | {f"{table}.csv": data.partition(b"\n")[2]})
    for end in range(0, data.rindex(b","), 7):
        assert refusal(files | {f"{table}.csv": data[:end]})


def test_a_hash_join_whose_predicate_was_cut_off_is_no_cross_product():
    tables = tables_of(JOIN)
    tables["STATEMENT"][1]["STATEMENT_TEXT"] = "SELECT Q1.ID FROM A AS Q1, B AS Q2 WHERE (Q1.CUSTOMER = Q2.ID)"
    assert Shows.PREDICATES in plans_in(files_of(tables))[0].shows
    del tables["PREDICATE"][0]
    assert Shows.PREDICATES not in plans_in(files_of(tables))[0].shows


def test_a_huge_cell():
    tables = tables_of(JOIN)
    tables["STATEMENT"][0]["STATEMENT_TEXT"] = statement = f"SELECT '{'x' * 300_000}' FROM T"
    assert plans_in(files_of(tables))[0].statement == statement


def test_a_connection_gives_the_newest_request_or_the_tagged_one():
    connection = database(merged(tables_of(PARALLEL, tag="it's"), tables_of(SERIAL, LATER)), 'My "S"')
    queries = []
    connection.set_trace_callback(queries.append)
    assert [structure(plan) for plan in explainer.from_explain_tables(connection, 'My "S"')] == [structure(SERIAL)]
    assert structure(*explainer.from_explain_tables(connection, 'My "S"', tag="it's")) == structure(PARALLEL)
    assert {query.split()[0] for query in queries} == {"SELECT"}
    with pytest.raises(explainer.ReadError, match="QUERYTAG 'other'"):
        explainer.from_explain_tables(connection, tag="other")


def test_a_drivers_own_types():
    connection = database(tables_of(JOIN, "2026-03-01 09:30:00.000001"))

    def typed(value):
        if isinstance(value, str):
            return datetime.fromisoformat(value) if value.startswith("2026-") else value.encode()
        return None if value is None else Decimal(value)

    connection.row_factory = lambda cursor, row: tuple(map(typed, row)) if row[1:] else row
    (plan,) = explainer.from_explain_tables(connection)
    assert (structure(plan), plan.statement) == (structure(JOIN), JOIN.statement)
    assert plan.explained_at == datetime(2026, 3, 1, 9, 30, 0, 1)


def test_only_a_missing_table_is_passed_over():
    connection = database(without(tables_of(JOIN), "ARGUMENT"))
    assert Shows.KEYS not in explainer.from_explain_tables(connection)[0].shows
    connection.execute("CREATE TABLE EXPLAIN_ARGUMENT (OTHER)")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        explainer.from_explain_tables(connection)


def test_a_plan_table_is_another_products(cli, tmp_path):
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE PLAN_TABLE (QUERYNO, QBLOCKNO)")
    with pytest.raises(explainer.ReadError, match="z/OS"):
        explainer.from_explain_tables(connection)
    (tmp_path / "PLAN_TABLE.csv").write_text(Z_OS)
    for result in (cli("check", tmp_path), cli("check", stdin=Z_OS), cli("check", stdin=Z_OS.replace(",", " | "))):
        assert "z/OS" in result.err


def test_an_export_is_one_input(cli, tmp_path):
    old, new = save(tables_of(PARALLEL), tmp_path / "a/x"), save(tables_of(SERIAL), tmp_path / "b/x")
    for arguments in ([old], [tmp_path / "a"], sorted(old.iterdir()), [old / "EXPLAIN_STREAM.csv"]):
        assert "1 plan checked" in cli("check", *arguments).out
    assert "name the folder" in cli("check", stdin=(old / "EXPLAIN_STREAM.csv").read_bytes()).err
    assert cli("diff", old, "samples/db2-parallel-fetch.exfmt")[0] == 0
    assert cli("diff", old, new)[0] == cli("diff", old.parent, new.parent)[0] == 1


def test_an_export_is_held_against_its_last_version(cli, repository):
    save(tables_of(PARALLEL), repository / "export")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Add an export")
    save(tables_of(SERIAL), repository / "export")
    assert "error[plan-regression]" in cli("check", "--against", "HEAD", "export/EXPLAIN_STREAM.csv").out


def test_a_file_cut_inside_its_last_figure_is_refused():
    files = files_of(tables_of(JOIN))
    assert "cut off in a figure" in refusal({**files, "EXPLAIN_OPERATOR.csv": files["EXPLAIN_OPERATOR.csv"][:-2]})
    assert plans_in({name: data.rstrip(b"\n") for name, data in files.items()})


def test_a_version_does_not_settle_the_decimal_mark():
    tables = tables_of(JOIN)
    tables["OPERATOR"] = [{"SOURCE_VERSION": "1.0", **row, "TOTAL_COST": "62,208"} for row in tables["OPERATOR"]]
    (plan,) = plans_in(
        files_of(tables, lambda v: f"{v:g}".replace(".", ",") if isinstance(v, float) else v, delimiter=";")
    )
    assert plan.operators[2].cost.value == 62.208


def test_a_figure_that_nothing_settles_is_doubted():
    tables = without(tables_of(JOIN), "PREDICATE")
    tables["OPERATOR"] = [{**row, "TOTAL_COST": "62.208"} for row in tables["OPERATOR"]]
    (plan,) = plans_in(files_of(tables, lambda value: int(value) if isinstance(value, float) else value))
    assert "line 2 of EXPLAIN_OPERATOR may be a thousand times off" in plan.caveats[0].message


@pytest.mark.parametrize("table", ["ARGUMENT", "PREDICATE", "STATEMENT", "OBJECT"])
def test_a_row_limit_leaves_the_later_statements_doubtful(table):
    slow = plan_of(sample("db2-slow-join.exfmt"))
    tables = merged(tables_of(slow), without(tables_of(slow, LATER), table))
    whole, cut = plans_in(files_of(tables))
    assert (whole.caveats, f"EXPLAIN_{table} may have lost rows" in cut.caveats[0].message) == ((), True)


def test_a_lob_file_is_whole_or_missed():
    files = {path.name: path.read_bytes() for path in (ROOT / "tests/faults/exports/export-lobs").iterdir()}
    data = files.pop("EXPLAIN_PREDICATE.csv.001.lob")
    assert "LOB file" in plans_in(files)[0].caveats[0].message
    assert "cut off" in refusal(files | {"EXPLAIN_PREDICATE.csv.001.lob": data[:-3]})


def test_a_report_may_be_named_like_a_table(cli, tmp_path):
    (tmp_path / "explain_statement_1.txt").write_text(sample("db2-join.exfmt"))
    assert "1 plan checked" in cli("check", tmp_path / "explain_statement_1.txt").out


def test_an_export_is_guarded_though_its_names_hold_the_time(cli, repository):
    def export(plan, time):
        for path in list(save(tables_of(plan), repository / "export").glob("*[A-Z].csv")):
            path.rename(path.with_name(f"{path.stem}_{time}.txt"))

    export(PARALLEL, 202603011030)
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Add an export")
    git(repository, "rm", "-r", "export")
    export(SERIAL, 202604011030)
    assert "error[plan-regression]" in cli("check", "--against", "HEAD", "export").out


@pytest.mark.parametrize("schema", ["APPUSER", "SYSTOOLS"])
def test_a_connection_gives_its_own_users_plan_from_where_db2_looks(schema):
    def explained_by(user, tables):
        return {name: [{"EXPLAIN_REQUESTER": user, **row} for row in rows] for name, rows in tables.items()}

    tables = merged(explained_by("APPUSER ", tables_of(PARALLEL)), explained_by("OTHER", tables_of(SERIAL, LATER)))
    connection = database(tables, schema)
    connection.executescript(
        "ATTACH ':memory:' AS SYSIBM; CREATE TABLE SYSIBM.SYSDUMMY1 AS SELECT 'APPUSER ' AS SESSION_USER;"
        "CREATE TABLE main.EXPLAIN_OPERATOR (EXPLAIN_TIME)"
    )
    assert structure(*explainer.from_explain_tables(connection)) == structure(PARALLEL)
    assert structure(*explainer.from_explain_tables(connection, requester="OTHER")) == structure(SERIAL)


def test_repeated_actuals_and_predicates_count_once():
    tables = tables_of(JOIN)
    tables["ACTUALS"] = [{"OPERATOR_ID": 2, "DBPARTITIONNUM": member, "ACTUAL_VALUE": 9} for member in range(4)]
    again = {name: tables[name] for name in ("ACTUALS", "PREDICATE")}
    (once,), (twice,) = plans_in(files_of(tables)), plans_in(files_of(merged(tables, again)))
    assert twice.operators == once.operators


def test_a_round_number_of_rows_is_doubted_but_still_judged():
    tables = tables_of(JOIN)
    tables["PREDICATE"] = (tables["PREDICATE"] * 100)[:100]
    (plan,) = plans_in(files_of(tables))
    assert ("exactly 100 rows" in plan.caveats[0].message, Shows.PREDICATES in plan.shows) == (True, True)


def test_an_empty_file_is_a_table_without_rows():
    (plan,) = plans_in(files_of(tables_of(JOIN)) | {"EXPLAIN_ARGUMENT.csv": b""})
    assert "EXPLAIN_ARGUMENT may have lost rows" in plan.caveats[0].message


def test_a_time_with_the_year_first_is_read():
    assert ExplainRow("", 1, {"T": "2026/3/1 9:30:05"}).time("T") == datetime(2026, 3, 1, 9, 30, 5)
