"""When a plan, a branch or a fetch that became serial is a regression."""

import pytest

from explainer.rules.regression import parallelism
from explainer.wording.regressions import LostParallelism, SerialBranches, SerialFetch
from tests.rules.regression.pairs import graph, keyed, listing, loop, other, scanned, summary, union, versions
from tests.support import db2, neoview
from tests.support.neoview import exchange, scan


def found(*plans, **more):
    return list(parallelism.find(versions(*plans, **more)))


def test_a_parallel_plan_must_stay_parallel():
    assert found(db2.tq(scanned(10)), scanned(10)) == [LostParallelism()]
    assert not found(scanned(10), db2.tq(scanned(10)))
    assert not found(scanned(10), keyed(10, 1))


def test_parallel_agents_do_not_make_up_for_database_partitions():
    agents = db2.Op("TQ", scanned(10), TQTYPE="LOCAL", TQDEGREE=4)
    assert found(db2.tq(scanned(10, on="MULT")), agents) == [LostParallelism("partition")]


@pytest.mark.parametrize(
    ("new", "cost", "passes"),
    [
        (keyed(1e6, 99_999), 1000, True),
        (keyed(1e6, 100_000), 1000, False),
        (keyed(1e6, 10), 1001, False),
        (db2.Op("FILTER", keyed(1e6, 10), rows=100_000), 1000, False),
        (loop(other(1000, 1000), db2.Op("FILTER", keyed(1e6, 1), rows=100)), 1000, False),
    ],
)
def test_a_serial_plan_passes_if_it_handles_few_rows_at_a_third_of_the_cost(new, cost, passes):
    assert found(db2.tq(scanned(1e6)), new, (3000, cost)) == ([] if passes else [LostParallelism()])


def test_a_serial_plan_with_the_same_access_paths_does_not_pass():
    assert found(db2.tq(db2.sort(scanned(10))), db2.sort(scanned(10)), (3000, 1)) == [LostParallelism()]


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        (scan(), scan(name="file_scan_unique", rows=1), True),
        (scan(name="file_scan_unique", rows=1), scan(name="file_scan_unique", rows=1), False),
        (scan(), scan("U", name="file_scan_unique", rows=1), False),
    ],
)
def test_without_costs_a_serial_plan_passes_if_a_table_gained_a_key(old, new, passes):
    assert found(exchange(old), new, form=summary) == ([] if passes else [LostParallelism()])


def beside_a_parallel_scan(branch):
    return neoview.Op("merge_union", exchange(scan("U")), branch)


@pytest.mark.parametrize(
    ("rows", "cost", "is_lost"), [(100_000, 900, True), (99_999, 900, False), (100_000, 899, False)]
)
def test_a_large_scan_must_stay_parallel_unless_the_plan_is_cheaper(rows, cost, is_lost):
    old, new = beside_a_parallel_scan(exchange(scan(rows=rows))), beside_a_parallel_scan(scan(rows=rows))
    assert found(old, new, (1000, cost), form=listing) == ([SerialBranches([("CAT.SCH.T", rows)])] if is_lost else [])


LARGE = 200_000


@pytest.mark.parametrize(
    ("name", "over"),
    [
        ("sort", neoview.sort),
        ("hash_groupby", lambda below: neoview.Op("hash_groupby", below, rows=5)),
        ("hybrid_hash_join", lambda below: neoview.join(below, scan("V", rows=5), rows=5)),
    ],
)
def test_a_sort_group_by_or_join_is_large_by_its_largest_input(name, over):
    old, new = exchange(over(scan(rows=LARGE))), over(exchange(scan(rows=LARGE)))
    ((operator, rows),) = found(old, new, form=listing)[0].branches
    assert (operator.name.lower(), rows) == (name, LARGE)


def scans(*parallel):
    """Of one table, each larger than the last."""
    reads = [scan(rows=LARGE + n) for n in range(len(parallel))]
    top = exchange(scan("U"))
    for read, is_parallel in zip(reads, parallel, strict=True):
        top = neoview.Op("merge_union", top, exchange(read) if is_parallel else read)
    return top


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ((True, True, True), (False, False, True), LARGE + 1),
        ((True, False), (False, False), LARGE + 1),
        ((True,), (True, False), None),
        ((True, False), (False,), None),
        ((), (False,), None),
    ],
)
def test_of_several_scans_of_a_table_a_serial_one_must_replace_a_parallel_one(old, new, rows):
    assert found(scans(*old), scans(*new), form=listing) == ([SerialBranches([("CAT.SCH.T", rows)])] if rows else [])


def fetch(is_parallel, nickname="ORA.C", alias="Q2"):
    return db2.tq(db2.ship(nickname, alias, on="MULT")) if is_parallel else db2.ship(nickname, alias, on="COOR")


def test_only_the_nickname_whose_fetch_became_serial_is_named():
    old = union(fetch(True), fetch(True, "ORA.D", "Q3"), fetch(False, "ORA.E", "Q4"))
    new = union(fetch(False), fetch(True, "ORA.D", "Q3"), fetch(False, "ORA.E", "Q4"))
    assert found(old, new) == [SerialFetch(["ORA.C"])]


def test_a_serial_fetch_is_not_excused_by_a_better_access_path():
    old, new = union(fetch(True), scanned(1e6)), union(fetch(False), keyed(1e6, 1))
    assert found(old, new, (3000, 1)) == [LostParallelism(), SerialFetch(["ORA.C"])]


def test_one_table_that_became_parallel_does_not_hide_another_that_became_serial():
    old = neoview.Op("merge_union", exchange(scan(rows=LARGE)), scan("U", rows=LARGE))
    new = neoview.Op("merge_union", scan(rows=LARGE), exchange(scan("U", rows=LARGE)))
    assert found(old, new, form=listing) == [SerialBranches([("CAT.SCH.T", LARGE)])]


def test_a_write_whose_partitions_are_not_shown_may_still_be_parallel():
    old, new = (
        db2.Op("INSERT", below, db2.Object("APP.C", alias="Q2")) for below in (db2.tq(scanned(10)), scanned(10))
    )
    assert not found(old, new, form=graph)


def test_the_rows_that_a_serial_plan_scans_count_though_it_keeps_few():
    old, new = union(scanned(1e6), other(100_000)), union(keyed(1e6, 10), other(100_000))
    assert found(db2.tq(old), new, (3000, 1)) == [LostParallelism()]


def test_of_two_sorts_that_became_serial_the_larger_is_named():
    def sorts(below):
        return neoview.sort(neoview.Op("firstn", neoview.sort(below), rows=LARGE / 2))

    (lost,) = found(exchange(sorts(scan(rows=LARGE))), sorts(exchange(scan(rows=LARGE))), form=listing)
    assert [rows for _, rows in lost.branches] == [LARGE]
