"""The diagrams and the page, in the programs that people open them with."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import explainer
from tests.support import db2
from tests.support.helpers import FORMS, node_file, require, sample

NASTY = [
    "**b** [a](b) ~~c~~ _SALT_ \\_",
    "<img src=x onerror=alert(1)>",
    '</script><b>"a"</b> \\N &amp;',
    "`*x*` _y_ #35; %%{init}%% $$z$$ |",
    "fa:fa-car ]) direction LR",
]
FAULTY = sample("faulty/ship-without-tq.exfmt")
EVERYTHING = [plan for text in [*map(sample, FORMS), FAULTY] for plan in explainer.parse(text)]


def nasty_plan(text):
    return explainer.parse(
        db2.report(db2.ship(f"S.{text}", remote=text, predicates=[text]), f"SELECT '{text}'", drawn=False)
    )


def graphviz_texts(plans):
    dot = require(shutil.which("dot"), "Graphviz")
    result = subprocess.run(
        [dot, "-Tsvg"], input=explainer.render(plans, "dot").encode(), capture_output=True, check=True
    )
    assert result.stderr == b""
    return [node.text for node in ElementTree.fromstring(result.stdout).findall(".//{*}text")]


def test_graphviz_draws_fragments_and_findings():
    assert {"8 ESPs", "partitions", "warning[ship-without-tq]", "MDTQ 2"} <= set(graphviz_texts(EVERYTHING))


@pytest.mark.parametrize("text", NASTY)
def test_names_stay_text_in_graphviz(text):
    assert f"S.{text}, from ORASRV" in graphviz_texts(nasty_plan(text))


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    troubles = []
    page.on("pageerror", troubles.append)
    page.on("dialog", lambda dialog: troubles.append(dialog.dismiss() or "a dialog"))
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
    yield page
    page.close()
    assert troubles == []


def visible(text):
    """Mermaid wraps labels as it likes."""
    return "".join(text.replace("\ufeff", "").split())


def mermaid_text(page, plans):
    page.add_script_tag(path=node_file("mermaid/dist/mermaid.min.js", "mermaid"))
    draw = """async (text) => {
        await mermaid.parse(text);
        document.body.innerHTML = (await mermaid.render("drawing", text)).svg;
        return [...document.querySelectorAll(".node, .cluster")].map((part) => part.textContent).join("|");
    }"""
    return visible(page.evaluate(draw, explainer.render(plans, "mermaid")))


def test_mermaid_draws_fragments_and_findings(page):
    drawn = mermaid_text(page, EVERYTHING)
    assert all(visible(text) in drawn for text in ("|8 ESPs|", "|partitions|", "warning[ship-without-tq]", "MDTQ 2"))


@pytest.mark.parametrize("text", NASTY)
def test_names_stay_text_in_mermaid(page, text):
    assert visible(f"|SHIP 2 S.{text}, from ORASRV 100%") in mermaid_text(page, nasty_plan(text))


@pytest.fixture
def show(page, tmp_path):
    def open_page(plans):
        (tmp_path / "plan.html").write_text(explainer.render(plans, "html"))
        page.goto((tmp_path / "plan.html").as_uri())
        return page

    return open_page


def test_the_page_draws_regions_heat_widths_and_findings(show):
    page = show(explainer.parse(FAULTY))
    assert page.locator(".place").all_text_contents() == ["coordinator", "partitions"]
    assert page.locator(".box.warning").get_attribute("data-id") == "5"
    colours = page.eval_on_selector_all(".box", "boxes => boxes.map((box) => getComputedStyle(box).backgroundColor)")
    assert colours[4] != colours[0]
    widths = [float(edge.get_attribute("stroke-width")) for edge in page.locator(".edge").all()]
    assert widths[3] > widths[0] > widths[2]
    page.click(".overview .finding")
    assert "ORASRV" in page.inner_text("#operator")


def test_boxes_never_overlap(show):
    boxes = [
        box.bounding_box() for box in show(explainer.parse(sample("db2-recursive.graph.exfmt"))).locator(".box").all()
    ]
    assert len(boxes) == 13
    assert not any(a is not b and a["y"] == b["y"] and abs(a["x"] - b["x"]) < a["width"] for a in boxes for b in boxes)


def test_the_page_by_keyboard(show):
    page = show(explainer.parse(FAULTY + sample("db2-join.exfmt")))
    page.locator("nav button").last.focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#operator h2") == "SHIP 5"
    for key in ("ArrowUp", " "):
        page.keyboard.press(key)
    assert page.locator(".box").count() == 2
    page.keyboard.press("/")
    page.keyboard.type("orders")
    page.keyboard.press("Enter")
    assert (page.inner_text("#matches"), page.inner_text("#operator h2")) == ("1 found", "TBSCAN 4")
    page.keyboard.press("Escape")
    width = page.locator(".box").first.bounding_box()["width"]
    page.keyboard.press("-")
    assert page.locator(".box").first.bounding_box()["width"] < width
    page.keyboard.press("]")
    assert page.locator(".box").count() == 8


def test_light_and_dark(show):
    page = show(explainer.parse(FAULTY))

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
