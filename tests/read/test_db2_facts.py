"""The typed facts that a Db2 report gives."""

from datetime import datetime

import pytest

from explainer.ir import ObjectKind, Role, Route, Scan, Ship, Shows, Side
from explainer.read import read
from explainer.sql.expressions import Column
from tests.support import db2
from tests.support.helpers import sample

OBJECTS = """
Objects Used in Access Plan:
---------------------------
    Schema:   APP
    Name:     ORDERS
    Type:     Index
        Number of rows:   900
        Distinct row values:  Yes
        Index clustering statistic:  {clustering}
        Index RID count:  950
        Index deleted RID count:  50
        Base Table Schema:  APP
        Base Table Name:  ORDERS
        Columns in index:
            ORDER DAY(D)
            ID(A)
            NOTE(I)
        Null keys:  Yes

    Schema:   APP
    Name:     ORDERS
    Type:     Data Partitioned Table
        Last statistics update:  2026-03-01-02.10.20.000030
        Number of rows:   900
        Number of buffer pool pages:  -1
        Table overflow record count:  7
        Number of data partitions:  12

Runtime statistics for objects Used in Access Plan:
---------------------------------------------------
    Schema: APP
    Name:   ORDERS
    Type:   Data Partitioned Table
        Member 0
        ---------
            DataPartId  Metrics
            ----------  --------------------
            2           rows_reads:60
                        object_data_l_reads:9
            3           rows_reads:40
        Member 1
        ---------
        Member 2
        ---------
            Metrics
            --------------------
            rows_reads:5
"""
LONE_GRAPH = "Rows\nRETURN\n(   1)\nCost\nI/O\n"
LONE_DETAILS = """
Plan Details:
-------------
    1) RETURN: (Return Result)
        Cumulative Total Cost:  25
        Arguments:
        ---------
        DSTSEVER: (Destination (ship to) server)
            ORASRV
"""
REMOTE_DELETE = '        RMTQTXT : (Remote statement)\n            DELETE FROM "S"."T" A0\n'


def plan_of(text):
    (plan,), errors, _ = read(text)
    assert not errors
    return plan


def described(top):
    return plan_of(db2.details(top)).operators[2]


def chain(*names):
    """A graph of these operators, one above the other, over a table."""
    cells = (f"   |\n  {name}\n (  {id:2})\n" for id, name in enumerate(names, 2))
    return " RETURN\n (   1)\n" + "".join(cells) + "   |\nTABLE: APP\n ORDERS\n   Q1\n"


def with_objects(clustering="-1"):
    text = db2.details(db2.Op("FETCH", db2.scan(kind="INDEX"), db2.Object("APP.ORDERS")))
    return plan_of(text[: text.index("Objects Used")] + OBJECTS.format(clustering=clustering))


def test_the_header():
    plan = plan_of(
        sample("db2-join.exfmt").replace("FORMATTED ON DB:   MADEUP", "EXPLAIN_TIME: 2026-04-05-06.07.08.000009")
    )
    assert (plan.explained_at, plan.optimization_level) == (datetime(2026, 4, 5, 6, 7, 8, 9), 5)
    names = ("db2-join.exfmt", "db2-local-serial.exfmt", "db2-parallel-fetch.graph.exfmt")
    assert [plan_of(sample(name)).partitioned_database for name in names] == [True, False, None]


def test_what_each_form_shows():
    report, graph = (plan_of(sample(f"db2-parallel-fetch{form}.exfmt")) for form in ("", ".graph"))
    assert graph.shows == Shows.FULL_NAMES | Shows.COSTS
    assert report.shows == graph.shows | Shows.KEYS | Shows.PREDICATES | Shows.PLACES | Shows.SETTINGS
    assert [{op.described for op in plan.operators.values()} for plan in (report, graph)] == [{True}, {False}]
    assert Shows.STATISTICS in with_objects().shows
    assert Shows.ACTUAL_ROWS in plan_of(db2.details(db2.scan(actual=0))).shows


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("Predicate used in Join,", Role.JOIN),
        ("Predicate used in Join", Role.JOIN),
        ("Sargable Predicate", Role.FILTER),
        ("Residual Predicate,", Role.FILTER),
        ("Start Key Predicate,", Role.START_KEY),
        ("Stop Key Predicate", Role.STOP_KEY),
    ],
)
def test_predicates(heading, role):
    text = db2.details(db2.scan(predicates=["(Q1.K = 1)"]))
    text = text.replace("Sargable Predicate,", f"{heading}\nSubquery Input Required: Yes")
    assert plan_of(text).operators[2].predicates == (("(Q1.K = 1)", role, heading.rstrip(","), 0.25, True, False),)


def test_key_columns_are_printed_without_quotes():
    keys = described(db2.Op("SORT", db2.scan(), SORTKEY=["Q1.MY COL(A)", "Q1./BIC/X(D)", "(Q1.A + 1)(A)"])).sort.keys
    assert keys == (
        ("Q1.MY COL", Column("MY COL", ("Q1",)), False),
        ("Q1./BIC/X", Column("/BIC/X", ("Q1",)), True),
        ("(Q1.A + 1)", None, False),
    )


def test_the_catalog():
    plan = with_objects()
    index, table = plan.catalog
    assert table[1:6] == (900, None, datetime(2026, 3, 1, 2, 10, 20, 30), 7, 12)
    assert table.rows_read == ((0, 100), (1, 0), (2, 5))
    assert table.object.range_partitioned
    assert index.index_facts._replace(columns=())[:6] == (table.object, (), True, None, 950, 50)
    assert [(key.column.name, key.descending) for key in index.index_facts.columns] == [
        ("ORDER DAY", True),
        ("ID", False),
        ("NOTE", None),
    ]
    assert [plan.operators[id].objects[0].label for id in (2, 3)] == ["DP-TABLE", "INDEX"]


@pytest.mark.parametrize(("printed", "clustering"), [("0.250000", 0.25), ("25.000000", 0.25), ("1.000000", 1)])
def test_clustering_on_both_scales(printed, clustering):
    assert with_objects(printed).catalog[0].index_facts.clustering == clustering


def test_scans():
    top = db2.scan(kind="INDEX", SCANDIR="REVERSE", JUMPSCAN="TRUE", DPNUMPRT=2, TABLOCK="SHARE")
    assert described(top).scan == Scan((), True, True, 2, False, locks_table="SHARE")
    ranges = "DP Elim Predicates:\n------\nRange 1)\nStart Predicate: (Q1.D = 1)\nInput Streams:"
    head, _, tail = db2.details(top).rpartition("Input Streams:")
    assert plan_of(head + ranges + tail).operators[2].scan.eliminates_partitions
    assert described(db2.scan(TABLOCK="INTENT SHARE")).scan == Scan()
    assert described(db2.sort(db2.scan(), "Q1.K(A)")).scan is None


@pytest.mark.parametrize("printed", ["VECIDX: APP", "VECIDX:APP"])
def test_a_vector_index(printed):
    (index,) = plan_of(chain("IXSCAN").replace("TABLE: APP", printed)).operators[2].objects
    assert (index.kind, str(index)) == (ObjectKind.VECTOR_INDEX, "APP.ORDERS")


def test_a_spill_counts_pages_of_the_temporary_table():
    sort = described(db2.Op("SORT", db2.scan(), SPILLED=10, TEMPSIZE=32768, UNIQUE="TRUE")).sort
    assert (sort.spilled_bytes, sort.unique) == (327_680, True)
    assert described(db2.Op("SORT", db2.scan(), SPILLED=10)).sort.spilled_bytes == 40_960


def test_column_queues_of_a_graph_alternate():
    operators = plan_of(chain("CTQ", "GRPBY", "CTQ", "CTQ", "RCTQ", "CTQ", "XTQ", "TBSCAN")).operators
    out, back = Route.FROM_COLUMNS, Route.TO_COLUMNS
    assert [op.route for op in operators.values() if op.exchange] == [out, back, out, back, out, Route.ROUND_TRIP]


def test_a_queues_origin_wins_over_its_letters():
    plan = plan_of(
        chain("CTQ", "TBSCAN") + db2.details(db2.Op("TQ", db2.scan(), TQORIGIN="ROW-ORGANIZED DATA", TQDEGREE=4))
    )
    queue = plan.operators[2].exchange
    assert (queue.route, queue.producers, plan.caveats) == (Route.TO_COLUMNS, Side(4, True), ())


def test_a_ship_over_a_remote_request_is_a_fetch():
    operators = plan_of(chain("SHIP", "RPD")).operators
    assert (operators[2].ship, operators[3].ship) == (Ship(sends=False), None)
    assert plan_of(chain("SHIP", "TBSCAN")).operators[2].ship.sends


@pytest.mark.parametrize("graph", [LONE_GRAPH, ""])
def test_a_root_stands_alone_only_with_a_remote_change(graph):
    plan = plan_of(graph + LONE_DETAILS + REMOTE_DELETE)
    assert [op.ship for op in plan.operators.values()] == [Ship("ORASRV", 'DELETE FROM "S"."T" A0', True)]
    assert not plan.caveats
    plans, (error,), _ = read(graph + LONE_DETAILS)
    assert (plans, "incomplete plan" in error.message) == ([], True)


def test_an_empty_diagnostic_is_passed_over():
    heading = "Extended Diagnostic Information:\n--------\n"
    items = ("", "EXP0020W  Table has\n  no statistics.", "")
    text = "".join(f"Diagnostic Identifier: {n}\nDiagnostic Details: {item}\n" for n, item in enumerate(items))
    assert plan_of(chain("TBSCAN") + heading + text).diagnostics == (
        ("EXP0020W", "Table has no statistics.", 15, True, (), False),
    )
