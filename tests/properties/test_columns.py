"""Which source each printed column is traced to."""

import pytest

from explainer.properties import Analysis
from explainer.properties.sources import Naming
from explainer.sql.parser import parse_expression
from tests.support import db2, neoview
from tests.support.helpers import plan_of

JOIN = db2.join(db2.scan(), db2.scan("APP.ITEMS", "Q2"), columns="+Q5.NAME")
BLOCKS = 'SELECT Q3.A AS "NAME" FROM (SELECT Q1.V AS "A", Q2.V FROM APP.ORDERS AS Q1, APP.ITEMS AS Q2) AS Q3'


def terms(text, *names, in_statement=False):
    analysis = Analysis(plan_of(text))
    at = None if in_statement else analysis.root.id
    return analysis.columns, [analysis.columns.term(parse_expression(name), at) for name in names]


def test_two_tables_columns_of_one_name_differ():
    columns, (one, other) = terms(db2.report(JOIN), "Q1.V", "Q2.V")
    assert one.naming is other.naming is Naming.SOURCE
    assert not columns.may_be_same(one, other)


@pytest.mark.parametrize(("renamed", "below"), [("Q3.A", "Q1.V"), ("Q3.$C1", "Q2.V"), ("Q5.NAME", "Q1.V")])
def test_select_lists_say_what_a_blocks_column_is(renamed, below):
    _, (one, other) = terms(db2.report(JOIN, optimized=BLOCKS), renamed, below)
    assert one == other


def test_a_block_without_its_select_list_stays_a_block():
    _, (column,) = terms(db2.report(JOIN), "Q3.A")
    assert column.naming is Naming.BLOCK


def test_the_original_statements_aliases_lead_to_the_plans_tables():
    text = db2.report(JOIN, "SELECT * FROM APP.ORDERS O, APP.ITEMS I, APP.SOME_VIEW W")
    _, (items, view) = terms(text, "I.V", "W.V", in_statement=True)
    assert items == terms(text, "Q2.V")[1][0]
    assert view.naming is Naming.BLOCK


def test_an_alias_and_a_full_name_are_one_source_where_one_use_fits():
    text = neoview.listing(neoview.root(neoview.join(neoview.scan("EMP"), neoview.scan("U"))), "select * from emp e, u")
    _, (alias, full, other) = terms(text, "E.SAL", "CAT.SCH.EMP.SAL", "CAT.SCH.U.SAL")
    assert alias == full != other


def test_in_a_self_join_aliases_differ_and_the_full_name_settles_nothing():
    plan = neoview.root(neoview.join(neoview.scan("EMP"), neoview.scan("EMP")))
    columns, (e, m, full) = terms(neoview.listing(plan, "select * from emp e, emp m"), "E.SAL", "M.SAL", "EMP.SAL")
    assert not columns.may_be_same(e, m)
    assert full.naming is Naming.SHARED
    assert columns.may_be_same(e, full)
