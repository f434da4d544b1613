"""Searching, zooming and the keyboard."""

from tests.output.page.looking import box, ids, in_view, press, selected
from tests.support import db2
from tests.support.helpers import sample
from tests.support.large import db2_chain, db2_join

JOIN, SLOW = sample("db2-join.exfmt"), sample("db2-slow-join.exfmt")


def search(page, text):
    page.keyboard.press("/")
    page.keyboard.type(text)


def has_focus(page, selector):
    return page.locator(f"{selector}:focus").count() == 1


def test_arrows_move_and_space_collapses(show):
    page = show(SLOW)
    press(page, "Tab", "Enter", "Home", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight")
    assert selected(page) == "DTQ 7"
    press(page, "ArrowUp", " ")
    assert ids(page, ".box") == [1, 2, 3, 4, 5]


def test_escape_ends_the_search_on_the_operator_found(show):
    page = show(SLOW)
    search(page, "customer")
    assert box(page, 1).evaluate("box => getComputedStyle(box).opacity") != "1"
    press(page, "Enter", "Escape")
    assert page.eval_on_selector_all(".box", "boxes => boxes.every((box) => getComputedStyle(box).opacity === '1')")
    assert (page.input_value("#search"), page.inner_text("#matches"), ids(page, ".box:focus")) == ("", "", [6])


def test_a_tables_own_scan_is_found_before_what_mentions_it(show):
    page = show(SLOW)
    search(page, "orders")
    press(page, "Enter")
    assert selected(page) == "TBSCAN 8"
    press(page, "Enter")
    assert selected(page) == "HSJOIN 5"


def test_searching_keeps_collapses(show):
    page = show(SLOW)
    box(page, 7).press(" ")
    search(page, "orders")
    assert (ids(page, ".box.match"), box(page, 8).count()) == ([5, 7], 0)
    press(page, "Enter")
    assert in_view(page, 8)
    press(page, "Enter", "Escape")
    assert box(page, 8).count() == 0


def test_search_reaches_the_statements_of_other_plans(show):
    page = show(JOIN + SLOW + db2.report(db2.scan(), "SELECT K FROM APP.ORDERS WHERE V = 'needle'"))
    search(page, "v = 'NEEDLE'")
    assert page.inner_text("#matches") == "only in 1 other plan"
    press(page, "Enter")
    assert "needle" in page.inner_text(".statement:visible")
    assert page.locator("#plans button:visible").count() == 1
    press(page, "Escape")
    assert page.locator("#plans button:visible").count() == 3


def test_zoom_keeps_the_selected_operator_and_fit_returns_to_the_opening_view(show):
    page = show(db2_join(20))
    opening = box(page, 9).bounding_box()
    box(page, 9).press("Enter")
    for key in "+++++--------":
        width = box(page, 9).bounding_box()["width"]
        press(page, key)
        assert in_view(page, 9)
        assert box(page, 9).bounding_box()["width"] != width
    page.click("#whole")
    assert all(in_view(page, id) for id in ids(page, ".box"))
    page.click("#reset-zoom")
    assert box(page, 9).bounding_box() == opening


def test_focus_stays_in_the_drawing(show):
    page = show(SLOW + JOIN)
    box(page, 4).click()
    page.click(".close")
    assert ids(page, ".box:focus") == [4]
    for key in "][":
        press(page, key)
        assert has_focus(page, ".box")


def test_the_list_is_one_tab_stop_and_arrows_move_in_it(show):
    page = show(JOIN * 30)
    page.focus("#actions summary")
    press(page, "Tab", "ArrowDown")
    assert has_focus(page, "[data-plan='1'][aria-current='true']")
    press(page, *["Tab"] * (page.locator(".lead:visible a").count() + 1))
    assert has_focus(page, ".box")


def test_another_plan_opens_with_its_findings_in_view(show):
    page = show(SLOW * 2)
    page.set_viewport_size({"width": 1280, "height": 400})
    assert page.eval_on_selector("#overviews", "panel => (panel.scrollTop = 200, panel.scrollTop)") == 200
    press(page, "]")
    assert page.eval_on_selector("#overviews", "panel => panel.scrollTop") == 0


def test_a_plan_thousands_deep_can_be_searched(show):
    page = show(db2_chain(3000, db2.details))
    search(page, "1500")
    press(page, "Enter")
    assert (selected(page), in_view(page, 1500)) == ("FILTER 1500", True)


def test_a_large_plan_is_painted_where_it_is_scrolled_to(show):
    page = show(db2_chain(3000, db2.details))
    assert page.locator(".box").count() < 100
    box(page, 3000).press("Enter")
    page.eval_on_selector("#viewport", "viewport => viewport.scrollTo(0, 0)")
    box(page, 2).wait_for()
    assert (in_view(page, 2), ids(page, ".box:focus")) == (True, [3000])
    press(page, "ArrowUp")
    assert (selected(page), in_view(page, 2999)) == ("FILTER 2999", True)


def test_an_arrow_key_enters_the_drawing(show):
    page = show(SLOW)
    page.keyboard.press("ArrowDown")
    assert page.evaluate("document.activeElement.matches('.box')")
