"""Shares of the cost, runs and rows read."""

import re

import pytest

from explainer.properties import Analysis
from tests.support.db2 import Object, Op, details, join, scan, sort, tq
from tests.support.helpers import plan_of


def analysis(top, **cumulative):
    """`op2=100` gives operator 2, and the RETURN over it, that cumulative cost."""
    text = details(top)
    for name, cost in cumulative.items():
        for id in {name[2:], "1" if name == "op2" else name[2:]}:
            text = re.sub(rf"(\t{id}\) \w+ *: .*\n\t\tCumulative Total Cost: \t\t)\S+", rf"\g<1>{cost}", text)
    return Analysis(plan_of(text))


def shares(found):
    assert sum(found.cost_fractions.values()) == pytest.approx(1)
    return {id: round(share, 2) for id, share in found.cost_fractions.items() if share > 0.005}


def other(**more):
    return scan("APP.ITEMS", "Q2", **more)


def test_an_inner_side_is_charged_for_each_outer_row():
    found = analysis(join(scan(rows=100, cost=10), other(cost=0.8), "NLJOIN"), op2=100)
    assert shares(found) == {2: 0.1, 3: 0.1, 4: 0.8}
    assert found.runs == {1: 1, 2: 1, 3: 1, 4: 100}


def test_repeats_give_way_first():
    assert shares(analysis(join(scan(rows=100, cost=10), other(cost=50), "NLJOIN"), op2=100)) == {3: 0.1, 4: 0.9}


def test_inputs_that_cost_more_than_their_reader_shrink_alike():
    top = join(scan(cost=300), sort(other(cost=58.5), "Q2.K(A)", cost=40))
    assert shares(analysis(top, op2=40)) == {3: 0.75, 5: 0.1, 6: 0.15}


def test_a_sort_inside_a_repeated_input_is_charged_once():
    inner = Op("TBSCAN", Op("SORT", other(cost=20), cost=10), cost=0.5)
    found = analysis(join(scan(rows=100, cost=20), inner, "NLJOIN"), op2=100)
    assert shares(found) == {3: 0.2, 4: 0.5, 5: 0.1, 6: 0.2}
    assert [found.runs[id] for id in (4, 5, 6)] == [100, 1, 1]


def test_a_shared_temp_is_charged_once():
    temp = Op("TEMP", scan(cost=70), cost=10)
    top = join(Op("TBSCAN", temp, cost=5), Op("TBSCAN", temp, cost=5), cost=10)
    assert shares(analysis(top, op2=180, op6=85)) == {2: 0.1, 3: 0.05, 4: 0.1, 5: 0.7, 6: 0.05}


@pytest.mark.parametrize(("cost", "runs"), [(1010, 100), (21, 1)])
def test_a_subquery_is_correlated_if_its_reader_pays_for_it_again_and_again(cost, runs):
    assert analysis(Op("FILTER", scan(rows=100, cost=10), other(cost=10)), op2=cost).runs[4] == runs


def test_rows_are_counted_over_all_partitions():
    found = analysis(tq(scan(rows=100, on="MULT"), rows=800))
    access = found.accesses[3]
    assert (found.partition_count, access.rows_read, found.in_all(access.operator, access.rows_read)) == (8, 400, 3200)


def test_a_fetch_reads_the_rows_that_its_index_finds():
    access = analysis(Op("FETCH", scan(kind="INDEX", rows=200), Object("APP.T"), rows=10)).accesses[2]
    assert (access.rows_read, access.fraction_kept, access.is_whole) == (200, 0.05, False)
