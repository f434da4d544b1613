"""Which predicates are sargable, and the arithmetic of their filter factors."""

import pytest
from pytest import approx

from explainer.advisor.predicates import (
    Bound,
    BoundKind,
    calibrate,
    conditions_of,
    filter_factor,
    is_added_cast,
    starts_with_wildcard,
    with_ranges_joined,
)
from explainer.ir.actions import IndexKey
from explainer.sql.parser import parse_expression
from tests.advisor.made_up import analyzed, equijoin, key, where
from tests.support.db2 import by_index, join, table_scan

EQUAL, LIST, LOWER, UPPER, RANGE = BoundKind
ONLY_T = frozenset({0})


def of_top(top, *statements):
    analysis = analyzed(top, *statements)
    return list(conditions_of(analysis, analysis.operators[1]))


def of_scan(text, factor=0.01):
    return of_top(table_scan("S.T", "Q1", 1000, (text, factor)), f"SELECT * FROM S.T Q1 WHERE {text}")


def of_join(text, factor=0.01):
    return of_top(join(table_scan("S.T", "Q1", 1000), table_scan("S.U", "Q2", 1000), equal=(text, factor)))


def factors(conditions):
    return [item.filter_factor for item in conditions]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Q1.A = 1", EQUAL),
        ("1 = Q1.A", EQUAL),
        ("Q1.A IS NULL", EQUAL),
        ("Q1.A", EQUAL),
        ("NOT Q1.A", EQUAL),
        ("Q1.A IN (1)", EQUAL),
        ("Q1.A IN (1, 2)", LIST),
        ("Q1.A = 1 OR Q1.A = 2", LIST),
        ("Q1.A = 1 OR Q1.A IN (2, 3)", None),
        ("Q1.A IN (0, 1) OR Q1.A IN (2, 3)", LIST),
        ("Q1.A < 1", UPPER),
        ("Q1.A <= 1", UPPER),
        ("1 > Q1.A", UPPER),
        ("Q1.A >= 1", LOWER),
        ("1 < Q1.A", LOWER),
        ("Q1.A BETWEEN 1 AND 2", RANGE),
        ("Q1.A LIKE 'x%'", RANGE),
        ("Q1.A IS NOT NULL", RANGE),
        ("Q1.A <> 1", None),
        ("Q1.A = Q1.B", None),
        ("Q1.A LIKE '%x'", None),
        ("'x' LIKE Q1.A", None),
        ("1 BETWEEN Q1.A AND 2", None),
        ("Q1.A < 1 OR Q1.A < 2", None),
        ("Q1.A = 1 OR Q1.B = 2", None),
        ("Q1.A + Q1.B = 1", None),
        ("Q1.$RID$ = ?", None),
        ("Q9.A", None),
        ("Q9.A IS NOT NULL", None),
    ],
)
def test_how_a_predicate_bounds_an_index_scan(text, kind):
    [condition] = of_scan(f"({text})")
    assert condition.bounds == ({0: Bound(key("A"), kind)} if kind else {})


def test_only_equalities_and_lists_are_not_ranges():
    assert [kind for kind in BoundKind if not Bound(key("A"), kind).is_range] == [EQUAL, LIST]


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("UPPER(Q1.A)", "UPPER(A)"),
        ("SYSIBM.UPPER(Q1.A)", "UPPER(A)"),
        ("SUBSTR(Q1.A, 1, 3)", "SUBSTR(A, 1, 3)"),
        ("COALESCE(Q1.A, 'no One')", "COALESCE(A, 'no One')"),
        ("(Q1.A * 1.5)", "(A * 1.5)"),
        ("TRIM(Q1.A)", "TRIM(A)"),
        ("TRIM(Q1.A, 'x')", None),
        ("COALESCE(Q1.A, 'a;b')", None),
        ("COALESCE(Q1.A, ?)", None),
        ("COALESCE(Q1.A, Q9.B)", None),
        ("MY_FUNCTION(Q1.A)", None),
        ("-(Q1.A)", None),
    ],
)
def test_an_expression_is_a_key_only_if_it_can_be_written_back_safely(text, spelling):
    [condition] = of_scan(f"({text} = ?)")
    assert condition.bounds == ({0: Bound(IndexKey("A", expression=spelling), EQUAL)} if spelling else {})


def test_a_cast_that_the_optimizer_added_is_no_key():
    [condition] = of_top(table_scan("S.T", "Q1", 1000, ("(INTEGER(Q1.A) = 1)", 0.1)), "SELECT * FROM S.T WHERE A = 1")
    assert condition.bounds == {}


@pytest.mark.parametrize(
    ("printed", "written", "expected"),
    [
        ("DECIMAL(Q1.A)", "A", True),
        ("SYSIBM.DECIMAL(Q1.A)", "A", True),
        ("DECIMAL(Q1.A)", "decimal(A)", False),
        ("DECIMAL(Q1.A)", "DEC(A)", False),
        ("DECIMAL(Q1.A)", "CAST(A AS NUMERIC)", False),
        ("UPPER(Q1.A)", "A", False),
        ("Q1.A", "A", False),
    ],
)
def test_a_cast_is_added_if_the_statement_does_not_have_it(printed, written, expected):
    analysis = analyzed(table_scan("S.T", "Q1", 10), f"SELECT * FROM S.T WHERE {written} = 1")
    assert is_added_cast(analysis, parse_expression(printed)) is expected


def test_without_the_original_statement_no_cast_is_called_added():
    analysis = analyzed(table_scan("S.T", "Q1", 10), "SELECT 1", "SELECT 1")
    assert not is_added_cast(analysis, parse_expression("DECIMAL(Q1.A)"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A LIKE '%x'", True),
        ("A LIKE '_x'", True),
        ("A LIKE '%' || ? || 'x'", True),
        ("A LIKE CONCAT('%', ?)", True),
        ("A LIKE ? || '%'", False),
        ("A LIKE REPLACE('%x', '%', ?)", False),
        ("A LIKE 'x%'", False),
        ("A = '%x'", False),
        ("A", False),
    ],
)
def test_a_leading_wildcard(text, expected):
    assert starts_with_wildcard(parse_expression(text)) is expected


def test_the_conjuncts_of_a_predicate_share_its_filter_factor():
    one, other = of_scan("(Q1.A = 1 AND Q1.B = 2)", 0.01)
    assert factors([one, other]) == approx([0.1, 0.1])
    assert one.text != other.text


@pytest.mark.parametrize("printed", [0, 1.5])
def test_an_impossible_filter_factor_keeps_every_row(printed):
    assert factors(of_scan("(Q1.A = 1)", printed)) == [1]


def test_a_start_and_stop_key_is_one_condition():
    analysis = analyzed(by_index("S.T", "Q1", 1000, ("(Q1.A = 1)", 0.1), tested=[("(Q1.B = 1)", 0.5)]))
    found = conditions_of(analysis, analysis.operators[2])
    assert [(item.filter_factor, item.is_key_now) for item in found] == [(0.1, True), (0.5, False)]


def test_a_join_predicate_bounds_both_tables():
    [condition] = of_join("(Q1.A < Q2.B)")
    assert condition.bounds == {0: Bound(key("A"), UPPER), 1: Bound(key("B"), LOWER)}
    assert (condition.sources, condition.subquery_columns, condition.is_key_now) == ({0, 1}, set(), False)


def test_a_column_of_no_table_is_a_subquerys():
    [condition] = of_join("(Q2.A = Q9.$C0)")
    assert (condition.sources, condition.subquery_columns) == ({1}, {parse_expression("Q9.$C0")})


def test_a_computed_column_names_its_table_but_is_no_key():
    top = join(table_scan("S.T", "Q1", 1000), table_scan("S.U", "Q2", 1000), equal="(Q3.$C0 = Q2.B)")
    [condition] = of_top(top, "SELECT 1", "SELECT 1 FROM (SELECT Q1.A + 1 FROM S.T AS Q1) AS Q3, S.U AS Q2")
    assert (condition.sources, set(condition.bounds)) == ({0, 1}, {1})


def test_a_predicate_of_a_scan_belongs_to_its_table_even_without_a_column():
    assert of_scan("(? = 1)")[0].sources == {0}


def test_the_branches_of_an_or_share_its_filter_factor():
    [condition] = of_scan("(Q1.A = 1 OR (Q1.B = 2 AND Q1.C > 3 AND Q1.D <> 4))", 0.02)
    [[a], [b, c]] = condition.branches[0]
    assert [item.bounds[0] for item in (a, b, c)] == [(key("A"), EQUAL), (key("B"), EQUAL), (key("C"), LOWER)]
    assert factors([a, b, c]) == approx([0.01, 0.1, 0.1])
    assert a.sources == {0}


@pytest.mark.parametrize("text", ["Q1.A = 1 OR Q1.B <> 2", "Q1.A = 1 OR Q1.A = 2", "Q1.A <> 1"])
def test_index_oring_needs_a_key_in_every_branch_and_is_not_for_an_in_list(text):
    assert of_scan(f"({text})")[0].branches == {}


@pytest.mark.parametrize(
    ("text", "sources"),
    [("Q1.A = Q2.A OR Q1.B = Q2.B", {0, 1}), ("Q1.A = Q2.A OR (Q1.B = Q2.B AND Q2.C = 1)", set())],
)
def test_a_joins_or_is_split_only_if_each_branch_is_one_comparison(text, sources):
    assert set(of_join(f"({text})")[0].branches) == sources


@pytest.mark.parametrize(("lower", "upper", "both"), [(0.6, 0.5, 0.6 + 0.5 - 1), (0.5, 0.5, 0.25), (0.2, 0.3, 0.06)])
def test_the_two_ends_of_a_range_keep_their_overlap_or_else_their_product(lower, upper, both):
    other = where(None, 0.9)
    found = with_ranges_joined([where("A", upper, UPPER), other, where("A", lower, LOWER)], 0)
    assert found[0] is other
    assert [(item.bounds, item.filter_factor) for item in found[1:]] == [({0: (key("A"), RANGE)}, approx(both))]


@pytest.mark.parametrize("other", [where("B", 0.5, LOWER), where("A", 0.5), where("A", 0.5, LOWER, source=1)])
def test_a_stop_key_is_joined_only_to_a_start_key_of_its_column(other):
    conditions = [where("A", 0.6, UPPER), other]
    assert with_ranges_joined(conditions, 0) == conditions


@pytest.mark.parametrize(
    ("given", "kept", "expected"),
    [
        ([("A", 0.1), ("B", 0.5, RANGE)], 0.001, [0.1, 0.01]),
        ([("A", 0.1), (None, 0.5)], 0.001, [0.002, 0.5]),
        ([("A", 0.1), ("B", 0.01)], 1e-6, [0.01, 1e-4]),
        ([("A", 1), ("B", 1)], 0.01, [0.1, 0.1]),
        ([("A", 0.1), (None, 0.5)], 0.9, [1, 0.5]),
        ([("A", 0.1)], 0, [0.1]),
        ([("A", 0.1), (None, 0)], 0.5, [0.1, 0]),
        ([(None, 0.5)], 0.1, [0.5]),
    ],
)
def test_calibration_corrects_a_range_or_else_the_sargable_predicates(given, kept, expected):
    conditions = [where(*item) for item in given]
    calibrate(conditions, 0, kept)
    assert factors(conditions) == approx(expected)


def test_calibration_corrects_an_or_of_sargable_branches():
    either = where(None, 0.1, branches={0: [[where("A", 0.05)], [where("B", 0.05)]]})
    calibrate([either], 0, 0.001)
    assert either.filter_factor == approx(0.001)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([], 1),
        ([where("A", 0.01), where("B", 0.001)], 1e-5),
        ([where("A", 0.5), equijoin(0.1, {0: "B", 1: "B"})], 0.05),
        ([equijoin(0.1, {0: "A", 1: "A"}), equijoin(0.2, {0: "B", 1: "B"})], 0.02),
        # A composite key keeps one of the 1,000 rows, unless one of its columns alone keeps fewer.
        ([equijoin(0.01, {0: "A", 1: "A"}), equijoin(0.01, {0: "B", 1: "B"})], 1e-3),
        ([equijoin(1e-4, {0: "A", 1: "A"}), equijoin(0.01, {0: "B", 1: "B"})], 1e-4),
        ([equijoin(0.01, {0: "A", 1: "A"}), equijoin(0.01, {0: "B", 2: "B"})], 1e-4),
        # T.A = V.Y follows from T.A = U.X.
        ([equijoin(0.1, {1: "X", 0: "A"}), equijoin(0.2, {2: "Y", 0: "A"})], 0.1),
        ([equijoin(0.1, {1: "X"}), equijoin(0.2, {2: "Y"})], 0.02),
    ],
)
def test_the_combined_filter_factor(conditions, expected):
    assert filter_factor(conditions, 1000, ONLY_T) == approx(expected)


def test_in_a_relation_of_two_tables_columns_of_one_name_are_different():
    conditions = [equijoin(0.1, {0: "A", 2: "X"}), equijoin(0.2, {1: "A", 2: "Y"})]
    assert filter_factor(conditions, 1000, frozenset({0, 1})) == approx(0.02)


def test_a_composite_key_of_an_empty_relation_keeps_its_smallest_factor():
    conditions = [equijoin(0.8, {0: "A", 1: "A"}), equijoin(0.7, {0: "B", 1: "B"})]
    assert filter_factor(conditions, 0, ONLY_T) == approx(0.7)
