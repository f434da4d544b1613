"""Advice on how tables are read, joined and moved."""

import pytest

import explainer
from tests.support import neoview
from tests.support.db2 import Object, Op, group, join, report, scan, ship, tq
from tests.support.helpers import sample


def notes(text):
    return [finding for finding in explainer.check(text) if finding.level == "note" and not finding.unverified]


def rules(text):
    return [note.rule for note in notes(text)]


def table_scan(*predicates, table="APP.ORDERS", alias="Q1", kind="TABLE", size=5e6, rows=40, cost=9000, on=None):
    return Op("TBSCAN", Object(table, kind, alias, size, on), rows=rows, cost=cost, predicates=predicates)


def with_factors(top, *factors):
    text = report(top)
    for factor in factors:
        text = text.replace("Filter Factor: \t\t\t0.25", f"Filter Factor: \t\t\t{factor}", 1)
    return text


def late_filter(kept=100):
    made = scan("APP.ORDERS_IX", kind="INDEX", rows=900_000, predicates=[])
    made.inputs[0].rows = 900_000
    return report(join(made, scan("APP.ITEMS", "Q2", rows=20), rows=kept))


def repeated_subquery(runs=20_000):
    inner = table_scan("(Q2.ORDER_NO = Q1.K)", table="APP.ITEMS", alias="Q2", size=50_000, rows=2, cost=90)
    return report(Op("FILTER", scan(rows=runs), group(inner, rows=1), rows=runs / 2, cost=90 * runs))


def repeated_scan(second="APP.ORDERS"):
    sides = [
        table_scan(table=name, alias=alias, size=2e7, rows=2e7)
        for name, alias in (("APP.ORDERS", "Q1"), (second, "Q2"))
    ]
    return report(Op("UNION", *sides, rows=4e7))


def range_partitioned():
    top = table_scan("(YEAR(Q1.DAY) = 2020)", rows=1e6)
    return report(top, "SELECT K FROM APP.ORDERS WHERE YEAR(DAY) = 2020").replace(" TABLE: APP", "DP-TABLE: APP")


def test_an_index_has_equalities_by_selectivity_and_then_one_range():
    top = table_scan("(Q1.A > 1)", "(5 < Q1.B)", "(Q1.C = 1)", "Q1.D IN (1, 2)", "(Q1.E <> 1)", "(Q1.F = Q1.G)")
    (note,) = notes(with_factors(top, 0.5, 0.1, 0.2, 0.01, 0.9, 0.5))
    assert note.commands == (
        "CREATE INDEX APP.ORDERS_D_C_B_IX ON APP.ORDERS (D, C, B) COLLECT SAMPLED DETAILED STATISTICS",
    )


def test_odd_names_are_quoted():
    (note,) = notes(report(table_scan('(Q1."a;b" = 1)', table="APP.ORDER")))
    assert note.commands == ('CREATE INDEX APP.ORDER_AB_IX ON APP."ORDER" ("a;b") COLLECT SAMPLED DETAILED STATISTICS',)


@pytest.mark.parametrize(
    "top",
    [
        table_scan("(Q1.A = 1)", kind="CO-TABLE", rows=2000),
        table_scan("(Q1.A = 1)", rows=600_000),
        table_scan("(Q1.A = 1)", size=4000),
        table_scan("(Q1.A = Q1.B)"),
        table_scan("((Q1.A = 1) OR (Q1.B = 2))", rows=1e6),
    ],
)
def test_no_index_is_advised_where_none_would_help(top):
    assert rules(report(top)) == []


def test_rows_count_over_partitions():
    (note,) = notes(report(tq(table_scan("(Q1.A = 1)", size=50_000, rows=10, on="MULT"), rows=40)))
    assert "reads 200,000 rows of APP.ORDERS to keep 40" in note.message


def test_a_listed_index_is_not_advised_again():
    text = sample("advice/full-index-scan.exfmt").replace("(Q1.CUSTOMER_REF = 'X17')", "(Q1.ID = 17)")
    (note,) = notes(text)
    assert "SHOP.ORDERS_IX has these columns already" in note.help
    assert note.commands == ()


@pytest.mark.parametrize(
    ("name", "figure", "command"),
    [
        ("scan-per-outer-row", "25,000,000 rows of APP.ORDERS in 500 runs", "ON APP.ORDERS (REGION_NO)"),
        ("full-index-scan", "5,000,000 entries", "ON SHOP.ORDERS (CUSTOMER_REF)"),
        ("fetch-discards", "200,000 rows", "ON SHOP.ORDERS (CUSTOMER_REF, REGION_NO)"),
        ("wrapped-column", "to keep 50", "ON SHOP.ORDERS (UPPER(CUSTOMER_REF))"),
        ("unclustered-fetch", "2%", "REORG TABLE SHOP.ORDERS INPLACE ALLOW WRITE ACCESS FULL INDEX SHOP.ORDERS_IX"),
        ("heavy-locks", "SHARE", "WITH CS"),
        ("not-pushed-down", "5,000,000 rows", "ALTER SERVER FARSRV OPTIONS (ADD COLLATING_SEQUENCE 'Y')"),
    ],
)
def test_a_note_has_its_figure_and_command(name, figure, command):
    (note,) = notes(sample(f"advice/{name}.exfmt"))
    assert note.rule == name
    assert figure in note.message
    assert command in note.help


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("unclustered-fetch", "0.020000", "95.000000"),
    ],
)
def test_a_sound_twin_is_quiet(name, old, new):
    assert rules(sample(f"advice/{name}.exfmt").replace(old, new)) == []


def test_row_locks_are_heavy_only_under_a_strict_isolation():
    text = sample("advice/heavy-locks.exfmt").replace("\tSHARE", "\tINTENT SHARE")
    assert (rules(text), rules(text.replace("REPEATABLE READ", "CURSOR STABILITY"))) == (["heavy-locks"], [])


def test_a_leading_wildcard_gets_no_index():
    (note,) = notes(with_factors(table_scan("(Q1.A LIKE '%x')"), 1e-5))
    assert (note.rule, note.commands) == ("wrapped-column", ())


def test_a_more_selective_bare_column_wins_over_a_wrapped_one():
    (note,) = notes(with_factors(table_scan("(UPPER(Q1.A) = 'X')", "(Q1.B = 1)"), 0.04, 2e-4))
    assert "(B)" in note.help


def test_late_filter():
    assert rules(late_filter()) == ["late-filter"]
    assert rules(late_filter(kept=10_000)) == []


def test_a_repeated_subquery_gives_one_note():
    (note,) = notes(repeated_subquery())
    assert note.rule == "repeated-subquery"
    assert "ON APP.ITEMS (ORDER_NO)" in note.help
    assert rules(repeated_subquery(runs=500)) == ["selective-table-scan"]


def test_repeated_scan():
    assert rules(repeated_scan()) == ["repeated-scan"]
    assert rules(repeated_scan("APP.ITEMS")) == []


def test_no_partition_elimination():
    assert rules(range_partitioned()) == ["no-partition-elimination"]
    assert rules(range_partitioned().replace("DP-TABLE: APP", " TABLE: APP")) == []


def test_work_that_a_source_could_do():
    assert rules(report(group(ship(rows=2e5), rows=1))) == ["not-pushed-down"]
    assert rules(report(group(ship(rows=2e5, remote="SELECT K, SUM(V) FROM T GROUP BY K"), rows=1))) == []
    assert rules(report(join(ship(rows=2e5), ship("FAR.B", "Q1", SRCSEVER="OTHER")))) == []


@pytest.mark.parametrize("form", [neoview.table, neoview.listing])
@pytest.mark.parametrize(("rows", "expected"), [(1e8, ["cartesian-join"]), (2e6, [])])
def test_a_neoview_cross_product_that_filters_is_no_cartesian_join(form, rows, expected):
    sides = neoview.scan("T", rows=1e4), neoview.scan("U", rows=1e4)
    assert rules(form(neoview.root(neoview.join(*sides, "ordered_cross_product", None, rows=rows)))) == expected


def test_a_cheap_broadcast_is_ranked_and_kept():
    copied = tq(scan("APP.ITEMS", "Q2", rows=5e5, cost=1, on="MULT"), "MULT", "BROADCAST", rows=2e6, cost=1)
    found = notes(report(tq(join(scan(rows=3e6, on="MULT"), copied, rows=1e5), rows=4e5)))
    (note,) = [note for note in found if note.rule == "large-broadcast"]
    assert "2,000,000 rows" in note.message
    assert 0 < note.cost_share < 0.05
    assert note.commands == ()


def test_statistics_are_no_answer_to_a_broadcast():
    copied = neoview.exchange(neoview.scan("U", rows=2e6), 8, 8, "broadcast 8 times")
    top = neoview.root(neoview.exchange(neoview.join(neoview.scan(), copied)))
    (note,) = [note for note in notes(neoview.listing(top)) if note.rule == "large-broadcast"]
    assert note.commands == ()


@pytest.mark.parametrize(
    ("send", "runs", "is_noted"), [("BROADCAST", 1, False), ("BROADCAST", 5000, True), ("DIRECTED", 5000, False)]
)
def test_only_a_broadcast_counts_and_by_all_its_runs(send, runs, is_noted):
    inner = tq(scan("APP.ITEMS", "Q2", on="MULT"), "MULT", send, rows=1000)
    loop = join(scan(rows=runs, on="MULT"), inner, "NLJOIN", cost=40 * runs)
    assert ("large-broadcast" in rules(report(tq(loop)))) == is_noted


@pytest.mark.parametrize(("size", "expected"), [(20_000, []), (60_000, ["wrapped-column"])])
def test_a_predicate_that_no_index_can_serve_takes_ten_times_the_floor(size, expected):
    assert rules(with_factors(table_scan("(Q1.A LIKE '%x')", size=size, rows=2), 1e-4)) == expected


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_table_under_a_temp_is_not_read_for_each_run_of_a_subquery(is_stored):
    inner = table_scan(table="APP.ITEMS", alias="Q2", size=50_000, rows=50_000, cost=900)
    inner = Op("TBSCAN", Op("TEMP", inner), cost=900) if is_stored else inner
    top = Op("FILTER", scan(rows=20_000), group(inner, rows=1), cost=2e7)
    (note,) = explainer.check(report(top), select=["repeated-subquery"])
    assert ("each time" in note.message) != is_stored
