"""The map of where rows travel."""

import pytest

import explainer
from explainer.advisor.traffic import Link, MappedTable, TablePlace, Traffic
from explainer.output import html
from explainer.workload.tuning import tune
from tests.output.page.looking import CONTRAST, address, is_on_top, press
from tests.output.page.test_print import printed_text
from tests.support import db2
from tests.support.helpers import chromium_only
from tests.support.traffic import STAR, warehouse

PHONE, DESKTOP = {"viewport": {"width": 390, "height": 740}}, {"viewport": {"width": 1280, "height": 720}}
POINT_ON_ARC = """(path, part) => {
    const { x, y } = path.getPointAtLength(part * path.getTotalLength());
    const point = new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
    return [point.x, point.y];
}"""


@pytest.fixture
def mapped(open_html, monkeypatch):
    """Opens the page of three plans with this traffic. By name, as `Link.plans` has them, they are in reverse."""

    def open_page(traffic):
        def tune_with_traffic(plans, drops):
            tuning = tune(plans[::-1], drops=drops)._replace(positions=[2, 1, 0])
            return tuning._replace(traffic=dict.fromkeys(tuning.databases, traffic))

        monkeypatch.setattr(html, "tune", tune_with_traffic)
        text = "".join(db2.report(db2.scan(), f"SELECT {name} FROM T") for name in "CBA")
        return open_html(explainer.render(explainer.parse(text), "html"))

    return open_page


def opened(page):
    page.click("#open-map")
    return page


def arc(page, side, pair):
    return page.locator(f".{side} .arc[data-pair='{pair}'] path[stroke-width]")


def listed(page):
    return [text.splitlines()[0] for text in page.locator(".joins td:first-child:visible").all_inner_texts()]


def test_a_serial_workload_has_no_map(show_files):
    page = show_files("samples/workload")
    press(page, "m")
    assert page.locator("#open-map, #map").count() == 0


def test_each_table_has_its_key_and_what_is_advised(mapped):
    assert [" ".join(text.split()) for text in opened(mapped(STAR)).locator(".table").all_inner_texts()] == [
        "SALES 2B rows hash (SALE_ID) \u2192 hash (CUST_ID)",
        "CUSTOMER 50M rows hash (ID)",
        "RETURNS 100M rows hash (SALE_ID)",
        "STORE 900 rows one partition \u2192 replicated",
    ]


def test_both_sides_have_one_scale(mapped):
    page = opened(mapped(STAR))
    now, then = (
        [float(arc(page, side, at).get_attribute("stroke-width")) for at in range(3)] for side in ("now", "then")
    )
    assert (now, then) == ([26, 1, 6.5], [1, 13, 6.5])
    assert page.locator(".then .arc.worse").get_attribute("data-pair") == "1"


def test_the_joins_of_two_tables_are_one_arc(mapped):
    links = [*STAR.links, Link(("DW.CUSTOMER", "DW.SALES"), ("ID", "PAYER_ID"), 1e8, 1e8, (0,))]
    page = opened(mapped(Traffic(STAR.tables, links)))
    page.click(".now text:text-is('900M')")
    assert listed(page) == ["SALES (CUST_ID) with CUSTOMER (ID)", "CUSTOMER (ID) with SALES (PAYER_ID)"]


@pytest.mark.parametrize("device", [PHONE, DESKTOP])
def test_a_click_on_an_arc_leads_to_its_plans_and_back_returns(mapped):
    page = opened(mapped(STAR))
    page.mouse.click(*arc(page, "then", 1).evaluate(POINT_ON_ARC, 0.4))
    assert listed(page) == ["SALES (SALE_ID) with RETURNS (SALE_ID)"]
    assert is_on_top(page.locator(".joins a:visible"))
    page.click(".joins a:visible")
    assert page.locator(".statement:visible").inner_text() == "SELECT C FROM T"
    assert not page.is_visible("#map")
    page.go_back()
    page.wait_for_selector("#map")
    page.click(".all-joins")
    assert len(listed(page)) == 5


def test_the_keyboard_reaches_a_tables_plans(mapped):
    page = mapped(STAR)
    press(page, "m", "]", "Tab", "Tab", "Enter")
    assert listed(page) == ["SALES (CUST_ID) with CUSTOMER (ID)", "RETURNS with CUSTOMER"]
    press(page, "Tab", "Tab", "Enter")
    assert page.locator(".statement:visible").inner_text() == "SELECT B FROM T"
    press(page, "m")
    assert address(page)["map"] == "open"
    press(page, "Escape")
    assert "map" not in address(page)
    assert not page.is_visible("#map")


def test_without_advice_there_is_one_side(mapped):
    page = opened(mapped(Traffic([table._replace(then=table.now) for table in STAR.tables], STAR.links[1:2])))
    assert (page.locator(".now .arc").count(), page.locator(".arcs.then").count()) == (1, 0)


def test_arcs_that_are_left_out_are_counted_and_their_joins_listed(mapped):
    traffic = warehouse(40)
    page = opened(mapped(traffic))
    assert f"The 80 thickest of {len(traffic.links)} arcs" in page.inner_text("figcaption")
    assert len(listed(page)) == len(traffic.links)


@pytest.mark.parametrize("device", [PHONE, DESKTOP])
@pytest.mark.parametrize("traffic", [warehouse(3), warehouse(25, "DW.HOUSEHOLD_DEMOGRAPHICS_OF_THE_YEAR_{}")])
def test_no_name_is_cut_and_every_arc_meets_its_tables(mapped, traffic):
    page = opened(mapped(traffic))
    fits = "all => all.every((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight)"
    assert page.locator(".table").evaluate_all(fits)
    assert page.locator("#map").evaluate("map => map.scrollWidth <= map.clientWidth")
    met = page.locator(".now .arc path[stroke-width]").evaluate_all(f"""paths => paths.map((path) => {{
        const boxes = [...document.querySelectorAll(".table")].map((table) => table.getBoundingClientRect());
        const ends = [0, 1].map((part) => ({POINT_ON_ARC})(path, part)[1]);
        const row = document.querySelector(`tr[data-pair="${{path.parentNode.dataset.pair}}"]`);
        const tables = ends.map((y) => boxes.findIndex((box) => box.top < y && y < box.bottom));
        return tables.join(" ") === row.dataset.tables;
    }})""")
    assert met == [True] * len(traffic.links)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_its_text_has_contrast(mapped, scheme):
    page = opened(mapped(STAR))
    page.emulate_media(color_scheme=scheme)
    assert [text for ratio, text in page.evaluate(CONTRAST) if ratio < 4.5] == []


def test_names_stay_text(mapped):
    name = '"></title></svg><img src=x>'
    place = TablePlace((name,), name)
    page = opened(
        mapped(Traffic([MappedTable(name, 1, place, TablePlace())], [Link((name, name), (name, ""), 5, 0, (0,))]))
    )
    assert page.locator("img").count() == 0
    assert page.inner_text(".table b") == name


@chromium_only
def test_it_prints_while_it_is_open(mapped):
    page = mapped(traffic := warehouse(25))
    assert "Data movement" not in printed_text(page)
    text = printed_text(opened(page))
    assert text.count("(K) with") == len(traffic.links)
    assert "SELECT" not in text
