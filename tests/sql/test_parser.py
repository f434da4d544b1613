import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explainer.sql.building import MAX_DEPTH
from explainer.sql.expressions import (
    And,
    Call,
    Column,
    Comparison,
    Literal,
    Not,
    Opaque,
    Or,
    Parameter,
    UnionColumn,
    columns_of,
    conjuncts,
    operands,
)
from explainer.sql.parser import conjunct_texts, name_parts, parse_expression, parse_keys

A, B, C = Column("A"), Column("B"), Column("C")
ONE, TWO = Literal("1"), Literal("2")
A_IS_1, B_IS_2 = Comparison("=", A, (ONE,)), Comparison("=", B, (TWO,))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A OR B AND NOT C", Or((A, And((B, Not(C)))))),
        ("NOT A = 1", Not(A_IS_1)),
        ("A + B * -C", Call("+", (A, Call("*", (B, Call("-", (C,))))))),
        ("A -1 - 2", Call("-", (Call("-", (A, ONE)), TWO))),
        ("((A = 1) and ((B = 2) and C))", And((A_IS_1, B_IS_2, C))),
        ("(A = 1), (B = 2)", And((A_IS_1, B_IS_2))),
        ("A BETWEEN 1 AND 2 AND C", And((Comparison("BETWEEN", A, (ONE, TWO)), C))),
        ("A not in (1, 2)", Not(Comparison("IN", A, (ONE, TWO)))),
        ("A IS NOT NULL", Not(Comparison("IS NULL", A))),
        ("A != 1", Comparison("<>", A, (ONE,))),
        ("A = 1 SELECTIVITY 0.25", A_IS_1),
        ("ValueIdUnion(A, B)", UnionColumn((A, B))),
        ("randomNum", Call("RANDOMNUM", ())),
        ("cast(4)", Call("CAST", (Literal("4"),))),
        ("cast(A AS numeric(9, 2) signed)", Call("CAST", (A, Literal("NUMERIC(9, 2) SIGNED")))),
        ("A + B DAYS", Call("+", (A, Call("DAYS", (B,))))),
        ("A Hash2Distrib 2", Call("HASH2DISTRIB", (A, TWO))),
        ("A concat B", Call("CONCAT", (A, B))),
        ("CASE WHEN A = 1 THEN B ELSE C END", Call("CASE", (A_IS_1, B, C))),
        ("count(*)", Call("COUNT", ())),
        ("A = 1 and B = = and C", And((A_IS_1, Opaque("B = =", (B,)), C))),
        ("A = 1 and B = = or C", Opaque("A = 1 and B = = or C", (A, B, C))),
        ("", Opaque("")),
    ],
)
def test_expressions(text, expected):
    assert parse_expression(text) == expected


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ('S."a.b"."x ""y"""', Column('x "y"', ("S", "a.b"))),
        ('IX."K@"', Column("K@", ("IX",))),
        ("indexcol(IX.K@)", Column("K@", ("IX",))),
        ("Q1.$RID$", Column("$RID$", ("Q1",))),
        (r"\N.$VOL.SUB.F.K", Column("K", ("\\N", "$VOL", "SUB", "F"))),
        *((name, Column(name)) for name in ("DATE", "Year", "NOTE", "CURRENT_BALANCE", "USER_ID", "NULLS", "CASES")),
    ],
)
def test_columns(text, column):
    assert parse_expression(text) == column


@pytest.mark.parametrize(
    "text",
    [
        "?",
        "?p",
        ":?",
        ":H0",
        ":HV00001 :HI00001",
        r"\:_sys_V",
        "%(2001-02-03)",
        "%(')')",
        "CURRENT DATE",
        "current_user",
        "USER",
        "DATE ?",
    ],
)
def test_parameters(text):
    assert parse_expression(f"A = {text}") == Comparison("=", A, (Parameter(text),))


@pytest.mark.parametrize(
    "text",
    [
        "-1",
        "+1.5E+003",
        "'it''s'",
        "DATE '2001-02-03'",
        "X'00'",
        "_UTF8'a'",
        "INTERVAL '1' DAY",
        "NULL",
        "TRUE",
        "<min>",
    ],
)
def test_literals(text):
    assert parse_expression(f"A = {text}") == Comparison("=", A, (Literal(text),))


@pytest.mark.parametrize(
    "text",
    [
        "A = ANY (SELECT B FROM T)",
        "A IN (SELECT B FROM T)",
        "EXISTS (SELECT A FROM T WHERE B = ')')",
        "sum(A) over (order by B)",
    ],
)
def test_subqueries_and_windows_are_opaque(text):
    assert parse_expression(text) == Opaque(text, (A, B))


def test_a_long_chain_is_flat():
    assert parse_expression("(" * 5000 + "A" + " or B)" * 5000) == Or((A, *[B] * 5000))


def test_depth_is_bounded_and_loses_no_column():
    level, depth = [parse_expression("A" + " + B" * 3000)], 0
    assert set(columns_of(level[0])) == {A, B}
    while level:
        level, depth = [part for expression in level for part in operands(expression)], depth + 1
    assert depth == MAX_DEPTH


def test_keys():
    assert parse_keys("A, inverse((f(B, C))), Q1.WORK DAYS, B !") == (
        ("A", A, False),
        ("f(B, C)", Call("F", (B, C)), True),
        ("Q1.WORK DAYS", Column("WORK DAYS", ("Q1",)), False),
        ("B !", Opaque("B !", (B,)), False),
    )


def test_conjunct_texts_line_up_with_the_conjuncts():
    texts = ["a between 1 and 2", "b or c and d", "case when a and b then 1 end = 1", "e = ' and '"]
    whole = "(({}) and ({})) AND {}, {}".format(*texts)
    assert conjunct_texts(whole) == texts
    assert list(conjuncts(parse_expression(whole))) == list(map(parse_expression, texts))


def test_name_parts():
    assert name_parts('S."a.b".C') == ["S", '"a.b"', "C"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"A1(),=-'\".?%", "and", "or", "not", "in", "case", "inverse", "select"])))
def test_any_text_gives_an_expression(words):
    text = " ".join(words)
    assert all(part.text in text for part in conjuncts(parse_expression(text)) if isinstance(part, Opaque))
    assert all(key.text in text for key in parse_keys(text))
