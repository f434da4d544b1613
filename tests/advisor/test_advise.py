"""From a plan to its advice: nested blocks, join types, row limits, and which gains are worth a note."""

import re

import pytest

import explainer
from explainer.advisor import advise
from explainer.ir import CatalogEntry, Shows
from tests.advisor.made_up import T, analyzed, existing, index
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
    return explainer.check(report(top, statement, optimized=optimized, drawn=False))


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


def lookup(size=1e6, factor=1e-6, **more):
    return table_scan("S.T", "Q1", size, ("(Q1.A = ?)", factor), **more)


def advised(*arguments, **more):
    return [item for advice in advise(analyzed(*arguments, **more)) for scan in advice.scans for item in scan.indexes]


def test_advice_says_what_fraction_of_the_plans_cost_it_saves():
    [advice] = advise(analyzed(Op("UNION", lookup(1e4, 1e-4, cost=80), table_scan("S.U", "Q2", 10, cost=20), cost=0)))
    assert (advice.block.present_cost, advice.existing, advice.pays) == (700 + 10_000, (), True)
    assert advice.saves == pytest.approx(0.8 * (1 - (700 + 15 + 8.7) / 10_700))


@pytest.mark.parametrize(("cost", "pays"), [(46, True), (44, False)])
def test_advice_pays_if_it_saves_45_percent_of_the_statement(cost, pays):
    top = Op("UNION", lookup(cost=cost), table_scan("S.U", "Q2", 10, cost=100 - cost), cost=0)
    assert [advice.pays for advice in advise(analyzed(top))] == [pays]


def test_without_costs_advice_is_taken_to_pay():
    assert [(advice.saves, advice.pays) for advice in advise(analyzed(lookup(cost=0)))] == [(None, True)]


@pytest.mark.parametrize(("rows", "expected"), [(14, [index("A")]), (17, [])])
def test_an_index_must_halve_its_blocks_cost(rows, expected):
    """Half of 700 + 1,000 is 850, which is 700 + 15 + 8.7 * 15.5."""
    assert advised(lookup(1000, rows / 1000), executions=999) == expected


def test_an_index_gets_no_credit_for_a_better_join_method():
    """The plan hashes 8,000,000 orders for one customer, where a nested loop would only scan them."""
    top = join(table_scan("S.U", "Q2", 8e6), lookup(), equal=("(Q2.T_ID = Q1.ID)", 1e-6), rows=8)
    [advice] = advise(analyzed(top))
    assert advice.block.present_cost == pytest.approx(700 + 9e6 + 0.7 * 8)


@pytest.mark.parametrize(("column", "expected"), [("A", []), ("B", [index("A")])])
def test_an_update_gets_no_index_that_it_would_spend_more_on_keeping_up(column, expected):
    top = Op("UPDATE", lookup(factor=0.02, cost=100), Object("S.T", alias="Q2"), cost=400)
    assert advised(top, f"UPDATE S.T SET {column} = 1 WHERE A = ?") == expected


def test_an_index_that_exists_is_named_as_such():
    [advice] = advise(analyzed(lookup(), catalog=[existing("A")]))
    assert advice.existing == advice.scans[0].indexes == (index("A"),)


def test_an_index_that_db2_would_refuse_stays_in_the_advice():
    [advice] = advise(analyzed(lookup(), catalog=[CatalogEntry(T, large_columns=("A",))]))
    assert (advice.existing, advice.scans[0].indexes) == ((), (index("A"),))


def test_no_advice_for_a_small_table_or_without_predicates():
    assert advised(lookup(999, 0.001)) == []
    assert advised(lookup(), shows=Shows(0)) == []


def test_the_greatest_value_of_one_row_gets_no_new_index():
    plan = group(lookup(), rows=1), "SELECT MAX(V) FROM S.T WHERE A = ?", "SELECT MAX(Q1.V) FROM S.T AS Q1"
    [advice] = advise(analyzed(*plan, catalog=[existing("A", unique=True)]))
    assert advice.existing == advice.scans[0].indexes == (index("A"),)


def test_two_maxima_get_two_indexes_where_the_plan_reads_the_table_for_each():
    top = join(*(group(table_scan("S.T", alias, 1e6), rows=1) for alias in ("Q1", "Q2")), name="NLJOIN", equal=None)
    optimized = "SELECT * FROM (SELECT MAX(Q1.V) FROM S.T AS Q1) AS Q3, (SELECT MAX(Q2.W) FROM S.T AS Q2) AS Q4"
    assert sorted(item.keys[0].column for item in advised(top, "SELECT MAX(V), MAX(W) FROM S.T", optimized)) == [
        "V",
        "W",
    ]
