"""The near neighbours of the plans in tests/faults/verifier."""

import re

import pytest

import explainer
from explainer.findings import Level
from tests.support.helpers import ROOT

FOLDER = ROOT / "tests/faults/verifier"


def edited(name, old="", new=""):
    text = (FOLDER / f"{name}.exfmt").read_text()
    assert old in text
    return text.replace(old, new)


def fails(text):
    return any(finding.level is not Level.NOTE for finding in explainer.check(text))


@pytest.mark.parametrize(
    ("condition", "is_wrong"),
    [
        ("Q1.ID < Q2.ID", True),
        ("Q1.ID IS DISTINCT FROM Q2.ID", True),
        ("Q1.AMOUNT = Q2.DUE + 1", True),
        ("Q1.ID = Q2.ID", False),
        ("(Q1.ID = Q2.ID) OR (Q1.ID IS NULL AND Q2.ID IS NULL)", False),
    ],
)
def test_a_join_of_hashed_inputs_needs_an_equality_of_their_keys(condition, is_wrong):
    assert fails(edited("inequality-join-without-broadcast", "Q1.AMOUNT < Q2.DUE", condition)) is is_wrong


def test_the_null_keys_of_an_outer_join_may_not_be_matched():
    assert fails(edited("outer-joins-in-a-chain", "Q6.$C1 = Q8.ID", "Q6.$C1 IS NOT DISTINCT FROM Q8.ID"))


def test_distinct_on_the_partitioning_key_is_sound():
    assert not fails(edited("distinct-on-each-partition", "1: Q1.ID", "1: Q1.CUST"))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.exfmt")), ids=lambda path: path.stem)
def test_without_partitioning_lines_the_checks_are_not_made(path):
    lines = r"Partition Map ID.*|Partitioning:.*\n.*|Partition Column Names:\s+-+(\s+\+.*)+"
    findings = explainer.check(re.sub(lines, "", path.read_text()), unverified=True)
    assert any("no partitioning lines" in finding.message for finding in findings)
    assert all(finding.level is Level.NOTE for finding in findings)
