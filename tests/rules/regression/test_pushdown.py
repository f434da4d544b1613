"""Work that a remote server no longer does."""

import pytest

from explainer.rules.regression import pushdown
from explainer.wording.regressions import LostPushdown
from tests.rules.regression.pairs import EDITED, STATEMENT, graph, scanned, union, versions
from tests.support import db2
from tests.support.db2 import Object, Op

PLAIN = "SELECT K FROM T"
FILTERED = f"{PLAIN} WHERE A = 1"
GROUPED = f"{PLAIN} GROUP BY K"
DISTINCT = "SELECT DISTINCT K FROM T"
SORTED = f"{PLAIN} ORDER BY K"


def ship(remote, nickname="ORA.C", alias="Q1", **more):
    return db2.ship(nickname, alias, remote=remote, **more)


def lost(*plans, **more):
    return [work for item in pushdown.find(versions(*plans, **more)) for work in item.work]


@pytest.mark.parametrize(
    ("old", "new", "work"),
    [
        (FILTERED, PLAIN, ["filters"]),
        (f"{FILTERED} AND B = 2", FILTERED, ["filters"]),
        (GROUPED, PLAIN, ["groups"]),
        (DISTINCT, PLAIN, ["removes duplicates"]),
        (f"{GROUPED} HAVING COUNT(*) > 1", GROUPED, ["filters its groups"]),
        (f"{PLAIN} FETCH FIRST 5 ROWS ONLY", PLAIN, ["limits the rows"]),
        (f"{FILTERED} GROUP BY K", PLAIN, ["filters", "groups"]),
        ("SELECT K, MAX(V) FROM T GROUP BY K", DISTINCT, ["groups"]),
        (GROUPED, DISTINCT, []),
        (DISTINCT, GROUPED, []),
        (PLAIN, FILTERED, []),
        (SORTED, PLAIN, []),
        (FILTERED, "SELECT K, V FROM RENAMED WHERE A = 1", []),
        (FILTERED, None, []),
    ],
)
def test_what_the_remote_statement_of_the_same_query_no_longer_does(old, new, work):
    assert lost(ship(old), ship(new)) == work


@pytest.mark.parametrize(
    ("old", "local", "work"),
    [
        (FILTERED, "FILTER", "filters"),
        (GROUPED, "GRPBY", "groups"),
        (DISTINCT, "SORT", "removes duplicates"),
        (SORTED, "SORT", "sorts"),
        ("DELETE FROM T", "DELETE", "changes the rows"),
    ],
)
def test_after_an_edit_work_is_lost_only_if_a_new_local_operator_does_it(old, local, work):
    assert lost(ship(old), Op(local, ship(PLAIN)), statements=EDITED) == [work]
    assert not lost(ship(old), ship(PLAIN), statements=EDITED)
    assert not lost(Op(local, ship(old)), Op(local, ship(PLAIN)), statements=EDITED)


@pytest.mark.parametrize(("column", "work"), [("A", ["filters"]), ("B", [])])
def test_a_filter_that_the_edited_statement_still_has_is_lost(column, work):
    assert lost(ship(FILTERED), ship(PLAIN), statements=(STATEMENT, f"SELECT K FROM ORA.C WHERE {column} = 1")) == work


@pytest.mark.parametrize(("new_place", "work"), [("MULT", ["filters"]), ("COOR", [])])
def test_a_filter_may_go_with_the_parallel_fetch_that_needed_it(new_place, work):
    assert lost(db2.tq(ship(FILTERED, on="MULT")), db2.tq(ship(PLAIN, on=new_place))) == work


def test_nicknames_that_lost_the_same_are_named_together():
    def plan(*remotes):
        return union(*(ship(remote, f"ORA.N{n}", f"Q{n}") for n, remote in enumerate(remotes, 1)))

    pair = versions(plan(FILTERED, GROUPED, FILTERED, PLAIN, FILTERED), plan(PLAIN, PLAIN, PLAIN, FILTERED))
    assert list(pushdown.find(pair)) == [
        LostPushdown(["ORA.N1", "ORA.N3"], ("filters",)),
        LostPushdown(["ORA.N2"], ("groups",)),
    ]


def test_a_ship_that_names_no_nickname_is_judged_too():
    old, new = (Op("SHIP", RMTQTXT=remote) for remote in (FILTERED, PLAIN))
    assert list(pushdown.find(versions(old, new))) == [LostPushdown(["a nickname"], ("filters",))]


JOINED = "SELECT 1 FROM T A0, U A1 WHERE A0.K = A1.K AND A0.S = 1"


def remote_join(remote=JOINED):
    return Op("SHIP", Object("ORA.C", "NICKNM", "Q1"), Object("ORA.D", "NICKNM", "Q2"), RMTQTXT=remote)


def test_a_lost_join_is_not_also_the_loss_of_its_predicate():
    new = db2.join(ship(PLAIN), ship("SELECT K FROM U", "ORA.D", "Q2"))
    assert list(pushdown.find(versions(remote_join(), new))) == [LostPushdown(["ORA.C", "ORA.D"], ("joins",))]
    assert lost(remote_join(), new, form=graph) == ["joins"]


@pytest.mark.parametrize(
    ("new", "work"),
    [
        (JOINED.replace("A0.S", "A1.S"), ["filters"]),
        (JOINED.replace("A0.S", "S"), []),  # It may still be the column of T.
        (JOINED.replace("A0", "B0").replace("SELECT 1", "SELECT 1, B0.V"), []),
    ],
)
def test_a_filter_belongs_to_its_table_where_the_text_shows_that(new, work):
    assert lost(remote_join(), remote_join(new)) == work


@pytest.mark.parametrize(("remote", "work"), [(FILTERED, "filters"), (GROUPED, "groups")])
def test_each_fetch_of_a_nickname_must_keep_its_work_but_two_may_become_one(remote, work):
    old = union(ship(remote), ship(remote, alias="Q2"))
    assert lost(old, union(ship(remote), ship(PLAIN, alias="Q2"))) == [work]
    assert not lost(old, union(ship(remote), scanned(10, alias="Q2")))
    assert not lost(ship(remote), union(ship(remote), ship(PLAIN, alias="Q2")))
