"""The candidates of a block, and the size of an index."""

import pytest

from explainer.advisor.indexes import Sizes, average_bytes, candidates, kept_keys
from explainer.advisor.predicates import BoundKind
from explainer.advisor.query import FirstRows, UnionAll
from explainer.advisor.whatif import IndexScan
from explainer.ir import Catalog, CatalogEntry
from explainer.ir.objects import ColumnDefinition, ColumnStatistics
from tests.advisor.made_up import T, U, block, equijoin, existing, first, index, joined, key, keys, table, where

LIST, RANGE = BoundKind.LIST, BoundKind.RANGE


def wanted(relation, *catalog, **more):
    return candidates(block(relation, **more), Catalog(catalog))


@pytest.mark.parametrize(
    ("conditions", "parts"),
    [
        ([where("A", 0.1), where("B", 0.001)], ["B A"]),
        ([where("A", 0.1, is_key_now=True), where("B", 0.001)], ["A B"]),
        ([where("A", 0.1, LIST), where("B", 0.001, RANGE), where("C", 0.01, RANGE)], ["A", "B"]),
        ([where("A", 0.001), where("A", 0.1, RANGE), where("B", 0.2, RANGE)], ["A", "B"]),
        ([where("A", 0.001), where("B", 0.5)], ["A B"]),
        ([where("A", 0.001), where("B", 0.51)], ["A"]),
        ([where("A", 0.001), where(None, 0.001)], ["A"]),
        ([where(name, 0.1) for name in "ABCDE"], ["A B C D"]),
        ([where("A", 1.4e-6), where("B", 0.1)], ["A"]),
        ([where("A", 1e-6), where("B", 0.1, RANGE)], ["A"]),
        ([where("A", 2e-6), where("B", 0.1)], ["A B"]),
        ([where("UPPER(A)", 0.001), where("B", 0.1)], ["UPPER(A) B"]),
        ([where("UPPER(A)", 0.1), where("B", 0.001)], ["B"]),
    ],
)
def test_the_keys_are_the_most_selective_equalities_and_then_one_range(conditions, parts):
    assert wanted(table(1e6, *conditions)) == [index(*parts)]


def test_no_index_without_a_sargable_predicate_or_for_a_table_that_takes_none():
    assert wanted(table(1e6, where(None, 1e-6))) == []
    assert wanted(table(1e6, where("A", 1e-6), is_indexable=False)) == []


@pytest.mark.parametrize(
    ("factor", "present_rows", "runs", "count"),
    [(0.1, 1, 1, 1), (0.11, 1, 1, 0), (0.1, 1, 5, 1), (0.11, 1, 5, 0), (0.2, 2e6, 1, 1), (0.21, 2e6, 1, 0)],
)
def test_an_index_must_read_at_most_a_tenth_of_the_table_or_of_what_is_read_now(factor, present_rows, runs, count):
    read = table(1e6, where("A", factor), present_cost=1e9, present_rows=present_rows)
    assert len(wanted(read, runs=runs)) == count


def test_a_table_that_gets_no_index_does_not_keep_the_next_from_one():
    legs = [table(1e6, where("A", 0.4), present_cost=1e9), table(1e6, where("B", 1e-6, source=1), source=1)]
    assert wanted(UnionAll(4e5, frozenset({0, 1}), legs)) == [index("B", on=U)]


@pytest.mark.parametrize(("column", "present", "count"), [("A", "A", 0), ("A", "B", 1), ("UPPER(A)", "A", 1)])
def test_the_keys_in_use_get_no_second_index(column, present, count):
    assert len(wanted(table(1e6, where(column, 1e-4), present_keys=frozenset(present)))) == count


@pytest.mark.parametrize(
    ("column", "rows", "needed", "covered"),
    [
        ("A", 3000, "ACB", "BC"),
        ("A", 2999, "ACB", ""),
        ("A", 3000, "ABCD", ""),
        ("A", 3000, "A", ""),
        ("A", 3000, "B", ""),
        ("UPPER(A)", 3000, "AB", ""),
    ],
)
def test_up_to_two_columns_are_added_to_save_many_fetches(column, rows, needed, covered):
    read = table(2**20, where(column, rows / 2**20), needed_columns=frozenset(needed))
    assert wanted(read) == [index(column, covered=tuple(covered))]


@pytest.mark.parametrize(("length", "covered"), [(100, ("B",)), (2000, ())])
def test_no_column_is_added_that_may_make_the_key_too_long(length, covered):
    entry = CatalogEntry(T, definitions=(ColumnDefinition("B", "VARCHAR", length),))
    assert wanted(table(1e6, where("A", 0.01), needed_columns=frozenset("AB")), entry) == [index("A", covered=covered)]


def test_a_key_that_may_be_too_long_is_still_a_candidate():
    entry = CatalogEntry(T, definitions=(ColumnDefinition("A", "VARCHAR", 2000),))
    assert wanted(table(1e6, where("A", 0.01)), entry) == [index("A")]


@pytest.mark.parametrize(("is_probed_now", "covered"), [(True, ("B",)), (False, ())])
def test_columns_are_added_only_for_a_join_that_the_plan_has(is_probed_now, covered):
    on = equijoin(0.005, {0: "A", 1: "ID"})
    inner = table(1e6, needed_columns=frozenset("AB"), probed_by=frozenset([on] if is_probed_now else []))
    assert wanted(joined([inner, table(1, source=1)], on)) == [index("A", covered=covered)]


@pytest.mark.parametrize(("factor", "expected"), [(1e-5, [index("A")]), (1.1e-5, [])])
def test_a_column_organized_table_needs_a_tiny_filter_factor_and_is_never_covered(factor, expected):
    assert wanted(table(1e9, where("A", factor), is_columnar=True, needed_columns=frozenset("AB"))) == expected


def test_a_column_organized_table_gets_no_index_for_an_order_or_a_join():
    columnar = table(1e9, is_columnar=True)
    assert wanted(first(10, columnar, "A")) == []
    assert wanted(joined([columnar, table(1, source=1)], equijoin(1e-9, {0: "A", 1: "ID"}))) == []


@pytest.mark.parametrize(
    ("conditions", "order", "parts", "given"),
    [
        ([], "A B", ["A", "B"], "A B"),
        ([], "-A -B", ["A", "B"], "-A -B"),
        ([], "A -B", ["A", "-B"], "A -B"),
        ([], "-A B", ["A", "-B"], "-A B"),
        ([where("K", 0.1)], "A", ["K", "A"], "A"),
        ([where("K", 0.1)], "K -A", ["K", "A"], "-A"),
        ([where("K", 0.1, LIST)], "A", ["A"], "A"),
        ([where("UPPER(A)", 0.1)], "A", ["UPPER(A)", "A"], "A"),
    ],
)
def test_an_index_for_an_order_has_the_equalities_and_then_the_sort_keys(conditions, order, parts, given):
    assert wanted(first(10, table(1e6, *conditions), order)) == [index(*parts, order=keys(given))]


def test_an_order_keeps_its_direction_where_reverse_scans_are_disallowed():
    assert wanted(first(10, table(1e6, forward_only=frozenset("A")), "-A")) == [index("-A", order=keys("-A"))]


def test_an_order_gets_its_index_even_on_the_keys_in_use():
    assert wanted(first(10, table(1e6, present_keys=frozenset("A")), "A")) == [index("A", order=keys("A"))]


@pytest.mark.parametrize(
    ("entry", "is_one_row"),
    [
        (existing("K", unique=True), True),
        (existing("K", include=["W"], unique=True), True),
        (existing("K", unique=False), False),
        (existing("K", "W", unique=True), False),
        (existing("UPPER(K)", unique=True), False),
        (existing(unique=True), False),
        (existing("K", unique=True, table=U), False),
    ],
)
def test_the_one_row_of_a_unique_key_needs_no_order(entry, is_one_row):
    greatest = first(1, table(1e6, where("K", 1e-6)), "V")
    assert wanted(greatest, entry) == [index("K") if is_one_row else index("K", "V", order=keys("V"))]


@pytest.mark.parametrize(
    ("present_rows", "entries", "limit", "expected"),
    [(3000, 30, None, "B"), (2999, 30, None, ""), (3001, 30, None, ""), (3000, 30, FirstRows(1), "")],
)
def test_join_keys_are_kept_if_many_rows_are_probed_and_the_gain_is_uncertain(present_rows, entries, limit, expected):
    probing = [equijoin(0.1, {0: "B", 1: "X"}, is_key_now=True), equijoin(0.1, {0: "C", 1: "Y"})]
    read = table(1e6, present_rows=present_rows, probed_by=frozenset(probing))
    assert kept_keys(IndexScan(read, (), entries, 0, first=limit)) == list(keys(expected))


@pytest.mark.parametrize(("column", "parts"), [("B", ["A", "B"]), ("A", ["A"])])
def test_a_kept_join_key_goes_last(column, parts):
    on = equijoin(0.1, {0: column, 1: "X"}, is_key_now=True)
    assert wanted(table(1e6, where("A", 1e-4), present_rows=5000, probed_by=frozenset([on]))) == [index(*parts)]


@pytest.mark.parametrize(
    ("columns", "distinct_keys", "width"),
    [("A", 10, 8), ("-A", 10, 8), ("B", 20, 8), ("A B", 200, 16), ("C", 1000, 8), ("A C", 1000, 16), ("D", 5, 4)],
)
def test_an_index_takes_7_bytes_a_row_and_9_more_than_its_width_for_each_key(columns, distinct_keys, width):
    """Of two plans, the greater cardinality and the fewer values count. The catalog's count comes before both."""
    one = table(1000, distinct_values={key("A"): 10, key("B"): 50, key("D"): 99})
    other = table(400, distinct_values={key("A"): 30, key("B"): 20})
    entry = CatalogEntry(
        T, columns=(ColumnStatistics("D", 5),), definitions=(ColumnDefinition("D", "INTEGER", None, False),)
    )
    sizes = Sizes([block(one, [one]), block(other, [other])], Catalog([entry]))
    assert sizes.of(index(columns)) == 1000 * 7 + distinct_keys * (width + 9)


def test_an_index_of_an_empty_or_unseen_table_takes_no_space():
    empty = table(0)
    sizes = Sizes([block(empty, [empty])], Catalog([]))
    assert [sizes.of(index("A", on=name)) for name in (T, U)] == [0, 0]


@pytest.mark.parametrize(("column", "expected"), [("FIXED", 40), ("VARYING", (40 + 2) / 2), ("UNKNOWN", 8)])
def test_a_varchar_is_taken_to_be_half_full(column, expected):
    columns = (ColumnDefinition("FIXED", "CHAR", 40, False), ColumnDefinition("VARYING", "VARCHAR", 40, False))
    assert average_bytes(CatalogEntry(T, definitions=columns), key(column)) == expected
