"""How far a row limit lets a read go."""

import json

import pytest

import explainer
from explainer.properties import Analysis
from explainer.sql.statement import Statement
from tests.support.db2 import Op, group, join, report, sort, table_scan
from tests.support.helpers import plan_of

LIMITED = "SELECT * FROM S.A FETCH FIRST 10 ROWS ONLY"


def scan(table="S.A", alias="Q1"):
    return table_scan(table, alias, 1e6)


def reads(top, statement=LIMITED):
    return [round(use.rows_read) for use in Analysis(plan_of(report(top, statement))).table_uses]


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (scan(), [10]),
        (table_scan("S.A", "Q1", 1e6, ("(Q1.K = 1)", 0.01)), [1000]),
        (table_scan("S.A", "Q1", 1e6, ("(Q1.K = 1)", 0.01), rows=10), [1000]),
        (sort(scan(), "Q1.K(A)"), [1e6]),
        (group(scan(), rows=1), [1e6]),
        (Op("TBSCAN", Op("TEMP", scan())), [1e6]),
        (join(scan(), scan("S.B", "Q2")), [10, 1e6]),
    ],
)
def test_a_read_stops_unless_something_waits_for_its_last_row(top, expected):
    assert reads(top) == expected


def test_a_hope_for_few_rows_is_no_limit():
    assert reads(scan(), "SELECT * FROM S.A OPTIMIZE FOR 10 ROWS") == [1e6]


def test_the_maximum_of_an_index_is_one_entry():
    assert reads(group(scan(), rows=1, ONEFETCH="TRUE"), "SELECT MAX(K) FROM S.A") == [1]


def test_a_plan_that_stops_early_is_ranked_by_what_it_does(cli):
    text = report(scan(), LIMITED) + report(table_scan("S.B", "Q1", 1e4))
    assert [
        plan["number"] for plan in json.loads(cli("--sort", "cost", "--format", "json", stdin=text).out)["plans"]
    ] == [2, 1]
    assert "stops at the row limit, after about 10 rows" in " ".join(explainer.render(text).split())


@pytest.mark.parametrize(
    ("clause", "count"),
    [
        ("FETCH FIRST ROW ONLY", 1),
        ("OFFSET 40 ROWS FETCH NEXT 20 ROWS ONLY", 60),
        ("LIMIT 5 OFFSET 10", 15),
        ("FETCH FIRST ? ROWS ONLY", None),
        ("", None),
    ],
)
def test_the_rows_that_a_statement_wants(clause, count):
    assert Statement(f"SELECT A FROM T {clause}").rows_wanted == count


def test_a_limit_in_an_inner_select():
    top = group(table_scan("S.A", "Q1", 1e6, ("(Q1.K = 1)", 0.5), rows=1000), rows=1)
    assert reads(top, "SELECT COUNT(*) FROM (SELECT 1 FROM S.A WHERE K = 1 FETCH FIRST 1000 ROWS ONLY)") == [2000]


@pytest.mark.parametrize(("early_out", "expected"), [("LEFT", 50_000), ("NONE", 5e8)])
def test_a_loop_that_stops_at_the_first_match(early_out, expected):
    inner = table_scan("S.A", "Q1", 1e6, ("(Q1.K = Q2.K)", 0.01))
    top = join(table_scan("S.B", "Q2", 500), inner, "NLJOIN", EARLYOUT=early_out)
    assert reads(top, "SELECT * FROM S.B") == [500, expected]


@pytest.mark.parametrize(("predicate", "expected"), [("(Q1.K = Q2.K)", 5e8), ("(Q1.K = 1)", 1e6)])
def test_a_sort_is_filled_again_if_it_depends_on_the_outer_row(predicate, expected):
    inner = sort(table_scan("S.A", "Q1", 1e6, (predicate, 0.01)), "Q1.V(A)")
    assert reads(join(table_scan("S.B", "Q2", 500), inner, "NLJOIN"), "SELECT * FROM S.B") == [500, expected]
