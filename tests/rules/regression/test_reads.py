"""When a table's new access path is a regression, and of which kind."""

import pytest
from pytest import approx

from explainer.rules.regression import reads
from tests.rules.regression.pairs import (
    EDITED,
    graph,
    keyed,
    kinds,
    listing,
    loop,
    other,
    scanned,
    summary,
    union,
    versions,
)
from tests.support import db2, neoview

MILLION = 1_000_000
NO_LIMIT = {"max_cost_ratio": 1e9}  # So that only a lost key counts.


def found(*plans, **more):
    return list(reads.find(versions(*plans, **more)))


def wider(read, size=MILLION, **more):
    return keyed(size, read, index="IX2", **more)


@pytest.mark.parametrize(
    ("old", "new", "costs", "is_worse"),
    [
        # 3 * (715 + 8.7 * 1,000) = 715 + 8.7 * 3,164.4
        (1000, 3164, (1000, 2000), False),
        (1000, 3165, (1000, 2000), True),
        (1, 999, (1000, 2000), False),
        (1, 1000, (1000, 2000), True),
        (1, 5000, (1000, 1199), False),
        (1, 5000, (1000, 1200), True),
    ],
)
def test_more_work_is_three_times_as_much_in_a_thousand_rows_at_a_fifth_more_cost(old, new, costs, is_worse):
    assert kinds(found(keyed(MILLION, old), wider(new), costs)) == (["MoreRowsRead"] if is_worse else [])


def test_more_rows_are_given_with_both_reads():
    (more,) = found(keyed(MILLION, 10), wider(5000))
    assert (more.table, more.old.rows_read, more.new.rows_read, more.new_rows) == ("APP.T", 10, 5000, 5000)


@pytest.mark.parametrize(("read", "tables"), [(2009, ["APP.U"]), (2011, ["APP.U", "APP.T"])])
def test_a_table_is_named_after_the_worst_if_it_adds_a_fifth_as_much(read, tables):
    """APP.U reads 10,000 rows more."""
    old = union(keyed(MILLION, 10), keyed(MILLION, 10, "APP.U", "Q2"))
    new = union(wider(read), wider(10_010, table="APP.U", alias="Q2"))
    assert [item.table for item in found(old, new)] == tables


@pytest.mark.parametrize(("runs", "is_named"), [(3, False), (3.1, True)])
def test_a_read_that_grew_by_half_or_less_is_not_the_cause(runs, is_named):
    """The work rose mostly by a new table."""
    old, new = (
        loop(other(9, 2), scanned(1000)),
        union(loop(other(9, runs), scanned(1000)), scanned(9e4, 1, "A.V", "Q3")),
    )
    assert bool(found(old, new)) == is_named


@pytest.mark.parametrize(
    ("old_kept", "new_kept", "statements", "is_worse"),
    [
        (10, 15, EDITED, True),
        (10, 16, EDITED, False),
        (0.1, 1.5, EDITED, True),
        (0.1, 2, EDITED, False),
        (10, 10, "SS", False),
    ],
)
def test_in_the_same_shape_only_an_edit_that_reads_more_to_keep_as_few_rows_counts(
    old_kept, new_kept, statements, is_worse
):
    old, new = (
        keyed(MILLION, read, fetched=[("(Q1.V = 1)", kept / read)])
        for read, kept in ((20, old_kept), (10_000, new_kept))
    )
    assert bool(found(old, new, statements=statements)) == is_worse


def test_a_full_scan_is_given_with_the_rows_that_the_keys_read():
    (scan,) = found(keyed(MILLION, 10), scanned(2 * MILLION))
    assert (scan.table, scan.cardinality, scan.old_rows) == ("APP.T", 2 * MILLION, 10)
    assert (scan.old.top.name, scan.new.top.name) == ("FETCH", "TBSCAN")


@pytest.mark.parametrize(
    ("size", "read", "costs", "is_worse"),
    [
        (100_000, 10, (1000, 2000), True),
        (99_999, 10, (1000, 2000), False),
        (100_000, 10, (1000, 899), False),
        # Twice the work: 700 + 100,000 = 2 * (715 + 8.7 * 5,705.2)
        (100_000, 5705, (1000, 2000), True),
        (100_000, 5706, (1000, 2999), False),
        (100_000, 5706, (1000, 3000), True),
        # The keys read more than half of the table anyway.
        (100_000, 50_000, (1000, 3000), True),
        (100_000, 50_001, (1000, 3000), False),
    ],
)
def test_a_large_table_must_keep_its_keys_unless_work_and_cost_stay_about_the_same(size, read, costs, is_worse):
    assert kinds(found(keyed(size, read), scanned(size), costs, **NO_LIMIT)) == (["FullScan"] if is_worse else [])


def test_keys_that_read_most_of_a_table_are_missed_if_its_statistics_shrank():
    assert kinds(found(keyed(MILLION, 600_000), scanned(1000), (1000, 10), **NO_LIMIT)) == ["FullScan"]


def second(read=None):
    return keyed(MILLION, read, alias="Q2") if read else scanned(MILLION, alias="Q2")


@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        (union(keyed(MILLION, 1), second(1)), union(keyed(MILLION, 1), second()), True),
        (keyed(MILLION, 1), union(keyed(MILLION, 1), second()), False),
        (union(keyed(MILLION, 1), second()), second(), False),
    ],
    ids=["one of two", "a scan was added", "the keyed read is gone"],
)
def test_a_key_is_lost_only_if_a_scan_took_its_place(old, new, is_lost):
    assert bool(found(old, new, (1000, 5000), **NO_LIMIT)) == is_lost


def test_a_lost_key_counts_whatever_the_work_where_the_text_does_not_show_the_rows_read():
    (scan,) = found(keyed(MILLION, 400_000), scanned(MILLION), form=graph)
    assert (kinds([scan]), scan.old_rows) == (["FullScan"], None)


def accessing(rows, **more):
    return neoview.scan(rows=10, rows_accessed=f"{rows:,}", **more)


@pytest.mark.parametrize(("rows", "had_keys"), [(10_000, True), (10_001, False)])
def test_a_scan_of_a_hundredth_of_the_table_must_have_had_keys(rows, had_keys):
    whole = accessing(MILLION, scan_type="full scan of table T", begin_key="(K = <min>)", end_key="(K = <max>)")
    regressions = found(accessing(rows), neoview.sort(whole), form=listing, **NO_LIMIT)
    assert kinds(regressions) == (["FullScan"] if had_keys else [])


def test_a_summary_table_does_not_show_that_more_rows_are_read():
    old, new = accessing(10), neoview.sort(neoview.scan(rows=MILLION, rows_accessed="1,000,000"))
    assert kinds(found(old, new, form=listing)) == ["MoreRowsRead"]
    assert not found(old, new, form=summary)
    assert not found(old, new, form=listing, new_form=summary)


def test_a_scan_in_a_loop_is_given_with_the_outer_rows_that_the_old_plan_expected():
    (scan,) = found(db2.join(other(900, 300), scanned(2000)), loop(other(900, 1), scanned(2000)), (1000, 10))
    assert (scan.table, scan.cardinality, scan.join.name, scan.outer_rows) == ("APP.T", 2000, "NLJOIN", 300)


@pytest.mark.parametrize(("probes", "kind"), [(9999, "MoreProbes"), (10_000, "MoreRowsRead")])
def test_probes_are_blamed_unless_they_read_twice_the_rows(probes, kind):
    old, new = db2.join(other(10_000, probes), scanned(5000)), loop(other(10_000, probes), keyed(5000, 1))
    (more,) = found(old, new)
    assert (kinds([more]), more.table, more.old.runs, more.new.runs) == ([kind], "APP.T", 1, approx(probes))


def test_fetching_what_was_scanned_is_more_rows_read_and_no_more_probes():
    assert kinds(found(scanned(5000), keyed(5000, 5000))) == ["MoreRowsRead"]


def test_of_several_reads_of_a_table_the_heaviest_are_compared():
    old = union(second(1), keyed(MILLION, 10), keyed(MILLION, 2, alias="Q3"))
    new = union(second(1), wider(5000), keyed(MILLION, 2, alias="Q3"))
    (more,) = found(old, new)
    assert (more.old.rows_read, more.new.rows_read) == (10, 5000)
