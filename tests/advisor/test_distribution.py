"""The keys and replicas that are chosen for a workload, over 10 partitions. Each row has one column."""

from typing import NamedTuple

import pytest
from pytest import approx

from explainer.advisor.dataflow import StepKind
from explainer.advisor.distribution import DistributionChange, DistributionDesign, ParallelStatement
from explainer.advisor.traffic import Link, MappedTable, TablePlace
from explainer.ir import Catalog, DataObject, ObjectKind
from explainer.ir.actions import MoveTable, Replicate
from explainer.ir.objects import Replica
from tests.support.flows import Flow, entry, on


class Table(NamedTuple):
    name: str
    rows: float  # That the statement reads.
    place: TablePlace | None
    size: float | None = None
    unique: tuple[str, ...] = ()

    def read(self, flow):
        return flow.read(self.name, self.rows, self.place, size=self.size, clustering_key=self.unique)


FACT, CUSTOMER = Table("F", 1e8, on("ID")), Table("C", 5e7, on("K"))
# Its unique key holds it on ID, so the dimension is broadcast to it: 10 * 200,000 rows.
FIXED, DIMENSION = Table("F", 1e9, on("ID"), unique=("ID",)), Table("D", 2e5, on("K"))
F, D = DataObject("", "F"), DataObject("", "D")


def joining(left, right, columns="K", executions=1, fraction=1, **more):
    flow = Flow()
    equalities = (f"{left.name}.{name}={right.name}.{name}" for name in columns.split())
    flow.join(left.read(flow), right.read(flow), *equalities, values=1e5)
    return flow.done(**more), executions, fraction


def gathering(rows):
    """No design changes what it ships."""
    flow = Flow()
    flow.add(StepKind.RETURN, flow.add(StepKind.ARRIVE_ON_MANY, rows=rows))
    return flow.done(), 1, 0


def design(*statements, entries=(), has_replicas=True):
    """The plans are numbered from 1."""
    numbered = [ParallelStatement(number, *item) for number, item in enumerate(statements, 1)]
    return DistributionDesign(numbered, Catalog(entries), has_replicas)


def changes(*statements, **more):
    return design(*statements, **more).changes()


def fixes(*statements, **more):
    return [change.fix for change in changes(*statements, **more)]


def advice(*statements, **more):
    return [
        f"{fix.table} on {' '.join(fix.key)}" if isinstance(fix, MoveTable) else f"copy {fix.table}"
        for fix in fixes(*statements, **more)
    ]


def test_a_table_moves_to_the_column_that_it_is_shipped_on():
    move = MoveTable(F, ("K",), ("ID",), "", "", 10, False, "")
    found = changes(joining(FACT, CUSTOMER, executions=3, fraction=0.5, queue_cost_fraction=0.25))
    assert found == [DistributionChange(move, 3e8, 0, 0.5 * 0.25, None, (1,), ((1, "C"),), ())]


def test_a_small_table_is_replicated_beside_the_large_one():
    replica = Replicate(D, F, "", is_columnar=False, is_key_known=False)
    found = changes(joining(FIXED, DIMENSION, fraction=0.5))
    assert found == [DistributionChange(replica, 2e6, 0, 0.5, 2e5 * 80 * 10, (1,), ((1, "F"),), ())]


def test_collocated_tables_stay():
    assert changes(joining(FACT._replace(place=on("K")), CUSTOMER)) == []


@pytest.mark.parametrize(
    ("rows", "size", "executions", "moves"),
    [
        (1e6, 1e7, 1, True),
        (999_999, 1e7, 1, False),
        (500_000, 1e7, 2, True),
        # The move copies the whole table, which 100 executions must repay, or as many as there are.
        (1e6, 1e8, 1, True),
        (1e6, 1.01e8, 1, False),
        (1e6, 1.01e8, 50, False),
        (1e6, 2e8, 200, True),
        (1e6, 2.02e8, 200, False),
    ],
)
def test_a_move_must_save_a_million_rows_and_repay_the_copy(rows, size, executions, moves):
    statement = joining(Table("F", rows, on("ID"), size), CUSTOMER, executions=executions)
    assert advice(statement) == (["F on K"] if moves else [])


@pytest.mark.parametrize(("size", "expected"), [(2e7, ["copy D"]), (2.02e7, [])])
def test_a_replica_must_repay_its_copy_on_each_partition(size, expected):
    assert advice(joining(FIXED, DIMENSION._replace(size=size))) == expected


@pytest.mark.parametrize(("other", "expected"), [(8.9e8, ["F on K"]), (9e8, [])])
def test_a_move_must_save_a_tenth_of_all_that_is_shipped(other, expected):
    assert advice(joining(FACT, CUSTOMER), gathering(other)) == expected


@pytest.mark.parametrize(("other", "expected"), [(3.97e8, ["copy D"]), (3.98e8, [])])
def test_a_replica_must_save_half_a_percent_of_all_that_is_shipped(other, expected):
    assert advice(joining(FIXED, DIMENSION), gathering(other)) == expected


@pytest.mark.parametrize(
    ("width", "rows", "is_copied"), [(8, 7.8e6, True), (8, 7.7e6, False), (160, 15.6e6, True), (160, 15.5e6, False)]
)
def test_replicas_take_at_most_a_quarter_of_the_rows_and_of_the_bytes(width, rows, is_copied):
    """Ten copies are a quarter of both tables if F is 39 times as large as D. A row of F counts as 80 bytes."""
    entries = [entry("D", types={"C": ("CHAR", width)})]
    assert advice(joining(FIXED._replace(rows=rows), DIMENSION), entries=entries) == (["copy D"] if is_copied else [])


@pytest.mark.parametrize(
    ("rows", "widths", "executions", "expected"),
    [
        (2e7, (8, 8), (1, 1), ["copy D", "copy E"]),
        (1e7, (8, 8), (1, 2), ["copy E"]),
        (1e7, (8, 8), (2, 1), ["copy D"]),
        (1e7, (24, 8), (2, 1), ["copy E"]),
        (2e7, (160, 160), (1, 2), ["copy E"]),
    ],
)
def test_the_replica_that_saves_most_for_a_byte_gets_the_room(rows, widths, executions, expected):
    fact = FIXED._replace(rows=rows)
    statements = (
        joining(fact, DIMENSION._replace(name=name), executions=n) for name, n in zip("DE", executions, strict=True)
    )
    entries = [entry(name, types={"C": ("CHAR", width)}) for name, width in zip("DE", widths, strict=True)]
    assert advice(*statements, entries=entries) == expected


def test_no_large_table_moves_for_the_sake_of_one_that_can_be_replicated():
    statement = joining(FACT, DIMENSION)
    assert (advice(statement), advice(statement, has_replicas=False)) == (["copy D"], ["F on K"])


def test_a_table_that_has_a_replica_gets_no_second():
    assert advice(joining(FIXED, DIMENSION._replace(place=on(has_replica=True)))) == []


@pytest.mark.parametrize(("has_replicas", "expected"), [(True, ["F on K"]), (False, [])])
def test_a_table_that_shows_no_key_moves_only_in_db2(has_replicas, expected):
    assert advice(joining(FACT._replace(place=None), CUSTOMER), has_replicas=has_replicas) == expected


@pytest.mark.parametrize(("type", "expected"), [("BIGINT", ["F on K"]), ("DECIMAL", [])])
def test_no_table_moves_to_a_column_that_hashes_unlike_its_partner(type, expected):
    entries = [entry("F", types={"K": type}), entry("C", types={"K": "INTEGER"})]
    assert advice(joining(FACT, CUSTOMER), entries=entries) == expected


@pytest.mark.parametrize(("shipped", "rows"), [(4e7, 4e7), (3e8, 1e8)])
def test_no_more_is_saved_than_the_plan_itself_ships(shipped, rows):
    assert [change.rows_before for change in changes(joining(FACT, CUSTOMER, shipped=shipped))] == [rows]


@pytest.mark.parametrize(
    ("in_plan", "own", "other", "partitions"), [(None, None, None, 4), (6, None, 5, 6), (6, None, 7, 7), (6, 3, 3, 3)]
)
def test_the_partitions_are_the_tables_own_or_else_the_most_that_anything_shows(in_plan, own, other, partitions):
    entries = [entry("F", "ID", partitions=own), entry("C", "K", partitions=other)]
    assert [fix.partitions for fix in fixes(joining(FACT, CUSTOMER, partitions=in_plan), entries=entries)] == [
        partitions
    ]


@pytest.mark.parametrize(("executions", "key"), [((100, 102), "L"), ((102, 100), "K"), ((1000, 1005), "K")])
def test_the_key_that_saves_most_wins_and_within_a_percent_the_first(executions, key):
    other = Table("B", 5e7, on("L"))
    assert advice(joining(FACT, CUSTOMER, "K", executions[0]), joining(FACT, other, "L", executions[1])) == [
        f"F on {key}"
    ]


def test_a_move_counts_the_join_that_is_no_longer_collocated():
    tax = joining(FACT._replace(rows=3e7), Table("T", 2e7, on("ID")), "ID", fraction=0.4, queue_cost_fraction=0.5)
    (change,) = changes(tax, joining(FACT, CUSTOMER, fraction=0.6))
    assert (change.rows_before, change.rows_after, change.plans) == (1e8, 3e7, (2,))
    assert (change.collocated, change.no_longer) == (((2, "C"),), ((1, "T"),))
    # Queues take 0.6 + 0.2 of the workload for 100M rows. The new 30M are priced at that rate.
    assert change.saves == approx(0.6 - 0.8 * 0.3)


def test_a_move_that_ships_less_but_takes_longer_saves_nothing():
    tax = joining(FACT._replace(rows=3e7), Table("T", 2e7, on("ID")), "ID", fraction=0.9)
    assert [change.saves for change in changes(tax, joining(FACT, CUSTOMER, fraction=0.1))] == [0]


def test_the_plan_that_gains_most_comes_first():
    alone = Flow()
    FACT.read(alone)
    statements = [joining(FACT, CUSTOMER, executions=count, fraction=0.25) for count in (1, 3, 2)]
    (change,) = changes(*statements, (alone.done(), 1, 0.25))
    assert (change.plans, change.collocated) == ((2, 3, 1), ((2, "C"), (3, "C"), (1, "C")))
    assert change.saves == approx(0.75)


def test_two_moves_divide_what_they_save_together():
    """Without the move of F, C is broadcast: 50M rows. Without that of C, it is directed: 5M."""
    found = changes(joining(FACT, Table("C", 5e6, on("ID")), fraction=0.55), has_replicas=False)
    assert [(change.fix.table.name, change.rows_before) for change in found] == [("C", 5e6), ("F", 5e7)]
    assert [change.saves for change in found] == approx([0.05, 0.5])


def test_each_table_gets_its_own_move():
    other = joining(FACT._replace(name="G"), CUSTOMER, executions=2)
    assert advice(joining(FACT, CUSTOMER), other) == ["F on K", "G on K"]


def grouping(table, key, groups, executions=1):
    flow = Flow()
    flow.group(table.read(flow), f"{table.name}.{key}", rows=groups)
    return flow.done(), executions, 1


def test_a_move_for_a_group_by_names_no_partner():
    (change,) = changes(grouping(FACT, "K", 2e6))
    assert (change.fix.key, change.rows_before, change.collocated, change.no_longer) == (("K",), 2e7, (), ())


def test_a_self_join_is_named_when_it_is_collocated_and_not_when_it_ceases_to_be():
    def self_join(column, executions):
        flow = Flow()
        first, second = FACT.read(flow), flow.read("G", FACT.rows, FACT.place)
        flow.tables[ord("G")] = flow.tables[ord("F")]
        flow.steps[second] = flow.steps[second]._replace(table="F")
        flow.join(first, second, f"F.{column}=G.{column}", values=1e5)
        return flow.done(), executions, 0.5

    (change,) = changes(self_join("K", 9), self_join("ID", 1))
    assert (change.collocated, change.no_longer) == (((1, "F"),), ())


def test_a_table_moves_to_the_table_space_of_the_largest_table_in_its_partners_group():
    by_column = F._replace(kind=ObjectKind.COLUMN_TABLE)
    entries = [
        entry("F", "ID", "G", 8, table_space="OLD", index_space="OLD_IX", object=by_column),
        *(entry(name, "K", "H", 9, table_space=f"TS_{name}") for name in "BCE"),
    ]
    others = joining(Table("B", 1e3, None), Table("E", 7e7, None))
    assert fixes(joining(FACT, CUSTOMER), others, entries=entries) == [
        MoveTable(F, ("K",), ("ID",), "TS_E", "OLD", 9, True, "OLD_IX")
    ]


def test_a_table_with_the_right_key_moves_to_its_partners_group():
    entries = [entry("F", "K", "G", table_space="TS"), entry("C", "K", "H")]
    assert fixes(joining(FACT, CUSTOMER), entries=entries) == [
        MoveTable(DataObject("", "C"), ("K",), ("K",), "TS", "", 10, False)
    ]


def test_a_move_within_a_group_names_no_table_space():
    entries = [entry(name, key, "G", table_space="TS", index_space="IX") for name, key in [("F", "ID"), ("C", "K")]]
    assert fixes(joining(FACT, CUSTOMER), entries=entries) == [MoveTable(F, ("K",), ("ID",), "", "", 10, False)]


@pytest.mark.parametrize(
    ("group", "own_page", "other_page", "expected"),
    [
        ("G", 16384, 32768, ("TS_F", None)),
        (None, 16384, 32768, ("TS_F", None)),
        ("G", 8192, 32768, ("TS_B", None)),
        ("G", 8192, 8192, ("", 16384)),
        (None, 8192, 32768, ("", 16384)),
    ],
)
def test_a_replica_needs_a_table_space_whose_pages_hold_its_rows(group, own_page, other_page, expected):
    entries = [
        entry("F", "ID", group, table_space="TS_F", page_size=own_page),
        entry("B", "ID", group, table_space="TS_B", page_size=other_page),
        entry("D", types={"NOTE": ("VARCHAR", 9000)}),
    ]
    (fix,) = fixes(joining(FIXED, DIMENSION), grouping(Table("B", 2e9, None), "ID", 1), entries=entries)
    assert (fix.table_space, fix.page_size_needed) == expected


def test_a_replica_says_what_the_catalog_knows_of_its_table():
    known = entry("D", lists_indexes=True, has_unenforced_key=True, object=D._replace(kind=ObjectKind.COLUMN_TABLE))
    assert fixes(joining(FIXED, DIMENSION), entries=[known]) == [Replicate(D, F, "", True, True)]


def test_a_replica_follows_a_table_that_moves_to_another_group():
    entries = [entry("F", "K", "G", 16, table_space="TS_F"), entry("C", "K", "H", 8, table_space="TS_C")]
    small = DIMENSION._replace(place=on("L"))
    move, replica = fixes(joining(FACT, CUSTOMER), joining(CUSTOMER, small, "L"), entries=entries)
    assert (move.table.name, replica.beside.name) == ("C", "C")
    assert move.table_space == replica.table_space == "TS_F"


@pytest.mark.parametrize(("group", "plans"), [("G", (1, 2)), ("", (1, 2)), ("H", (1,))])
def test_a_replica_serves_only_its_own_partition_group(group, plans):
    first, second = FIXED._replace(place=on("ID", "G")), Table("B", 5e8, on("ID", group), unique=("ID",))
    (change,) = changes(joining(first, DIMENSION), joining(second, DIMENSION))
    assert (change.fix.beside, change.plans) == (F, plans)


def test_a_replica_that_exists_serves_the_plans_that_read_it_in_any_group():
    copy = DIMENSION._replace(place=on(has_replica=True))
    facts = FIXED._replace(place=on("ID", "G")), Table("B", 5e8, on("ID", "H"))
    assert [link.rows_now for link in design(*(joining(fact, copy) for fact in facts)).traffic().links] == [0, 0]


def test_a_replica_lies_beside_a_table_on_several_partitions_before_a_larger_one_on_one():
    single = Table("S", 2e9, on(is_single=True))
    assert [fix.beside for fix in fixes(joining(FIXED, DIMENSION), joining(single, DIMENSION))] == [F]


def test_a_replica_that_is_joined_only_to_a_subquery_lies_beside_no_table():
    flow = Flow()
    flow.join(flow.add(StepKind.ARRIVE_ON_MANY, rows=1e9), DIMENSION.read(flow), "q.K=D.K", values=1e5)
    assert fixes((flow.done(), 1, 1), grouping(FIXED, "ID", 1)) == [Replicate(D, None, "", False, False)]


@pytest.mark.parametrize(
    ("entries", "name"),
    [
        ([], "D_REPL"),
        ([entry("D_REPL")], "D_REPL2"),
        ([entry("D_REPL"), entry("X", replicas=(Replica(DataObject("", "D_REPL2"), False),))], "D_REPL3"),
    ],
)
def test_a_replica_takes_no_name_that_the_catalog_has(entries, name):
    assert [fix.name.name for fix in fixes(joining(FIXED, DIMENSION), entries=entries)] == [name]


def test_the_map_has_each_table_and_join_now_and_with_the_advice():
    tax = joining(FACT._replace(rows=3e7), Table("T", 2e7, on("ID")), "ID", executions=2)
    traffic = design(tax, joining(FACT, CUSTOMER), joining(CUSTOMER, FACT, executions=3)).traffic()
    assert traffic.tables == [
        MappedTable("F", 1e8, on("ID"), on("K")),
        MappedTable("C", 5e7, on("K"), on("K")),
        MappedTable("T", 2e7, on("ID"), on("ID")),
    ]
    assert traffic.links == [Link(("C", "F"), ("K", "K"), 4e8, 0, (3, 2)), Link(("F", "T"), ("ID", "ID"), 0, 6e7, (1,))]


def links(flow):
    return design((flow.done(), 1, 1)).traffic().links


def test_a_link_has_the_columns_of_its_two_tables_and_adds_up_their_joins():
    flow = Flow()
    for _ in range(2):
        flow.join(flow.read("B", 50, on("ID")), flow.read("A", 70, on("ID")), "B.X=A.K", "B.Y=A.L")
    assert links(flow) == [Link(("A", "B"), ("K, L", "X, Y"), 2 * 120, 2 * 120, (1,))]


def test_a_join_to_a_join_is_drawn_to_the_table_of_its_first_column():
    flow = Flow()
    first = flow.join(flow.read("A", 70, on("K")), flow.read("B", 50, on("K")), "A.K=B.K", rows=9)
    flow.join(first, flow.read("C", 800, on("M")), "B.X=C.M", "A.Y=C.N")
    assert links(flow)[0] == Link(("B", "C"), ("X", "M, N"), 9, 9, (1,))


@pytest.mark.parametrize(
    ("keys", "expected"), [("A.K", []), ("A.L A.M", [("L", 30)]), ("q.X A.L", [("", 30)]), ("", [("", 30)])]
)
def test_a_group_by_that_ships_links_its_table_to_itself(keys, expected):
    flow = Flow()
    flow.add(StepKind.RETURN, flow.group(flow.read("A", 70, on("K")), *keys.split(), rows=3))
    assert links(flow) == [Link(("A", "A"), (column, column), rows, rows, (1,)) for column, rows in expected]


def test_a_group_by_that_ships_only_now_or_only_with_the_advice_is_drawn():
    found = design(grouping(FACT, "K", 2e6), grouping(FACT, "ID", 1e4)).traffic().links
    assert [(link.columns[0], link.rows_now, link.rows_then) for link in found] == [("K", 2e7, 0), ("ID", 0, 1e5)]


@pytest.mark.parametrize("name", ["NICK", ""])
def test_a_nickname_is_drawn_on_one_partition_and_a_subquery_not_at_all(name):
    flow = Flow()
    flow.join(flow.read("A", 70, on("K")), flow.add(StepKind.ARRIVE_ON_ONE, rows=5, table=name), "A.K=q.K")
    tables, found = design((flow.done(), 1, 1)).traffic()
    assert found == ([Link(("A", "NICK"), ("K", ""), 5, 5, (1,))] if name else [])
    assert tables[1:] == ([MappedTable(name, 0, on(is_single=True), on(is_single=True))] if name else [])


def test_two_replicas_never_share_a_name():
    flow = Flow()
    flow.join(FIXED.read(flow), flow.read("E", 2e5, on("K")), "F.K=E.K", values=1e5)
    flow.tables[ord("E")] = flow.tables[ord("E")]._replace(object=DataObject("", "D#"))
    flow.steps[1] = flow.steps[1]._replace(table="D#")
    assert [fix.name.name for fix in fixes(joining(FIXED, DIMENSION), (flow.done(), 1, 1))] == ["D_REPL", "D_REPL2"]


@pytest.mark.parametrize(("rows", "expected"), [(2e5, ["F on K"]), (2.1e5, [])])
def test_the_million_rows_are_counted_after_what_the_move_adds(rows, expected):
    fact = Table("F", 1.2e6, on("ID"), 1e7)
    assert (
        advice(joining(fact, CUSTOMER), joining(fact._replace(rows=rows), Table("T", 2e7, on("ID")), "ID")) == expected
    )
