"""The cost of a plan as it is. A scanned row costs 1, a probe 15, an index entry 0.7 and a fetch 8, or 0.6 in order."""

import pytest

from explainer.advisor.cost import index_scan_cost, processing_cost, read_cost
from tests.advisor.made_up import analyzed, existing
from tests.support.db2 import Object, Op, by_index, group, join, sort, table_scan


def cost_of_last_read(top, *catalog):
    analysis = analyzed(top, catalog=catalog)
    return read_cost(analysis, analysis.table_uses[-1])


def probed(times, rows):
    inner = by_index("S.T", "Q1", 1e6, ("(Q1.A = Q2.A)", rows / 1e6))
    return join(table_scan("S.U", "Q2", times), inner, name="NLJOIN", equal=None, rows=times * rows)


def test_an_index_scan_costs_a_probe_its_entries_and_its_fetches():
    assert index_scan_cost(100, 10) == pytest.approx(15 + 70 + 80)


def test_a_table_scan_costs_every_row_however_few_it_keeps():
    assert cost_of_last_read(table_scan("S.T", "Q1", 5000, ("(Q1.A = 1)", 0.01))) == 5000


def test_each_outer_row_pays_for_a_probe():
    assert cost_of_last_read(probed(20, rows=100)) == pytest.approx(20 * (15 + 70 + 800))


@pytest.mark.parametrize(
    ("clustering", "rows", "fetch"), [(None, 100, 8), (0.79, 100, 8), (0.8, 100, 0.6), (1, 10, 8), (1, 11, 0.6)]
)
def test_a_clustered_index_makes_fetches_cheap_if_a_probe_finds_over_ten_rows(clustering, rows, fetch):
    cost = cost_of_last_read(probed(20, rows), existing("A", clustering=clustering))
    assert cost == pytest.approx(20 * (15 + rows * (0.7 + fetch)))


def test_joins_groups_and_sorts_cost_the_rows_that_they_take_in():
    both = join(table_scan("S.T", "Q1", 1000), table_scan("S.U", "Q2", 200), rows=400)
    analysis = analyzed(group(sort(both, "Q1.A(A)"), "Q1.A", rows=5))
    assert processing_cost(analysis, analysis.operators) == pytest.approx(0.7 * 1200 + 1.5 * 400 + 0.7 * 400)


def test_the_sort_of_a_list_prefetch_is_free():
    ids = Op("RIDSCN", Op("SORT", Op("IXSCAN", Object("S.T_IX", "INDEX"), rows=500), SORTKEY=["Q1.$RID$(A)"]))
    analysis = analyzed(Op("FETCH", ids, Object("S.T")))
    assert processing_cost(analysis, analysis.operators) == 0
