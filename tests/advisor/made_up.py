"""Made-up plans and query blocks for the advisor's tests."""

from dataclasses import replace
from math import inf, prod

import explainer
from explainer.advisor.predicates import Bound, BoundKind, Condition
from explainer.advisor.query import BaseTable, FirstRows, JoinGraph, JoinInput, Limit, QueryBlock
from explainer.ir import CatalogEntry, DataObject, Index, JoinType, ObjectKind
from explainer.ir.actions import CreateIndex, IndexKey
from explainer.ir.plan import Metrics
from explainer.ir.values import Key
from explainer.properties import Analysis
from explainer.sql.expressions import Column
from explainer.sql.parser import parse_expression
from tests.support.db2 import report

T, U, V = (DataObject("S", name) for name in "TUV")  # In a made-up block, the sources 0, 1 and 2.


def analyzed(top, statement="SELECT * FROM S.T", optimized=None, catalog=(), executions=None, **changes):
    [plan] = explainer.parse(report(top, statement, optimized=optimized, drawn=False))
    metrics = Metrics((), executions) if executions else None
    return Analysis(replace(plan, catalog=(*catalog, *plan.catalog), metrics=metrics, **changes))


def existing(*columns, table=T, name="T_IX", include=(), **facts):
    """An index in the catalog."""
    parsed = ((text, parse_expression(text)) for text in (*columns, *include))
    own = [
        Key(text, item if isinstance(item, Column) else None, None if text in include else False)
        for text, item in parsed
    ]
    return CatalogEntry(DataObject("S", name, ObjectKind.INDEX), index_facts=Index(table, tuple(own), **facts))


def key(text):
    """`A`, `-A` for descending, or `UPPER(A)`."""
    if "(" in text:
        return IndexKey(text[text.index("(") + 1 : -1], expression=text)
    return IndexKey(text.lstrip("-"), text.startswith("-"))


def keys(text):
    return tuple(map(key, text.split()))


def index(*parts, on=T, **more):
    return CreateIndex(on, tuple(map(keys, parts)), **more)


def where(column, factor, kind=BoundKind.EQUAL, source=0, **more):
    """A local predicate, which is not sargable if it has no column."""
    bounds = {source: Bound(key(column), kind)} if column else {}
    return Condition(f"{column} {kind.name}", factor, frozenset({source}), bounds, **more)


def equijoin(factor, columns, **more):
    """`columns` has a column by source."""
    bounds = {source: Bound(key(column), BoundKind.EQUAL) for source, column in columns.items()}
    return Condition(" = ".join(columns.values()), factor, frozenset(columns), bounds, is_join=True, **more)


def table(cardinality, *conditions, source=0, **changes):
    """A table that the plan scans."""
    scanned = BaseTable(
        cardinality * prod(item.filter_factor for item in conditions),
        frozenset({source}),
        source,
        operator=source + 2,
        object=(T, U, V)[source],
        cardinality=cardinality,
        conditions=list(conditions),
        present_rows=cardinality,
        present_cost=cardinality,
        early_cost=None,
        is_scanned=True,
        present_keys=frozenset(),
        is_indexable=True,
        is_columnar=False,
        needed_columns=None,
        forward_only=frozenset(),
        distinct_values={},
    )
    return replace(scanned, **changes)


def joined(inputs, *conditions):
    """Each input is a `JoinInput`, or a relation for an inner join."""
    inputs = [
        item if isinstance(item, JoinInput) else JoinInput(item, JoinType.INNER, frozenset(), False) for item in inputs
    ]
    named = [
        frozenset(at for at, side in enumerate(inputs) if side.relation.sources & item.sources) for item in conditions
    ]
    rows = prod(item.relation.rows for item in inputs) * prod(item.filter_factor for item in conditions)
    sources = frozenset().union(*(item.relation.sources for item in inputs))
    return JoinGraph(rows, sources, inputs, list(zip(named, conditions, strict=True)))


def first(rows, relation, order="", sources=(0,)):
    wanted = FirstRows(rows, tuple((source, keys(order)) for source in sources if order))
    return Limit(min(rows, relation.rows), relation.sources, relation, wanted)


def block(relation, tables=(), runs=1, overhead=0, present_cost=inf):
    return QueryBlock(relation, list(tables), runs, overhead, present_cost, 1)
