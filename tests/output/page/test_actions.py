"""The workload's actions, on the page of several plans."""

import json

import pytest

from tests.output.page.looking import is_on_top, press, selected
from tests.support import db2
from tests.support.helpers import sample


def slow(table, cost=400_000):
    scan = db2.Op("TBSCAN", db2.Object(table, rows=8e7), rows=20, cost=cost, predicates=["(Q1.K = 4711)"])
    return db2.report(scan, f"SELECT V FROM {table} WHERE K = 4711")


def open_plan(page):
    return int(page.get_attribute("#plans [aria-current='true']", "data-plan"))


def test_they_are_the_actions_of_tune_and_name_their_plans(show_files, cli):
    actions = json.loads(cli("tune", "--format", "json", "samples/advice").out)["actions"]
    page = show_files("samples/advice")
    page.click("#actions summary")
    assert sorted(page.locator("#actions .command code").all_inner_texts()) == sorted(
        f"{action['command']};" for action in actions
    )
    page.click("#actions a:text-is('needs-reorg') >> nth=0")
    assert "needs-reorg.exfmt" in page.inner_text("#source")


def test_show_next_goes_round_its_plans_in_the_order_of_the_list(show):
    page = show(slow("APP.A", 5e5) + slow("APP.B") + slow("APP.A", 9e5) + slow("APP.A", 7e5))
    page.select_option("#sort", "cost")
    page.click("#actions summary")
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
    page.click("#actions summary")
    page.click("#actions .copy")
    assert (
        page.evaluate("copied")
        == "CREATE INDEX SHOP.ORDERS_PRODUCT_ID_IX ON SHOP.ORDERS (PRODUCT_ID) COLLECT SAMPLED DETAILED STATISTICS;"
    )
    assert is_on_top(page.locator("[data-plan='0']"))


def test_they_say_which_plans_weigh_nothing(show_files):
    page = show_files("samples/workload", "samples/db2-slow-join.exfmt")
    assert "1 plan without metrics weighs nothing" in page.text_content("#actions")


def test_a_new_distribution_key_leads_to_its_plans_and_to_no_unrelated_finding(show_files):
    page = show_files("samples/warehouse")
    page.click("#actions summary")
    card = page.locator(".action:has-text('ADMIN_MOVE_TABLE')")
    card.locator("[data-places]").click()
    first = open_plan(page)
    card.locator("[data-places]").click()
    assert open_plan(page) != first
    card.locator("a:text-is('cust2')").click()
    assert "cust2.exfmt" in page.inner_text("#source")
    assert "finding=" not in page.url
