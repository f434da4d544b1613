"""A parallel plan without its table queues. The Db2 plans run on 10 partitions, and show the rows of one."""

import pytest

import explainer
from explainer.advisor.dataflow import Equijoin, StepKind, dataflow_of
from explainer.properties import Analysis
from tests.support import db2, neoview
from tests.support.db2 import Op, group, join, tq
from tests.support.flows import on


def read(table="F", alias="Q1", rows=1000, key="ID", place="MULT", kind="TABLE", **more):
    source = db2.Object(f"S.{table}", kind, alias, rows, place, "ID K N")
    source.spread = "".join(f"+{at}: {alias}.{name}" for at, name in enumerate(key.split(), 1))
    return Op("TBSCAN", source, **{"columns": source.columns, "spread": source.spread, **more})


def other(**more):
    return read(**{"table": "D", "alias": "Q2", "rows": 50, "key": "K", **more})


def directed(child, key="Q1.K"):
    return tq(child, "MULT", columns=child.columns, spread=f"+1: {key}")


def broadcast(child):
    return tq(child, "MULT", "BROADCAST", rows=child.rows * 10, columns=child.columns)


def gathered(child):
    return tq(child, rows=child.rows * 10, columns=child.columns)


def flow_of(text):
    (plan,) = explainer.parse(text)
    return dataflow_of(Analysis(plan))


def flow(top):
    return flow_of(db2.report(top, drawn=False))


def step_of(top, kind):
    (step,) = (step for step in flow(top).steps if step.kind is kind)
    return step


def tables(found):
    return {seen.object.name: seen for seen in found.tables.values()}


def names(found, columns):
    """Each column with its table's name, or its query block's."""
    return [f"{found.tables[owner].object.name if owner in found.tables else owner}.{name}" for owner, name in columns]


def equijoins(top):
    found = flow(gathered(top))
    return [(*names(found, item[:2]), item.distinct_values) for item in found.steps[-2].equijoins]


def test_the_queues_are_taken_out_and_the_rows_are_those_of_all_partitions():
    found = flow(gathered(join(directed(read()), other(), rows=7, columns="+Q1.N+Q2.N")))
    fact, dimension, joined, top = sorted(found.steps, key=lambda step: (step.kind.value, -step.rows))
    assert fact[:5] == (StepKind.READ, (), 10_000, 3, "S.F")
    assert dimension[:5] == (StepKind.READ, (), 500, 3, "S.D")
    assert joined[:5] == (StepKind.JOIN, (found.steps.index(fact), found.steps.index(dimension)), 70, 2, "S.F")
    assert joined.equijoins == (Equijoin((fact.source, "K"), (dimension.source, "K"), 4),)
    assert (top.kind, top.inputs, top.table) == (StepKind.RETURN, (2,), "S.F")
    assert (found.partitions, found.shipped) == (10, 10_000 * 3 + 70 * 2)


def test_a_broadcast_ships_each_row_to_each_partition():
    """The join's stream names no columns, so it counts as one."""
    assert flow(gathered(join(read(), broadcast(other()), rows=7))).shipped == 500 * 3 * 10 + 70


def test_the_queues_part_of_the_cost():
    assert flow(tq(read(cost=30), rows=10_000, cost=10)).queue_cost_fraction == 0.25


@pytest.mark.parametrize("top", [read(place=None), gathered(read(kind="TABFNC"))])
def test_a_plan_without_queues_or_without_tables_has_no_dataflow(top):
    assert flow(top) is None


def test_a_row_id_is_not_shipped():
    assert step_of(gathered(read(columns="+Q1.$RID$+Q1.K+Q1.N")), StepKind.READ).width == 2


@pytest.mark.parametrize(
    ("rows", "columns", "expected"), [(30, "+Q1.K", (300, 1)), (30, "", (300, 3)), (2000, "+Q1.K+Q1.N", (10_000, 2))]
)
def test_a_filter_leaves_fewer_rows_and_columns_to_ship(rows, columns, expected):
    step = step_of(gathered(Op("FILTER", read(), rows=rows, columns=columns)), StepKind.READ)
    assert (step.rows, step.width) == expected


def test_a_queue_leaves_the_rows_as_they_are():
    assert step_of(tq(gathered(read()), rows=5, columns="+Q1.K"), StepKind.READ)[2:4] == (10_000, 3)


def test_a_broadcast_copy_counts_once():
    top = gathered(join(read(), group(broadcast(other()), "Q2.K", rows=40), rows=7))
    assert step_of(top, StepKind.GROUP).rows == 40


@pytest.mark.parametrize(
    ("name", "inner", "rows"),
    [
        ("MSJOIN", Op("FILTER", db2.sort(directed(other(), "Q2.K"), "Q2.K"), rows=1), 500),
        ("NLJOIN", Op("TBSCAN", Op("TEMP", directed(other(), "Q2.K")), rows=0.001), 500),
        ("HSJOIN", Op("FILTER", directed(other(), "Q2.K"), rows=1), 10),
        ("MSJOIN", db2.sort(directed(other(), "Q2.K"), "Q2.K", rows=1), 10),
    ],
)
def test_the_matches_for_one_outer_row_are_not_all_that_is_shipped(name, inner, rows):
    assert [step.rows for step in flow(gathered(join(read(), inner, name))).steps if step.table == "S.D"] == [rows]


@pytest.mark.parametrize(
    ("arguments", "keeps"),
    [
        ({}, (False, False)),
        ({"OUTERJN": "LEFT"}, (True, False)),
        ({"OUTERJN": "RIGHT"}, (False, True)),
        ({"OUTERJN": "FULL"}, (True, True)),
        ({"EARLYOUT": "LEFT"}, (True, False)),
    ],
)
def test_a_join_says_which_sides_must_not_be_broadcast(arguments, keeps):
    assert step_of(gathered(join(directed(read()), other(), **arguments)), StepKind.JOIN).keeps == keeps


@pytest.mark.parametrize(
    ("predicate", "expected"),
    [
        (("(Q1.K = Q2.ID)", 0.01), [("F.K", "D.ID", 100)]),
        (("(Q2.ID = Q1.K)", 0.01), [("F.K", "D.ID", 100)]),
        (("((Q1.K = Q2.K) AND (Q2.N = Q1.N))", 0.01), [("F.K", "D.K", None), ("F.N", "D.N", None)]),
        (("(Q1.K = Q2.K)", 0), [("F.K", "D.K", None)]),
        ("(Q1.K < Q2.K)", []),
        ("(Q1.K = Q1.N)", []),
        ("(Q1.K = 5)", []),
        ("(Q1.K = (Q2.K + 1))", []),
        ("(Q9.X = Q2.K)", [("Q9.X", "D.K", 4)]),
        ("(Q2.K = Q9.X)", [("Q9.X", "D.K", 4)]),
        ("(Q1.K = Q9.X)", [("F.K", "Q9.X", 4)]),
    ],
)
def test_an_equijoin_has_a_column_of_each_side_with_the_outer_first(predicate, expected):
    assert equijoins(join(directed(read()), other(), equal=predicate)) == expected


@pytest.mark.parametrize("predicate", ["(Q5.X = Q6.Y)", "(Q6.Y = Q5.X)"])
def test_a_subquerys_column_is_on_the_side_whose_stream_has_it(predicate):
    left, right = group(read(), "Q1.ID", columns="+Q5.X"), group(other(), "Q2.K", columns="+Q6.Y")
    assert equijoins(join(directed(left), right, equal=predicate)) == [("Q5.X", "Q6.Y", 4)]


def test_a_nested_loop_probes_its_inner_table_by_the_predicates_there():
    top = join(directed(read()), other(predicates=[("(Q2.K = Q1.N)", 0.02)]), "NLJOIN", equal=None)
    assert step_of(gathered(top), StepKind.JOIN).probes
    assert equijoins(top) == [("F.N", "D.K", 50)]


def test_a_hash_join_does_not_probe():
    top = join(directed(read()), other(predicates=["(Q2.K = Q1.N)"]), equal=None)
    assert not step_of(gathered(top), StepKind.JOIN).probes
    assert equijoins(top) == []


def test_a_join_is_named_after_its_larger_input():
    assert step_of(gathered(join(other(), directed(read()))), StepKind.JOIN).table == "S.F"


@pytest.mark.parametrize(
    ("top", "keys"),
    [
        (group(read(), "Q1.K", "Q1.N"), ["F.K", "F.N"]),
        (group(read(), "(Q1.K + 1)"), [".(Q1.K + 1)"]),
        (group(read(columns="+Q1.K(A)")), []),
        (Op("GRPBY", read(columns="+Q1.K(A)+Q1.N"), AGGMODE="COMPLETE", GROUPBYC="TRUE"), ["F.K"]),
    ],
)
def test_a_group_by_has_its_own_keys_or_else_the_order_of_its_input(top, keys):
    found = flow(gathered(top))
    assert found.steps[1][:2] == (StepKind.GROUP, (0,))
    assert (names(found, found.steps[1].group_keys), found.steps[1].table) == (keys, "S.F")


@pytest.mark.parametrize(
    ("below", "can"),
    [
        (read(), True),
        (directed(group(read(), "Q1.K", mode="PARTIAL")), True),
        (directed(read()), False),
        (db2.sort(directed(read()), "Q1.K"), False),
        (join(directed(read()), other()), True),
        (gathered(read()), True),
    ],
)
def test_a_group_by_to_which_ungrouped_rows_are_directed_cannot_aggregate_early(below, can):
    assert step_of(gathered(group(below, "Q1.K", mode="FINAL")), StepKind.GROUP).can_preaggregate is can


def test_a_union_appends_its_legs():
    step = step_of(gathered(Op("UNION", other(), read(), rows=1050)), StepKind.APPEND)
    assert (sorted(step.inputs), step.rows, step.table) == ([0, 1], 10_500, "S.F")


def test_a_write_returns_no_rows():
    top = Op("INSERT", gathered(read()), db2.Object("S.TARGET", alias="Q3"))
    assert [step.kind for step in flow(top).steps] == [StepKind.READ]


def test_a_nickname_arrives_on_one_partition():
    top = gathered(join(read(), broadcast(db2.ship(on="COOR", rows=20))))
    assert step_of(top, StepKind.ARRIVE_ON_ONE)[1:5] == ((), 20, 1, "ORA.CUSTOMER")


def test_each_reader_of_a_shared_temporary_table_starts_afresh():
    shared = Op("TEMP", read())
    found = flow(gathered(join(Op("TBSCAN", shared), Op("TBSCAN", shared))))
    arrivals = [step for step in found.steps if step.kind is StepKind.ARRIVE_ON_MANY]
    assert [(step.inputs, step.table) for step in arrivals] == [((), "")] * 2


@pytest.mark.parametrize(
    ("scan", "place"),
    [
        (other(key="K N"), on("K N")),
        (other(kind="CO-TABLE"), on("K")),
        (other(key=""), None),
        (other(spread=""), on("K")),
        (other(place="3", key=""), on(is_single=True)),
    ],
)
def test_a_tables_place_is_what_its_stream_shows(scan, place):
    assert tables(flow(gathered(join(read(), broadcast(scan)))))["D"].place == place


@pytest.mark.parametrize(
    ("top", "is_replica"),
    [
        (join(read(), other(key="")), True),
        (join(db2.sort(other(key=""), "Q2.K"), read()), True),
        (join(join(directed(read()), read("E", "Q3", 5)), other(key="")), True),
        (join(read(), other()), False),
        (join(read(key=""), other(key="")), False),
        (join(read(), other(key="", rows=1000)), False),
        (join(directed(read()), other(key="")), False),
        (join(db2.sort(directed(read()), "Q1.K"), other(key="")), False),
        (Op("UNION", read(), other(key="")), False),
        (Op("UNION", read(), join(read("E", "Q3", 5), other(key=""))), False),
    ],
)
def test_a_table_without_a_key_that_joins_a_larger_one_without_a_queue_is_a_replica(top, is_replica):
    assert (tables(flow(gathered(top)))["D"].place == on(has_replica=True)) is is_replica


def test_an_equality_with_a_constant_tells_a_columns_values():
    predicates = [
        ("(Q1.A = 5)", 0.01),
        ("(? = Q1.B)", 0.5),
        ("(Q1.C < 5)", 0.1),
        ("(Q1.D = Q1.E)", 0.1),
        ("(Q1.F = 1)", 0),
    ]
    seen = tables(flow(gathered(read(predicates=predicates))))["F"]
    assert (seen.rows, seen.max_values, seen.clustering_key) == (10_000, {"A": 100, "B": 2}, ())


@pytest.mark.parametrize(
    ("hashed_on", "place"),
    [("CAT.SCH.T.K", on("K")), ("CAT.SCH.T._SALT_", None), ("CAT.SCH.T.K, CAT.SCH.T._SALT_", None)],
)
def test_neoviews_salt_is_no_key_column(hashed_on, place):
    scan = neoview.scan(key_columns="_SALT_, K, L")
    top = neoview.exchange(scan, child_partitioning_function=neoview.hashed(8, hashed_on))
    found = flow_of(neoview.listing(neoview.root(top)))
    (seen,) = found.tables.values()
    assert (found.partitions, seen.clustering_key, seen.place) == (8, ("K", "L"), place)
