"""Nothing that the page should say is covered, cut or left out."""

import pytest

from tests.support import db2
from tests.support.helpers import sample

CROSSED_FIGURES = """() => [...document.querySelectorAll("#lines text")].filter((text) => {
    const { x, y, width, height } = text.getBBox();
    const points = [0.3, 0.5, 0.7].map((part) => new DOMPoint(x + width / 2, y + part * height));
    return [...document.querySelectorAll(".edge")].some((edge) => points.some((point) => edge.isPointInStroke(point)));
}).length"""


@pytest.mark.parametrize("branches", [2, 3, 4, 7, 40])
def test_no_line_of_a_union_crosses_a_figure(show, branches):
    page = show(db2.details(db2.Op("UNION", *(db2.scan(f"APP.T{number}") for number in range(branches)))))
    assert page.locator("#lines text").count() > branches
    assert page.evaluate(CROSSED_FIGURES) == 0


@pytest.mark.parametrize("name", ["TRAFODION_SCAN", "WWW_MMM_WWW"])
def test_a_box_has_room_for_its_name_and_share(show, name):
    names = show(db2.details(db2.Op(name, db2.scan(), cost=1e9))).locator(".box .name > :first-child")
    assert names.evaluate_all("all => all.map((name) => name.scrollWidth <= name.clientWidth)") == [True] * 3


def test_every_check_that_is_counted_as_not_made_is_listed(show):
    page = show(sample("db2-join.exfmt")[:2200])
    assert "2 checks not made" in page.inner_text(".overview h2")
    assert page.locator(".unmade li").count() == 2


@pytest.mark.parametrize("name", ["missing-merge.explain", "merge-key-mismatch.exfmt"])
def test_a_findings_labels_cover_no_figure(show, name):
    page = show(sample(f"faulty/{name}"))
    page.click(".overview .locate")
    labels, figures = (
        [part.bounding_box() for part in page.locator(parts).all()] for parts in (".remark, .pin", "#lines text")
    )

    def overlap(one, other, start, size):
        return one[start] < other[start] + other[size] and other[start] < one[start] + one[size]

    assert len(labels) > 2
    assert not any(overlap(a, b, "x", "width") and overlap(a, b, "y", "height") for a in labels for b in figures)
