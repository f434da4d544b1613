"""No note for what the statistics or the estimates would not change."""

import json

import pytest

from explainer.advisor.catalog import fitted
from explainer.ir.actions import CollectStatistics
from explainer.properties import Analysis
from tests.support.db2 import Object, Op, join, report, table_scan
from tests.support.helpers import plan_of

NO_TABLE_STATISTICS = 'EXP0020W  Table has no statistics. The table "S"."A" has not had runstats run on it.'
NO_INDEX_STATISTICS = 'EXP0022W  Index has no statistics. The index "S"."A_IX" has not had runstats run on it.'


def rules(cli, text):
    return [item["rule"] for item in json.loads(cli("check", "--format", "json", "-", stdin=text).out)["findings"]]


def index_only(size=1e6, **arguments):
    return Op("IXSCAN", Object("S.A_IX", "INDEX", "Q1", size), rows=10, cost=5000, **arguments)


def plan(top, *diagnostics):
    return report(top, "SELECT K FROM S.A", diagnostics, optimized="SELECT Q1.K FROM S.A AS Q1")


@pytest.mark.parametrize("diagnostic", [NO_TABLE_STATISTICS, NO_INDEX_STATISTICS])
def test_a_volatile_table_that_is_read_by_index_needs_no_statistics(cli, diagnostic):
    assert "missing-statistics" in rules(cli, plan(index_only(), diagnostic))
    assert "missing-statistics" not in rules(cli, plan(index_only(VOLATILE="CARDINALITY"), diagnostic))


def test_no_rule_can_advise_runstats_on_a_table_that_only_its_index_scan_marks_volatile():
    analysis = Analysis(plan_of(plan(index_only(VOLATILE="CARDINALITY"))))
    assert "VOLATILE" in fitted(CollectStatistics(analysis.table_uses[0].table), analysis.catalog).reason


def test_the_index_of_a_tiny_table_needs_no_statistics(cli):
    assert "missing-statistics" not in rules(cli, plan(index_only(20), NO_INDEX_STATISTICS))


@pytest.mark.parametrize(("actual", "spills"), [(9e6, True), (50, False)])
def test_a_hash_table_that_proved_small_does_not_spill(cli, actual, spills):
    build = table_scan("S.B", "Q2", 2e7, ("(Q2.V = ?)", 0.5), actual=actual)
    top = join(table_scan("S.A", "Q1", 3e7, actual=3e7), build, actual=actual, rows=1e7)
    assert ("spill" in rules(cli, report(top))) == spills
