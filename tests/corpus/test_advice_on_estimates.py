"""What real plans are told about their estimates, statistics and runs."""

import pytest

import explainer
from explainer.ir import ForcedBy
from tests.support.helpers import plan_of


def notes(path):
    return {item.rule: item for item in explainer.check(plan_of(path.read_text()))}


@pytest.mark.parametrize("query", [1, 2, 4, 5, 7])
def test_the_labs(corpus, query):
    rules = list(notes(corpus / f"db2/labs-blu-actuals-q{query}.exfmt"))
    assert {"stale-statistics", "serial-column-engine"} <= set(rules)
    assert "estimate-off" not in rules
    assert rules[0] == "unfinished-run" if query == 4 else "unfinished-run" not in rules


@pytest.mark.parametrize("name", ["nested-loops", "merge-join", "index-anding"])
def test_plans_under_a_guideline(corpus, name):
    path = corpus / f"db2-guidelines/wency-{name}.txt"
    assert plan_of(path.read_text()).forced_by is ForcedBy.GUIDELINE
    (command,) = notes(path)["collapsed-estimate"].commands
    assert ".T1 WITH DISTRIBUTION" in command


def test_the_costly_scan_leads_and_a_table_of_one_row_gets_no_runstats(corpus):
    found = notes(corpus / "db2/needle-recursive-subquery-graph.txt")
    assert list(found) == ["late-filter"]
    assert "IXSCAN 16" in found["late-filter"].message
