"""The work of two plans, counted on tables of the same cardinality."""

import pytest
from pytest import approx

from tests.rules.regression.pairs import (
    EDITED,
    STATEMENT,
    keyed,
    listing,
    loop,
    other,
    scanned,
    summary,
    union,
    versions,
)
from tests.support import db2, neoview


def figures(pair, side, table="APP.T"):
    (read,) = pair.reads[side][table]
    return read.is_keyed, approx(read.scaled_rows), approx(read.effort)


def test_each_table_has_its_old_and_new_cardinality():
    assert versions(scanned(100), union(scanned(400), other(7, 7))).sizes == {"APP.T": (100, 400), "APP.U": (0, 7)}


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        (scanned(8000), (False, 8000, 8000)),
        (scanned(1000), (False, 4000, 4000)),
        (scanned(1, 1), (False, 4000, 4000)),
        (scanned(0, 0), (False, 4000, 4000)),
        (keyed(1000, 10), (True, 4 * 10, 4 * (15 + 87))),
        (keyed(0, 0), (True, 0, 15)),
    ],
)
def test_an_old_read_grows_with_its_table(old, expected):
    assert figures(versions(old, scanned(4000)), 0) == expected


def test_an_old_read_does_not_grow_where_its_text_lacks_the_cardinality():
    old = neoview.scan(rows=10, rows_accessed="10", scan_type="subset scan of table T", begin_key="(K = 1)")
    new = neoview.scan(rows_accessed="5,000", scan_type="full scan of table T")
    assert versions(old, new, form=listing).reads[0]["CAT.SCH.T"][0].scaled_rows == 10


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (scanned(8000), (False, 8000, 8000)),
        (scanned(1000), (False, 4000, 4000)),
        (scanned(0, 0), (False, 4000, 4000)),
        (scanned(1000, DPNUMPRT=3), (False, 1000, 1000)),  # It may read only some of the data partitions.
        (keyed(1000, 10), (True, 10, 15 + 87)),
        (keyed(0, 0), (True, 0, 15)),
        # Other keys on a table that seems empty: their filter factor of 0.04 leaves 160 rows to fetch.
        (keyed(0, 0, column="V"), (True, 160, 160 * 8)),
        (db2.by_index("APP.T", "Q1", 0, ("(Q1.V = 1)", 0)), (True, 4000, 4000 * 8)),
        (db2.by_index("APP.T", "Q1", 0, ("(Q1.K = Q1.V)", 0.04)), (True, 0, 15)),  # The old key column, and one more.
        (loop(other(5, 5), scanned(1000)), (False, 5 * 4000, 5 * 4000)),
    ],
)
def test_a_new_read_grows_to_the_old_cardinality_unless_it_has_keys(new, expected):
    assert figures(versions(keyed(4000, 10), new), 1) == expected


def test_an_index_on_a_table_that_only_the_new_plan_reads_is_left_as_it_is():
    assert figures(versions(other(10), keyed(0, 0)), 1) == (True, 0, 0)


@pytest.mark.parametrize(
    ("old_outer", "new_outer", "factor"), [(300, 100, 3), (299, 100, 1), (100, 300, 1), (50, 0.01, 50)]
)
def test_a_loop_runs_as_often_as_the_old_plan_expected_if_its_outer_estimate_collapsed(old_outer, new_outer, factor):
    pair = versions(db2.join(other(900, old_outer), scanned(1000)), loop(other(900, new_outer), scanned(1000)))
    (read,) = pair.reads[1]["APP.T"]
    assert pair.more_runs(read.use) == (read.loop, factor)
    assert (read.loop and read.loop.name) == ("NLJOIN" if factor > 1 else None)
    assert read.scaled_rows == read.effort == 1000 * max(new_outer, 1) * factor
    assert pair.doubts_costs == (factor > 1)


def third(kept):
    return scanned(900, kept, "APP.V", "Q3")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (other(900, 300), db2.join(other(900, 1), scanned(1000))),
        (third(300), loop(other(900, 1), scanned(1000))),
        (union(other(900, 1), third(300)), union(loop(other(900, 1), scanned(1000)), third(1))),
        (union(other(900, 300), scanned(900, 300, "APP.U", "Q3")), loop(other(900, 1), scanned(1000))),
        (loop(third(5), other(900, 300)), loop(other(900, 1), scanned(1000))),
    ],
    ids=["no loop", "a new outer table", "not the outer table", "was read twice", "was an inner table"],
)
def test_only_the_same_single_read_of_an_outer_table_shows_a_collapse(old, new):
    pair = versions(old, new)
    assert pair.more_runs(pair.reads[1]["APP.T"][0].use) == (None, 1)


def test_an_edit_may_ask_for_fewer_outer_rows():
    pair = versions(other(900, 300), loop(other(900, 1), scanned(1000)), statements=EDITED)
    assert pair.more_runs(pair.reads[1]["APP.T"][0].use) == (None, 1)


@pytest.mark.parametrize(("new_size", "growth"), [(4000, 4), (500, 1)])
def test_growth_is_how_much_more_the_old_plan_would_read_now(new_size, growth):
    assert versions(scanned(1000), scanned(new_size)).growth == growth


def test_the_work_ratio_counts_reads_and_sorts_but_no_table_that_an_edit_added():
    assert versions(scanned(300), db2.sort(scanned(300, 200), "Q1.K(A)")).effort_ratio == (700 + 300 + 1.5 * 200) / 1000
    added = union(scanned(300), other(4000))
    assert versions(scanned(300), added).effort_ratio == (700 + 300 + 4000) / 1000
    assert versions(scanned(300), added, statements=EDITED).effort_ratio == 1


@pytest.mark.parametrize(("costs", "ratio"), [((200, 500), 2.5), ((200, 0), 0), ((0, 500), None)])
def test_the_cost_ratio_is_new_to_old(costs, ratio):
    assert versions(scanned(10), scanned(10), costs).cost_ratio == ratio


def test_a_text_without_costs_has_no_cost_ratio():
    pair = versions(neoview.scan(), neoview.scan(), form=listing, new_form=summary)
    assert (pair.cost_ratio, pair.is_cheaper) == (None, False)


@pytest.mark.parametrize(
    ("cost", "new_size", "is_cheaper"), [(899, 300, True), (900, 300, False), (1, 100, True), (1, 99, False)]
)
def test_a_lower_cost_is_believed_unless_a_cardinality_fell_to_under_a_third(cost, new_size, is_cheaper):
    assert versions(scanned(300), scanned(new_size), (1000, cost)).is_cheaper == is_cheaper


@pytest.mark.parametrize(("statement", "same"), [(STATEMENT, True), (STATEMENT.replace("1", "2"), False)])
def test_literals_are_compared(statement, same):
    assert versions(scanned(10), scanned(10), statements=(STATEMENT, statement)).same_literals == same
