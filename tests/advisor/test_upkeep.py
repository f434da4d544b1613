"""The price of the writes that tables.csv counts, beyond those of the workload's own statements."""

import pytest

from explainer.advisor.query import QueryBlock, Relation, Write
from explainer.advisor.selection import Demand, Upkeep
from explainer.advisor.upkeep import entry_fraction, other_writes
from explainer.ir import Catalog, CatalogEntry
from explainer.ir.objects import TableActivity
from tests.support.indexes import T, existing


@pytest.mark.parametrize(
    ("seconds", "executions", "activity", "expected"),
    [
        (10, 5, None, 20e-6 / 10),
        # Two blocks of cost 1,000 are 40% of the workload, and an entry costs 100.
        (0, 5, TableActivity(read=1e6), 0.4 * 100 / (2 * 5 * 1000)),
        (0, 0, TableActivity(read=1e6), 0.4 * 100 / 1e6),
        (0, 0, TableActivity(), 0),
        (0, 0, None, 0),
    ],
)
def test_an_entry_is_priced_by_the_clock_or_else_by_the_work_of_the_readers(seconds, executions, activity, expected):
    block = QueryBlock(Relation(1, frozenset()), [], 1, 0, 1000, None)
    demands = [Demand(block, [], fraction, executions) for fraction in (0.1, 0.3)]
    assert entry_fraction(CatalogEntry(T, activity=activity), demands, seconds) == pytest.approx(expected)


def others(activity, *own, fraction=1e-4, indexes=()):
    return [*other_writes(CatalogEntry(T, activity=activity), own, fraction, Catalog(indexes))]


def insert(rows, executions, fraction=0.05):
    return Upkeep(Write("S.T", "insert", None, rows, 1), fraction), executions


def test_each_row_is_written_to_the_table_and_its_indexes_and_a_tenth_of_updates_change_a_key():
    found = others(TableActivity(100, 200, 300), indexes=[existing("A", "I"), existing("B", "J")])
    assert [item.write for item in found] == [
        Write("S.T", kind, None, rows, 1) for kind, rows in [("insert", 100), ("update", 200), ("delete", 300)]
    ]
    assert [item.workload_fraction for item in found] == pytest.approx([100 * 3e-4, 20 * 3e-4, 300 * 3e-4])


def test_a_table_without_counters_has_no_other_writes():
    assert others(None) == []


@pytest.mark.parametrize(("counted", "left"), [(1000, [400]), (601, [1]), (600, []), (10, [])])
def test_the_workloads_own_rows_count_once(counted, left):
    found = others(TableActivity(counted), insert(rows=3, executions=200))
    assert [(item.write.rows, item.workload_fraction) for item in found] == [(rows, rows * 1e-4 * 2) for rows in left]


def test_inserts_do_not_account_for_deletes():
    assert [item.write.rows for item in others(TableActivity(deleted=50), insert(3, 200))] == [50]


@pytest.mark.parametrize(("priced", "added"), [(0.125, [0.375]), (0.5, []), (0.75, [])])
def test_a_statement_without_metrics_may_have_written_the_rows(priced, added):
    """The counted rows cost 4 * 2 / 16 of the workload."""
    found = others(TableActivity(4), insert(1, 0, priced), fraction=1 / 16)
    assert [item.workload_fraction for item in found] == added


def test_writes_are_named_even_where_nothing_gives_their_price():
    assert [(item.write.rows, item.workload_fraction) for item in others(TableActivity(9), fraction=0)] == [(9, 0)]
