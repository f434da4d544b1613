"""When a measurement tells the rows that a use of a table kept."""

from dataclasses import replace

import pytest

from explainer.ir import Figure, Metrics, Shows
from explainer.properties import Analysis
from explainer.rules.support.reads import large_reads, read_figures
from explainer.wording.costs import cost_sentence
from tests.support.db2 import Op, by_index, group, join, report, sort, table_scan
from tests.support.helpers import plan_of

QUERY = "SELECT * FROM S.A"


def half(table="S.A", alias="Q1"):
    return table_scan(table, alias, 1e6, (f"({alias}.V = ?)", 0.5))


def with_metrics(top, returned, read=1e6, statement=QUERY):
    metrics = Metrics((1,), executions=10, rows_read=10 * read, rows_returned=10 * returned)
    return Analysis(replace(plan_of(report(top, statement)), metrics=metrics))


def with_actuals(top, actuals, statement=QUERY):
    plan = plan_of(report(top, statement))
    counted = {id: replace(plan.operators[id], actual_rows=Figure(rows)) for id, rows in actuals.items()}
    return Analysis(replace(plan, operators={**plan.operators, **counted}, shows=plan.shows | Shows.ACTUAL_ROWS))


def measured(analysis):
    return [use.measured_rows for use in analysis.table_uses]


@pytest.mark.parametrize(
    ("top", "returned", "read", "expected"),
    [
        (half(), 5, 1e6, [5]),
        (half(), 4e5, 1e6, [None]),
        (half(), 5, 10, [None]),  # The client stopped fetching.
        (table_scan("S.A", "Q1", 1e6, ("(Q1.V = ?)", 1e-5)), 9000, 1e6, [9000]),
        (sort(half(), "Q1.K(A)"), 5, 1e6, [5]),
        (group(half(), rows=1), 1, 1e6, [None]),
        (Op("DELETE", half(), rows=5e5), 0, 1e6, [None]),
        (join(half(), table_scan("S.B", "Q2", 1000), rows=5e5), 5, 1e6, [5, None]),
        (join(half(), table_scan("S.B", "Q2", 1000), rows=1e6), 10, 1e6, [5, None]),
        (join(half(), table_scan("S.B", "Q2", 1000), rows=1000), 5, 1e6, [None, None]),
        (join(half(), half("S.B", "Q2"), rows=5e5), 5, 2e6, [None, None]),
    ],
)
def test_rows_returned_tell_the_rows_kept(top, returned, read, expected):
    assert measured(with_metrics(top, returned, read)) == expected


def test_a_row_limit_hides_the_rows_kept():
    limited = f"{QUERY} FETCH FIRST 5 ROWS ONLY"
    assert measured(with_metrics(sort(half(), "Q1.K(A)"), 5, statement=limited)) == [None]
    assert measured(with_actuals(half(), {2: 1}, limited)) == [None]


def test_a_use_says_where_its_measurement_is_from():
    uses = [analysis.table_uses[0] for analysis in (with_actuals(half(), {2: 7}), with_metrics(half(), 7))]
    assert [(use.measured_rows, use.measured_by) for use in uses] == [(7, "in the actual run"), (7, "by the metrics")]


def probes():
    outer = table_scan("S.A", "Q1", 1e6, ("(Q1.V = ?)", 1e-5))
    return join(outer, by_index("S.B", "Q2", 1e6, ("(Q1.K = Q2.K)", 1e-6)), "NLJOIN")


def test_an_inner_side_counts_for_each_actual_outer_row():
    assert measured(with_actuals(probes(), {3: 5000, 4: 2})) == [5000, 10_000]


def test_an_inner_side_that_never_ran_is_not_measured():
    assert measured(with_actuals(probes(), {3: 0, 4: 0})) == [0, None]


def test_a_headline_has_the_actual_probes_and_rows():
    headline = cost_sentence(with_actuals(join(*probes_of_a_small_table(), "NLJOIN"), {3: 5000, 4: 2, 5: 2}))
    assert "5,000 probes of S.B" in headline
    assert "read 10K rows in the actual run (estimated: 100)" in headline


def probes_of_a_small_table():
    return table_scan("S.A", "Q1", 100), by_index("S.B", "Q2", 1e6, ("(Q1.K = Q2.K)", 1e-6))


def test_the_rows_kept_are_named_only_where_some_are_discarded():
    analyses = [Analysis(plan_of(report(top))) for top in (table_scan("S.A", "Q1", 1e6), half())]
    assert [read_figures(analysis, analysis.accesses[2]) for analysis in analyses] == [
        "1,000,000 rows of S.A",
        "1,000,000 rows of S.A to keep 500,000",
    ]


def test_a_read_that_the_metrics_show_to_be_small_is_not_large():
    top = by_index("S.A", "Q1", 1e6, ("(Q1.K = ?)", 0.5))
    assert [len(list(large_reads(with_metrics(top, rows, rows), 1000))) for rows in (5, 5e5)] == [0, 2]


@pytest.mark.parametrize(("method", "is_measured"), [("HSJOIN", True), ("MSJOIN", False)])
def test_a_merge_join_may_have_stopped_reading_an_input(method, is_measured):
    analysis = with_actuals(join(half(), half("S.B", "Q2"), method), {3: 5})
    assert (analysis.table_uses[0].measured_rows == 5) is is_measured
