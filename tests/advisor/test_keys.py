"""The distribution keys and replicas that a table could have, over 10 partitions."""

import pytest

from explainer.advisor.keys import DesignTable, candidate_moves, design_tables, hashes_alike, table_columns
from explainer.ir import Catalog, DataObject, ObjectKind
from explainer.ir.objects import ColumnStatistics, TableDistribution
from tests.support.flows import Flow, column, entry, on
from tests.support.indexes import existing, keys

BY_COLUMN = DataObject("", "A", ObjectKind.COLUMN_TABLE)
LOB = {"types": {"DOC": "CLOB"}}


def table(unique="", place=None, known=(), rows=1e6, **facts):
    return DesignTable(entry("A", **facts), rows, place, [frozenset(unique.split())] if unique else [], dict(known))


def joined(*equalities, rows=(1e6, 1e4), values=None):
    flow = Flow()
    flow.join(flow.read("A", rows[0]), flow.read("B", rows[1]), *equalities, values=values)
    return flow


def tables_of(*flows, entries=()):
    return design_tables([flow.done() for flow in flows], Catalog(entries))


@pytest.mark.parametrize(
    ("types", "width"),
    [
        ({}, 10 * 8),
        ({"K": "INTEGER", "C": ("CHAR", 100)}, 4 + 100),
        ({"V": ("VARCHAR", 100)}, 2 * 10),
        ({"V": ("VARCHAR", 4)}, (4 + 2) / 2),
        ({"V": "VARCHAR"}, 2 / 2),
    ],
)
def test_a_tables_size_follows_from_its_columns(types, width):
    assert table(rows=1000, types=types).bytes == 1000 * width


@pytest.mark.parametrize(
    ("facts", "page"),
    [
        ({"types": {"C": ("CHAR", 4005)}}, 4096),
        ({"types": {"C": ("CHAR", 4006)}}, 8192),
        ({"types": {"C": ("CHAR", 9000)}, "page_size": 8192}, 8192),
        ({"types": {"C": ("CHAR", 40_000)}}, 32768),
        ({"types": {"C": ("CLOB", 9000)}}, 4096),
        ({"types": {"C": ("CHAR", 9000)}, "object": BY_COLUMN}, 4096),
    ],
)
def test_a_page_must_hold_the_longest_row(facts, page):
    assert table(**facts).page_size_needed == page


@pytest.mark.parametrize(
    ("space", "page", "fits"), [("TS", 32768, True), ("TS", 16384, False), ("TS", None, True), (None, 32768, False)]
)
def test_a_table_fits_a_known_table_space_unless_its_pages_are_too_small(space, page, fits):
    assert table(types={"C": ("CHAR", 20_000)}).fits_beside(table(table_space=space, page_size=page)) is fits


@pytest.mark.parametrize(
    ("facts", "can"),
    [
        ({}, True),
        ({"lists_indexes": True}, False),
        ({"lists_indexes": True, "unique": "K"}, True),
        ({"lists_indexes": True, "has_unenforced_key": True}, False),
        ({"lists_indexes": True, "has_unenforced_key": True, "object": BY_COLUMN}, True),
        (LOB, False),
        ({"is_summary": True}, False),
    ],
)
def test_a_replica_needs_a_unique_key_and_no_lob(facts, can):
    assert table(**facts).can_be_replicated is can


FIXED = "a materialized query table, a catalog table or a temporary table cannot be moved"
TOO_FEW = "it seems to have too few values to fill the partitions evenly"
UNKNOWN = "nothing shows that it has enough values to fill the partitions evenly"
SKEWED = "its most frequent value would overfill one partition"


@pytest.mark.parametrize(
    ("key", "facts", "objection"),
    [
        ("K", {"is_summary": True}, FIXED),
        ("K", {"object": DataObject("SYSIBM", "A")}, FIXED),
        ("K", {"object": DataObject("SESSION", "A")}, FIXED),
        ("K", {"place": on(has_replica=True)}, FIXED),
        ("K", {"unique": "K"}, None),
        ("K", {"unique": "K ID"}, None),
        ("K", {"unique": "Y X"}, "it seems to have a unique key on X, Y, which must contain the distribution key"),
        (
            "K L",
            {"unique": "K", "lists_indexes": True},
            "it has a unique key on K, which must contain the distribution key",
        ),
        ("K", {"large_columns": ("K",)}, "a LOB or a very long string cannot be in the key"),
        ("K", {"large_columns": ("L",)}, None),
        ("K", LOB, "a table with a LOB or XML column can be moved only if it has a unique index"),
        ("K", {**LOB, "unique": "K"}, None),
        # Ten partitions need 1,000 values.
        ("K", {"known": {"K": 999}}, TOO_FEW),
        ("K", {"rows": 999}, TOO_FEW),
        ("L", {}, UNKNOWN),
        ("K L", {"known": {"K": 999}}, UNKNOWN),
        ("K L", {}, None),
        # A partition's part of the million rows is 100,000.
        ("K", {"columns": (ColumnStatistics("K", most_frequent_rows=100_000),)}, None),
        ("K", {"columns": (ColumnStatistics("K", most_frequent_rows=100_001),)}, SKEWED),
        ("K", {"columns": (ColumnStatistics("K"),)}, None),
    ],
)
def test_a_key_must_be_allowed_and_spread_the_rows_evenly(key, facts, objection):
    assert table(**{"known": {"K": 1000}, **facts}).objection_to(key.split(), 10) == objection


def test_what_several_plans_show_of_a_table_is_put_together():
    flows = Flow(), Flow(), Flow()
    flows[0].read("A", 500, clustering_key=("K", "L"), max_values={"X": 20, "Y": 7})
    flows[1].read("A", 900, on("K"), clustering_key=("L", "K"), max_values={"X": 30, "Y": 5})
    flows[2].read("A", 700, on("L"))
    assert tables_of(*flows) == {"A": DesignTable(entry("A"), 900, on("K"), [frozenset("KL")], {"X": 20, "Y": 5})}


@pytest.mark.parametrize(
    ("distribution", "place"),
    [
        (TableDistribution(("ID",), False, "G", 2), on("ID", "G")),
        (TableDistribution(partitions=1), on(is_single=True)),
        (TableDistribution(is_replicated=True), on(has_replica=True)),
    ],
)
def test_the_catalog_outranks_the_plans(distribution, place):
    flow = Flow()
    flow.read("A", 0.5, on("K"), max_values={"X": 20, "Y": 7})
    found = tables_of(flow, entries=[entry("A", distribution=distribution, values={"X": 50, "Y": None})])["A"]
    assert (found.rows, found.place, found.distinct_values) == (0.5, place, {"X": 50, "Y": 7})


def test_unique_keys_are_the_key_columns_of_unique_indexes():
    owner = DataObject("", "A")
    indexes = [
        existing("K L- +M UPPER(N)", "I", owner, unique=True),
        existing("OLD", "J", owner, unique=True, redefined=keys("NEW")),
        existing("X", "PLAIN", owner),
        existing("", "UNNAMED", owner, unique=True),
    ]
    assert tables_of(joined(), entries=indexes)["A"].unique_keys == [{"K", "L"}, {"NEW"}]


@pytest.mark.parametrize(
    ("rows", "values", "expected"),
    [
        ((1e6, 1e4), 500, (500, 500)),
        # As many values as the smaller table has rows: a foreign key, of which one value in 100 is taken to be in use.
        ((1e6, 1e4), 1e4, (100, 1e4)),
        ((1e6, 1e4), None, (100, 1e4)),
        ((1e6, 10_200), 1e4, (100, 1e4)),
        ((1e6, 10_201), 1e4, (1e4, 1e4)),
        ((1e4, 1e4), 1e4, (1e4, 1e4)),
    ],
)
def test_a_joins_filter_factor_bounds_the_values_of_its_columns(rows, values, expected):
    found = tables_of(joined("A.K=B.ID", rows=rows, values=values))
    assert (found["A"].distinct_values["K"], found["B"].distinct_values["ID"]) == expected


@pytest.mark.parametrize(
    ("rows", "equality", "entries", "unique"),
    [
        ((1e6, 10_199), "A.K=B.ID", [], {"B": [{"ID"}]}),
        ((9801, 1e6), "A.K=B.ID", [], {"A": [{"K"}]}),
        ((1e4, 10_001), "A.K=B.ID", [], {"A": [{"K"}]}),
        ((1e6, 10_200), "A.K=B.ID", [], {}),
        ((1e6, 1e4), "q.K=B.ID", [], {}),
        ((1e6, 1e4), "q.K=r.ID", [], {}),
        ((1e6, 1e4), "A.K=B.ID", [entry("B", lists_indexes=True)], {}),
    ],
)
def test_without_a_catalog_a_value_for_each_row_of_the_smaller_table_is_its_key(rows, equality, entries, unique):
    found = tables_of(joined(equality, rows=rows, values=1e4), entries=entries)
    assert {name: item.unique_keys for name, item in found.items() if item.unique_keys} == unique


def test_only_one_key_is_guessed_and_a_join_of_subqueries_shows_nothing():
    assert tables_of(joined("q.X=r.X", "A.K=B.K", "A.L=B.L"))["B"].unique_keys == [{"K"}]


@pytest.mark.parametrize(
    ("grouped", "expected"), [("A.L", {"K": 500, "L": 30}), ("A.K", {"K": 500}), ("A.L A.M", {"K": 500})]
)
def test_a_lone_grouping_column_has_as_many_values_as_groups_unless_a_join_tells(grouped, expected):
    flow = joined("A.K=B.K", values=500)
    flow.group(2, *grouped.split(), rows=30)
    assert tables_of(flow)["A"].distinct_values == expected


def test_only_columns_of_stored_tables_have_a_table():
    assert table_columns(joined().done(), [*map(column, ["B.K", "q.K", "Z.K"])]) == [("B", "K")]


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("SMALLINT", "BIGINT", True),
        ("INTEGER", "BIGINT", True),
        ("VARCHAR", "CHAR", True),
        ("VARGRAPHIC", "GRAPHIC", True),
        ("VARBINARY", "BINARY", True),
        ("", "DATE", True),
        ("INTEGER", "DECIMAL", False),
        ("DATE", "TIMESTAMP", False),
    ],
)
def test_only_compatible_types_hash_alike(one, other, is_alike):
    flow = joined("A.K=B.K")
    found = tables_of(flow, entries=[entry("A", types={"K": one, "X": "REAL"}), entry("B", types={"K": other})])
    assert hashes_alike(flow.done(), flow.steps[2].equijoins[0], found) is is_alike


def moves(flow, *entries):
    """Every column has values enough."""
    tables = tables_of(flow, entries=entries)
    for item in tables.values():
        item.distinct_values, item.unique_keys = dict.fromkeys("KLMN", 1e4), []
    return [dict(move) for move in candidate_moves([flow.done()], tables, 10)]


def test_either_table_of_a_join_can_move_to_its_column_or_both():
    assert moves(joined("A.K=B.L")) == [{"A": on("K")}, {"A": on("K"), "B": on("L")}, {"B": on("L")}]


def test_a_table_that_cannot_move_is_left_out():
    assert moves(joined("A.K=B.L"), entry("B", is_summary=True)) == [{"A": on("K")}]


def test_a_table_can_move_to_each_grouping_column():
    flow = Flow()
    flow.group(flow.read("A", 1e6), "A.K", "A.L")
    assert moves(flow) == [{"A": on("K")}, {"A": on("L")}]


def test_a_self_join_moves_its_table_to_one_column_at_a_time():
    assert moves(joined("A.K=A.L")) == [{"A": on("K")}, {"A": on("L")}]


def test_columns_are_equal_through_a_third():
    flow = joined("A.K=q.X", "q.X=B.L")
    assert {"A": on("K"), "B": on("L")} in moves(flow)


@pytest.mark.parametrize(
    ("own", "other", "rows", "groups"),
    [
        ({}, {}, (1e6, 1e5), {"G", "H"}),
        ({}, {"table_space": None}, (1e6, 1e5), {"G"}),
        ({}, {"partitions": 9}, (1e6, 1e5), {"G"}),
        ({}, {"partitions": 9}, (1e5, 1e5), {"G", "H"}),
        ({}, {"partitions": 1}, (1e5, 1e6), {"G"}),
        ({}, {"partitions": None}, (1e6, 1e5), {"G", "H"}),
        ({"partitions": 11}, {"partitions": None}, (1e6, 1e5), {"G"}),
        ({"partitions": None}, {"partitions": 2}, (1e6, 1e5), {"G", "H"}),
        ({"partitions": 1}, {}, (1e6, 1e5), {"H"}),
    ],
)
def test_a_table_can_join_its_partners_group_unless_it_is_larger_and_would_lose_partitions(own, other, rows, groups):
    entries = [
        entry(name, "ID", group, **{"partitions": 10, "table_space": "TS", **facts})
        for name, group, facts in [("A", "G", own), ("B", "H", other)]
    ]
    assert {move["A"].group for move in moves(joined("A.K=B.K", rows=rows), *entries) if "A" in move} == groups


@pytest.mark.parametrize(("rows", "group"), [((1e6, 1e5), "G"), ((1e5, 1e6), "H")])
def test_two_tables_meet_in_the_group_of_the_larger(rows, group):
    entries = entry("A", "ID", "G", table_space="TS"), entry("B", "ID", "H", table_space="TS")
    found = moves(joined("A.K=B.K", rows=rows), *entries)
    assert [move for move in found if len(move) == 2] == [{"A": on("K", group), "B": on("K", group)}]


@pytest.mark.parametrize(
    ("equalities", "expected"),
    [
        ("A.K=B.M A.L=B.N", [{"A": on("L K")}]),
        ("B.M=A.K B.N=A.L q.X=B.K", [{"A": on("L K")}]),
        ("A.K=B.M", []),
        ("A.K=B.M C.L=B.N", []),
    ],
)
def test_a_composite_key_is_matched_column_by_column_in_its_order(equalities, expected):
    flow = joined(*equalities.split())
    flow.read("C", 1e6)
    found = moves(flow, entry("B", "N M"))
    assert [move for move in found if any(len(place.key) > 1 for place in move.values())] == expected
