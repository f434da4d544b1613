"""The short table of the rows that are shipped between partitions."""

from types import SimpleNamespace

from explainer.advisor.traffic import Traffic
from explainer.output.tuning.traffic import traffic_lines
from tests.support.traffic import STAR, warehouse


def lines(*traffics, width=100):
    databases = {at: f"DB{at}" for at in range(len(traffics))}
    return traffic_lines(SimpleNamespace(traffic=dict(enumerate(traffics)), databases=databases), width)


def test_a_join_that_loses_its_collocation_ranks_by_what_it_would_ship():
    assert lines(STAR) == [
        "Rows shipped between partitions, over all executions:",
        "     NOW  WITH ADVICE  TABLES (JOIN COLUMNS)",
        "    800M         none  DW.SALES (CUST_ID) with DW.CUSTOMER (ID)",
        "    none         400M  DW.SALES (SALE_ID) with DW.RETURNS (SALE_ID)",
        "    200M         200M  DW.SALES (ITEM_ID), for a GROUP BY or a self-join",
        "      5M         none  DW.SALES with DW.STORE",
        "      1B         600M  in all",
    ]


def test_it_is_empty_where_nothing_is_shipped():
    assert lines() == lines(Traffic(STAR.tables, STAR.links[-1:])) == []


def test_without_advice_there_is_one_column():
    assert lines(Traffic([], STAR.links[1:2]))[1:] == [
        "     NOW  TABLES (JOIN COLUMNS)",
        "    200M  DW.SALES (ITEM_ID), for a GROUP BY or a self-join",
    ]


def test_the_small_joins_are_counted_together():
    traffic = warehouse(25)
    assert len(lines(traffic)) == 10
    assert lines(traffic)[-2].endswith(f" {len(traffic.links) - 6} other joins")


def test_it_keeps_to_the_width_and_names_each_of_several_databases():
    written = lines(STAR, STAR, width=44)
    assert max(map(len, written)) <= 44
    assert "in DB0," in written[0]
    assert "in DB1," in written[written.index("") + 1]
