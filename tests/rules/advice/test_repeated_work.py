"""Advice on work that is done again and again, and on the estimates and memory behind it."""

import re

import pytest

import explainer
from explainer.properties import Analysis
from explainer.properties.accesses import rows_read
from tests.support.db2 import Object, Op, group, join, report
from tests.support.helpers import plan_of, sample


def notes(rule, text):
    return [finding for finding in explainer.check(text) if finding.rule == rule]


def scan(table, alias, size, rows=None, **more):
    return Op("TBSCAN", Object(table, "TABLE", alias, size), rows=rows or size, cost=size / 50, **more)


def loop(name="NLJOIN", outer=9000, inner=1):
    sides = scan("S.B", "Q2", 1e6, 10, actual=outer), scan("S.A", "Q1", 5e6, 1, actual=inner)
    return report(join(*sides, name, rows=10, cost=9e5))


def rescanned(size):
    inner = Op("TBSCAN", Op("TEMP", scan("S.A", "Q1", size)), rows=1, cost=2e3, predicates=["(Q1.K = Q2.K)"])
    return report(join(scan("S.B", "Q2", 5000), inner, "NLJOIN", rows=5000, cost=1e7))


def test_the_inner_sides_work_counts_towards_the_floor():
    (note,) = notes("estimate-off", loop())
    assert note.message == "TBSCAN 3 was estimated at 10 rows, but returned 9,000"
    assert notes("estimate-off", loop("HSJOIN")) == []


def test_actual_rows_are_not_multiplied_by_estimated_runs():
    (note,) = notes("estimate-off", loop(outer=10, inner=9000))
    assert note.message.endswith("at 1 row, but returned 9,000 per run")


def test_an_interim_result_that_is_scanned_for_each_outer_row():
    (note,) = notes("scan-per-outer-row", rescanned(1e6))
    assert "5,000,000,000 rows of TEMP 5 in 5,000 runs" in note.message
    assert notes("scan-per-outer-row", rescanned(100)) == []
    plan = plan_of(rescanned(1e6))
    assert rows_read(Analysis(plan), plan.operators[4]) == 1e6


def test_a_plain_self_join_needs_both_scans():
    def count(top):
        return len(notes("repeated-scan", report(top)))

    def big(alias):
        return scan("S.A", alias, 2e7)

    assert count(join(big("Q1"), big("Q2"))) == 0
    assert count(group(join(big("Q1"), big("Q2")), rows=1)) == 0
    assert count(join(big("Q1"), group(big("Q2"), rows=1))) == 1


@pytest.mark.parametrize(
    ("predicates", "rule"),
    [(["(Q1.D < ?)"], "guessed-selectivity"), (["(Q1.D < ?)", "(Q1.X = 1)"], "selective-table-scan")],
)
def test_a_guess_on_a_selective_scan_gives_one_note(predicates, rule):
    text = report(scan("S.A", "Q1", 5e6, 5000, predicates=predicates))
    if len(predicates) == 1:
        text = text.replace("\t0.25", "\t0.001")
    assert [finding.rule for finding in explainer.check(text) if finding.level == "note"] == [rule]


@pytest.mark.parametrize(("rows", "commands"), [(2**21, ["UPDATE DB CFG USING SORTHEAP 16384"]), (1e9, [])])
def test_a_spill_names_a_sort_heap_within_reason(rows, commands):
    (note,) = notes("spill", report(join(scan("S.A", "Q1", 2e9), scan("S.B", "Q2", rows))))
    assert (re.findall(r"UPDATE DB CFG[\w ]*", note.help), note.commands) == (commands, ())


def test_stale_statistics_of_a_nickname():
    text = sample("advice/stale-statistics.exfmt").replace("Type: \tTable", "Type: \tNickname")
    (note,) = notes("stale-statistics", text)
    assert note.commands[0].startswith("CALL SYSPROC.NNSTAT(NULL, '")
