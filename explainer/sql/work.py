"""The work that a statement does anywhere in its blocks, which tells what a remote source was left to do."""

import re
from collections.abc import Iterator

from explainer.sql.blocks import Block
from explainer.sql.expressions import Column, Comparison, Expression, Parameter
from explainer.sql.nesting import Pieces, folded_text, word_at
from explainer.sql.parser import parse_expression
from explainer.sql.terms import AGGREGATES, columns_of, operands

_OUTER_VALUE = re.compile(r":H\d+")


def filtered_columns(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    """Table and column. The table is empty where the block does not settle it."""
    for block in blocks:
        tables = {source.alias: source.table[-1] for source in block.sources if source.table}
        only = block.sources[0].alias if len(block.sources) == 1 else ""
        for column in _tested_columns(block):
            yield tables.get(column.qualifier[-1] if column.qualifier else only, ""), column.name


def _tested_columns(block: Block) -> Iterator[Column]:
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


def has_aggregate(statement: Pieces) -> bool:
    return any(
        pieces[i].text in AGGREGATES and word_at(pieces, i + 1) == "(" and word_at(pieces, i + 2) != "OVER"
        for pieces, i in _positions(statement)
    )


def has_distinct(statement: Pieces) -> bool:
    return any(pieces[i].text == "DISTINCT" and word_at(pieces, i + 1) != "FROM" for pieces, i in _positions(statement))


def has_named_parameter(statement: Pieces) -> bool:
    return any(
        pieces[i].text.startswith(":") or (pieces[i].text.startswith("?") and pieces[i].text != "?")
        for pieces, i in _positions(statement)
    )


def _positions(statement: Pieces) -> Iterator[tuple[Pieces, int]]:
    pending = [statement]
    while pending:
        pieces = pending.pop()
        pending += (piece.inside for piece in pieces if piece.inside)
        yield from ((pieces, index) for index in range(len(pieces)))
