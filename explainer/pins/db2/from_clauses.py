"""Which FROM clause of the optimized statement each Q number stands in."""

from collections import Counter

from explainer.sql.blocks import SqlBlocks
from explainer.sql.nesting import nest
from explainer.sql.statement import read_statement


class FromClauses:
    """A query block is known by its position, which is greater than that of the block around it."""

    def __init__(self, statement: str | None) -> None:
        blocks = SqlBlocks(nest(statement)).all if statement and not read_statement(statement).cut else []
        positions = {block: position for position, block in enumerate(blocks)}
        readers = Counter(source.block for block in blocks for source in block.sources)
        self._homes: dict[str, int] = {}
        self._outer: dict[int, tuple[int, str]] = {}  # The block around each, and its name there.
        for position, block in enumerate(blocks):
            self._outer.update((positions[leg], (position, "")) for leg in block.legs)
            for source in block.sources:
                self._homes[source.alias] = position
                if source.block and readers[source.block] == 1 and positions[source.block] > position:
                    self._outer[positions[source.block]] = (position, source.alias)

    def __contains__(self, alias: str) -> bool:
        return bool(alias) and alias in self._homes

    def meeting(self, left: str, right: str) -> tuple[str, str] | None:
        """Their names in the nearest FROM clause that has both: their own, or those of derived tables around them."""
        sides = [(self._homes[left], left), (self._homes[right], right)]
        while sides[0][0] != sides[1][0]:
            deeper = sides[1][0] > sides[0][0]
            if (outer := self._outer.get(sides[deeper][0])) is None:
                return None
            sides[deeper] = outer
        (_, left), (_, right) = sides
        return (left, right) if left and right and left != right else None
