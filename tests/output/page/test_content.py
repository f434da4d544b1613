"""What the page says about a plan."""

from dataclasses import replace
from functools import partial, reduce

import pytest

import explainer
from explainer.output.page.drawing import operator_links
from tests.output.page.looking import CONTRAST, box, ids, in_view, selected
from tests.output.test_drawings import FAULTY, NASTY, nasty_plan
from tests.support import neoview
from tests.support.helpers import chromium_only, plan_of, sample
from tests.support.large import db2_chain

SLOW = sample("db2-slow-join.exfmt")


def test_the_page_draws_regions_heat_widths_and_findings(show):
    page = show(FAULTY)
    assert page.locator(".place").all_text_contents() == ["coordinator", "partitions"]
    assert page.locator(".box.warning").get_attribute("data-id") == "5"
    colours = page.eval_on_selector_all(".box", "boxes => boxes.map((box) => getComputedStyle(box).backgroundColor)")
    assert colours[4] != colours[0]
    widths = [float(edge.get_attribute("stroke-width")) for edge in page.locator(".edge").all()]
    assert widths[3] > widths[0] > widths[2]
    page.click(".overview .locate")
    assert "ORASRV" in page.inner_text("#operator")


def test_boxes_never_overlap(show):
    boxes = [box.bounding_box() for box in show(sample("db2-recursive.graph.exfmt")).locator(".box").all()]
    assert len(boxes) == 13
    assert not any(a is not b and a["y"] == b["y"] and abs(a["x"] - b["x"]) < a["width"] for a in boxes for b in boxes)


@chromium_only
def test_light_and_dark(show):
    page = show(FAULTY)

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light


@pytest.mark.parametrize("text", NASTY)
def test_names_stay_text_in_the_page(show, text):
    page = show(nasty_plan(text) * 2)
    page.click(".box[data-id='2']")
    for part in ("nav", ".box[data-id='2']", "#operator", ".overview"):
        assert text in page.text_content(part)
    assert page.locator("img").count() == 0


def test_the_page_opens_with_the_cause_its_predicate_and_the_rows_read(show):
    page = show(SLOW)
    assert page.inner_text(".lead").startswith("99% of the cost is the table scan of SHOP.ORDERS (TBSCAN 8)")
    assert {"PRODUCT_ID = 4711", "filter factor 1 in 40K", "reads 20M*"} <= set(box(page, 8).inner_text().splitlines())


@pytest.mark.parametrize(
    ("name", "part", "text"),
    [
        ("advice/scan-per-outer-row.exfmt", "#boxes", " runs"),
        ("advice/fetch-discards.exfmt", "#boxes", "key "),
        ("neoview-statistics.explain", "#boxes", "CPU "),
        ("neoview-statistics.explain", "#lines", "(actual "),
    ],
)
def test_the_drawing_has_the_figures_of_the_first_screen(show, name, part, text):
    assert text in show(sample(name)).text_content(part)


def test_a_forced_plan_says_so(show):
    assert "forced by a guideline" in show([replace(plan_of(SLOW), forced_by="guideline")]).inner_text("h1")


def test_a_button_copies_the_command(show):
    page = show(SLOW)
    page.click(".copy")
    assert page.inner_text(".copy") == "Copied"
    page.focus("#search")
    page.keyboard.press("ControlOrMeta+V")
    assert (
        page.input_value("#search")
        == "CREATE INDEX SHOP.ORDERS_PRODUCT_ID_IX ON SHOP.ORDERS (PRODUCT_ID) COLLECT SAMPLED DETAILED STATISTICS;"
    )


def test_a_finding_marks_its_path_even_through_a_collapsed_operator(show):
    page = show(sample("faulty/missing-merge.explain"))
    box(page, 7).press(" ")
    page.click(".overview .finding p.quiet")
    assert ids(page, ".box.on-path") == [7, 6, 5]
    assert page.locator(".edge.on-path").count() == 2
    remarks = ["needs order TOTAL", "order is lost here", "gives order TOTAL"]
    assert (
        page.locator(".remark").all_inner_texts() == page.locator(".overview .path span").all_inner_texts() == remarks
    )
    page.keyboard.press("Escape")
    assert page.locator(".on-path, .remark").count() == 0


def test_a_link_inside_a_finding_marks_its_path(show):
    page = show(sample("faulty/missing-merge.explain"))
    page.click(".overview .path a >> nth=0")
    assert (ids(page, ".box.on-path"), ids(page, ".box[aria-selected='true']")) == ([7, 6, 5], [7])


def test_a_collapsed_box_says_what_it_hides(show):
    page = show(SLOW)
    colour = "box => getComputedStyle(box).backgroundColor"
    costliest = box(page, 8).evaluate(colour)
    box(page, 4).press(" ")
    assert box(page, 4).locator(".hidden-part").inner_text().splitlines() == ["+ 4 below", "100% of the cost"]
    assert (box(page, 4).evaluate(colour), box(page, 4).locator(".pin").inner_text()) == (costliest, "1")


def test_each_kind_of_process_has_its_own_colours(show):
    scans = [neoview.Op("split_top", neoview.Op("partition_access", neoview.scan(f"T{number}"))) for number in range(7)]
    legs = [neoview.exchange(scan, 4) for scan in scans]
    page = show(neoview.table(neoview.root(reduce(partial(neoview.Op, "merge_union"), legs))))
    places = page.eval_on_selector_all(
        ".place", "all => all.map((each) => [each.textContent, getComputedStyle(each).fill])"
    )
    esps, dams = ({colour for name, colour in places if kind in name} for kind in ("ESP", "DAM"))
    assert (len(esps) > 1, len(dams), esps & dams) == (True, 1, set())


def test_checks_not_made_are_counted_as_in_the_text(show):
    text = sample("db2-parallel-fetch.graph.exfmt")
    verdict = show(text).inner_text(".overview h2")
    assert "not made" in verdict
    assert explainer.render(explainer.parse(text), "tree").endswith(f"{verdict}.\n")


def test_input_that_was_not_read_is_named_at_the_top(show_files):
    page = show_files("samples/db2-slow-join.exfmt", "missing.exfmt")
    assert "missing.exfmt" in page.inner_text("#problems")
    assert page.locator("#problems").bounding_box()["y"] < page.locator("main").bounding_box()["y"]


@pytest.mark.parametrize(
    ("words", "name"), [(".lead", "TBSCAN 8"), (".finding", "TBSCAN 8"), (".overview > p", "HSJOIN 5")]
)
def test_operators_in_the_words_are_links(show, words, name):
    page = show(SLOW)
    page.locator(words).get_by_role("link", name=name).click()
    assert selected(page) == name


def test_only_an_operators_own_name_and_number_make_a_link():
    text = "TBSCAN 8 reads 8 rows, unlike XTBSCAN 8, TBSCAN 80, TBSCAN 8,000, SORT 8 and (SORT 4)."
    pieces = list(operator_links(text, plan_of(SLOW)))
    assert [piece for piece in pieces if piece[1]] == [("TBSCAN 8", 8), ("SORT 4", 4)]
    assert "".join(piece for piece, _ in pieces) == text


def test_the_costliest_operator_of_a_deep_plan_opens_in_view(show):
    assert in_view(show(db2_chain(60)), 60)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_all_text_has_enough_contrast(show_files, theme):
    page = show_files("samples/db2-slow-join.exfmt", "samples/faulty", "missing.exfmt")
    page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
    for position in (0, 3, 6):
        page.click(f"[data-plan='{position}']")
        page.click(".overview:visible .locate")
        ratios = page.evaluate(CONTRAST)
        assert len(ratios) > 50
        assert [pair for pair in ratios if pair[0] < 4.5] == []
