"""The advice that several plans share."""

import re

import pytest

from tests.support import db2
from tests.support.helpers import sample
from tests.views.page.looking import is_on_top, press, selected


def slow(table, cost=400_000):
    scan = db2.Op("TBSCAN", db2.Object(table, rows=8e7), rows=20, cost=cost, predicates=["(Q1.K = 4711)"])
    return db2.report(scan, f"SELECT V FROM {table} WHERE K = 4711")


def open_plan(page):
    return int(page.get_attribute("#plans [aria-current='true']", "data-plan"))


def test_it_is_the_advice_of_the_text_list(show_files, cli):
    inputs = ("samples/advice", "samples/faulty", "samples/db2-slow-join.exfmt")
    listed = cli("--list", *inputs).out.partition("Advice that recurs:")[2]
    page = show_files(*inputs)
    page.click("#recurring summary")
    shown = " ".join(page.locator("#recurring :is(b, code, p)").all_inner_texts())
    assert listed
    assert shown.split() == re.sub(r"(\d plans):", r"\1", listed).split()


def test_advice_for_one_plan_does_not_recur(show):
    assert show(slow("APP.A") + slow("APP.B")).locator("#recurring").count() == 0


def test_show_next_goes_round_its_plans_in_the_order_of_the_list(show):
    page = show(slow("APP.A", 5e5) + slow("APP.B") + slow("APP.A", 9e5) + slow("APP.A", 7e5))
    page.select_option("#sort", "cost")
    page.click("#recurring summary")
    press(page, "Tab")
    for plan in (2, 3, 0, 2):
        press(page, "Enter")
        assert (open_plan(page), selected(page)) == (plan, "TBSCAN 2")


@pytest.mark.parametrize(
    "device", [{"viewport": {"width": 1280, "height": 600}}, {"viewport": {"width": 390, "height": 740}}]
)
def test_a_command_is_copied_and_the_plans_stay_in_reach(show):
    page = show(sample("db2-slow-join.exfmt") * 30)
    page.evaluate("document.addEventListener('copy', () => (window.copied = `${getSelection()}`))")
    page.click("#recurring summary")
    page.click("#recurring .copy")
    assert (
        page.evaluate("copied")
        == "CREATE INDEX SHOP.ORDERS_PRODUCT_ID_IX ON SHOP.ORDERS (PRODUCT_ID) COLLECT SAMPLED DETAILED STATISTICS;"
    )
    assert is_on_top(page.locator("[data-plan='0']"))
