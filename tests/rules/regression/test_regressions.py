"""What the guard stops, and what it lets through."""

import json
import shutil
from pathlib import Path

import pytest

import explainer
from explainer.rules.regression import Limits
from explainer.workload import CheckedPlan
from explainer.workload.comparison import compare
from explainer.workload.policy import Policy
from tests.support import db2, neoview
from tests.support.db2 import Object, Op
from tests.support.helpers import plan_of

PAIRS = Path(__file__).parents[2] / "faults" / "regressions"


def pair(name):
    return [next(PAIRS.glob(f"{name}.{age}.*")) for age in ("old", "new")]


def worse(old, new):
    return [sentence for change in explainer.diff(old, new) for sentence in change.regressions]


def table_scan(cost=90_000, size=5e6, alias="Q1"):
    return Op("TBSCAN", Object("APP.ORDERS", "TABLE", alias, size), rows=40, cost=cost)


def index_read(cost=30, size=5e6):
    index = Op("IXSCAN", Object("APP.IX", "INDEX", "Q1", size), rows=40, cost=cost)
    return Op("FETCH", index, Object("APP.ORDERS", "TABLE", "Q1", size), rows=40, cost=5)


def test_a_graph_shows_a_keyed_read_becoming_a_whole_one():
    (sentence,) = worse(db2.graph(index_read()), db2.graph(table_scan()))
    assert sentence == "A keyed read of APP.ORDERS became a read of the whole table (5,000,000 rows)."


def test_an_index_alone_stands_for_the_table_of_its_number():
    (sentence,) = worse(db2.graph(index_read().inputs[0]), db2.graph(table_scan()))
    assert "keyed read of APP.ORDERS" in sentence


def test_a_whole_read_that_is_far_cheaper_is_an_improvement():
    assert not worse(db2.graph(index_read(cost=900_000)), db2.graph(table_scan()))


@pytest.mark.parametrize(
    ("name", "limits"),
    [("index-lost-its-keys", Limits(1e7, 1e6)), ("other-plan-much-dearer", Limits(max_cost_ratio=25))],
)
def test_the_limits_can_be_raised(name, limits):
    old, new = ([plan_of(path.read_text())] for path in pair(name))
    assert explainer.diff(old, new).plans[0].regressions
    policy = Policy(floors={"plan-regression": limits.floor}, max_cost_ratio=limits.max_cost_ratio)
    assert not compare([CheckedPlan(old[0], policy)], [CheckedPlan(new[0], policy)])[0].regressions


def test_the_ratio_is_a_setting(cli, tmp_path):
    (settings := tmp_path / "explainer.toml").write_text("max-cost-ratio = 25")
    result = cli("diff", "--format", "json", "--config", settings, *pair("other-plan-much-dearer"))
    assert json.loads(result.out)["plans"][0]["regressions"] == []
    settings.write_text("max-cost-ratio = 'high'")
    assert "must be a number" in cli("diff", "--config", settings, *pair("other-plan-much-dearer")).err


def test_trivial_costs_have_no_ratio():
    assert not worse(db2.graph(index_read(size=90)), db2.graph(table_scan(cost=400, size=90)))


def test_a_serial_plan_that_found_its_keys_is_an_improvement():
    assert not worse(db2.graph(db2.tq(table_scan())), db2.graph(index_read()))
    assert worse(db2.graph(db2.tq(table_scan())), db2.graph(table_scan(cost=10)))


def test_a_collocated_change_in_a_graph_is_not_known_to_be_serial():
    target = Object("APP.COPY", alias="Q2")
    old, new = (db2.graph(Op("INSERT", below, target)) for below in (db2.tq(db2.scan(), "MULT"), db2.scan()))
    assert not worse(old, new)


@pytest.mark.parametrize(("rows", "stops"), [(1, False), (500, True)])
def test_a_cross_product_needs_two_sides_of_many_rows(rows, stops):
    sides = (db2.scan(), db2.scan("APP.B", "Q2", rows=rows))
    assert bool(worse(db2.report(db2.join(*sides)), db2.report(Op("NLJOIN", *sides, rows=1000 * rows)))) == stops


def shipped(*remotes):
    ships = (db2.ship(alias=f"Q{n}", remote=text) for n, text in enumerate(remotes, 1))
    return db2.report(Op("UNION", *ships))


def test_one_of_two_fetches_of_a_nickname_loses_its_filter():
    filtered = "SELECT K FROM T WHERE A = 1"
    assert worse(shipped(filtered, filtered), shipped(filtered, "SELECT K FROM T"))


def test_one_table_of_a_remote_join_loses_its_filter():
    both = "SELECT 1 FROM T A0, U A1 WHERE A0.K = A1.K AND A0.S = 1"
    assert worse(shipped(f"{both} AND A1.S = 2"), shipped(both))


@pytest.mark.parametrize("literal", ["DATE '2026-01-01'", "N'a'", "DATE('2026-01-01')", "CAST('1' AS DECIMAL(5, 2))"])
def test_lists_of_typed_literals_fold(literal):
    one, three = (shipped(f"SELECT K FROM T WHERE A IN ({', '.join([literal] * n)})") for n in (1, 3))
    assert not explainer.diff(one, three)


def log(*plans):
    parallel, serial = neoview.root(neoview.exchange(neoview.scan())), neoview.root(neoview.scan())
    return "".join(neoview.table(parallel if many else serial, statement) for statement, many in plans)


def test_an_edit_is_compared_among_many_plans():
    other = ("select count(*) from u", True)
    assert worse(log(other, ("select a from t where b = 1", True)), log(("select a, c from t where b = 1", 0), other))


def test_another_statement_on_the_same_table_is_not():
    other = ("select count(*) from u", True)
    assert not worse(log(other, ("select a from t where b = 1", True)), log(("select max(x) from t", 0), other))


def test_an_appended_plan_of_the_same_shape_is_only_added():
    (change,) = explainer.diff(log(("select a from t", 1)), log(("select a from t", 1), ("select a from t", 1)))
    assert change.old is None


def test_folders_list_the_worst_first_and_follow_a_moved_plan(cli, tmp_path):
    names = ["other-plan-same-cost", "table-grew", "serial-plan-appended", "index-to-table-scan"]
    for age, folder in enumerate(("before", "after")):
        (tmp_path / folder).mkdir()
        for name in names:
            shutil.copy(source := pair(name)[age], tmp_path / folder / f"{name}{source.suffix}")
        shutil.copy(pair("join-lost-its-predicate")[age], tmp_path / folder / f"{folder}.exfmt")
    result = cli("diff", tmp_path / "before", tmp_path / "after")
    titles = [line.rpartition("/")[2].partition(".")[0] for line in result.out.splitlines() if " -> /" in line]
    assert titles == ["index-to-table-scan", "after", "serial-plan-appended", "table-grew", "other-plan-same-cost"]
    assert result.status == 1


def test_a_join_order_lists_tables():
    def joined(first):
        sides = [index_read(), db2.scan("APP.B", "Q2")]
        return db2.graph(db2.join(sides[first], sides[1 - first]))

    (change,) = explainer.diff(joined(0), joined(1))
    assert change.sentences[0] == "The join order changed from (APP.ORDERS, APP.B) to (APP.B, APP.ORDERS)."


def neoview_scan(start, end, rows):
    keys = {"begin_key": f"(K = {start})", "end_key": f"(K = {end})", "rows_accessed": f"{rows:,}"}
    return neoview.scan(scan_type="subset scan of table T", **keys)


def test_a_neoview_scan_that_lost_its_keys():
    keyed, whole = neoview_scan(1, 5, 100), neoview_scan("<min>", "<max>", 5_000_000)
    (sentence,) = worse(*(neoview.listing(neoview.root(scan)) for scan in (keyed, whole)))
    assert sentence == "A keyed read of CAT.SCH.T became a read of the whole table (5,000,000 rows in place of 1,000)."


def test_a_graph_shows_a_cross_product_by_its_rows():
    sides = [Op("TBSCAN", Object(f"APP.T{n}", "TABLE", f"Q{n}", 2000), rows=2000) for n in (1, 2)]
    (sentence,) = worse(db2.graph(db2.join(*sides)), db2.graph(Op("NLJOIN", *sides, rows=4e6)))
    assert sentence == "A cross product appeared, of 2,000 by 2,000 rows."


def test_a_lost_having_is_a_lost_filter_and_distinct_is_a_grouping():
    grouped = "SELECT K FROM T GROUP BY K"
    assert worse(shipped(f"{grouped} HAVING COUNT(*) > 5"), shipped(grouped))
    assert not worse(shipped(grouped), shipped("SELECT DISTINCT K FROM T"))


def test_a_trimmed_log_is_held_against_its_newest_plan():
    serial, parallel = (("select a from t", many) for many in (False, True))
    assert worse(log(serial, parallel), log(serial))
    assert not worse(log(parallel, serial), log(serial))


def test_a_file_that_now_holds_an_unrelated_statement_is_no_regression():
    other = neoview.table(neoview.root(neoview.scan("Y")), "delete from y where z = 1")
    assert not worse(log(("select a from t", True)), other)


@pytest.mark.parametrize(("edited", "stops"), [("SELECT K, V FROM T WHERE A = 1", True), ("SELECT K FROM T", False)])
def test_the_cost_is_guarded_across_an_edit_of_the_select_list(edited, stops):
    old = db2.report(index_read(size=90), "SELECT K FROM T WHERE A = 1")
    assert bool(worse(old, db2.report(table_scan(size=90), edited))) == stops


def test_diff_names_a_fault_that_only_the_new_plan_has(cli, tmp_path):
    for name, merge in (("old", "A"), ("new", None)):
        plan = neoview.root(neoview.exchange(neoview.sort(neoview.scan()), merge=merge), order_by="A")
        (tmp_path / name).write_text(neoview.listing(plan))
    assert "Only the new plan has error[missing-merge]" in cli("diff", tmp_path / "old", tmp_path / "new").out
    assert "Only the new plan" not in cli("diff", tmp_path / "new", tmp_path / "old").out
