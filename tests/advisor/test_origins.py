"""Which tables' columns a column stands for. Sources are numbered from left to right in the plan."""

import pytest

from explainer.advisor.origins import origins
from explainer.sql.parser import parse_expression
from tests.advisor.made_up import analyzed
from tests.support.db2 import Op, join, table_scan

VIEW = "(SELECT Q1.A, Q1.K FROM S.T AS Q1 UNION ALL SELECT Q2.B, Q2.K FROM S.U AS Q2) AS Q4"
JOIN, FIRST_LEG = 2, 4  # Operator ids.


def union(left="Q1", right="Q2"):
    return Op("UNION", table_scan("S.T", left, 100, needs="A K"), table_scan("S.U", right, 100, needs="B K"))


def traced(text, at=JOIN, optimized=None, other=None):
    analysis = analyzed(join(union(), other or table_scan("S.V", "Q3", 100)), optimized=optimized)
    return origins(analysis, parse_expression(text), at)


def test_without_a_union_a_column_is_its_tables():
    analysis = analyzed(join(table_scan("S.T", "Q1", 100), table_scan("S.U", "Q2", 100)))
    found = [origins(analysis, parse_expression(text), JOIN) for text in ("Q1.A", "Q2.B", "Q9.A", "Q1.A + 1", "7")]
    assert found == [{0: "A"}, {1: "B"}, {}, {}, {}]


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("Q1.K", JOIN, {0: "K", 1: "K"}),
        ("Q4.K", JOIN, {0: "K", 1: "K"}),
        ("Q4.K", None, {0: "K", 1: "K"}),
        ("Q1.A", JOIN, {0: "A"}),
        ("Q1.UNLISTED", JOIN, {0: "UNLISTED"}),
        ("Q4.UNLISTED", JOIN, {}),
        ("Q3.K", JOIN, {2: "K"}),
        ("Q1.K", FIRST_LEG, {0: "K"}),
        ("Q4.K", FIRST_LEG, {}),
    ],
)
def test_above_a_union_a_name_stands_for_that_column_in_every_leg(text, at, expected):
    assert traced(text, at) == expected


def test_a_name_that_two_unions_have_is_not_guessed():
    assert traced("Q9.K", other=union("Q5", "Q6")) == {}
    assert traced("Q5.K", other=union("Q5", "Q6")) == {2: "K", 3: "K"}


@pytest.mark.parametrize(
    "optimized",
    [
        f"SELECT Q4.$C0 FROM {VIEW}",
        f"SELECT 1 FROM {VIEW} ORDER BY Q4.$C0",
        f"SELECT 1 FROM {VIEW}, S.V AS Q3 WHERE Q4.$C0 = Q3.K",
    ],
)
@pytest.mark.parametrize("text", ["Q4.$C0", "Q1.A", "Q2.B"])
def test_the_optimized_statement_pairs_columns_of_different_names(optimized, text):
    assert traced(text, optimized=optimized) == {0: "A", 1: "B"}


def test_names_are_matched_only_where_the_optimized_statement_pairs_no_columns():
    assert traced("Q1.K", optimized=f"SELECT Q4.$C0 FROM {VIEW}") == {0: "K"}
    assert traced("Q1.K", optimized=f"SELECT 1 FROM {VIEW}") == {0: "K", 1: "K"}


def test_inside_a_leg_a_paired_column_is_that_legs_alone():
    assert traced("Q1.A", FIRST_LEG, f"SELECT Q4.$C0 FROM {VIEW}") == {0: "A"}


def test_a_table_of_the_statement_is_not_taken_for_a_union():
    assert traced("Q7.K", optimized="SELECT Q7.K FROM S.ELSEWHERE AS Q7") == {}
