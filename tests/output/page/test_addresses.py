"""The address, and the browser's history."""

import pytest

from tests.output.page.looking import address, box, ids, press, selected
from tests.support import db2
from tests.support.helpers import sample

JOIN, SLOW = sample("db2-join.exfmt"), sample("db2-slow-join.exfmt")


def travel(page, steps):
    page.evaluate(
        "(steps) => new Promise((done) => (addEventListener('hashchange', () => done()), history.go(steps)))", steps
    )


def open_at(page, hash):
    page.evaluate("(hash) => (location.hash = hash)", hash)
    page.reload()


def test_a_reload_keeps_the_plan_the_operator_and_the_order(show):
    page = show(JOIN + SLOW)
    page.select_option("#sort", "cost")
    box(page, 7).click()
    page.reload()
    assert (selected(page), page.input_value("#sort")) == ("DTQ 7", "cost")
    assert page.locator("#plans button").first.get_attribute("aria-current") == "true"
    assert "416,660" in page.inner_text("h1")


def test_back_returns_to_the_plan_and_the_operator_before(show):
    page = show(SLOW + JOIN)
    page.click(".overview:visible .locate")
    box(page, 7).click()
    press(page, "Escape", "]")
    travel(page, -2)
    assert (selected(page), "416,660" in page.inner_text("h1"), address(page)["finding"]) == ("DTQ 7", True, "1")
    travel(page, -1)
    assert selected(page) == "TBSCAN 8"
    travel(page, -1)
    assert (page.is_hidden("#operator"), ids(page, ".on-path")) == (True, [])
    travel(page, 4)
    assert "416,660" not in page.inner_text("h1")


@pytest.mark.parametrize(
    ("hash", "said"),
    [
        ("plan=9&operator=8&sort=constructor", 'to plan "9"'),
        ("plan={plan}&operator=99", "to operator 99"),
    ],
)
def test_what_an_address_names_in_vain_is_told(show, hash, said):
    page = show(SLOW + JOIN)
    open_at(page, hash.format(**address(page)))
    assert (said in page.inner_text("#broken-link"), page.is_hidden("#operator")) == (True, True)
    box(page, 7).click()
    assert page.is_hidden("#broken-link")


def test_an_address_outlives_an_added_file_and_an_added_plan(show_files, tmp_path):
    (folder := tmp_path / "plans").mkdir()
    (folder / "m.exfmt").write_text(SLOW)
    page = show_files(folder)
    box(page, 7).click()
    hash = page.evaluate("location.hash")
    (folder / "a.exfmt").write_text(SLOW)
    (folder / "m.exfmt").write_text(JOIN + SLOW)
    open_at(show_files(folder), hash)
    assert (selected(page), "m.exfmt" in page.inner_text("#source"), page.is_hidden("#broken-link")) == (
        "DTQ 7",
        True,
        True,
    )


def test_every_link_has_an_address_that_leads_where_a_click_does(show_files):
    page = show_files("samples/workload")
    page.click("#actions summary")
    link = page.locator(".action a[href*=finding]").last
    hash = link.get_attribute("href")
    link.click()
    clicked = page.inner_text("#source"), selected(page)
    open_at(page, hash)
    assert (page.inner_text("#source"), selected(page)) == clicked


def test_statements_that_masking_makes_alike_keep_their_addresses(show):
    first, second, added = (db2.report(db2.scan(f"APP.T{number}"), "SELECT ? FROM V") for number in range(3))
    page = show(first + second)
    press(page, "]")
    hash = page.evaluate("location.hash")
    open_at(show(added + first + second), hash)
    assert "APP.T1" in box(page, 2).inner_text()
