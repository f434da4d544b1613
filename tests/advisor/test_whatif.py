"""What a block would cost with given indexes.

A scanned row costs 1, a probe 15, an index entry 0.7, a fetch 8, a joined row 0.7 and a sorted one 1.5. The optimizer's
estimate counts index work four times.
"""

from dataclasses import replace

import pytest
from pytest import approx

from explainer.advisor.predicates import BoundKind
from explainer.advisor.query import FirstRows, GroupBy, JoinInput, Relation, UnionAll
from explainer.advisor.whatif import AccessPath, IndexScan, best_path, covers_all
from explainer.ir import JoinType
from tests.advisor.made_up import U, block, equijoin, first, index, joined, keys, table, where

LIST, RANGE = BoundKind.LIST, BoundKind.RANGE
T_AND_U = frozenset({0, 1})


def best(relation, *indexes, **more):
    return best_path(block(relation, **more), lambda read, *_: [item for item in indexes if item.table == read.object])


def probe(rows):
    return 15 + 8.7 * rows


def after(position, relation, type=JoinType.INNER, is_correlated=False):
    return JoinInput(relation, type, frozenset({position}), is_correlated)


def test_paths_add_and_multiply():
    scan = IndexScan(table(10), (), entries=2, cost=3, probes=5)
    path = AccessPath(1, 4, (scan,))
    assert path.then(path) == (2, 8, (scan, scan))
    assert path.plus(10) == (11, 14, (scan,))
    assert path.times(10) == (10, 40, (scan._replace(entries=20, cost=30, probes=50),))


def test_a_block_pays_for_each_run_and_once_for_its_overhead():
    assert best(table(1000), runs=3, overhead=700) == (3700, 3700, ())


@pytest.mark.parametrize("present", [20, 15 + 0.7 + 8])
def test_the_present_plan_is_kept_unless_it_is_beaten(present):
    assert best(table(1024, where("A", 1 / 1024)), index("A"), present_cost=present) == (present, present, ())


def test_a_subplan_costs_its_rows():
    assert best(Relation(50, frozenset())) == (50, 50, ())


def test_an_index_scan_has_its_figures():
    read = table(1e6, where("A", 1e-4))
    cost = approx(probe(100))
    assert best(read, index("A")) == (cost, approx(4 * probe(100)), ((read, (index("A"),), 100, cost, False, 0, None),))


@pytest.mark.parametrize(
    ("present", "is_scanned", "expected"), [(407, True, 407), (409, True, 102), (101, False, 101), (103, False, 102)]
)
def test_an_index_must_be_four_times_as_fast_as_a_scan_but_only_faster_than_an_index(present, is_scanned, expected):
    read = table(1000, where("A", 0.01), present_cost=present, is_scanned=is_scanned)
    assert best(read, index("A")).cost == approx(expected)


@pytest.mark.parametrize(
    ("columns", "entries", "fetches"),
    [
        ("A", 1000, 1000),
        ("A L", 200, 200),
        ("L A", 200, 200),
        ("A R", 100, 100),
        ("R A", 1e5, 100),
        ("A X R", 1000, 100),
    ],
)
def test_start_and_stop_keys_end_at_a_range_or_a_gap_and_later_columns_save_fetches(columns, entries, fetches):
    read = table(1e6, where("A", 0.001), where("L", 0.2, LIST), where("R", 0.1, RANGE), where(None, 0.5))
    assert best(read, index(columns)).cost == approx(15 + 0.7 * entries + 8 * fetches)


def test_an_index_without_a_start_key_is_not_used():
    assert best(table(1e6, where("A", 1e-6), present_cost=1e9), index("X A")).scans == ()


def test_index_only_access_fetches_nothing():
    [scan] = best(table(1e6, where("A", 1e-4), needed_columns=frozenset("AB")), index("A B")).scans
    assert (scan.cost, scan.covers) == (approx(15 + 70), True)


@pytest.mark.parametrize(
    ("columns", "needed", "expected"),
    [("A B", "A", True), ("A", "AB", False), ("UPPER(A)", "A", False), ("A", "", False)],
)
def test_an_index_covers_a_table_if_it_holds_every_column_needed(columns, needed, expected):
    assert covers_all(table(10, needed_columns=frozenset(needed)), index(columns)) is expected


def either(**more):
    return where(None, 3e-5, branches={0: [[where("A", 1e-5)], [where("B", 2e-5), where("C", 0.5)]]}, **more)


@pytest.mark.parametrize(("is_join", "probes"), [(False, 0), (True, 1)])
def test_index_oring_takes_the_narrowest_index_for_each_branch(is_join, probes):
    read = table(1e6, either(is_join=is_join))
    [scan] = best(read, index("B"), index("B C"), index("A")).scans
    assert scan == (read, (index("A"), index("B C")), approx(20), approx(2 * probe(10)), False, probes, None)


def test_index_oring_needs_every_branch_and_gives_no_order():
    assert best(table(1e6, either()), index("A")).scans == ()
    assert best(first(1, table(1e6, either()), "X"), index("A"), index("B C")).cost == approx(2 * probe(10) + 1.5 * 30)


@pytest.mark.parametrize(("order", "expected"), [("A", 1000 + 1.5 * 100), ("", 1000)])
def test_without_an_index_the_first_rows_take_a_scan_and_any_order_a_sort(order, expected):
    assert best(first(10, table(1000, where(None, 0.1)), order)).cost == approx(expected)


def test_a_scan_that_stops_early_now_can_go_on_doing_so():
    assert best(first(10, table(1000, early_cost=30))).cost == 30


@pytest.mark.parametrize(
    ("columns", "order", "gives_it"),
    [
        ("A B", "A", True),
        ("A B", "-A -B", True),
        ("A -B", "-A B", True),
        ("A B", "A -B", False),
        ("A", "A B", False),
        ("B A", "A", False),
        ("K A", "A", True),
        ("A", "K A", True),
        ("L A", "A", False),
        ("E A", "A", False),
        ("UPPER(E) A", "A", True),
        ("-K A", "-K -A", True),
        ("UPPER(K) A", "A", False),
    ],
)
def test_an_index_gives_an_order_forwards_or_backwards_past_columns_that_are_fixed(columns, order, gives_it):
    read = table(1e6, where("K", 0.5), where("L", 0.5, LIST), where("UPPER(E)", 0.5))
    limit = first(10, read, order)
    assert [scan.first for scan in best(limit, index(columns)).scans] == ([limit.first] if gives_it else [])


@pytest.mark.parametrize(("wanted", "entries"), [(10, 100), (1500, 10_000)])
def test_an_ordered_scan_reads_until_it_has_enough_rows(wanted, entries):
    """The index finds 10,000 rows, of which a tenth qualify."""
    read = table(1e6, where("K", 0.01), where(None, 0.1))
    [scan] = best(first(wanted, read, "A"), index("K A")).scans
    assert (scan.entries, scan.cost) == approx((entries, probe(entries)))


def test_a_limit_without_an_order_stops_any_index_scan():
    [scan] = best(first(10, table(1e6, where("K", 0.01))), index("K")).scans
    assert (scan.entries, scan.first) == (approx(10), None)


def test_a_table_cannot_give_the_order_of_another():
    assert FirstRows(1, ((1, keys("A")),)).keys_of(0) is None
    assert best(first(1, table(1000, early_cost=1), "A", sources=[1]), index("A")).cost == 1000 + 1.5 * 1000


def customers_and_orders(**more):
    customers = table(1e6, where("EMAIL", 1e-6))
    return joined([customers, table(8e6, source=1)], equijoin(1e-6, {0: "ID", 1: "CUST_ID"}, **more))


@pytest.mark.parametrize(
    ("indexes", "expected"),
    [
        ([], 9e6 + 0.7 * 8),
        ([index("CUST_ID", on=U)], 1e6 + probe(8) + 0.7 * 8),
        ([index("EMAIL")], probe(1) + 8e6 + 0.7 * 8),
        ([index("EMAIL"), index("CUST_ID", on=U)], probe(1) + probe(8) + 0.7 * 8),
    ],
)
def test_the_worked_example(indexes, expected):
    assert best(customers_and_orders(), *indexes).cost == approx(expected, abs=0.01)


def test_an_index_that_seems_to_exist_is_probed():
    path = best(customers_and_orders(indexed_in={1}))
    assert path == (approx(1e6 + probe(8) + 5.6, abs=0.01), approx(1e6 + 4 * probe(8) + 5.6, abs=0.01), ())


def test_a_hash_join_pays_for_both_inputs_and_its_result():
    both = joined([table(100), table(1000, source=1)], equijoin(0.002, {0: "A", 1: "A"}))
    assert best(both).cost == approx(1100 + 0.7 * (1100 + 200))


@pytest.mark.parametrize(("outer", "probes"), [(20, 20), (0.5, 1)])
def test_a_nested_loop_probes_once_for_each_outer_row_and_at_least_once(outer, probes):
    both = joined([table(100, where(None, outer / 100)), table(1e6, source=1)], equijoin(1e-5, {0: "A", 1: "A"}))
    [scan] = best(both, index("A", on=U)).scans
    assert (scan.probes, scan.entries, scan.cost) == approx((probes, probes * 10, probes * probe(10)))


def test_the_present_probe_is_possible_only_after_its_outer_table():
    on = equijoin(1e-6, {0: "A", 1: "A"})
    inner = table(1e6, source=1, present_cost=30, is_scanned=False, probed_by=frozenset([on]))
    assert best(joined([inner, table(100)], on)).cost == approx(100 + 100 * 30 + 0.7 * 100)


@pytest.mark.parametrize(
    ("type", "rows_for_8", "rows_for_half"),
    [
        (JoinType.INNER, 8, 0.5),
        (JoinType.LEFT, 8, 1),
        (JoinType.SEMI, 1, 0.5),
        (JoinType.ANTI, 1, 1),
        (JoinType.RIGHT_ANTI, 1, 1),
    ],
)
def test_the_rows_that_a_join_returns_for_eight_matches_and_for_half_a_match(type, rows_for_8, rows_for_half):
    for matches, rows in ((8, rows_for_8), (0.5, rows_for_half)):
        both = joined([table(100), after(0, table(1000, source=1), type)], equijoin(matches / 1000, {0: "A", 1: "A"}))
        assert best(both).cost == approx(1100 + 0.7 * (1100 + 100 * rows))


def test_the_inner_table_of_an_outer_join_cannot_go_first():
    both = joined([after(1, table(1), JoinType.LEFT), table(1e6, source=1)], equijoin(1e-6, {0: "A", 1: "A"}))
    assert best(both, index("A", on=U)).cost == approx(1e6 + 1 + 0.7 * (1e6 + 1 + 1e6))


def test_inputs_that_wait_for_each_other_leave_the_present_plan():
    knot = joined([table(10), after(2, table(10, source=1)), after(1, table(10, source=2))])
    assert best(knot, present_cost=1e9).cost == 1e9


def test_a_correlated_subquery_is_not_hashed():
    both = joined(
        [table(100), after(0, Relation(1000, frozenset({1})), is_correlated=True)], equijoin(0.001, {0: "A", 1: "A"})
    )
    assert best(both).cost == approx(100 + 100 * 1000 + 0.7 * 100)


def test_the_join_that_leaves_fewer_rows_goes_first():
    """U keeps each of the 1,000 rows, and V a tenth, although V is the larger."""
    inputs = [table(1000), after(0, table(100, source=1)), after(0, table(200, source=2))]
    star = joined(inputs, equijoin(0.01, {0: "A", 1: "A"}), equijoin(0.0005, {0: "B", 2: "B"}))
    assert best(star).cost == approx(1300 + 0.7 * ((1000 + 200) + (100 + 100) + 100))


@pytest.mark.parametrize(("rows", "probes"), [(1, ["A B"]), (2, ["A"])])
def test_only_a_single_row_is_joined_without_a_predicate(rows, probes):
    inputs = [table(10), after(0, table(1e6, source=1)), after(0, table(rows, source=2))]
    star = joined(inputs, equijoin(1e-3, {0: "A", 1: "A"}), equijoin(0.01, {2: "B", 1: "B"}))
    [scan] = best(star, index("A", on=U), index("A B", on=U)).scans
    assert scan.indexes == (index(*probes, on=U),)


def test_a_cross_product_is_made_where_nothing_links_the_inputs():
    assert best(joined([table(10), table(20, source=1)])).cost == approx(30 + 0.7 * (30 + 200))


def probed_by_one_row(relation, columns, *indexes):
    return best(joined([table(1, source=2), after(0, relation)], equijoin(1e-5, {2: "ID", **columns})), *indexes)


def test_a_join_predicate_goes_into_each_leg_of_a_union():
    union = UnionAll(3e6, T_AND_U, [table(1e6), table(2e6, source=1)])
    path = probed_by_one_row(union, {0: "A", 1: "B"}, index("A"), index("B", on=U))
    reads = probe(10) + probe(20)
    assert (path.cost, path.estimate, len(path.scans)) == approx((1 + reads + 0.7 * 30, 1 + 4 * reads + 0.7 * 30, 2))


def test_a_join_predicate_goes_below_a_group_by_only_on_a_grouping_column():
    groups = GroupBy(1e5, frozenset({0}), table(1e6))
    assert probed_by_one_row(groups, {0: "A"}, index("A")).cost == approx(1 + probe(10) + 0.7 * 10 + 0.7 * 1)
    on_a_sum = replace(equijoin(1e-5, {2: "ID"}), sources=frozenset({0, 2}))
    assert best(joined([table(1, source=2), after(0, groups)], on_a_sum)).cost == approx(1 + 1.7e6 + 0.7, abs=0.01)


def test_a_join_predicate_goes_into_a_nested_join():
    nested = joined([table(1e6), table(1e6, source=1)], equijoin(1e-6, {0: "K", 1: "K"}))
    path = probed_by_one_row(nested, {0: "A"}, index("A"), index("K", on=U))
    assert path.cost == approx(1 + probe(10) + 10 * probe(1) + 0.7 * 10 + 0.7 * 10)


def test_a_join_predicate_stays_above_a_row_limit():
    assert probed_by_one_row(first(10, table(1e6), "B"), {0: "A"}, index("A")).scans == ()


@pytest.mark.parametrize(
    ("relation", "cost"),
    [
        (GroupBy(100, frozenset({0}), table(1000)), 1700),
        (first(100, table(1000)), 1000),
        (Relation(100, frozenset({0})), 100),
    ],
)
def test_the_rows_of_a_group_by_a_limit_or_a_subplan_have_to_be_sorted(relation, cost):
    assert best(first(1, relation, "A"), index("A")).cost == approx(cost + 1.5 * 100)


def test_each_leg_of_a_union_gives_its_own_first_rows():
    limit = first(10, UnionAll(2e6, T_AND_U, [table(1e6), table(1e6, source=1)]), "A", sources=[0, 1])
    assert best(limit, index("A"), index("A", on=U)).cost == approx(2 * probe(10))


def test_an_ordered_join_stops_early_and_is_estimated_five_times_as_high():
    """Half of U's rows qualify, so ten rows of the result take twenty of T."""
    both = joined([table(1e6, where(None, 0.5, source=1), source=1), table(1e6)], equijoin(1e-6, {0: "K", 1: "K"}))
    limit = first(10, both, "A")
    path = best(limit, index("A"), index("K", on=U))
    reads = probe(20) + 20 * probe(1)
    assert (path.cost, path.estimate) == approx((reads + 0.7 * 10, 5 * (4 * reads + 0.7 * 10)))
    assert [scan.first for scan in path.scans] == [limit.first, None]


def test_a_hash_join_keeps_no_order():
    both = joined([table(1e6), table(1000, source=1)], equijoin(1e-3, {0: "K", 1: "K"}))
    assert best(first(10, both, "A"), index("A")).cost == approx(probe(10) + 10 * 1000 + 0.7 * 10)


def test_the_design_is_told_the_predicates_at_hand_and_the_order():
    asked, local, branch = [], where("K", 0.1), [where("A", 0.1)]
    any_of = where(None, 0.1, branches={0: [branch]})

    def design(read, conditions, order):
        asked.append((read.object, list(conditions), order))
        return ()

    read = table(100, local, any_of)
    best_path(block(first(1, read, "B")), design)
    assert asked == [
        (read.object, [local, any_of], ()),
        (read.object, branch, ()),
        (read.object, [local, any_of], keys("B")),
    ]
