"""What the runner does for every rule."""

import pytest

import explainer
from explainer.dialects import DB2
from explainer.rules.rule import rule
from tests.support import neoview
from tests.support.db2 import join, report, scan
from tests.support.helpers import failures


def test_a_rule_without_a_remedy_for_one_of_its_dialects_cannot_be_defined():
    with pytest.raises(TypeError, match="needs a remedy for Neoview"):
        rule("half-done", remedy={DB2: "something"})


def test_a_rule_that_lacks_its_evidence_is_counted_where_it_could_have_failed():
    def unmade(plan):
        masked = neoview.table(neoview.root(plan)).replace("1:8(hash2)", "#:#(hash2)")
        return [finding.rule for finding in explainer.check(masked, unverified=True)]

    assert unmade(neoview.exchange(neoview.scan())) == ["process-count-mismatch"]
    assert unmade(neoview.scan()) == []


def test_a_join_can_have_two_bad_inputs():
    text = report(join(scan(), scan("APP.ITEMS", "Q2"), "MSJOIN"))
    assert failures(text) == [("error", "unordered-input", "msjoin")] * 2


def test_a_db2_statements_windows_are_a_check_not_made():
    (finding,) = explainer.check(report(scan(), "SELECT RANK() OVER (ORDER BY K) FROM APP.ORDERS"), unverified=True)
    assert finding.unverified
    assert "windows" in finding.message
