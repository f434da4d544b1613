"""The cheapest table queues for a layout, over 10 partitions."""

import pytest

from explainer.advisor.dataflow import StepKind
from explainer.advisor.queues import Shipment, cheapest_queues
from tests.support.flows import Flow, on

SINGLE, REPLICA = on(is_single=True), on("ID", has_replica=True)
LEFT, RIGHT, FULL = (True, False), (False, True), (True, True)


def queues(flow):
    return cheapest_queues(flow.done(), {str(seen.object): seen.place for seen in flow.tables.values()}, 10)


def joined(left, right, equalities="A.K=B.K", rows=(1000, 300), **more):
    flow = Flow()
    flow.join(flow.read("A", rows[0], left), flow.read("B", rows[1], right), *equalities.split(), rows=70, **more)
    return flow


def test_a_shipment_is_rows_times_columns_and_each_step_has_its_own_rows():
    flow = Flow()
    join = flow.join(flow.read("A", 1000, on("ID"), 3), flow.read("B", 50, on("K"), 2), "A.K=B.K", rows=40, width=4)
    top = flow.add(StepKind.RETURN, join)
    assert queues(flow) == Shipment(50 * 10 * 2 + 40 * 4, {join: 50 * 10, top: 40})


@pytest.mark.parametrize(
    ("left", "right", "shipped"),
    [
        (on("K"), on("K"), 0),
        (on("K", "G"), on("K", "G"), 0),
        (on("K", "G"), on("K"), 0),
        (on("K"), on("K", "G"), 0),
        (on("K", "G"), on("K", "H"), 300),
        (on("K"), on("ID"), 300),
        (on("K"), on(), 300),
        (on("K"), on("K ID"), 300),
        (on("K"), SINGLE, 300),
        (on("ID"), on("K"), 1000),
        (SINGLE, on("K"), 300),
        (on("ID"), on("ID"), 1300),
        (on(), on(), 1300),
        (on("ID"), SINGLE, 1000),
        (SINGLE, SINGLE, 0),
        (on("ID"), REPLICA, 0),
        (REPLICA, on("ID"), 0),
        (SINGLE, REPLICA, 0),
    ],
)
def test_a_join_of_1000_rows_to_300_ships_the_sides_that_are_not_on_its_column(left, right, shipped):
    assert queues(joined(left, right)).shipped == shipped


@pytest.mark.parametrize(
    ("left", "right", "equalities", "shipped"),
    [
        ("K L", "K L", "A.K=B.K A.L=B.L", 0),
        ("K L", "L K", "A.K=B.K A.L=B.L", 300),
        ("K L", "K L", "A.K=B.K", 1300),
        ("L", "L", "A.K=B.K A.L=B.L", 0),
    ],
)
def test_collocation_takes_an_equijoin_on_each_key_column_in_order(left, right, equalities, shipped):
    assert queues(joined(on(left), on(right), equalities)).shipped == shipped


@pytest.mark.parametrize(
    ("rows", "keeps", "shipped"),
    [
        ((1000, 5), (False, False), 50),
        ((1000, 5), LEFT, 50),
        ((1000, 5), RIGHT, 1005),
        ((5, 1000), RIGHT, 50),
        ((5, 1000), LEFT, 1005),
        ((5, 1000), FULL, 1005),
    ],
)
def test_a_small_side_is_broadcast_unless_its_unmatched_rows_are_kept(rows, keeps, shipped):
    assert queues(joined(on("ID"), on("ID"), rows=rows, keeps=keeps)).shipped == shipped


@pytest.mark.parametrize(
    ("left", "right", "keeps", "shipped"), [(on("K"), REPLICA, RIGHT, 300), (REPLICA, on("K"), LEFT, 300)]
)
def test_a_replica_is_of_no_use_on_the_kept_side_of_an_outer_join(left, right, keeps, shipped):
    assert queues(joined(left, right, keeps=keeps)).shipped == shipped


@pytest.mark.parametrize(
    ("right", "keeps", "shipped"), [(on("K"), LEFT, 1000), (on("ID"), LEFT, 10_000), (SINGLE, LEFT, 1000)]
)
def test_the_inner_table_of_a_nested_loop_stays_where_it_is(right, keeps, shipped):
    assert queues(joined(on("ID"), right, keeps=keeps, probes=True)).shipped == shipped


@pytest.mark.parametrize(
    ("keeps", "staying"), [((False, False), ["A.K", "B.K"]), (LEFT, ["A.K"]), (RIGHT, ["B.K"]), (FULL, [])]
)
@pytest.mark.parametrize(("left", "right"), [("K", "K"), ("K", "ID"), ("ID", "K"), ("ID", "ID")])
def test_a_joins_result_lies_on_the_join_columns_that_cannot_be_null(left, right, keeps, staying):
    def is_collocated_on(key):
        flow = joined(on(left), on(right), rows=(1000, 900), keeps=keeps)
        return flow.join(2, flow.read("C", 9000, on("K")), f"{key}=C.K") not in queues(flow).rows

    assert [*filter(is_collocated_on, ["A.K", "B.K"])] == staying


@pytest.mark.parametrize(
    ("left", "right"),
    [(on("K", "G"), on("K")), (on("K"), on("K", "G")), (on("K", "G"), on("ID")), (on("ID"), on("K", "G"))],
)
@pytest.mark.parametrize(("group", "rows"), [("G", None), ("H", 7)])
def test_a_joins_result_stays_in_its_partition_group(left, right, group, rows):
    flow = joined(left, right)
    top = flow.join(2, flow.read("C", 7, on("K", group)), "A.K=C.K")
    assert queues(flow).rows.get(top) == rows


def test_a_costlier_join_is_taken_if_it_leaves_the_rows_where_the_next_needs_them():
    """Broadcasting B ships 500 rows, but then the result of 5,000 has to go to C."""
    flow = Flow()
    first = flow.join(flow.read("A", 1000, on("ID")), flow.read("B", 50, on("K")), "A.K=B.K", rows=5000)
    flow.join(first, flow.read("C", 9000, on("K")), "B.K=C.K")
    assert queues(flow) == Shipment(1000, {first: 1000})


@pytest.mark.parametrize(("left", "right"), [(REPLICA, REPLICA), (on("K", has_replica=True), REPLICA)])
def test_a_join_of_two_replicas_is_on_every_partition(left, right):
    flow = joined(left, right)
    flow.join(flow.read("C", 9000, on("ID")), 2, "C.K=A.X")
    assert queues(flow).shipped == 0


@pytest.mark.parametrize(
    ("place", "keys", "groups", "can_preaggregate", "shipped"),
    [
        (on("K"), "A.K A.L", 7, True, 0),
        (SINGLE, "A.K", 7, True, 0),
        # Each partition sends each group once, with its keys and one aggregate.
        (on("K L"), "A.K", 7, True, 7 * 10 * 2),
        (on(), "A.K A.L", 7, True, 7 * 10 * 3),
        (on("K"), "", 1, True, 10),
        (on("ID"), "A.K", 500, True, 1000 * 2),
        (on("ID"), "A.K", 7, False, 1000 * 5),
    ],
)
def test_a_group_by_ships_unless_its_keys_hold_the_distribution_key(place, keys, groups, can_preaggregate, shipped):
    flow = Flow()
    flow.group(flow.read("A", 1000, place, 5), *keys.split(), rows=groups, can_preaggregate=can_preaggregate)
    assert queues(flow).shipped == shipped


@pytest.mark.parametrize(("place", "expected"), [(on("K"), {2: 7}), (on("ID"), {1: 70})])
def test_groups_are_finished_where_they_are_returned_if_they_must_move_anyway(place, expected):
    flow = Flow()
    flow.add(StepKind.RETURN, flow.group(flow.read("A", 1000, place), "A.K", rows=7))
    assert queues(flow).rows == expected


def test_groups_are_finished_on_their_first_key_for_a_join_on_it():
    flow = Flow()
    groups = flow.group(flow.read("A", 1000, on("ID")), "A.K", "A.L", rows=7)
    flow.join(groups, flow.read("B", 9000, on("K")), "A.K=B.K")
    assert queues(flow) == Shipment(70 * 3, {groups: 70})


def test_a_group_by_in_place_keeps_what_was_shipped_below_it():
    flow = joined(on("K"), on("ID"))
    flow.group(2, "A.K", rows=7)
    assert queues(flow) == Shipment(300, {2: 300})


@pytest.mark.parametrize(("second", "expected"), [(on("K"), {3: 1300}), (SINGLE, {2: 1000})])
def test_a_union_stays_spread_only_if_all_its_legs_are(second, expected):
    flow = Flow()
    union = flow.add(StepKind.APPEND, flow.read("A", 1000, on("K")), flow.read("B", 300, second), rows=1300)
    flow.add(StepKind.RETURN, union)
    assert queues(flow).rows == expected


@pytest.mark.parametrize(("kind", "shipped"), [(StepKind.ARRIVE_ON_MANY, 40), (StepKind.ARRIVE_ON_ONE, 0)])
def test_rows_from_elsewhere_are_gathered_if_they_arrive_on_many_partitions(kind, shipped):
    flow = Flow()
    flow.add(StepKind.RETURN, flow.add(kind, rows=40))
    assert queues(flow).shipped == shipped


def test_a_subplan_that_no_step_reads_counts_too():
    flow = joined(on("K"), on("ID"))
    flow.add(StepKind.RETURN, flow.add(StepKind.ARRIVE_ON_MANY, rows=40))
    assert queues(flow) == Shipment(340, {2: 300, 4: 40})
