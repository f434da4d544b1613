import pytest

from explainer.sql.expressions import columns_of, equality, is_constant
from explainer.sql.parser import parse_expression


@pytest.mark.parametrize("text", ["1", "? + 1", "cast(:H0 AS INTEGER)", "CURRENT DATE - 3 DAYS", "ValueIdUnion(1, 1)"])
def test_constants(text):
    assert is_constant(parse_expression(text))


@pytest.mark.parametrize(
    "text",
    [
        "A + 1",
        "count(*)",
        "1 + SYSFUN.RAND()",
        "randomNum",
        "NEXT VALUE FOR S",
        "runningcount(1)",
        "(select 1 from T)",
        "row_number() over ()",
        "ValueIdUnion(1, 2)",
        "ValueIdUnion(?, ?)",
    ],
)
def test_what_varies(text):
    assert not is_constant(parse_expression(text))


@pytest.mark.parametrize(
    ("text", "value"), [("A = B", "B"), ("A IN (1)", "1"), ("A IS NULL", "NULL"), ("A BETWEEN 1 AND 1", "1")]
)
def test_equalities(text, value):
    assert equality(parse_expression(text)) == (parse_expression("A"), parse_expression(value))


@pytest.mark.parametrize(
    "text", ["A >= 1", "A IN (1, 2)", "A IS NOT NULL", "A BETWEEN ? AND ?", "A IN (SELECT 1 FROM T)"]
)
def test_what_is_no_equality(text):
    assert equality(parse_expression(text)) is None


def test_columns_come_in_order_and_include_those_of_opaque_parts():
    expression = parse_expression("f(A, cast(B AS DATE)) > rank() over (order by C desc)")
    assert [column.name for column in columns_of(expression)] == ["A", "B", "C"]
