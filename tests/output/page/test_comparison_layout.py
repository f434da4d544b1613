"""Where the parts of a comparison stand on narrow, middling and short screens, and on paper."""

from itertools import pairwise

import pytest

from tests.output.page.looking import is_on_top
from tests.support import db2
from tests.support.helpers import chromium_only

CAPTURES = ("samples/workload", "samples/workload-after")
# For the heading and each row of a pane, the left and right edge of the text in each column, or null.
FIGURE_EDGES = """(pane) => [...pane.querySelectorAll(".head, .step")].map((row) =>
    [...row.querySelectorAll(".figure")].map((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        const { left, right } = range.getBoundingClientRect();
        return cell.textContent ? [left, right] : null;
    }))"""
BROKEN_WORDS = """(names) => names.flatMap((name) => {
    const walker = document.createTreeWalker(name, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
        const range = document.createRange();
        range.setStart(walker.currentNode, word.index);
        range.setEnd(walker.currentNode, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(word[0]);
    }
    return broken;
})"""


def screens(*sizes):
    devices = [{"viewport": {"width": width, "height": height}} for width, height in sizes]
    return pytest.mark.parametrize("device", devices, ids=[f"{width}x{height}" for width, height in sizes])


@pytest.fixture
def crowded(visit, tmp_path):
    """Two comparisons, so that the list takes its room, with long names and statements, and long figures."""
    for age, rows in (("old", 533), ("new", 0.000476)):
        plan = db2.scan("WAREHOUSE.STORE_RETURNS_HISTORY", rows=rows, cost=0.000476)
        for number in range(6):
            inner = db2.scan(f"WAREHOUSE.CUSTOMER_DEMOGRAPHICS_{number}", rows=0.000123, cost=0.000476)
            plan = db2.Op("NLJOIN", plan, inner, rows=rows, cost=10.0 ** (number - 2))
        (tmp_path / age).mkdir()
        for name in "ab":
            statement = "SELECT\n" + "COLUMN_NAME,\n" * 40 + f"{name} FROM WAREHOUSE.STORE_RETURNS_HISTORY"
            (tmp_path / age / f"{name}.exfmt").write_text(db2.report(plan, statement, drawn=False))
    return visit(tmp_path / "old", tmp_path / "new")


def assert_figures_stand_apart_under_their_headings(page):
    for pane in page.locator(".pane").all():
        frame = pane.bounding_box()
        headings, *rows = pane.evaluate(FIGURE_EDGES)
        assert len(headings) >= 4
        for row in [headings, *rows]:
            filled = [(edges, heading) for edges, heading in zip(row, headings, strict=True) if edges]
            for (left, right), (_, heading_right) in filled:
                assert right == pytest.approx(heading_right, abs=1.5)
                assert frame["x"] <= left < right <= frame["x"] + frame["width"]
            assert all(right[0] - left[1] >= 4 for (left, _), (right, _) in pairwise(filled))


def height_on_screen(page, selector):
    box = page.locator(selector).bounding_box()
    return min(box["y"] + box["height"], page.viewport_size["height"]) - max(box["y"], 0)


@screens((360, 740), (700, 400), (960, 700), (1280, 500))
def test_figures_stand_apart_under_their_headings_and_names_stay_whole(crowded, device):
    assert "0.000476" in crowded.locator(".figure").all_inner_texts()
    assert_figures_stand_apart_under_their_headings(crowded)
    assert crowded.locator("#panes .name").evaluate_all(BROKEN_WORDS) == []
    assert crowded.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]


@screens((360, 740), (960, 700))
def test_actual_rows_add_a_column_that_fits_too(visit, device):
    page = visit("samples/advice/estimate-off.exfmt", "samples/advice/estimate-off.exfmt")
    assert "Actual" in page.inner_text(".new .head")
    assert_figures_stand_apart_under_their_headings(page)


@chromium_only
@screens((680, 900))
def test_figures_stand_apart_on_paper(crowded, device):
    crowded.emulate_media(media="print")
    assert_figures_stand_apart_under_their_headings(crowded)


@screens((1280, 500), (960, 500), (960, 700))
@pytest.mark.parametrize("has_times", [False, True])
def test_the_summary_and_the_banner_leave_room_for_the_plans(request, visit, device, has_times):
    page = visit(*CAPTURES) if has_times else request.getfixturevalue("crowded")
    assert height_on_screen(page, ".new .rows") >= 170
    page.click(".new .step >> nth=1")
    assert height_on_screen(page, ".new .rows") >= 130
    assert is_on_top(page.locator(".change:visible h2"))
    page.click("button[data-view='new']")
    assert height_on_screen(page, "#viewport") >= 230


@screens((360, 740), (700, 400), (960, 700), (1280, 500))
@pytest.mark.parametrize("view", ["both", "new"])
def test_close_stays_in_view_however_far_the_details_scroll(visit, device, view):
    page = visit(*CAPTURES)
    page.click(".new .step >> nth=1")
    page.click(f"button[data-view='{view}']")
    assert page.eval_on_selector("#operator", "(panel) => panel.scrollHeight > panel.clientHeight")
    for top in (0, 120, 9999):
        page.eval_on_selector("#operator", "(panel, top) => (panel.scrollTop = top)", top)
        assert is_on_top(page.locator(".close"))
    page.click(".close")
    assert page.is_hidden("#operator")


@screens((360, 740), (1280, 500))
def test_on_a_small_screen_the_banner_shows_its_verdict_and_opens_for_the_rest(visit, device):
    page = visit(*CAPTURES)
    assert is_on_top(page.locator("#clock summary"))
    assert page.locator("#clock").bounding_box()["height"] < 60
    page.click("#clock summary")
    assert "14 minutes" in page.inner_text("#clock")


@screens((1280, 800))
def test_on_a_large_screen_the_banner_is_open(visit, device):
    assert "14 minutes" in visit(*CAPTURES).inner_text("#clock")


@screens((960, 700), (1280, 800))
def test_a_long_verdict_breaks_no_name_and_is_given_once(visit):
    page = visit(*CAPTURES)
    assert page.eval_on_selector_all("#plans .file", BROKEN_WORDS) == []
    page.click("#plans button:has-text('no longer captured')")
    assert page.locator(".change:visible .verdict").all_inner_texts() == ["no longer captured"]


@screens((1280, 800))
def test_the_copy_button_breaks_no_name(show_files):
    page = show_files("samples/advice/serial-column-engine.exfmt")
    code = page.locator(".finding code", has_text="ADMIN_SET_INTRA_PARALLEL")
    assert (code.count(), code.evaluate_all(BROKEN_WORDS)) == (1, [])


@screens((360, 640), (1280, 800))
def test_a_plan_that_is_cut_off_says_so_first(show_files, visit):
    cut, whole = "samples/advice/doubtful-text.exfmt", "samples/db2-slow-join.exfmt"
    assert is_on_top(show_files(cut).locator(".lead .doubt", has_text="cut off"))
    assert is_on_top(visit(cut, whole).locator(".change .doubt", has_text="Check the old input"))
    assert show_files(whole).locator(".doubt").count() == 0
