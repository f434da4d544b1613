"""When a higher cost alone is a regression."""

import pytest

from explainer.rules.regression import cost
from explainer.wording.regressions import CostRise
from tests.rules.regression.pairs import graph, keyed, listing, scanned, summary, versions
from tests.support import db2, neoview


def resorted(size=100):
    """Another shape with about the same work."""
    return db2.sort(scanned(size), "Q1.K(A)")


@pytest.mark.parametrize(
    ("costs", "rose"), [((1000, 3000), False), ((1000, 3001), True), ((10, 999), False), ((10, 1000), True)]
)
def test_a_rise_is_over_three_times_and_to_a_thousand_timerons(costs, rose):
    found = list(cost.rise_in_cost(versions(scanned(100), scanned(100), costs)))
    assert found == ([CostRise(*costs)] if rose else [])


@pytest.mark.parametrize("forms", [(listing, summary), (summary, listing)])
def test_a_text_without_costs_shows_no_rise(forms):
    assert not list(cost.rise_in_cost(versions(neoview.scan(), neoview.scan(), form=forms[0], new_form=forms[1])))


def test_the_same_shape_is_no_regression_at_any_cost():
    assert not list(cost.find(versions(scanned(100), scanned(100), (1000, 900_000))))


@pytest.mark.parametrize(
    ("old", "new", "more", "highest"),
    [
        (scanned(100), resorted(), {}, 5000),
        (scanned(100), resorted(), {"max_cost_ratio": 2}, 2000),
        (scanned(100), resorted(), {"max_cost_ratio": 8}, 8000),
        (scanned(100), resorted(200), {}, 2 * 5000),  # The table has doubled.
        # The work rises from 700 + 300 to 700 + 300 + 2,000, which is still three times.
        (scanned(300), db2.Op("UNION", scanned(300), scanned(2000, 10, "APP.U", "Q2")), {}, 5000),
        (scanned(300), db2.Op("UNION", scanned(300), scanned(2001, 10, "APP.U", "Q2")), {}, 3000),
        (keyed(100, 10), scanned(100), {"form": graph}, 3000),  # A graph does not show the index entries read.
    ],
)
def test_another_shape_may_cost_five_times_as_much_if_its_work_is_known_to_be_the_same(old, new, more, highest):
    assert not list(cost.find(versions(old, new, (1000, highest), **more)))
    assert list(cost.find(versions(old, new, (1000, highest + 1), **more))) == [CostRise(1000, highest + 1)]


@pytest.mark.parametrize(
    ("old", "new", "is_compared"),
    [
        ("SELECT K FROM T WHERE A = 1", "select K, V from T where A = 2", True),
        ("SELECT K FROM T WHERE A = 1", "SELECT K FROM T WHERE B = 1", False),
        ("SELECT K FROM T", "SELECT K FROM U", False),
        ("SELECT K FROM T", "SELECT DISTINCT K FROM T", False),
        ("SELECT K FROM T", "SELECT MAX(K) FROM T", False),
        ("UPDATE T SET A = 1", "UPDATE T SET B = 1", False),
    ],
)
def test_costs_are_compared_across_an_edit_of_the_select_list_only(old, new, is_compared):
    assert bool(list(cost.find(versions(scanned(100), resorted(), (1000, 9000), (old, new))))) == is_compared
