import pytest

import explainer
from explainer.properties import Analysis
from explainer.read import read
from explainer.rules import RULES
from explainer.rules.rule import Options
from tests.support.db2 import Object, Op, graph, group, join, report, scan, ship, sort, tq
from tests.support.helpers import failures, verdicts

PLAIN = "SELECT K, V FROM APP.ORDERS"
BY_K = f"{PLAIN} ORDER BY Q1.K"
K, V = "Q1.K(A)", "Q1.V(A)"


def many(**more):
    return scan(on="MULT", **more)


def other(**more):
    return scan("APP.ITEMS", "Q2", **{"on": "MULT", **more})


def columnar(child):
    return Op("TQ", child, TQORIGIN="COLUMN-ORGANIZED DATA")


def shared_ship():
    temp = Op("TEMP", ship())
    return join(tq(Op("TBSCAN", temp), None), Op("TBSCAN", temp))


SOUND = {
    "an index under a merge": (tq(Op("FETCH", many(kind="INDEX"), Object("APP.ORDERS")), merge=[K]), BY_K),
    "marks win over derivation": (tq(many(columns=f"+{K}"), merge=[K]), BY_K),
    "marks that lost a column": (
        Op("TBSCAN", Op("SORT", scan(), SORTKEY=[K, V]), columns=f"+{K}"),
        f"{BY_K}, Q1.V",
    ),
    "renamed columns": (tq(sort(many(), "Q5.TITLE(A)"), merge=["Q6.NAME(A)"]), PLAIN),
    "computed columns": (tq(sort(many(), "Q1.$C0(A)"), merge=[K]), BY_K),
    "equal columns": (tq(sort(many(predicates=["(Q1.V = Q1.K)"]), V), merge=[K]), BY_K),
    "a constant column": (tq(sort(many(predicates=["(? = Q1.V)"]), V, K), merge=[K]), BY_K),
    "only constants": (scan(predicates=["(Q1.K = :HV1)"]), BY_K),
    "a correlation name that renames columns": (
        tq(sort(many(), K), merge=[K]),
        "SELECT V FROM APP.ORDERS AS O(V, K) ORDER BY V",
    ),
    "one sender": (tq(sort(scan(on="3"), K)), BY_K),
    "no consumer that needs order": (tq(sort(many(), K)), PLAIN),
    "one row": (tq(many(MAX_CARD=1)), BY_K),
    "grouping in the column engine": (columnar(group(scan(kind="CO-TABLE"), "Q1.K")), PLAIN),
    "hashed grouping": (group(scan(), "Q1.K", mode="HASHED COMPLETE"), PLAIN),
    "an insert's order": (Op("INSERT", scan(), Object("APP.COPY")), f"INSERT INTO APP.COPY {BY_K}"),
    "a listener": (tq(join(many(), tq(other(), LISTENER="TRUE"), "NLJOIN")), PLAIN),
    "union legs in different places": (tq(Op("UNION", many(), other(on="COOR"))), PLAIN),
    "a remote update": (Op("UNION", tq(many()), ship(remote="UPDATE T SET A = 1")), PLAIN),
    "a queue of unknown kind": (join(tq(many()), Op("TQ", ship())), PLAIN),
}

FAULTY = {
    "one bare path to a shared fetch": (shared_ship(), PLAIN, "warning", "ship-without-tq", "ship"),
    "a parallel fetch joined on the coordinator": (
        join(ship(on="MULT"), scan(on="COOR")),
        PLAIN,
        "error",
        "ship-without-tq",
        "ship",
    ),
    "a repartition under a group-by": (
        tq(group(tq(sort(many(), K), "MULT"), "Q1.K")),
        PLAIN,
        "error",
        "missing-merge",
        "dtq",
    ),
    "agents that mix": (
        Op("TQ", sort(scan(), K), TQTYPE="LOCAL", TQDEGREE=4),
        BY_K,
        "error",
        "missing-merge",
        "ltq",
    ),
    "a mixing queue under a merge": (
        tq(tq(sort(many(), K), "MULT"), merge=[K]),
        BY_K,
        "error",
        "unordered-merge",
        "mdtq",
    ),
    "a merge on another column": (
        tq(sort(many(), V), merge=[V]),
        BY_K,
        "error",
        "merge-key-mismatch",
        "mdtq",
    ),
    "an unqualified ORDER BY": (
        tq(sort(many(), V), merge=[V], columns=f"+{V}+Q1.K"),
        f"{PLAIN} ORDER BY K",
        "error",
        "merge-key-mismatch",
        "mdtq",
    ),
    "nothing to merge": (tq(many()), BY_K, "error", "unordered-input", "return"),
    "a merge join's inner side": (
        join(sort(scan(), K), other(on=None), "MSJOIN"),
        PLAIN,
        "error",
        "unordered-input",
        "msjoin",
    ),
    "duplicate removal": (
        Op("UNIQUE", sort(scan(), V), UNIQKEY=["Q1.K"]),
        PLAIN,
        "error",
        "unordered-input",
        "unique",
    ),
    "inputs in different places": (
        join(many(), other(on="COOR")),
        PLAIN,
        "error",
        "partitioning-mismatch",
        "hsjoin",
    ),
    "different key lengths": (
        tq(join(many(spread="+Q1.K"), other(spread="+1: Q2.K+2: Q2.V"))),
        PLAIN,
        "warning",
        "partitioning-mismatch",
        "hsjoin",
    ),
    "a broadcast kept side": (
        tq(join(many(), tq(other(), "MULT", "BROADCAST"), OUTERJN="RIGHT (ANTI)")),
        PLAIN,
        "warning",
        "partitioning-mismatch",
        "hsjoinx",
    ),
    "both sides of an outer join broadcast": (
        tq(join(tq(many(), "MULT", "BROADCAST"), tq(other(), "MULT", "BROADCAST"), OUTERJN="LEFT")),
        PLAIN,
        "warning",
        "partitioning-mismatch",
        ">hsjoin",
    ),
    "one lost merge under two consumers": (
        tq(group(tq(sort(many(), K), "MULT"), "Q1.K"), merge=[K]),
        BY_K,
        "error",
        "missing-merge",
        "dtq",
    ),
    "a join of one input": (Op("HSJOIN", scan()), PLAIN, "error", "misplaced-operator", "hsjoin"),
    "a sort of nothing": (Op("SORT"), PLAIN, "error", "misplaced-operator", "sort"),
    "a second RETURN": (Op("RETURN", scan()), PLAIN, "error", "misplaced-operator", "return"),
    "a nickname without a SHIP": (scan(kind="NICKNM"), PLAIN, "warning", "misplaced-operator", "tbscan"),
    "columns without a CTQ": (scan(kind="CO-TABLE"), PLAIN, "warning", "misplaced-operator", "tbscan"),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound(name):
    assert failures(report(*SOUND[name])) == []


@pytest.mark.parametrize("name", FAULTY)
def test_one_fault_gives_one_finding(name):
    plan, statement, *verdict = FAULTY[name]
    assert failures(report(plan, statement)) == [tuple(verdict)]


def test_a_graph_alone_proves_less():
    assert verdicts(graph(join(scan(), sort(other(), K), "MSJOIN"))) == [("warning", "unordered-input", "msjoin")]
    assert verdicts(graph(join(tq(sort(many(), K)), sort(other(), K), "MSJOIN"))) == [("note", "missing-merge", "dtq")]


def test_keys_that_end_early_are_a_check_not_made():
    (finding,) = explainer.check(report(tq(sort(many(), K), merge=[K, V]), BY_K))
    assert (finding.level, finding.rule, finding.unverified) == ("note", "merge-key-mismatch", True)


def test_an_estimate_of_one_row_makes_missing_order_a_note():
    assert verdicts(report(scan(rows=1), BY_K)) == [("note", "unordered-input", "return")]


@pytest.mark.parametrize(("degree", "found"), [(8, []), (1, [("error", "not-parallel", "return")])])
def test_agents_of_the_column_engine_are_parallelism(degree, found):
    plan = Op("TQ", scan(kind="CO-TABLE"), TQORIGIN="COLUMN-ORGANIZED DATA", TQDEGREE=degree)
    assert failures(report(plan), "parallel") == found


def test_a_correlated_inner_side_is_no_cartesian_join():
    inner = other(on=None, predicates=["(Q2.K > Q1.K)"])
    assert verdicts(report(join(scan(), inner, "NLJOIN", None, rows=2e6))) == []


def test_small_plans_are_not_told_of_missing_statistics():
    warning = ["EXP0020W  Table has no statistics."]
    assert verdicts(report(scan(), diagnostics=warning)) == []
    assert verdicts(report(scan(rows=1e5), diagnostics=warning)) == [("note", "missing-statistics", "return")]


NNSTAT = "CALL SYSPROC.NNSTAT(NULL, 'ORA', 'CUSTOMER', NULL, NULL, 0, NULL, ?)"
WRAPPER = "SELECT WRAPNAME FROM SYSCAT.SERVERS WHERE SERVERNAME"
BY_NICKNAME = "IN (SELECT SERVERNAME FROM SYSCAT.NICKNAMES WHERE TABSCHEMA = 'ORA' AND TABNAME = 'CUSTOMER')"


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        (report(ship()), (f"{WRAPPER} = 'ORASRV'", NNSTAT)),
        (report(ship(SRCSEVER="O'RA")), (f"{WRAPPER} = 'O''RA'", NNSTAT)),
        (graph(ship()), (f"{WRAPPER} {BY_NICKNAME}", NNSTAT)),
        (report(join(ship(on="MULT"), scan(on="COOR"))), ()),
    ],
    ids=["a server", "a quote in its name", "only a nickname", "no setting helps"],
)
def test_a_serial_fetch_ends_in_ready_commands(text, commands):
    (finding,) = (item for item in explainer.check(text, expect="parallel") if item.rule == "ship-without-tq")
    assert finding.commands == commands


def test_keys_that_read_alike_come_with_the_reason_for_doubt():
    text = report(tq(sort(join(many(), other()), "PRICE(A)"), merge=["PRICE(A)"]), PLAIN)
    analysis = Analysis(read(text).plans[0])
    (claim,) = RULES["merge-key-mismatch"].check(analysis, Options(False, 0, RULES))
    assert claim.message.endswith("(both name PRICE, but the text does not say which table's PRICE is meant)")
