"""Nested blocks, join types and row limits, as the advice shows them."""

import re

import pytest

import explainer
from explainer.advisor.whatif import _fanout
from explainer.ir import JoinType
from tests.support.db2 import Object, Op, group, join, report, sort, table_scan

EMAIL = ("(Q2.EMAIL = ?)", 2e-7)
VIEW = "(SELECT Q1.{0}, Q1.V FROM S.ORDERS AS Q1 UNION ALL SELECT Q3.{1}, Q3.V FROM S.PAST AS Q3) AS Q4"


def orders(*predicates, **more):
    return table_scan("S.ORDERS", "Q1", 4e7, *predicates, **more)


def customers(*predicates):
    return table_scan("S.CUSTOMER", "Q2", 5e6, *predicates)


def both(needs="K V W X CUST_ID PLACED"):
    return Op("UNION", orders(needs=needs), table_scan("S.PAST", "Q3", 4e7, needs=needs), rows=8e7, cost=10)


def notes(top, statement="SELECT * FROM S.ORDERS", optimized=None):
    return explainer.check(report(top, statement, optimized=optimized))


def indexes(*arguments):
    commands = (command for note in notes(*arguments) for command in note.commands)
    return sorted(re.findall(r" ON S\.(.*?) COLLECT", "\n".join(commands)))


@pytest.mark.parametrize("column", ["Q4.$C0", "Q1.CUST_ID"])
def test_a_join_probes_each_leg_of_a_union_by_that_legs_own_column(column):
    optimized = f"SELECT Q4.$C1 FROM {VIEW.format('CUST_ID', 'BUYER')}, S.CUSTOMER AS Q2 WHERE Q4.$C0 = Q2.ID"
    top = join(both(), customers(EMAIL), equal=(f"({column} = Q2.ID)", 2e-7), rows=16)
    assert indexes(top, "SELECT V FROM S.ALL_ORDERS", optimized) == [
        "CUSTOMER (EMAIL)",
        "ORDERS (CUST_ID)",
        "PAST (BUYER)",
    ]


def test_without_the_optimized_statement_a_unions_column_goes_by_its_name():
    top = join(both(), customers(EMAIL), equal=("(Q4.CUST_ID = Q2.ID)", 2e-7), rows=16)
    assert indexes(top) == ["CUSTOMER (EMAIL)", "ORDERS (CUST_ID)", "PAST (CUST_ID)"]


def test_a_join_of_a_whole_union_gets_no_index():
    assert indexes(join(both(), customers(), equal=("(Q4.CUST_ID = Q2.ID)", 2e-7), rows=8e7)) == []


def test_the_first_rows_of_a_union_take_an_index_in_each_leg():
    optimized = f"SELECT Q4.$C1 FROM {VIEW.format('PLACED', 'DAY')} ORDER BY Q4.$C0"
    top = sort(both(), "Q4.$C0(A)", rows=10)
    statement = "SELECT V FROM S.ALL_ORDERS ORDER BY PLACED FETCH FIRST 10 ROWS ONLY"
    assert indexes(top, statement, optimized) == ["ORDERS (PLACED)", 'PAST ("DAY")']


@pytest.mark.parametrize(("result", "expected"), [("MAX", ["ORDERS (PLACED)", "PAST (MADE)"]), ("SUM", [])])
def test_the_greatest_of_a_union(result, expected):
    optimized = f"SELECT {result}(Q4.$C0) FROM {VIEW.format('PLACED', 'MADE')}"
    assert indexes(group(both(), rows=1), f"SELECT {result}(PLACED) FROM S.ALL_ORDERS", optimized) == expected


def test_a_page_of_rows_probes_the_table_that_it_is_joined_to():
    page = sort(customers(), "Q2.MADE(A)", rows=10)
    top = join(orders(), page, equal=("(Q1.CUST_ID = Q2.ID)", 2e-7), rows=80)
    statement = (
        "SELECT * FROM (SELECT ID FROM S.CUSTOMER ORDER BY MADE FETCH FIRST 10 ROWS ONLY) JOIN S.ORDERS ON 1 = 1"
    )
    assert indexes(top, statement) == ["CUSTOMER (MADE)", "ORDERS (CUST_ID)"]


def test_no_predicate_is_pushed_below_a_row_limit():
    page = sort(orders(), "Q1.$C0(A)", rows=10)
    top = join(customers(EMAIL), page, equal=("(Q1.CUST_ID = Q2.ID)", 2e-7), rows=1)
    statement = (
        "SELECT * FROM (SELECT * FROM S.ORDERS ORDER BY A + B FETCH FIRST 10 ROWS ONLY) JOIN S.CUSTOMER ON 1 = 1"
    )
    assert "ORDERS (CUST_ID)" not in indexes(top, statement)


def test_an_order_that_places_its_nulls_gets_no_index():
    top, statement = sort(orders(), "Q1.PLACED(A)", rows=10), "SELECT * FROM S.ORDERS ORDER BY PLACED {} LIMIT 10"
    assert [indexes(top, statement.format(nulls)) for nulls in ("", "NULLS FIRST")] == [["ORDERS (PLACED)"], []]


def test_a_range_is_known_whichever_side_its_column_is_on():
    top = orders(("('2024-03-01' <= Q1.PLACED)", 0.58), ("('2024-03-02' >= Q1.PLACED)", 0.421), rows=40_000)
    assert indexes(top) == ["ORDERS (PLACED)"]
    assert indexes(orders(("('2024-03-01' <= Q1.PLACED)", 0.58), ("(Q1.PLACED >= '2024-01-02')", 0.421))) == []


def test_a_semi_join_returns_each_outer_row_at_most_once():
    types = (JoinType.INNER, JoinType.LEFT, JoinType.SEMI, JoinType.ANTI)
    assert [[_fanout(type, matches) for type in types] for matches in (8, 0.5)] == [[8, 8, 1, 1], [0.5, 1, 0.5, 1]]


def test_a_join_is_not_stopped_early_unless_that_wins_clearly():
    def advised(customer_factor):
        few = customers(("(Q2.ZIP = ?)", customer_factor))
        joined = join(orders(), few, equal=("(Q1.CUST_ID = Q2.ID)", 2e-7), rows=4e7 * customer_factor)
        return indexes(sort(joined, "Q1.PLACED(A)", rows=10), "SELECT * FROM S.ORDERS ORDER BY PLACED LIMIT 10")

    assert "ORDERS (PLACED)" in advised(0.1)
    assert advised(0.0012) == ["CUSTOMER (ZIP)", "ORDERS (CUST_ID)"]


def test_an_index_that_adds_little_to_the_others_is_left_out():
    small = table_scan("S.STORE", "Q3", 2000, ("(Q3.CITY = ?)", 0.001))
    top = join(orders(), small, equal=("(Q1.STORE_ID = Q3.ID)", 5e-4), rows=40_000)
    assert indexes(top) == ["ORDERS (STORE_ID)"]


def test_each_branch_of_an_or_gets_its_index():
    assert indexes(orders(("((Q1.A = 1) OR (Q1.B = 2))", 1e-6))) == ["ORDERS (A)", "ORDERS (B)"]


def test_a_second_note_does_not_repeat_the_command():
    legs = (table_scan("S.ORDERS", alias, 4e7, (f"({alias}.A = 1)", 1e-6)) for alias in ("Q1", "Q2"))
    first, second = notes(Op("UNION", *legs, rows=80))
    assert (len(first.commands), second.commands) == (1, ())
    assert "the command for TBSCAN 3 also covers this" in second.help


@pytest.mark.parametrize(("version", "count"), [("11.05.8", 1), ("10.05.9", 0)])
def test_a_column_organized_table_gets_an_index_only_where_db2_has_them(version, count):
    source = Object("S.CLICKS", "CO-TABLE", "Q1", 2e9)
    text = report(Op("TBSCAN", source, rows=10, cost=1e6, predicates=[("(Q1.A = ?)", 5e-9)]))
    assert len(explainer.tune(text.replace("11.05.8", version))) == count


@pytest.mark.parametrize("side", [None, "RIGHT"])
@pytest.mark.parametrize(("actual", "expected"), [(9, ["CUSTOMER (EMAIL)", "ORDERS (CUST_ID)"]), (3e7, [])])
def test_a_join_that_really_returns_most_of_a_table_gets_no_index(side, actual, expected):
    one = table_scan("S.CUSTOMER", "Q2", 5e6, EMAIL, actual=1)
    top = join(orders(actual=4e7), one, equal=("(Q1.CUST_ID = Q2.ID)", 2e-7), rows=8, actual=actual, OUTERJN=side)
    assert indexes(top) == expected


@pytest.mark.parametrize(("actual", "expected"), [(10, ["ORDERS (CODE)"]), (4e7, [])])
def test_a_join_that_really_matches_few_rows_gets_its_index(actual, expected):
    codes = table_scan("S.CODES", "Q2", 500, actual=500)
    assert (
        indexes(join(orders(actual=4e7), codes, equal=("(Q1.CODE = Q2.ID)", 2e-3), rows=4e7, actual=actual)) == expected
    )


@pytest.mark.parametrize(("actual", "expected"), [(10, ["ORDERS (CUST_ID)"]), (4e6, [])])
def test_the_actual_rows_of_a_group_are_the_probes(actual, expected):
    groups = group(table_scan("S.CUSTOMER", "Q2", 5e6, actual=5e6), "Q2.ID", rows=10, actual=actual)
    top = join(orders(actual=4e7), groups, equal=("(Q1.CUST_ID = Q2.ID)", 2e-7), rows=80, actual=actual * 8)
    assert indexes(top) == expected


@pytest.mark.parametrize(("other", "expected"), [([], ["ORDERS (A)"]), ([("(Q1.B LIKE '%x%')", 0.1)], [])])
def test_an_index_gets_no_credit_for_rows_that_another_predicate_may_have_dropped(other, expected):
    assert indexes(orders(("(Q1.A = 1)", 0.4), *other, actual=5)) == expected


@pytest.mark.parametrize(
    ("keys", "expected"), [(["Q1.A(A)", "Q1.A(D)"], ["ORDERS (A)"]), ([f"Q1.C{n}(A)" for n in range(65)], [])]
)
def test_an_order_gets_no_index_that_db2_would_refuse(keys, expected):
    assert indexes(sort(orders(), *keys, rows=10), "SELECT * FROM S.ORDERS ORDER BY A LIMIT 10") == expected


def test_the_row_id_is_no_key():
    assert indexes(orders(("(Q1.$RID$ = ?)", 2.5e-8))) == []


def test_an_or_that_a_join_applies_gets_an_index_for_each_branch():
    either = ("((Q1.BUYER = Q2.ID) OR (Q1.SELLER = Q2.ID))", 4e-7)
    stored = Op("TBSCAN", Op("TEMP", customers(EMAIL)), predicates=[either], rows=4e-7)
    for sides in ((customers(EMAIL), orders()), (orders(), stored)):
        top = join(*sides, name="NLJOIN", equal=either, rows=16)
        assert {"ORDERS (BUYER)", "ORDERS (SELLER)"} <= set(indexes(top))
