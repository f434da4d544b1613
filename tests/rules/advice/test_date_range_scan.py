"""Scans that data partitions or MDC would shorten, and those that they would not."""

import pytest

import explainer
from tests.support.db2 import group, report, table_scan

SINCE = ("('2026-01-01' <= Q1.SOLD)", 0.2)


def helps(*predicates, size=4e8, kind="TABLE", **more):
    scan = table_scan("S.SALES", "Q1", size, *predicates, needs="SOLD SALE_DT AMOUNT KIND A B C D E F", **more)
    text = report(group(scan, rows=1), "SELECT * FROM S.SALES").replace("TABLE: ", f"{kind}: ")
    return [finding.help for finding in explainer.check(text) if finding.rule == "date-range-scan"]


@pytest.mark.parametrize(
    ("predicates", "column"),
    [
        ([SINCE], "SOLD"),
        ([("((CURRENT DATE - 1 YEAR) <= Q1.SOLD)", 0.2)], "SOLD"),
        ([("(? <= Q1.SALE_DT)", 0.2)], "SALE_DT"),
        ([SINCE, ("(Q1.KIND = 1)", 0.5)], "SOLD"),
        ([("('2025-01-01' <= Q1.SOLD)", 0.6), ("(Q1.SOLD < '2026-01-01')", 0.6), ("(Q1.KIND = 1)", 0.5)], "SOLD"),
    ],
)
def test_a_range_of_dates_calls_for_data_partitions(predicates, column):
    rows = {"rows": 4e7} if predicates[1:] else {}
    [remedy] = helps(*predicates, **rows)
    assert f"by range on {column}," in remedy
    assert "skip up to 80%" in remedy


@pytest.mark.parametrize(
    "predicates",
    [
        [("('2001-01-01' <= Q1.SOLD)", 0.9)],
        [("('2001-01-01' <= Q1.SOLD)", 0.9), ("(Q1.KIND = 1)", 0.2)],
        [("(100 <= Q1.AMOUNT)", 0.2)],
        [("(Q1.SOLD < Q1.SALE_DT)", 0.2)],
        [("Q1.SALE_DT IS NOT NULL", 0.2)],
        [("(YEAR(Q1.SALE_DT) = 2026)", 0.2)],
        [("(Q1.SOLD = '2026-01-01')", 1e-5)],
    ],
)
def test_other_filters_do_not(predicates):
    assert helps(*predicates) == []


def test_nor_does_a_small_table_or_one_that_has_them():
    assert helps(SINCE, size=1e6) == []
    assert helps(SINCE, kind="DP-TABLE") == []
