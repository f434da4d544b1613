"""House rules, from [[require]] in the settings."""

import json
import shutil

import pytest

import explainer
from explainer.workload import Workload
from explainer.workload.settings import Settings
from tests.support import db2
from tests.support.helpers import ROOT, plan_of, sample

SLOW, KEYED = sample("db2-slow-join.exfmt"), sample("advice/fetch-discards.exfmt")
GRAPH = db2.graph(db2.by_index("SHOP.ORDERS", "Q1", 1e6, ("(Q1.K = 1)", 1e-5)))


def verdict(text, **keys):
    settings = Settings({"require": [{"name": "ours", **{key.replace("_", "-"): keys[key] for key in keys}}]})
    found = [item for item in Workload(settings).take(plan_of(text)).all_findings if item.rule == "ours"]
    return "passes" if not found else "not made" if found[0].unverified else "fails"


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        (SLOW, {"no": "table-scan"}, "fails"),
        (SLOW, {"no": "table-scan", "table": "shop.ord*"}, "fails"),
        (SLOW, {"no": "table-scan", "table": "OTHER.ORDERS"}, "passes"),
        (KEYED, {"no": ["table-scan", "whole-index-scan", "sort", "spill", "broadcast"]}, "passes"),
        (sample("advice/full-index-scan.exfmt"), {"no": "whole-index-scan", "table": "ORDERS"}, "fails"),
        (GRAPH, {"no": "whole-index-scan"}, "not made"),
        (SLOW, {"no": "sort"}, "fails"),
        (SLOW, {"no": "repartition", "table": "ORDERS"}, "fails"),
        (SLOW, {"no": "repartition", "table": "CUSTOMER"}, "passes"),
        (SLOW, {"no": ["broadcast", "cross-product"]}, "passes"),
        (sample("advice/large-broadcast.explain"), {"no": "broadcast"}, "fails"),
        (sample("advice/spill.exfmt"), {"no": "spill"}, "fails"),
        (sample("advice/cartesian-join.exfmt"), {"no": "cross-product"}, "fails"),
        (sample("neoview-join.table.explain"), {"no": "table-scan"}, "not made"),
        (KEYED, {"table": "ORDERS", "index": "ORDERS_IX"}, "passes"),
        (KEYED, {"table": "ORDERS", "index": "ORDERS_PK"}, "fails"),
        (SLOW, {"index": "*_PK"}, "fails"),
        (KEYED, {"max_rows_read": 200_000}, "passes"),
        (KEYED, {"max_rows_read": 199_000}, "fails"),
        (SLOW, {"max_rows_read": 500_000, "table": "CUSTOMER"}, "passes"),
        (GRAPH, {"max_rows_read": 100}, "not made"),
        (GRAPH, {"max_rows_read": 5}, "fails"),
        (SLOW, {"max_cost": 500}, "fails"),
        (SLOW, {"max_cost": 500_000, "parallel": True}, "passes"),
        (sample("neoview-join.table.explain"), {"max_cost": 1}, "not made"),
        (KEYED, {"parallel": True}, "fails"),
    ],
    ids=lambda value: "" if isinstance(value, str) and "\n" in value else str(value),
)
def test_each_requirement(text, keys, expected):
    assert verdict(text, **keys) == expected


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"no": ["tablescan"]}, "tablescan"),
        ({"max_rows": 5}, "max-rows"),
        ({"max_cost": "5"}, "max-cost"),
        ({"no": "sort", "level": "fatal"}, "fatal"),
        ({"table": "T"}, "requires nothing"),
        ({"no": "sort", "name": "spill"}, "name of another rule"),
    ],
)
def test_a_mistake_is_refused_by_name(keys, named):
    with pytest.raises(ValueError, match=named):
        verdict(SLOW, **keys)


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    for folder in ("oltp", "batch"):
        (tmp_path / folder).mkdir()
        shutil.copy(ROOT / "samples/db2-slow-join.exfmt", tmp_path / folder / "q.exfmt")
    rule = '[[require]]\nname = "by-key"\nfiles = ["oltp/*"]\ntable = "SHOP.ORDERS"\n'
    rule += 'index = "ORDERS_PK"\nwhy = "Checkout"\n'
    (tmp_path / "explainer.toml").write_text(rule)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_it_goes_by_file_and_is_chosen_like_any_rule(cli, project):
    result = cli("check", "--select", "by-key", "--format", "concise", ".")
    assert (result.status, result.out.count("error[by-key]"), result.out.startswith("oltp/q.exfmt")) == (1, 1, True)
    assert cli("check", "--ignore", "by-key", ".").status == 0


def test_a_pattern_that_matches_nothing_is_told(cli, project):
    assert "by-key checked nothing: no plan matches its 'files'" in cli("check", "batch").err
    assert "checked nothing" not in cli("check", ".").err + cli("check", "batch/q.exfmt").err


def test_in_sarif(cli, project):
    (run,) = json.loads(cli("check", "--format", "sarif", "oltp").out)["runs"]
    assert run["tool"]["driver"]["rules"][run["results"][0]["ruleIndex"]]["id"] == "by-key"


def test_stand_ins_change_no_verdict_and_let_no_pattern_out(cli, project):
    result = cli("check", "--anonymize", "--format", "sarif", "oltp")
    assert (result.status, "ORDERS" in result.out, "Checkout" in result.out) == (1, False, False)


def test_in_a_test(project):
    explainer.assert_plan_ok(SLOW, settings="explainer.toml", file="batch/q")
    with pytest.raises(AssertionError, match="Checkout"):
        explainer.assert_plan_ok(SLOW, settings="explainer.toml", file="oltp/q")
    with pytest.raises(AssertionError, match="the limit is 5"):
        explainer.assert_plan_ok(SLOW, settings={"require": [{"name": "cheap", "max-cost": 5}]})


def test_an_empty_pattern_is_refused():
    with pytest.raises(ValueError, match="'files' must be a string or a list"):
        verdict(SLOW, files=[" "], no="sort")
