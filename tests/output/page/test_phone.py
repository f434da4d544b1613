"""The page under a finger."""

import pytest

from tests.output.page.looking import box, in_view, is_on_top, selected
from tests.support.helpers import chromium_only, sample

pytestmark = chromium_only

MANY = sample("db2-slow-join.exfmt") * 12


@pytest.fixture
def device():
    return {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True}


@pytest.mark.parametrize("target", [".box[data-id='8']", ".overview:visible .locate", ".lead:visible a"])
def test_details_open_on_the_screen_beside_their_operator(show, target):
    page = show(MANY)
    page.tap(target)
    assert is_on_top(page.locator("#operator h2"))
    assert in_view(page, 8)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_collapse_button_takes_taps_only_when_it_shows(show):
    page = show(MANY)
    box(page, 7).scroll_into_view_if_needed()
    place = box(page, 7).bounding_box()
    page.touchscreen.tap(place["x"] + place["width"] / 2, place["y"] + place["height"] - 2)
    assert (selected(page), box(page, 8).count()) == ("DTQ 7", 1)
    box(page, 7).locator(".fold").tap()
    assert box(page, 8).count() == 0


def test_a_match_is_not_under_the_sheet(show):
    page = show(MANY)
    page.fill("#search", "orders")
    for id in (8, 5):
        page.press("#search", "Enter")
        assert in_view(page, id)


def test_the_list_shows_several_plans(show):
    assert [is_on_top(entry) for entry in show(MANY).locator("#plans button").all()[:4]] == [True] * 4
