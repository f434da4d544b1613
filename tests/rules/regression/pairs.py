"""Made-up pairs of plans whose work is easy to add up.

A scanned row costs 1, a probe 15, an index entry 0.7 and a fetched row 8. Every statement costs 700 more.
"""

from explainer.compare.changes import comparable_trees
from explainer.compare.equality import same_shape
from explainer.properties import Analysis
from explainer.rules.regression import Limits
from explainer.rules.regression.versions import Versions
from tests.support import db2, neoview
from tests.support.db2 import Object, Op
from tests.support.helpers import plan_of

STATEMENT = "SELECT K, V FROM APP.T WHERE K = 1"
EDITED = (STATEMENT, "SELECT K, V FROM APP.T WHERE V = 1")


def scanned(size, kept=10, table="APP.T", alias="Q1", **more):
    """Its work is `size`."""
    return Op("TBSCAN", Object(table, "TABLE", alias, size), rows=kept, **more)


def keyed(size, read, table="APP.T", alias="Q1", column="K", **more):
    """Its work is 15 + 8.7 * `read`."""
    return db2.by_index(table, alias, size, (f"({alias}.{column} = 1)", read / size if size else 0.04), **more)


def other(size, kept=10, **more):
    return scanned(size, kept, "APP.U", "Q2", **more)


def loop(outer, inner):
    return db2.join(outer, inner, "NLJOIN")


def union(*inputs):
    return Op("UNION", *inputs, rows=sum(op.rows for op in inputs))


def report(top, statement):
    return db2.report(top, statement, drawn=False)


def graph(top, _):
    return db2.graph(top)


def listing(top, statement):
    return neoview.listing(neoview.root(top), statement)


def summary(top, statement):
    return neoview.table(neoview.root(top), statement)


def _with_cost(top, cost):
    pending = [top]
    while pending:
        op = pending.pop()
        op.own_cost = 0
        pending += op.children if isinstance(op, neoview.Op) else op.inputs
    top.own_cost = cost
    return top


def versions(old, new, costs=(1000, 2000), statements=(STATEMENT, STATEMENT), form=report, new_form=None, **limits):
    """Each plan is a text or its top operator. The default costs neither excuse a change nor condemn it."""
    texts = [
        plan if isinstance(plan, str) else write(_with_cost(plan, cost), statement)
        for plan, cost, statement, write in zip((old, new), costs, statements, (form, new_form or form), strict=True)
    ]
    before, after = comparable_trees(*(Analysis(plan_of(text)) for text in texts))
    same_statement = statements[0] == statements[1]
    return Versions(before, after, same_statement, same_shape(before.shape, after.shape), Limits(**limits))


def kinds(found):
    return [type(regression).__name__ for regression in found]
