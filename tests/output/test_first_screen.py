"""The tree as a reader meets it, and the list of many plans."""

import re

import pytest

import explainer
from explainer.cli import console
from explainer.wording.text import abridged
from tests.support import db2, neoview
from tests.support.helpers import ROOT, sample


def chain(depth):
    top = db2.scan()
    for _ in range(depth):
        top = db2.Op("FILTER", top)
    return db2.details(top)


@pytest.mark.parametrize("depth", [5, 15, 34])
def test_a_child_stands_to_the_right_of_its_parent(depth):
    lines = explainer.render(chain(depth)).splitlines()
    columns = [line.index("FILTER") for line in lines if re.match(r" *\d+ .*FILTER", line)]
    assert len(columns) == depth
    assert columns == sorted(set(columns))
    assert max(map(len, lines)) <= 100


def test_past_that_it_folds_visibly():
    assert "[40]`- FILTER" in explainer.render(chain(45))


@pytest.mark.parametrize("width", [60, 80, 140])
def test_the_screen_fits_the_terminal(cli, monkeypatch, width):
    monkeypatch.setattr(console, "_width", lambda: width)
    for arguments in (
        ["samples/db2-join.exfmt"],
        ["samples/neoview-join.listing.explain"],
        ["--list", "samples/faulty"],
    ):
        assert width - 30 < max(map(len, cli(*arguments).out.splitlines())) <= width


def test_predicates_have_table_names_and_what_they_keep():
    screen = explainer.render(sample("db2-join.exfmt"))
    assert "on ORDERS.CUSTOMER = CUSTOMER.ID" in screen
    assert "STATUS = 'OPEN' (filter factor 25%)" in screen
    assert not re.search(r"Q\d\.", screen)


def test_a_database_without_partitions_has_no_coordinator():
    assert "coordinator" not in explainer.render(db2.report(db2.join(db2.scan(), db2.scan("APP.B", "Q2"))))


def test_a_long_statement_keeps_its_where_clause():
    statement = f"SELECT {', '.join(f'COLUMN{n}' for n in range(200))} FROM T WHERE A = 1 AND B = 2"
    short = abridged(statement, 300)
    assert len(short) <= 300
    assert short.endswith("... FROM T WHERE A = 1 AND B = 2")


def test_like_legs_of_a_union_fold_until_details_are_asked_for():
    flat = db2.report(db2.Op("UNION", *(db2.scan(f"APP.T{n}", f"Q{n}") for n in range(1, 21))), drawn=False)
    nested = neoview.scan("T0")
    for n in range(1, 20):
        nested = neoview.Op("merge_union", nested, neoview.scan(f"T{n}"))
    for text in (flat, neoview.table(neoview.root(nested))):
        assert "19 more legs like this" in explainer.render(text)
        assert len(set(re.findall(r"\bT\d+", explainer.render(text, details=True)))) == 20


def test_a_forced_plan_says_so():
    text = ">>control query shape hybrid_hash_join(cut, cut);\n" + sample("neoview-join.table.explain")
    assert "forced by a shape" in explainer.render(text)


@pytest.mark.parametrize(("measure", "first"), [("cost", "2"), ("findings", "3"), ("estimate", "1")])
def test_the_list_ranks_plans(cli, measure, first):
    plans = [
        db2.report(db2.scan(rows=10, actual=900)),
        db2.report(db2.scan(cost=1e6)),
        (ROOT / "samples/faulty/ship-without-tq.exfmt").read_text(),
    ]
    lines = cli("--list", "--sort", measure, stdin="\n".join(plans)).out.splitlines()
    assert lines[2].split()[0] == first
    assert "90x low" in "".join(lines)


def test_the_list_ends_with_the_advice_that_recurs(cli):
    text = (ROOT / "tests/faults/advice/stale-statistics.exfmt").read_text()
    assert re.search(r"Advice for several plans:\n +3 plans: RUNSTATS ON TABLE", cli("--list", stdin=text * 3).out)
