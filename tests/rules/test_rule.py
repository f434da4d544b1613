"""What the runner does for every rule."""

import re

import pytest

import explainer
from explainer.dialects import DB2, NEOVIEW
from explainer.rules import RULES
from explainer.rules.rule import rule
from tests.support import neoview
from tests.support.db2 import join, report, scan
from tests.support.helpers import ROOT, failures


def test_a_rule_without_a_remedy_for_one_of_its_dialects_cannot_be_defined():
    with pytest.raises(TypeError, match="needs a remedy"):
        rule("half-done", remedy={DB2: "something"}, dialects={DB2, NEOVIEW})
    with pytest.raises(TypeError, match="needs a remedy for ANY_OTHER"):
        rule("closed", remedy={DB2: "something", NEOVIEW: "something else"})


def test_every_rule_that_is_written_is_listed():
    text = "".join(path.read_text() for path in (ROOT / "explainer/rules").rglob("*.py"))
    assert sorted(re.findall(r'(?:@rule|= Rule| _IndexRule)\(\s*"([\w-]+)"', text)) == sorted(RULES)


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
