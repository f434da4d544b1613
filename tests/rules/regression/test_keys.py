"""A selective start and stop key that became a sargable predicate."""

import pytest
from pytest import approx

from explainer.rules.regression import keys
from tests.rules.regression.pairs import STATEMENT, loop, other, scanned, union, versions
from tests.support import db2

SIZE = 1_000_000


def by_k(k=1e-5, v=0.1, alias="Q1", size=SIZE):
    """By default it reads 10 rows, for a work of 15 + 87."""
    return db2.by_index("APP.T", alias, size, (f"({alias}.K = 1)", k), fetched=[(f"({alias}.V = 2)", v)])


def by_v(v=1e-6, k=1e-5, alias="Q1", size=SIZE, where="fetched"):
    return db2.by_index("APP.T", alias, size, (f"({alias}.V = 2)", v), index="V", **{where: [(f"({alias}.K = 1)", k)]})


def demotions(*plans, **more):
    return list(keys.demotions(versions(*plans, **more)))


@pytest.mark.parametrize(("where", "row_cost"), [("fetched", 0.7 + 8), ("tested", 0.7)])
def test_the_new_scan_is_counted_by_the_old_filter_factor(where, row_cost):
    (item,) = keys.find(versions(by_k(), by_v(alias="Q4", where=where)))
    assert (item.table, item.scan.name, item.keys) == ("APP.T", "IXSCAN", ["(K = 1)"])
    assert item.fallen == [("(V = 2)", 0.1, 1e-6)]
    assert (item.old_rows, item.new_rows, item.effort) == approx((10, SIZE * 0.1, SIZE * 0.1 * row_cost))


@pytest.mark.parametrize(("old", "new", "is_demoted"), [(0.01, 0.01, True), (0.011, 0.01, False), (0.01, 0.011, False)])
def test_both_plans_must_take_the_key_to_be_selective(old, new, is_demoted):
    assert bool(demotions(by_k(k=old), by_v(k=new))) == is_demoted


@pytest.mark.parametrize(("new", "has_collapsed"), [(0.0625, True), (0.063, False), (0, True)])
def test_the_new_keys_filter_factor_must_have_fallen_to_a_tenth(new, has_collapsed):
    assert bool(demotions(by_k(v=0.625), by_v(v=new))) == has_collapsed


def test_a_new_key_that_the_old_plan_did_not_estimate_has_not_collapsed():
    assert not demotions(db2.by_index("APP.T", "Q1", SIZE, ("(Q1.K = 1)", 1e-5)), by_v())


def test_a_table_scan_has_no_keys_to_count():
    table_scan = scanned(SIZE, predicates=[("(Q1.K = 1)", 1e-5)])
    assert not demotions(db2.join(other(900, 300), by_k()), loop(other(900, 1), table_scan))


def test_a_predicate_that_is_gone_or_still_a_key_is_not_demoted():
    gone = db2.by_index("APP.T", "Q1", SIZE, ("(Q1.V = 2)", 1e-6), index="V")
    both = by_v()
    both.inputs[0].predicates.append(("(Q1.K = 1)", 1e-5, "Start Key Predicate"))
    assert not demotions(by_k(), gone)
    assert not demotions(by_k(), both)


@pytest.mark.parametrize(("old_v", "fallen", "rows"), [(0.002, 0, 1000), (0.0021, 1, 2100)])
def test_a_collapse_of_the_outer_rows_counts_too(old_v, fallen, rows):
    """The 5 probes were 300 outer rows. A filter factor that only halved is left at its new value."""
    (item,) = demotions(db2.join(other(900, 300), by_k(v=old_v)), loop(other(900, 5), by_v(v=0.001)))
    assert (len(item.fallen), item.new_rows) == (fallen, approx(300 * rows))


def test_the_larger_cardinality_counts_unless_the_scan_shows_that_it_reads_less():
    fewer = by_v(v=1e-4)
    fewer.inputs[0].rows = 25  # A quarter of what its filter factor gives.
    assert demotions(by_k(), fewer)[0].new_rows == approx(SIZE * 0.1 / 4)
    assert demotions(by_k(), by_v(size=0))[0].new_rows == approx(SIZE * 0.1)


@pytest.mark.parametrize(
    ("old", "is_worse"),
    [
        (by_k(v=0.001), True),
        (by_k(v=0.000999), False),  # Under 1,000 rows.
        # The old work is 715 + 8.7 * 1,000 = 9,415. Twice that is 8.7 * 2,164.4.
        (by_k(k=0.001, v=0.002164), False),
        (by_k(k=0.001, v=0.002165), True),
    ],
)
def test_a_demotion_is_a_regression_from_a_thousand_rows_and_three_times_the_work(old, is_worse):
    pair = versions(old, by_v(v=0))
    assert len(list(keys.demotions(pair))) == 1
    assert bool(list(keys.find(pair))) == is_worse


def test_of_several_old_reads_the_one_with_the_same_predicates_is_compared():
    unrelated = db2.by_index("APP.T", "Q1", SIZE, ("(Q1.W = 3)", 0.5))
    assert [item.old_rows for item in demotions(union(unrelated, by_k(alias="Q2")), by_v())] == [10]


@pytest.mark.parametrize(("alias", "old_rows"), [("Q1", 10), ("Q2", 20)])
def test_of_old_reads_with_the_same_predicates_the_one_with_the_same_alias_is_compared(alias, old_rows):
    (item,) = demotions(union(by_k(), by_k(k=2e-5, alias="Q2")), by_v(alias=alias))
    assert item.old_rows == old_rows


def test_a_literal_of_the_demoted_key_may_differ():
    new = db2.by_index("APP.T", "Q1", SIZE, ("(Q1.V = 2)", 1e-6), index="V", fetched=[("(Q1.K = 7)", 1e-5)])
    (item,) = demotions(by_k(), new, statements=(STATEMENT, STATEMENT.replace("1", "7")))
    assert item.keys == ["(K = 7)"]


def test_a_table_that_only_the_new_plan_reads_has_lost_no_key():
    assert not demotions(other(10), by_v())
