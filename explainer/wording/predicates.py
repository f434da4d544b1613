"""Predicates as a DBA would write them."""

from collections.abc import Iterator

from explainer import sql
from explainer.ir import Operator, Predicate
from explainer.properties import Analysis
from explainer.properties.accesses import RANGE_ENDS, Access, range_ends
from explainer.properties.sources import ColumnTerm
from explainer.sql.expressions import Column
from explainer.sql.parser import conjunct_texts, parse_expression
from explainer.wording.properties import owner_name


def predicate_text(analysis: Analysis, operator: Operator, predicate: Predicate) -> str:
    """With tables in place of the optimizer's numbers, and none before a scan's own columns."""
    return " AND ".join(_with_tables(analysis, operator, text) for text in _conjuncts(predicate.text))


def _conjuncts(text: str) -> list[str]:
    """Without the brackets around each, unless an OR needs them."""
    texts = conjunct_texts(text) or [text]
    has_or = [any(token[0].upper() == "OR" for token in sql.tokens(part)) for part in texts]
    return [f"({part})" if needs and texts[1:] else part for part, needs in zip(texts, has_or, strict=True)]


def _with_tables(analysis: Analysis, operator: Operator, text: str) -> str:
    own = analysis.columns.sources.read_by.get(operator.id)
    tokens = list(sql.tokens(text))
    parts, end, index = [], 0, 0
    while index < len(tokens):
        last = index
        while (
            last + 2 < len(tokens) and tokens[last + 1][0] == "." and tokens[last + 2].lastgroup in ("word", "quoted")
        ):
            last += 2
        name = text[tokens[index].start() : tokens[last].end()]
        is_call = last + 1 < len(tokens) and tokens[last + 1][0] == "("
        if last > index and not is_call and isinstance(column := parse_expression(name), Column) and column.qualifier:
            term = analysis.columns.term(column, operator.id)
            # A query block's column goes by the name of the table's column that it stands for.
            is_traced = isinstance(term, ColumnTerm) and term.source is not None and term.name != column.name
            bare = term.name if is_traced and isinstance(term, ColumnTerm) else tokens[last][0]
            is_own = own is not None and isinstance(term, ColumnTerm) and term.source == own
            parts += [text[end : tokens[index].start()], bare if is_own else f"{owner_name(analysis, column)}.{bare}"]
            end = tokens[last].end()
        index = last + 1
    return sql.one_line("".join([*parts, text[end:]]))


def key_conditions(analysis: Analysis, access: Access) -> Iterator[tuple[str, Predicate]]:
    """What bounds an index or key range. Two ends that are printed as equalities become one condition."""
    operator = access.operator
    ends = {item.role: item for item in operator.predicates if item.role in RANGE_ENDS}
    yield from ((predicate_text(analysis, operator, item), item) for item in access.keys if item.role not in ends)
    bounds = [
        {name: _with_tables(analysis, operator, value) for name, value in end.items() if value}
        for end in range_ends(operator)
    ]
    for name in bounds[0] | bounds[1]:
        low, high = (side.get(name) for side in bounds)
        if name != analysis.dialect.salt_column:
            limits = [f"{name} >= {low}"] * bool(low) + [f"{name} <= {high}"] * bool(high)
            yield f"{name} = {low}" if low == high else " AND ".join(limits), next(iter(ends.values()))
