"""Index advice that reasons from the whole statement."""

import re

import pytest

import explainer
from tests.support.db2 import Object, Op, by_index, group, join, report, sort, table_scan

EMAIL = ("(Q2.EMAIL = ?)", 2e-7)
BY_CUSTOMER = ("(Q1.CUST_ID = Q2.ID)", 2e-7)
BY_ORDER = ("(Q3.ORDER_ID = Q1.ID)", 2.5e-8)


def orders(*predicates, **more):
    return table_scan("S.ORDERS", "Q1", 4e7, *predicates, **more)


def customers(*predicates):
    return table_scan("S.CUSTOMER", "Q2", 5e6, *predicates)


def advised(top, statement="SELECT * FROM S.ORDERS", optimized=None):
    findings = explainer.check(report(top, statement, optimized=optimized))
    return {
        finding.rule: re.findall(r" ON S\.(.*?) COLLECT", "\n".join(finding.commands))
        for finding in findings
        if "CREATE INDEX" in finding.help
    }


def test_one_note_follows_the_joins_through_three_tables():
    large = join(table_scan("S.ITEM", "Q3", 1.6e8), orders(), equal=BY_ORDER, rows=1.6e8, cost=100)
    assert advised(join(large, customers(EMAIL), equal=BY_CUSTOMER, rows=32)) == {
        "late-filter": ["ITEM (ORDER_ID)", "ORDERS (CUST_ID)", "CUSTOMER (EMAIL)"]
    }


def test_a_join_of_many_rows_needs_its_scans():
    top = join(orders(), customers(("(Q2.KIND = 1)", 0.1)), equal=BY_CUSTOMER, rows=4e6)
    assert advised(top) == {}
    assert "The plan needs every row of S.ORDERS" in explainer.render(report(top))


@pytest.mark.parametrize(("side", "indexes"), [("RIGHT", ["ORDERS (CUST_ID)", "CUSTOMER (EMAIL)"]), ("LEFT", [])])
def test_only_the_optional_side_of_an_outer_join_is_probed(side, indexes):
    top = join(orders(), customers(EMAIL), equal=BY_CUSTOMER, rows=8, OUTERJN=side)
    assert advised(top).get("unindexed-join", []) == indexes


def test_a_table_is_probed_through_the_grouping_of_a_subquery():
    distinct = group(sort(orders(), "Q1.CUST_ID(A)"), "Q1.CUST_ID", rows=5e6)
    assert "ORDERS (CUST_ID)" in advised(join(customers(EMAIL), distinct, equal=BY_CUSTOMER, rows=1))["unindexed-join"]


@pytest.mark.parametrize(("rows", "indexes"), [(20_000, {}), (50, {"unindexed-join": ["CUSTOMER (ID)"]})])
def test_a_key_is_taken_to_have_its_index_unless_the_probes_are_very_few(rows, indexes):
    few = table_scan("S.ORDERS", "Q1", rows)
    assert advised(join(customers(), few, equal=BY_CUSTOMER, rows=rows)) == indexes


@pytest.mark.parametrize(
    ("keys", "index"),
    [
        (["Q1.PLACED(D)"], "ORDERS (STORE, PLACED)"),
        (["Q1.STORE(A)", "Q1.PLACED(D)", "Q1.ID(A)"], "ORDERS (STORE, PLACED, ID DESC)"),
    ],
)
def test_the_first_rows_take_the_equalities_and_then_the_order(keys, index):
    top = sort(orders(("(Q1.STORE = 3)", 0.1), ("(Q1.STATE = 'DONE')", 0.99)), *keys, rows=10)
    statement = "SELECT * FROM S.ORDERS ORDER BY PLACED DESC"
    assert advised(top, f"{statement} FETCH FIRST 10 ROWS ONLY", statement) == {"unindexed-order": [index]}
    assert advised(top, statement) == {}


def test_a_list_of_values_gives_up_the_order():
    top = sort(orders(("Q1.STORE IN (1, 2)", 0.2)), "Q1.PLACED(A)", rows=10)
    assert advised(top, "SELECT * FROM S.ORDERS ORDER BY PLACED LIMIT 10") == {"unindexed-order": ["ORDERS (PLACED)"]}


@pytest.mark.parametrize(("result", "indexes"), [("MAX(V), MIN(V)", ["ORDERS (V)"]), ("MAX(V), COUNT(*)", [])])
def test_the_least_and_the_greatest(result, indexes):
    assert advised(group(orders(), rows=1), f"SELECT {result} FROM S.ORDERS").get("unindexed-order", []) == indexes


def test_the_two_ends_of_a_range_count_together():
    top = orders(("('2024-03-01' <= Q1.PLACED)", 0.58), ("(Q1.PLACED <= '2024-03-02')", 0.421), rows=40_000)
    assert advised(top) == {"selective-table-scan": ["ORDERS (PLACED)"]}


@pytest.mark.parametrize(("needs", "indexes"), [("STORE TOTAL", ["ORDERS (STORE, TOTAL)"]), ("STORE A B C", [])])
def test_an_index_covers_only_a_few_columns(needs, indexes):
    top = by_index("S.ORDERS", "Q1", 4e7, ("(Q1.STORE = 3)", 0.001), needs=needs)
    assert advised(top).get("many-fetches", []) == indexes


def test_a_changed_table_gets_no_covering_index():
    read = by_index("S.ORDERS", "Q1", 4e7, ("(Q1.STORE = 3)", 0.001), needs="STORE TOTAL")
    assert advised(Op("UPDATE", read, Object("S.ORDERS", alias="Q2")), "UPDATE S.ORDERS SET TOTAL = 1") == {}


def test_an_index_that_saves_a_small_part_is_not_advised():
    assert advised(Op("UNION", customers(EMAIL), orders())) == {}


def test_a_year_is_rewritten_as_a_range():
    (note,) = explainer.check(report(orders(("(YEAR(Q1.PLACED) = 2025)", 0.01))))
    assert note.help.startswith("write it as PLACED >= '2025-01-01' AND PLACED < '2026-01-01', or else index")


def test_a_workload_does_without_a_key_that_adds_little():
    store = ("(Q1.STORE = 3)", 1e-7)
    plans = [report(orders(store, (f"(Q1.{column} < 5)", 0.4))) for column in "AB"]
    assert [len(explainer.tune(texts)) for texts in (plans[:1], plans)] == [1, 1]


def test_the_first_rows_of_an_inner_select():
    first = sort(orders(("(Q1.STATE = 'NEW')", 0.1)), "Q1.PLACED(A)", rows=1)
    statement = "UPDATE (SELECT * FROM S.ORDERS WHERE STATE = 'NEW' ORDER BY PLACED FETCH FIRST 1 ROW ONLY) SET V = 1"
    top = Op("UPDATE", first, Object("S.ORDERS", alias="Q2"))
    assert advised(top, statement) == {"unindexed-order": ["ORDERS (STATE, PLACED)"]}


def test_a_guessed_range_still_gets_its_index():
    assert advised(orders(("(? <= Q1.PLACED)", 0.001))) == {"guessed-selectivity": ["ORDERS (PLACED)"]}


def test_an_expression_in_a_hash_join():
    top = join(orders(), table_scan("S.FEED", "Q2", 10), equal=("(UPPER(Q1.REF) = Q2.REF)", 1e-7), rows=40)
    assert advised(top) == {"wrapped-column": ["ORDERS (UPPER(REF))"]}


@pytest.mark.parametrize(("side", "rows"), [(None, 2), ("LEFT", 200)])
def test_an_outer_join_to_a_grouped_subquery_keeps_its_rows_for_the_next_table(side, rows):
    few = customers(("(Q2.ZIP = ?)", 4e-5))
    flagged = group(sort(table_scan("S.FLAG", "Q4", 5e4), "Q4.CUST_ID(A)"), "Q4.CUST_ID", rows=5e4)
    kept = join(few, flagged, equal=("(Q4.CUST_ID = Q2.ID)", 2e-7), rows=rows, OUTERJN=side)
    (note,) = explainer.check(report(join(orders(), kept, equal=BY_CUSTOMER, rows=8 * rows)))
    assert f"about {8 * rows:,} rows" in note.help


def test_a_column_whose_values_repeat_is_not_taken_to_have_an_index():
    few = table_scan("S.ORDERS", "Q1", 20_000)
    top = join(customers(), few, equal=("(Q1.CUST_ID = Q2.ID)", 3e-7), rows=30_000)
    assert advised(top) == {"unindexed-join": ["CUSTOMER (ID)"]}


def test_an_order_that_the_equalities_settle_takes_no_key_of_its_own():
    top = sort(orders(("(Q1.STORE = 3)", 0.1)), "Q1.STORE(A)", rows=10)
    statement = "SELECT * FROM S.ORDERS WHERE STORE = 3 ORDER BY STORE FETCH FIRST 10 ROWS ONLY"
    assert advised(top, statement) == {"unindexed-order": ["ORDERS (STORE)"]}


def test_a_remedy_means_the_table_of_its_own_note():
    top = join(orders(), customers(("(Q2.BORN < ?)", 1e-6)), equal=BY_CUSTOMER, rows=40)
    (note,) = explainer.check(report(top))
    assert "of S.CUSTOMER, which is a guess" in note.message
    assert "index the filtered columns, and index S.ORDERS too" in note.help


def test_the_note_tells_of_a_read_that_gets_an_index(cli, tmp_path):
    (tmp_path / "a.exfmt").write_text(report(join(orders(), customers(EMAIL), equal=BY_CUSTOMER, rows=8)))
    (tmp_path / "catalog.ddl").write_text(
        "CREATE TABLE S.ORDERS (CUST_ID INT);\nCREATE INDEX S.I ON S.ORDERS (CUST_ID);"
    )
    text = " ".join(cli("tune", tmp_path).out.split())
    assert re.findall(r"ON (S\.\w+) .*? rows of (S\.\w+)", text) == [("S.CUSTOMER", "S.CUSTOMER")]
