"""What the advisor reads from a plan about one table."""

import pytest
from pytest import approx

from explainer.advisor.indexable import can_be_indexed, is_worth_indexing, may_gain_by_an_index
from explainer.advisor.predicates import BoundKind
from explainer.advisor.rebuilding import blocks_of
from explainer.advisor.tables import note_distinct_values, rows_per_run, table_of
from explainer.ir import CatalogEntry, ObjectKind
from tests.advisor.made_up import T, analyzed, existing, key, table, where
from tests.support.db2 import Object, Op, by_index, join, table_scan, tq

A, B, UNSARGABLE = ("(Q1.A = 1)", 0.01), ("(Q1.B = 2)", 0.1), ("(Q1.C <> 3)", 0.5)


def scan(*predicates, size=1e5, **more):
    return table_scan("S.T", "Q1", size, *predicates, **more)


def for_each_of(rows, inner, **more):
    return join(table_scan("S.U", "Q2", rows, **more), inner, name="NLJOIN", equal=None)


def of_last_table(function, *arguments, **more):
    analysis = analyzed(*arguments, **more)
    return function(analysis, analysis.table_uses[-1])


def read(*arguments, **more):
    return of_last_table(table_of, *arguments, **more)


def factors(found):
    return [item.filter_factor for item in found.conditions]


def test_a_table_scan():
    found = read(scan(A, needs="A V $RID$"))
    assert (found.object, found.source, found.sources, found.operator) == (T, 0, {0}, 2)
    assert (found.cardinality, found.rows, factors(found)) == (1e5, 1000, [approx(0.01)])
    assert (found.present_rows, found.present_cost, found.early_cost, found.present_keys) == (1e5, 1e5, None, set())
    assert (found.is_scanned, found.is_indexable, found.is_columnar) == (True, True, False)
    assert (found.needed_columns, found.forward_only, found.distinct_values) == ({"A", "V"}, set(), {})


def test_an_index_scan_with_its_fetch():
    found = read(by_index("S.T", "Q1", 1e5, A, fetched=[B]))
    assert (found.object, found.rows, found.is_scanned, found.present_keys) == (T, 100, False, {"A"})
    assert (found.present_rows, found.present_cost) == approx((1000, 15 + 1000 * 8.7))


def test_an_index_without_its_table_stands_for_it_and_cannot_be_covered():
    found = read(Op("IXSCAN", Object("S.T_IX", "INDEX"), rows=1000, predicates=[(*A, "Start Key Predicate")]))
    assert (str(found.object), found.needed_columns, found.is_scanned, found.is_indexable) == (
        "S.T_IX",
        None,
        False,
        True,
    )


def test_index_oring_has_no_present_keys():
    def ids(name, predicate):
        found = Op("IXSCAN", Object(name, "INDEX"), rows=10, predicates=[(*predicate, "Start Key Predicate")])
        return Op("SORT", found, SORTKEY=["Q1.$RID$(A)"])

    assert read(Op("FETCH", Op("RIDSCN", ids("S.T_A", A), ids("S.T_B", B)), Object("S.T"))).present_keys == set()


def test_the_two_ends_of_a_range_are_one_condition():
    assert factors(read(scan(("(Q1.A >= 1)", 0.6), ("(Q1.A <= 2)", 0.5), rows=1e4))) == [approx(0.1)]


def test_an_inner_table_has_the_rows_and_the_cost_of_one_run():
    found = read(for_each_of(20, scan(A)))
    assert (found.rows, found.present_cost, found.present_rows) == (1000, 1e5, 20 * 1e5)


def test_the_rows_of_a_run_are_those_of_all_partitions():
    analysis = analyzed(tq(scan(rows=100, on="MULT"), rows=400))
    assert rows_per_run(analysis, analysis.operators[2]) == 400


def test_a_table_that_is_expected_to_return_nothing_keeps_its_filter_factors():
    found = read(scan(A, rows=0))
    assert (found.rows, factors(found)) == (0, [0.01])


def test_a_scan_that_a_row_limit_stops_has_both_costs():
    found = read(scan(A, rows=10), "SELECT * FROM S.T FETCH FIRST 10 ROWS ONLY")
    assert (found.rows, found.early_cost, found.present_cost) == approx((1000, 1000, 1e5))


@pytest.mark.parametrize(
    ("predicates", "figures", "rows", "expected"),
    [
        ([A, UNSARGABLE], {"rows": 50}, 50, [0.001, 0.5]),
        ([A], {"actual": 2000}, 1000, [0.01]),
        ([A], {"actual": 10}, 10, [1e-4]),
        ([A], {"actual": 0}, 1, [1e-5]),
        ([A, UNSARGABLE], {"actual": 5000}, 5000, [0.1, 0.5]),
        ([A, UNSARGABLE], {"actual": 5}, 5, [0.01, 0.005]),
        ([("(Q1.A = 1 OR Q1.B = 2)", 0.01), UNSARGABLE], {"actual": 5}, 5, [0.01, 0.005]),
        ([("(Q1.A = 1)", 1e-7)], {"rows": 1}, 1, [1e-7]),
        ([("(Q1.A = 1)", 1e-7)], {"rows": 2}, 2, [2e-5]),
    ],
)
def test_filter_factors_are_scaled_to_the_estimate_or_to_actual_rows_that_refute_it(
    predicates, figures, rows, expected
):
    found = read(scan(*predicates, **figures))
    assert (found.rows, factors(found)) == (rows, approx(expected))


def test_the_actual_rows_of_an_inner_table_are_for_one_actual_run():
    assert read(for_each_of(20, scan(A, actual=3), actual=50)).rows == 3


@pytest.mark.parametrize(("target", "expected"), [("S.T", None), ("S.OTHER", {"A"})])
def test_a_table_that_is_written_to_cannot_be_covered(target, expected):
    assert read(Op("DELETE", scan(needs="A"), Object(target, alias="Q2"))).needed_columns == expected


def test_the_catalog_says_which_columns_allow_no_reverse_scan():
    catalog = [existing("A", "UPPER(B)", forward_only=True), existing("C", name="T_C")]
    assert read(scan(), catalog=catalog).forward_only == {"A"}


def test_the_catalog_can_say_that_a_table_is_column_organized():
    assert read(scan(), catalog=[CatalogEntry(T._replace(kind=ObjectKind.COLUMN_TABLE))]).is_columnar


@pytest.mark.parametrize(
    ("name", "kind", "version", "expected"),
    [
        ("S.T", "TABLE", "10.05.9", True),
        ("SYSIBM.SYSTABLES", "TABLE", "11.05.8", False),
        ("S.T", "TABFNC", "11.05.8", False),
        ("S.T", "CO-TABLE", "11.01.2", False),
        ("S.T", "CO-TABLE", "11.01.3", True),
        ("S.T", "CO-TABLE", None, True),
    ],
)
def test_which_tables_can_have_an_index(name, kind, version, expected):
    environment = (("version", version),) if version else ()
    assert of_last_table(can_be_indexed, Op("TBSCAN", Object(name, kind)), environment=environment) is expected


@pytest.mark.parametrize(
    ("top", "executions", "expected"),
    [
        (scan(size=1000), None, True),
        (scan(size=999), 999, False),
        (scan(size=100), 1000, True),
        (scan(size=99), 1000, False),
        (for_each_of(2, scan(size=100)), None, True),
        (for_each_of(2, by_index("S.T", "Q1", 999, A)), 1000, False),
        (table_scan("SYSIBM.SYSTABLES", "Q1", 1e6), None, False),
    ],
)
def test_a_table_needs_1000_rows_or_100_if_it_is_scanned_again_and_again(top, executions, expected):
    assert of_last_table(is_worth_indexing, top, executions=executions) is expected


def test_the_first_equality_on_a_column_tells_its_distinct_values():
    found = table(1000)
    others = [where("B", 0.1, BoundKind.RANGE), where("C", 0), where("D", 0.1, source=1)]
    note_distinct_values(found, [*others, where("A", 0.02), where("A", 0.5)])
    assert found.distinct_values == {key("A"): 50}


def indexed_in(top, *catalog):
    """The sources that are taken to have an index, for each join predicate."""
    [block] = blocks_of(analyzed(top, catalog=catalog))
    return [item.indexed_in for _, item in block.relation.conditions]


def hashed(*predicates, other=1e6, inner=None):
    return Op("HSJOIN", inner or scan(), table_scan("S.U", "Q2", other), predicates=predicates)


@pytest.mark.parametrize(
    ("factor", "other", "expected"),
    [
        (1e-5, 1e6, {0}),
        (1.01e-5, 1e6, {0}),
        (1.03e-5, 1e6, set()),
        (1e-6, 1e6, {1}),
        (1e-5, 1e5, set()),
        (1e-5, 201, {0}),
        (1e-5, 200, set()),
    ],
)
def test_a_join_column_with_a_value_for_each_row_is_a_key_unless_the_plan_should_have_used_it(factor, other, expected):
    assert indexed_in(hashed(("(Q1.ID = Q2.T_ID)", factor), other=other)) == [expected]


def test_a_composite_key_seems_unique_as_a_whole():
    assert indexed_in(hashed(("(Q1.A = Q2.A)", 1e-3), ("(Q1.B = Q2.B)", 1e-3), other=5e4)) == [{0, 1}, {0, 1}]


def test_a_table_that_is_scanned_for_each_outer_row_has_no_index():
    on = ("(Q1.ID = Q2.T_ID)", 1e-5)
    assert indexed_in(for_each_of(2, scan(on))) == indexed_in(for_each_of(1e6, scan(on))) == [set()]
    assert indexed_in(for_each_of(2, by_index("S.T", "Q1", 1e5, on))) == [{1}]


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (scan(), "(Q1.ID < Q2.T_ID)"),
        (Op("TBSCAN", Object("S.T", "CO-TABLE")), "(Q1.ID = Q2.T_ID)"),
        (table_scan("SYSIBM.SYSTABLES", "Q1", 1e5), "(Q1.ID = Q2.T_ID)"),
    ],
)
def test_no_index_is_assumed_for_a_range_a_column_organized_table_or_the_catalog(inner, text):
    assert indexed_in(hashed((text, 1e-5), inner=inner)) == [set()]


@pytest.mark.parametrize(
    ("columns", "factor", "expected"),
    [(["ID", "X"], 0.1, {0}), (["X", "ID"], 1e-5, set()), (["UPPER(ID)"], 1e-5, set())],
)
def test_a_catalog_that_lists_the_indexes_settles_it(columns, factor, expected):
    catalog = CatalogEntry(T, lists_indexes=True), existing(*columns)
    assert indexed_in(hashed(("(Q1.ID = Q2.T_ID)", factor)), *catalog) == [expected]


@pytest.mark.parametrize(
    ("kind", "filter_factor", "other_cost", "expected"),
    [
        ("TABLE", 0.5, 1, True),
        ("CO-TABLE", 1e-4, 1, True),
        ("CO-TABLE", 2e-4, 1, False),
        ("CO-TABLE", 1e-6, 18_000, True),
        ("CO-TABLE", 1e-6, 20_000, False),
    ],
)
def test_a_columnar_plan_needs_a_costly_scan_that_keeps_few_rows(kind, filter_factor, other_cost, expected):
    own = Op("TBSCAN", Object("S.T", kind, rows=1e8), rows=1e8 * filter_factor, cost=1000, predicates=[A])
    other = Op("TBSCAN", Object("S.U", "CO-TABLE", "Q2", rows=1e8), rows=1e8, cost=other_cost)
    assert may_gain_by_an_index(analyzed(join(other, own, cost=1))) is expected
