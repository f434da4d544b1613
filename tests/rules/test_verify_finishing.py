"""What finishes the work that each partition does on its own rows."""

import pytest

import explainer
from explainer.findings import Level
from explainer.properties import Analysis
from explainer.wording.narration import narrate
from tests.support.db2 import group, join, report, scan, sort, tq


def hashed(alias="Q1"):
    return scan(f"APP.T{alias}", alias, on="MULT", spread=f"+1: {alias}.K", columns=f"+{alias}.K+{alias}.V")


def distinct(key):
    return sort(hashed(), f"{key}(A)", UNIQUE="TRUE")


def mismatches(top):
    findings = explainer.check(report(top), unverified=True)
    return [finding for finding in findings if finding.rule == "partitioning-mismatch"]


def test_a_unique_sort_on_each_partition_leaves_duplicates():
    (finding,) = mismatches(tq(distinct("Q1.V")))
    assert finding.level is Level.WARNING
    assert "nothing above removes the duplicates" in finding.message


@pytest.mark.parametrize(
    "top",
    [
        tq(distinct("Q1.K")),
        tq(distinct("Q1.$RID$")),
        tq(distinct("Q1.V"), merge=["Q1.V(A)"], UNIQUE="TRUE"),
        sort(tq(distinct("Q1.V")), "Q1.V(A)", UNIQUE="TRUE"),
    ],
    ids=["on the partitioning key", "of row ids", "finished by the queue", "finished by a sort"],
)
def test_a_sound_unique_sort_passes(top):
    assert mismatches(top) == []


def test_a_unique_sort_under_a_join_is_a_check_not_made():
    copied = tq(distinct("Q1.V"), on="MULT", send="BROADCAST")
    (finding,) = mismatches(tq(join(hashed("Q2"), copied, equal="(Q1.V = Q2.V)")))
    assert finding.unverified


@pytest.mark.parametrize("is_finished", [True, False])
def test_partial_results_are_said_to_be_combined_only_under_a_final_step(is_finished):
    gathered = tq(group(hashed(), mode="PARTIAL"))
    (plan,) = explainer.parse(report(group(gathered, mode="FINAL") if is_finished else gathered))
    assert ("are combined above" in " ".join(narrate(Analysis(plan)))) is is_finished


@pytest.mark.parametrize(("keys", "is_finished"), [((), False), (("Q1.V",), False), (("Q1.V", "Q1.W"), True)])
def test_only_a_step_with_the_same_groups_finishes_partial_groups(keys, is_finished):
    top = group(tq(group(hashed(), "Q1.V", "Q1.W", mode="HASHED PARTIAL")), *keys, mode="HASHED COMPLETE")
    (plan,) = explainer.parse(report(top))
    assert ("are combined above" in " ".join(narrate(Analysis(plan)))) is is_finished
    assert [finding.unverified for finding in mismatches(top)] == ([] if is_finished else [True])
