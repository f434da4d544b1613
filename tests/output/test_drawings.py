"""The diagrams, in the programs that people open them with."""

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
