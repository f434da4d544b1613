"""What a column of a derived table or a common table expression stands for."""

import re
from collections import Counter
from functools import partial

from explainer.sql.blocks import Source, SqlBlock, SqlBlocks
from explainer.sql.building import MAX_DEPTH
from explainer.sql.expressions import Column, Expression, Opaque, UnionColumn, is_constant, map_operands
from explainer.sql.nesting import folded_text
from explainer.sql.parser import expression_of

# Blocks that each use a column twice double its size at every level.
_MAX_STEPS = 2000
_NUMBERED = re.compile(r"\$C(\d{1,6})")


class _HiddenError(Exception):
    """The text does not say what a column stands for, or it is too large to write out."""


class _BlockNames:
    """What a block's names refer to. A name that is given twice refers to nothing."""

    def __init__(self, block: SqlBlock) -> None:
        self.sources = {source.alias: source for source in block.sources}
        self.stars = [item.pieces[0].text for item in block.items if item.is_star]
        # No item from the first * on has a known position.
        self.known = next((i for i, item in enumerate(block.items) if item.is_star), len(block.items))
        self.given = {item.name for item in block.items if not folded_text(item.pieces).endswith(item.name or "")}
        self.items: dict[str | None, int | None] = {}
        for index, item in enumerate(block.items):
            first = self.items.setdefault(item.name, index)
            if first not in (None, index) and folded_text(block.items[first or 0].pieces) != folded_text(item.pieces):
                self.items[item.name] = None
        self.providers: dict[str | None, Source | None] = {}
        for source in block.sources:
            if source.block:
                for name in source.column_names or {item.name for item in first_leg(source.block).items}:
                    self.providers[name] = None if name in self.providers else source


def first_leg(block: SqlBlock) -> SqlBlock:
    """The select that names a set operation's columns."""
    for _ in range(MAX_DEPTH):
        block = block.legs[0] if block.legs else block
    return block


class Resolver:
    def __init__(self, blocks: SqlBlocks) -> None:
        self._outermost = blocks.outermost
        sources = [source for block in blocks.all for source in block.sources]
        aliases = Counter(source.alias for source in sources)
        self._unique = {source.alias: source for source in sources if aliases[source.alias] == 1}
        self._readers = Counter(source.block for source in sources)
        self._names: dict[SqlBlock, _BlockNames] = {}
        self._resolved: dict[tuple[SqlBlock, Column], Expression] = {}
        self._steps = 0

    def is_open(self, block: SqlBlock) -> bool:
        """A block that is read twice, or by itself, has rows that its tables' names cannot tell apart."""
        return self._readers[block] == 1

    def resolve(self, expression: Expression, block: SqlBlock) -> Expression:
        if not isinstance(expression, Column):
            return map_operands(expression, partial(self.resolve, block=block))
        if (block, expression) not in self._resolved:
            self._steps = 0
            try:
                self._resolved[block, expression] = self._column(expression, block, 0)
            except _HiddenError:
                self._resolved[block, expression] = expression
        return self._resolved[block, expression]

    def result(self, block: SqlBlock, column: str | int) -> Expression | None:
        """A block's result column, by name or by position from 0."""
        self._steps = -len(block.legs) * 10
        try:
            return self._result(block, column, 0)
        except _HiddenError:
            return None

    def names_item(self, block: SqlBlock, name: str) -> bool:
        return name in self._names_of(first_leg(block)).items or bool(_NUMBERED.fullmatch(name))

    def _names_of(self, block: SqlBlock) -> _BlockNames:
        if block not in self._names:
            self._names[block] = _BlockNames(block)
        return self._names[block]

    def _expand(self, expression: Expression, block: SqlBlock, depth: int) -> Expression:
        self._count_step(depth)
        if isinstance(expression, Column):
            return self._column(expression, block, depth)
        return map_operands(expression, partial(self._expand, block=block, depth=depth + 1))

    def _count_step(self, depth: int) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS or depth > MAX_DEPTH:
            raise _HiddenError

    def _column(self, column: Column, block: SqlBlock, depth: int) -> Expression:
        source = self._source_of(column, block)
        if source is None:
            return column
        # Outside its block a bare name could be any table's.
        if not column.qualifier and source.alias and block is not self._outermost:
            column = Column(column.name, (source.alias,))
        if source.block is None or not self.is_open(source.block):
            return column
        listed = source.column_names
        try:
            value = self._result(
                source.block, listed.index(column.name) if column.name in listed else column.name, depth + 1
            )
        except _HiddenError:
            if self._steps > _MAX_STEPS:
                raise
            return column
        if source.null_supplied and is_constant(value):
            return Opaque(f"{source.alias}.{column.name}")
        return value

    def _source_of(self, column: Column, block: SqlBlock) -> Source | None:
        names = self._names_of(block)
        if column.qualifier:
            alias = ".".join(column.qualifier)
            return names.sources.get(alias) or self._unique.get(alias)
        return block.sources[0] if len(block.sources) == 1 else names.providers.get(column.name)

    def _result(self, block: SqlBlock, column: str | int, depth: int) -> Expression:
        self._count_step(depth)
        names = self._names_of(first_leg(block))
        if isinstance(column, str) and (numbered := _NUMBERED.fullmatch(column)):
            # The number is a position in this block, whatever the results are called below it.
            is_position = int(numbered[1]) < names.known and column not in names.given
            column = int(numbered[1]) if is_position or column not in names.items else column
        index = names.items.get(column) if isinstance(column, str) else column
        if block.legs and index is not None and index < names.known:
            return UnionColumn(tuple(self._result(leg, index, depth + 1) for leg in block.legs))
        if not block.legs and index is not None and (isinstance(column, str) or index < names.known):
            return self._expand(expression_of(block.items[index].pieces), block, depth)
        if not block.legs and isinstance(column, str) and column not in names.items and len(names.stars) == 1:
            starred = Column(column, tuple(part.strip('"') for part in names.stars[0].split(".")[:-1]))
            if self._source_of(starred, block):
                return self._column(starred, block, depth)
        raise _HiddenError
