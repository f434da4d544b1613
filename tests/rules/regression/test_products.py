"""When a cross product is new."""

import pytest

from explainer.rules.regression import products
from tests.rules.regression.pairs import graph, keyed, listing, other, report, scanned, union, versions
from tests.support import db2, neoview
from tests.support.db2 import Op


def found(*plans, **more):
    return [item.input_rows for item in products.find(versions(*plans, **more))]


def sides(left, right, n=1):
    return scanned(left, left, f"APP.L{n}", f"Q{n}1"), scanned(right, right, f"APP.R{n}", f"Q{n}2")


def product(left, right, n=1, name="NLJOIN", rows=None, **more):
    return Op(name, *sides(left, right, n), rows=rows or left * right, **more)


def joined(left, right, n=1, **more):
    return db2.join(*sides(left, right, n), equal=f"(Q{n}1.K = Q{n}2.K)", **more)


@pytest.mark.parametrize("name", ["NLJOIN", "HSJOIN"])
@pytest.mark.parametrize(("left", "right", "is_named"), [(2, 3, True), (1, 200_000, False), (200_000, 1, False)])
def test_a_join_without_a_predicate_is_named_unless_a_side_has_one_row(name, left, right, is_named):
    assert found(joined(left, right), product(left, right, name=name)) == ([[left, right]] if is_named else [])


def test_a_join_with_a_predicate_may_return_all_pairs():
    assert not found(db2.sort(joined(1000, 1000)), joined(1000, 1000, rows=1e6))


def test_a_cross_product_that_was_there_is_not_new():
    assert not found(product(1000, 1000), db2.sort(product(1000, 1000)))
    assert not found(product(1, 1000), db2.sort(product(1000, 1000)))  # Only its estimate has changed.


@pytest.mark.parametrize(("right", "is_named"), [(999, False), (1000, True)])
def test_a_cheaper_plan_may_have_a_small_one(right, is_named):
    assert bool(found(joined(100, right), product(100, right), (1000, 500))) == is_named


@pytest.mark.parametrize(
    ("old", "new", "is_named"),
    [
        ((2, 2), (100, 1000), True),
        ((2, 2), (100, 999), False),
        ((2, 1000), (200, 1000), True),
        ((2, 1000), (200, 999), False),
    ],
)
def test_one_that_replaces_another_must_be_large_and_a_hundred_times_larger(old, new, is_named):
    before, after = union(product(*old), joined(*new, n=2)), union(joined(*old), product(*new, n=2))
    assert found(before, after) == ([list(new)] if is_named else [])


def test_the_largest_of_the_new_ones_is_named():
    old = union(product(900, 900), joined(2, 3, 2), joined(4, 5, 3))
    assert found(old, union(product(900, 900), product(2, 3, 2), product(4, 5, 3))) == [[4, 5]]


def test_where_the_new_one_has_a_single_row_the_largest_that_multiplies_is_named():
    old = union(product(1, 3), product(1, 5, 2), joined(1, 90, 3))
    assert found(old, union(product(2, 3), product(4, 5, 2), product(1, 90, 3))) == [[4, 5]]


@pytest.mark.parametrize(
    ("new", "is_named"),
    [
        (product(100, 1000), True),
        (product(100, 999), False),
        (product(100, 2000, name="HSJOIN", rows=180_000), True),
        (product(100, 2000, name="HSJOIN", rows=179_000), False),
        (product(100, 2000, name="MSJOIN"), False),
        (Op("NLJOIN", scanned(200, 200), other(1000, 991), rows=200 * 991), True),
        (Op("NLJOIN", scanned(200, 200), other(1000, 990), rows=200 * 990), False),
        (Op("NLJOIN", scanned(200, 200), other(1000, 0), rows=200_000), False),
        (Op("NLJOIN", other(200, 200), keyed(1000, 1000), rows=200_000), False),
    ],
)
def test_a_graph_shows_a_large_one_by_a_whole_inner_table_and_all_pairs(new, is_named):
    assert bool(found(scanned(10), new, form=graph)) == is_named


@pytest.mark.parametrize(
    ("old_rows", "forms", "is_named"),
    [(6, (graph, report), False), (3, (graph, report), True), (6, (report, report), True)],
)
def test_an_old_join_that_returned_all_pairs_may_have_been_one_if_its_text_hides_predicates(old_rows, forms, is_named):
    old = joined(2, 3, name="NLJOIN", rows=old_rows)
    assert bool(found(old, db2.sort(product(2, 3)), form=forms[0], new_form=forms[1])) == is_named


def test_two_graphs_are_judged_alike():
    assert found(joined(2, 3, rows=6), product(100, 1000, 2), form=graph) == [[100, 1000]]
    assert found(joined(2, 3, rows=6), product(100, 1000), form=graph) == [[100, 1000]]


def test_an_outer_join_without_a_predicate_is_none():
    assert not found(joined(2, 3), product(2, 3, OUTERJN="LEFT"))


def test_neoview_names_its_cross_products():
    old, new = (
        neoview.join(neoview.scan(rows=2), neoview.scan("U", rows=3), name, on=None)
        for name in ("merge_join", "ordered_cross_product")
    )
    assert found(old, new, form=listing) == [[2, 3]]
