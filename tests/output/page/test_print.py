"""The page on A4 paper."""

import re
import shutil
import subprocess

import pytest

from tests.output.page.looking import box
from tests.support import db2
from tests.support.helpers import chromium_only, require, sample
from tests.support.large import db2_join

pytestmark = chromium_only


def printed(page, program, *options):
    command = [require(shutil.which(program), "Poppler"), *options]
    return subprocess.run(command, input=page.pdf(format="A4"), capture_output=True, check=True).stdout


def printed_text(page):
    return " ".join(printed(page, "pdftotext", "-layout", "-", "-").decode().split())


@pytest.mark.parametrize("tables", [3, 60])
def test_every_operator_and_predicate_and_the_whole_statement_are_printed(show, tables):
    statement = "SELECT\n" + "".join(f"COLUMN_{number},\n" for number in range(90)) + "K FROM THE_LAST_TABLE"
    page = show(db2_join(tables, lambda top: db2.report(top, statement, drawn=False)))
    box(page, 2).press(" ")
    text = printed_text(page)
    wanted = [f"TBSCAN APP.T{number} " for number in range(tables)] + [f"= T{number}.K" for number in range(1, tables)]
    assert [part for part in [*wanted, *statement.split()] if part not in text] == []
    assert not any(control in text for control in ("Expand all", "Close", "Search"))


def test_paper_has_the_cost_colours_and_ignores_the_theme(show):
    page = show(sample("db2-slow-join.exfmt"))
    light = printed(page, "pdftoppm", "-r", "40", "-l", "1")
    assert light.count(bytes.fromhex("ffa54f")) > 500
    page.click("#theme")
    assert printed(page, "pdftoppm", "-r", "40", "-l", "1") == light


def test_a_print_says_which_of_the_plans_it_is(show_files):
    page = show_files(
        "--match", "product_id = 4711", "samples/db2-join.exfmt", "samples/db2-slow-join.exfmt", "samples/advice"
    )
    assert "Operators of plan 2" in printed_text(page)


@pytest.mark.parametrize("tables", [2, 3, 4, 6])
def test_no_type_is_smaller_than_six_points(show, tables):
    words = printed(show(db2_join(tables)), "pdftotext", "-bbox", "-", "-").decode()
    heights = [float(low) - float(high) for high, low in re.findall(r'yMin="([\d.]+)" xMax="\S+ yMax="([\d.]+)', words)]
    assert min(heights) >= 6


def test_a_collapsed_box_prints_what_it_hides(show):
    page = show(sample("db2-slow-join.exfmt"))
    box(page, 7).press(" ")
    assert "+ 1 below 99% of the cost" in printed_text(page)


def test_open_actions_are_printed(show_files):
    page = show_files("samples/workload")
    assert "TAX_ZIP_IX" not in printed_text(page)
    page.click("#actions summary")
    assert "TAX_ZIP_IX" in printed_text(page)


def test_a_filtered_list_is_not_printed_as_all_the_plans(visit):
    page = visit("samples/workload", "samples/workload-after")
    page.fill("#search", "shop.tax")
    text = printed_text(page)
    assert '1 of 6 plans, filtered by the search for "shop.tax"' in text
    assert ("All the plans" in text, page.inner_text("#plan-count")) == (False, "1 of 6 plans")
    page.press("#search", "Escape")
    assert "All the plans" in printed_text(page)


@pytest.mark.parametrize("device", [{"viewport": {"width": 1280, "height": 500}}])
def test_the_run_time_banner_is_printed_in_full_though_it_is_closed_on_screen(visit, device):
    page = visit("samples/workload", "samples/workload-after")
    banner = " ".join(page.locator("#clock :is(summary, p)").all_text_contents())
    assert "14 minutes" in banner
    assert banner.replace(" ", "") in printed_text(page).replace(" ", "")
    assert page.is_hidden("#clock p")
