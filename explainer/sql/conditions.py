"""Which conditions are true of every row of a statement, and which columns they test."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from explainer.sql.blocks import SqlBlock
from explainer.sql.expressions import (
    Column,
    Comparison,
    Expression,
    Parameter,
    columns_of,
    conjuncts,
    equality,
    is_constant,
    operands,
    same_value,
)
from explainer.sql.nesting import Pieces, folded_text
from explainer.sql.parser import expression_of, parse_expression
from explainer.sql.resolution import Resolver, first_leg

_MAX_NESTED_SET_OPERATIONS = 20


def resolved_conjuncts(clauses: Iterable[Pieces], block: SqlBlock, resolver: Resolver) -> Iterator[Expression]:
    for clause in filter(None, clauses):
        yield from conjuncts(resolver.resolve(expression_of(clause), block))


def row_conditions(outermost: SqlBlock, resolver: Resolver, nesting: int = 0) -> list[Expression]:
    found: list[Expression] = []
    aliases: Counter[str] = Counter()
    pending = [(outermost, True)]
    while pending:
        block, is_kept = pending.pop()
        if is_kept and block.legs and nesting < _MAX_NESTED_SET_OPERATIONS:
            found += _common_to_legs(block, resolver, nesting + 1)
        # A total's row has nulls in the columns that the conditions below it fix.
        is_kept_below = is_kept and not block.has_totals
        below = [*block.inner_ons, block.clauses.get("WHERE", [])] if is_kept_below else []
        found += resolved_conjuncts([*below, block.clauses.get("HAVING", []) if is_kept else []], block, resolver)
        for source in reversed(block.sources):
            if source.table:
                aliases[source.alias] += 1
            elif source.block and resolver.is_open(source.block):
                pending.append((source.block, is_kept_below and not source.null_supplied))
    # Two blocks may give two tables one name, and then a condition on either would seem to hold of both.
    return [
        condition
        for condition in found
        if not any(aliases[column.qualifier[-1]] > 1 for column in columns_of(condition) if column.qualifier)
    ]


def _common_to_legs(block: SqlBlock, resolver: Resolver, nesting: int) -> Iterator[Expression]:
    fixed = [_fixed_values(row_conditions(leg, resolver, nesting)) for leg in block.legs]
    for position in range(len(first_leg(block).items)):
        values = []
        for leg, known in zip(block.legs, fixed, strict=True):
            item = resolver.result(leg, position)
            value = item and (known.get(item) or (item if is_constant(item) else None))
            if value is None:
                break
            values.append(value)
        else:
            if all(same_value(values[0], value) for value in values) and (column := resolver.result(block, position)):
                yield Comparison("=", column, (values[0],))


def _fixed_values(conditions: list[Expression]) -> dict[Expression, Expression]:
    """Each expression that equals a constant, directly or through others, with that constant."""
    equals: dict[Expression, list[Expression]] = {}
    for left, right in filter(None, map(equality, conditions)):
        equals.setdefault(left, []).append(right)
        equals.setdefault(right, []).append(left)
    values = {side: side for side in equals if is_constant(side)}
    pending = list(values)
    while pending:
        side = pending.pop()
        for other in equals[side]:
            if other not in values:
                values[other] = values[side]
                pending.append(other)
    return values


_OUTER_VALUE = re.compile(r":H\d+")


def filtered_columns(blocks: list[SqlBlock]) -> Iterator[tuple[str, str]]:
    """Table and column. The table is empty where the block does not settle it."""
    for block in blocks:
        tables = {source.alias: source.table[-1] for source in block.sources if source.table}
        only = block.sources[0].alias if len(block.sources) == 1 else ""
        for column in _tested_columns(block):
            yield tables.get(column.qualifier[-1] if column.qualifier else only, ""), column.name


def _tested_columns(block: SqlBlock) -> Iterator[Column]:
    # A subquery is a block of its own, and only its conditions count.
    pending = [parse_expression(folded_text(clause, subquery_levels=0)) for clause in block.conditions]
    while pending:
        expression = pending.pop()
        if not (parts := operands(expression)):
            yield from columns_of(expression)
        elif not _is_probe(expression):
            pending += parts


def _is_probe(expression: Expression) -> bool:
    """A nested-loop join sends each outer row's value along. Another join method has no need to."""
    match expression:
        case Comparison("=", Column(), (Parameter(text),)) | Comparison("=", Parameter(text), (Column(),)):
            return bool(_OUTER_VALUE.fullmatch(text))
    return False
