"""Placement, order and distribution, as the JSON gives them."""

import json

import pytest

import explainer
from tests.support import neoview
from tests.support.db2 import Op, graph, join, report, scan, tq
from tests.support.helpers import ROOT


def operators(text):
    (plan,) = json.loads(explainer.render(text, "json"))["plans"]
    return {operator["id"]: operator for operator in plan["operators"]}


def fault(name):
    return operators((ROOT / "tests/faults/words" / name).read_text())


def test_an_xtqs_input_runs_on_the_partitions():
    assert [fault("xtq.exfmt")[id]["placement"]["place"] for id in (6, 7)] == ["master", "workers"]


def test_a_graph_does_not_show_where_a_write_runs():
    assert fault("update-on-the-partitions.exfmt")[2]["placement"]["label"] == "partition(s)"


def test_a_vector_index_gives_no_known_order():
    assert fault("vector-index.exfmt")[3]["order"]["state"] == "unknown"


def test_a_split_top_without_grouping_is_a_replicated_read():
    assert fault("split-top-no-grouping.explain")[3]["distribution"]["scheme"] == "replicated"


def test_a_union_of_broadcasts_is_a_broadcast():
    assert fault("broadcasts-under-a-union.exfmt")[5]["distribution"]["scheme"] == "broadcast"


@pytest.mark.parametrize(("outer", "scheme"), [(None, "hashed"), ("LEFT", "hashed"), ("FULL", "unknown")])
def test_a_join_keeps_its_kept_sides_distribution(outer, scheme):
    sides = (scan(f"APP.{name}", alias, on="MULT", spread=f"+{alias}.K") for name, alias in (("T", "Q1"), ("U", "Q2")))
    assert operators(report(tq(join(*sides, OUTERJN=outer))))[3]["distribution"]["scheme"] == scheme


def test_under_a_one_row_outer_a_nested_join_has_its_inner_sides_order():
    plan = neoview.join(neoview.Op("values"), neoview.sort(neoview.scan(), "B"), "nested_join")
    found = operators(neoview.listing(neoview.root(plan)))
    assert [key["key"] for key in found[max(found)]["order"]["keys"]] == ["B"]


def test_an_index_gives_the_order_of_its_columns():
    columns = "\tType:     Index\n\t\t\tColumns in index:\n\t\t\t\tV(A)\n\t\t\t\tK(D)\n"
    text = report(scan(kind="INDEX", SCANDIR="REVERSE")).replace("\tType:     Index\n", columns)
    assert operators(text)[2]["order"]["keys"] == [
        {"key": "Q1.V", "descending": True},
        {"key": "Q1.K", "descending": False},
    ]


def test_a_graph_does_not_show_how_many_partitions_send():
    assert operators(graph(tq(Op("SORT", scan(on="MULT")))))[2]["order"]["state"] == "unknown"
