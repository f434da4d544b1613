"""Which equalities and constants reach the top of a plan."""

import pytest

from explainer.properties import Analysis
from explainer.sql.parser import parse_expression
from tests.support import neoview
from tests.support.db2 import Op, join, report, scan, ship
from tests.support.helpers import plan_of


def fixed(alias="Q1", text="(Q1.V = 1)"):
    return scan(f"APP.T{alias}", alias, predicates=[text])


def plain(alias):
    return scan(f"APP.T{alias}", alias)


def constancy(text, name, at=None):
    """Whether the column is constant at the root, or at that operator: True, False, or None for maybe."""
    analysis = Analysis(plan_of(text))
    at = at or analysis.root.id
    term = analysis.columns.term(parse_expression(name), at)
    if analysis.equalities.is_constant(term, at):
        return True
    return None if analysis.possibilities.may_be_constant(term, at) else False


@pytest.mark.parametrize(
    ("plan", "column", "expected"),
    [
        (fixed(), "Q1.V", True),
        (fixed(), "Q1.K", False),
        (fixed(text="(Q1.V = CURRENT DATE - 3 DAYS)"), "Q1.V", True),
        (fixed(text="(Q1.V = CURRENT DATE - Q1.K DAYS)"), "Q1.V", False),
        (fixed(text="((Q1.V = 1) OR (Q1.V = 2))"), "Q1.V", False),
        (fixed(text="(Q1.V = RAND())"), "Q1.V", False),
        (fixed(text="(Q1.K = Q1.V + 1) AND (Q1.V = ?)"), "Q1.K", True),
        (join(fixed(), plain("Q2")), "Q2.V", False),
        (join(fixed(text="(Q1.K = 1)"), plain("Q2")), "Q2.K", True),
        (join(fixed(), plain("Q2"), OUTERJN="LEFT"), "Q1.V", True),
        (join(fixed(text="(Q1.K = 1)"), plain("Q2"), OUTERJN="LEFT"), "Q2.K", False),
        (join(fixed(), plain("Q2"), OUTERJN="RIGHT"), "Q1.V", False),
        (join(fixed(), plain("Q2"), OUTERJN="FULL"), "Q1.V", False),
        (join(plain("Q1"), plain("Q2"), equal="(Q1.V = 1)", OUTERJN="LEFT"), "Q1.V", False),
        (ship(remote='SELECT A0."K" FROM "S"."T" A0 WHERE (A0."V" = 1)'), "Q2.V", None),
    ],
)
def test_constants_at_the_root(plan, column, expected):
    assert constancy(report(plan), column) is expected


def test_a_predicate_higher_up_proves_nothing_below_but_may_excuse():
    text = report(Op("FILTER", scan(), predicates=["(Q1.V = 1)"]))
    assert (constancy(text, "Q1.V", at=2), constancy(text, "Q1.V", at=3)) == (True, None)


def test_a_correlated_column_is_constant_for_each_probe_only():
    text = report(join(plain("Q1"), fixed("Q2", "(Q2.K = Q1.K)"), "NLJOIN", None))
    assert (constancy(text, "Q2.K", at=4), constancy(text, "Q2.K", at=2)) == (True, False)


@pytest.mark.parametrize(("right", "expected"), [("(A = 1)", True), ("(A = 2)", False), ("(B = 1)", False)])
def test_a_union_keeps_what_holds_in_every_leg(right, expected):
    legs = (neoview.scan(executor_predicates=text) for text in ("(A = 1)", right))
    text = neoview.listing(neoview.root(neoview.Op("merge_union", *legs)))
    assert constancy(text, "ValueIdUnion(CAT.SCH.T.A, CAT.SCH.T.A)") is expected


def test_a_rollup_adds_nulls_to_a_constant_column():
    below = neoview.sort(neoview.scan(executor_predicates="(A = 1)"))
    text = neoview.listing(neoview.root(neoview.Op("sort_groupby_rollup", below, grouping_columns="A")))
    assert constancy(text, "CAT.SCH.T.A") is False
