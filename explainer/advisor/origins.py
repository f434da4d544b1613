"""Which tables' columns a column stands for. Above a UNION ALL, that is one in each leg."""

from collections import defaultdict
from functools import lru_cache

from explainer.properties import Analysis
from explainer.properties.sources import ColumnTerm, Naming, Term, UnionTerm
from explainer.sql.expressions import Column, Expression, UnionColumn, subexpressions

Origins = dict[int, str]  # The column's name, by the source of each table.


@lru_cache(maxsize=64)  # Each column of a predicate is asked about once for each table and each test.
def origins(analysis: Analysis, expression: Expression, at: int | None) -> Origins:
    """For an expression that operator `at` prints, or the statement if that is None. Empty for a computed value."""
    if not isinstance(expression, Column | UnionColumn):
        return {}
    term = analysis.columns.term(expression, at)
    found = _plain_columns(term)
    if not isinstance(term, ColumnTerm) or not analysis.structure.unions:
        return found
    # A plan may call a union's column by the name that it has in one leg, or by the view's.
    stated, by_name = _union_columns(analysis)
    outside = {union: legs for union, legs in by_name[term.name].items() if not _is_inside(analysis, at, union)}
    if term.source is None:
        return next(iter(outside.values())) if term.naming is Naming.BLOCK and len(outside) == 1 else found
    if (union := _union_over(analysis, term.source)) is None or _is_inside(analysis, at, union):
        return found
    same_name = {} if analysis.plan.rewritten_statement and stated else outside.get(union, {})
    return stated.get((term.source, term.name)) or same_name | found


def _plain_columns(term: Term) -> Origins:
    found, pending = {}, [term]
    while pending:
        match pending.pop():
            case ColumnTerm(name, _, int(source)):
                found[source] = name
            case UnionTerm(legs):
                pending += legs
    return found


def _union_over(analysis: Analysis, source: int) -> int | None:
    return analysis.structure.unions.get(analysis.columns.sources.all[source].readers[0])


def _is_inside(analysis: Analysis, at: int | None, union: int) -> bool:
    return at is not None and analysis.structure.is_under(at, union)


@lru_cache(maxsize=1)
def _union_columns(analysis: Analysis) -> tuple[dict[tuple[int, str], Origins], dict[str, dict[int, Origins]]]:
    """The columns of unions, in two lookups.

    The first has those that the statement spells out, by each leg's source and column name. The second matches the
    legs' columns by name, and is keyed by that name and then by the union's id.
    """
    statement = analysis.statement
    expressions = (*statement.leg_conditions, *(item.expression for item in statement.order or ()), *statement.results)
    parts = {part for item in expressions if item for part in subexpressions(item) if isinstance(part, UnionColumn)}
    columns = (_plain_columns(analysis.columns.term(part, None)) for part in parts)
    by_name: dict[str, dict[int, Origins]] = defaultdict(dict)
    for number, source in enumerate(analysis.columns.sources.all):
        if (union := _union_over(analysis, number)) is not None:
            for name in source.columns:
                by_name[name].setdefault(union, {})[number] = name
    return {column: legs for legs in columns for column in legs.items()}, by_name
