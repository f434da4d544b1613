"""The conditions that hold of every row that a block returns."""

from collections import Counter
from collections.abc import Iterable, Iterator

from explainer.sql.blocks import Block
from explainer.sql.expressions import Comparison, Expression
from explainer.sql.nesting import Pieces
from explainer.sql.resolution import Resolver, expression_of, first_leg
from explainer.sql.terms import columns_of, conjuncts, equality, is_constant, same_value

_MAX_NESTED_SET_OPERATIONS = 20


def resolved_conjuncts(clauses: Iterable[Pieces], block: Block, resolver: Resolver) -> Iterator[Expression]:
    for clause in filter(None, clauses):
        yield from conjuncts(resolver.resolve(expression_of(clause), block))


def row_conditions(outermost: Block, resolver: Resolver, nesting: int = 0) -> list[Expression]:
    found: list[Expression] = []
    aliases: Counter[str] = Counter()
    pending = [(outermost, True)]
    while pending:
        block, is_kept = pending.pop()
        if is_kept and block.legs and nesting < _MAX_NESTED_SET_OPERATIONS:
            found += _common_to_legs(block, resolver, nesting + 1)
        # A total's row has nulls in the columns that the conditions below it fix.
        is_kept_below = is_kept and not has_totals(block)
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


def has_totals(block: Block) -> bool:
    words = ["", *(piece.text for piece in block.clauses.get("GROUP", ())), ""]
    return any(
        word in ("ROLLUP", "CUBE", "SETS") and (after == "(" or before == "WITH")
        for before, word, after in zip(words, words[1:], words[2:], strict=False)
    )


def _common_to_legs(block: Block, resolver: Resolver, nesting: int) -> Iterator[Expression]:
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
