"""The workload's actions, on the page of several plans."""

import json
import shutil

import pytest

from tests.output.page.looking import is_on_top, press, selected
from tests.support import db2
from tests.support.helpers import ROOT, sample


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
    assert "1 plan without metrics is given no weight" in page.text_content("#actions")


def test_a_new_distribution_key_leads_to_its_plans_and_to_no_unrelated_finding(show_files):
    page = show_files("samples/warehouse")
    page.click("#actions summary")
    card = page.locator(".action:has-text('ADMIN_MOVE_TABLE')")
    card.locator("[data-served]").click()
    first = open_plan(page)
    card.locator("[data-served]").click()
    assert open_plan(page) != first
    card.locator("a:text-is('cust2')").click()
    assert "cust2.exfmt" in page.inner_text("#source")
    assert "finding=" not in page.url


def test_a_plan_that_no_command_helps_is_linked(show_files):
    page = show_files("samples/workload")
    page.click("#actions summary")
    page.click("#actions > p > a:text-is('q610327425')")
    assert "q610327425.exfmt" in page.inner_text("#source")


def test_plans_are_linked_when_there_is_no_action_and_only_by_their_names(show_files, tmp_path):
    """The files are named like words of the sentences about them."""
    for name, table in (("the", "APP.A"), ("of", "APP.B")):
        (tmp_path / f"{name}.exfmt").write_text(db2.report(db2.scan(table, cost=4e5), f"SELECT * FROM {table}"))
    page = show_files(tmp_path / "the.exfmt", tmp_path / "of.exfmt")
    page.click("#actions summary:has-text('no commands')")
    assert sorted(page.locator("#actions a").all_inner_texts()) == ["of", "the"]
    for name in ("of", "the"):
        page.click(f"#actions a:text-is('{name}')")
        assert f"{name}.exfmt" in page.inner_text("#source")


def test_drops_come_last_are_counted_and_can_be_searched_for(show_files, tmp_path):
    folder = shutil.copytree(ROOT / "samples/workload", tmp_path / "workload")
    with (folder / "catalog.ddl").open("a") as catalog:
        catalog.write("CREATE INDEX SHOP.NARROW_IX ON SHOP.CUSTOMER (NAME);\n")
        catalog.write("CREATE INDEX SHOP.WIDE_IX ON SHOP.CUSTOMER (NAME, CUST_ID);\n")
    page = show_files(folder)
    cards = page.locator(".action")
    assert page.inner_text("#actions summary") == f"What to do ({cards.count()} actions)"
    page.fill("#search", "drop index")
    assert page.inner_text("#matches") == "only in 1 action"
    press(page, "Enter")
    command = cards.last.locator(".command code")
    assert (command.inner_text(), is_on_top(command)) == ("DROP INDEX SHOP.NARROW_IX;", True)
    assert "CREATE INDEX SHOP.NARROW_IX" in cards.last.inner_text()


@pytest.mark.parametrize("text", ["orders_product_id_ix", "80,000,000 rows", "would then read"])
def test_search_finds_the_command_message_and_advice_of_a_finding(show_files, text):
    page = show_files("samples/db2-join.exfmt", "samples/db2-slow-join.exfmt", "samples/db2-serial-fetch.exfmt")
    page.fill("#search", text)
    assert page.inner_text("#matches").startswith("only in 1 other plan")
    press(page, "Enter")
    assert (open_plan(page), selected(page)) == (1, "TBSCAN 8")
    assert is_on_top(page.locator("#overviews .finding.match:visible h3"))
    press(page, "Escape")
    assert page.locator(".match:visible").count() == 0


def test_a_folder_with_one_plan_lists_its_drops_too(show_files, tmp_path):
    shutil.copy(ROOT / "samples/workload/q3899498184.exfmt", tmp_path)
    indexes = "CREATE INDEX SHOP.A ON SHOP.CUSTOMER (NAME);\nCREATE INDEX SHOP.B ON SHOP.CUSTOMER (NAME, CUST_ID);\n"
    (tmp_path / "catalog.ddl").write_text(sample("workload/catalog.ddl") + indexes)
    page = show_files(tmp_path)
    page.click("#actions summary")
    assert ("DROP INDEX SHOP.A;" in page.inner_text("#actions"), page.inner_text("#plan-count")) == (True, "1 plan")
