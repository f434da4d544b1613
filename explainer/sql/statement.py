"""What a statement asks for. Each answer is worked out when it is first wanted, and no text makes one raise."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from explainer.sql.cuts import ends_early
from explainer.sql.expressions import AGGREGATES, Call, Column, Expression, Literal, Opaque, subexpressions
from explainer.sql.lexer import code_only, tokens, without_hints
from explainer.sql.nesting import CHANGE_WORDS, QUERY_WORDS, Pieces, find, folded_text, nest, split, word_at
from explainer.sql.parser import expression_of

# For a simple statement, a search of its words answers most questions. What finds its blocks is imported when needed.
if TYPE_CHECKING:
    from explainer.sql.blocks import SqlBlock, SqlBlocks
    from explainer.sql.resolution import Resolver

_WINDOW = r"(?i)\bOVER\s*\(\s*[^\s)]"
_SUBTOTALS = "(?i)ROLLUP|CUBE|SETS"
_ROW_LIMIT = re.compile("FETCH|LIMIT|FIRST", re.I)
_LIMIT_WORDS = frozenset({"APPROX", "EXACT", "FIRST", "NEXT", "ROW", "ROWS", "ONLY", ","})
_COUNT = r"[0-9]{1,15}"
_NOT_IN = r"(?i)(?:\bNOT\s+IN|<>\s*ALL)[\s(]+SELECT\b"
_MIN_OR_MAX = r"(?i)\b(?:MIN|MAX)\b"
_POSITION = r"[1-9]\d{0,5}"


class StatementKind(Enum):
    QUERY = "query"
    CHANGE = "change"
    OTHER = "other"


class OrderItem(NamedTuple):
    text: str
    expression: Expression
    descending: bool


class TableRef(NamedTuple):
    name: tuple[str, ...]
    alias: str  # The last part of the name, where the statement gives none.
    renames_columns: bool = False


class Statement:
    """Unquoted names are in capitals. A bare column of an inner block that reads one table gets that table's alias."""

    def __init__(self, text: str) -> None:
        self._text = without_hints(text)

    @cached_property
    def kind(self) -> StatementKind | None:
        if not (lead := self._lead):
            return None
        if lead == "DECLARE" and word_at(self._pieces, 0) != "DECLARE":
            return StatementKind.QUERY  # A cursor, whose pieces are its query's.
        if lead == "WITH":
            lead = self._verb_after_with() if any(word in self._text.upper() for word in CHANGE_WORDS) else ""
            return StatementKind.CHANGE if lead in CHANGE_WORDS else StatementKind.QUERY
        if lead in QUERY_WORDS:
            return StatementKind.QUERY
        return StatementKind.CHANGE if lead in CHANGE_WORDS else StatementKind.OTHER

    @cached_property
    def cut(self) -> bool:
        """The text visibly ends early."""
        return ends_early(self._text) or (self._lead == "WITH" and not self._verb_after_with())

    @cached_property
    def order(self) -> tuple[OrderItem, ...] | None:
        """The outermost ORDER BY, resolved. None where the text cannot tell whether there is one."""
        if self.kind is None:
            return None
        asks = self.kind is not StatementKind.OTHER and "ORDER" in self._text.upper()
        items = split(self._blocks.outermost.clauses.get("ORDER", [])) if asks else [[]]
        if self.cut and self._may_go_on(items[-1]):
            items.pop()
        return tuple(self._order_item(item) for item in items if item) or (None if self.cut else ())

    @cached_property
    def first_n(self) -> bool:
        return bool(_ROW_LIMIT.search(self._text)) and self._blocks.outermost.first_n

    @cached_property
    def rows_wanted(self) -> int | None:
        """Up to the end of the outermost row limit. None without one, or if that is a parameter."""
        return _rows_wanted(self._blocks.outermost) if self.first_n else None

    @cached_property
    def _limited_inner_blocks(self) -> "list[SqlBlock]":
        # In a change, the select of the new rows is taken for the outermost.
        blocks = self._blocks.all[self.kind is not StatementKind.CHANGE :] if _ROW_LIMIT.search(self._text) else ()
        return [block for block in blocks if block.first_n]

    @cached_property
    def inner_limits(self) -> frozenset[int]:
        return frozenset(filter(None, map(_rows_wanted, self._limited_inner_blocks)))

    @cached_property
    def has_inner_top_n(self) -> bool:
        """Whether a subquery has both an ORDER BY and a row limit."""
        return any("ORDER" in block.clauses for block in self._limited_inner_blocks)

    @cached_property
    def numbers_all_rows(self) -> bool:
        """Whether its only window is a ROW_NUMBER with no PARTITION BY."""
        code = code_only(self._text).upper() if self.has_windows else ""
        is_only_window = len(re.findall(_WINDOW, code)) == 1
        return is_only_window and bool(re.search(r"\bROW_?NUMBER\s*\(\s*\)\s*OVER\s*\(\s*ORDER", code))

    @property
    def places_nulls(self) -> bool:
        return any(piece.text == "NULLS" for block in self._blocks.all for piece in block.clauses.get("ORDER", ()))

    @cached_property
    def rows_skipped(self) -> int:
        count = word_at(self._blocks.outermost.clauses.get("OFFSET", []), 0) if self.first_n else ""
        return int(count) if re.fullmatch(_COUNT, count) else 0

    @property
    def optimizes_for_few(self) -> bool:
        return "OPTIMIZE" in self._blocks.outermost.clauses

    @cached_property
    def results(self) -> list[Expression | None]:
        """The outermost select list, resolved."""
        block = self._blocks.outermost
        return [self._resolver.result(block, position) for position in range(len(block.items))]

    @cached_property
    def min_max_columns(self) -> list[Expression]:
        """For each select whose only aggregates are the MIN or MAX of one expression, that expression."""
        found = []
        for block in self._blocks.all if re.search(_MIN_OR_MAX, self._text) else ():
            parts = [part for item in block.items for part in subexpressions(expression_of(item.pieces))]
            calls = [part for part in parts if isinstance(part, Call) and part.name in AGGREGATES]
            is_plain = "GROUP" not in block.clauses and not any(isinstance(part, Opaque) for part in parts)
            arguments = {call.arguments if call.name in ("MIN", "MAX") else () for call in calls}
            if is_plain and len(arguments) == 1:
                found += [self._resolver.resolve(argument, block) for argument in arguments.pop()]
        return found

    @cached_property
    def updated_columns(self) -> frozenset[str] | None:
        """Those that an UPDATE or a MERGE sets. None where the text does not tell."""
        pieces, targets = self._pieces, list[Expression]()
        # A MERGE's next clause starts WHEN MATCHED or WHEN NOT MATCHED. Any other WHEN is of a CASE.
        words = [piece.text for piece in pieces]
        pieces = [
            piece for at, piece in enumerate(pieces) if piece.text != "WHEN" or "MATCHED" in words[at + 1 : at + 3]
        ]
        for at in (at + 1 for at, piece in enumerate(pieces) if piece.text == "SET"):
            for item in split(pieces[at : find(pieces, ("WHERE", "FROM", "WHEN"), at)]):
                left = item[: find(item, ("=",))]
                targets += map(expression_of, split(left[0].inside) if left and left[0].inside else [left])
        names = [target.name for target in targets if isinstance(target, Column) and target.name != "ROW"]
        return frozenset(names) if names and len(names) == len(targets) and not self.cut else None

    @cached_property
    def has_not_in_subquery(self) -> bool:
        return re.search(_NOT_IN, code_only(self._text)) is not None

    @cached_property
    def tables(self) -> tuple[TableRef, ...]:
        sources = [*self._blocks.targets, *(source for block in self._blocks.all for source in block.sources)]
        return tuple(
            TableRef(source.table, source.alias, bool(source.column_names)) for source in sources if source.table
        )

    def resolve(self, expression: Expression) -> Expression:
        """With each column of a derived table or common table expression replaced by what it stands for."""
        return self._resolver.resolve(expression, self._blocks.outermost)

    def is_block(self, alias: str) -> bool:
        return alias in self._block_aliases

    def result_column(self, name: str) -> Expression | None:
        return self._resolver.result(self._blocks.outermost, name)

    @cached_property
    def conditions(self) -> tuple[Expression, ...]:
        """The conjuncts that hold of every row of the outermost select."""
        from explainer.sql.conditions import row_conditions

        if self.cut and "ORDER" not in self._blocks.outermost.clauses:
            return ()  # An OR, an outer join or a UNION may follow.
        return tuple(row_conditions(self._blocks.outermost, self._resolver))

    @cached_property
    def leg_conditions(self) -> tuple[Expression, ...]:
        """Every conjunct at any depth, whichever rows it holds of."""
        from explainer.sql.conditions import resolved_conjuncts

        blocks = self._blocks.all
        return tuple(term for block in blocks for term in resolved_conjuncts(block.conditions, block, self._resolver))

    @cached_property
    def filtered_columns(self) -> frozenset[str]:
        return frozenset(name for _, name in self.filtered_by_table)

    @cached_property
    def filtered_by_table(self) -> frozenset[tuple[str, str]]:
        from explainer.sql.conditions import filtered_columns

        return frozenset(filtered_columns(self._blocks.all))

    @cached_property
    def groups(self) -> bool:
        return self.has_group_by or self.aggregates

    @property
    def has_group_by(self) -> bool:
        return any("GROUP" in block.clauses for block in self._blocks.all)

    @cached_property
    def subtotal_clauses(self) -> int:
        """How many of its blocks group by ROLLUP, CUBE or GROUPING SETS."""
        return sum(block.has_totals for block in self._blocks.all) if re.search(_SUBTOTALS, self._text) else 0

    @cached_property
    def ends_in_subtotals(self) -> bool:
        """Whether no other grouping can come after such a block's."""
        blocks = self._blocks
        grouping = [
            block
            for block in blocks.all
            if "GROUP" in block.clauses or block.legs or any(_has_aggregate(item.pieces) for item in block.items)
        ]
        is_last = blocks.outermost.has_totals or (len(grouping) == 1 and grouping[0].has_totals)
        return is_last and not self.cut and not re.search(r"(?i)\bSELECT\s+DISTINCT\b", code_only(self._text))

    @cached_property
    def aggregates(self) -> bool:
        return _has_aggregate(self._pieces)

    @cached_property
    def filters_groups(self) -> bool:
        """By an aggregate. Any other condition may as well stand in WHERE."""
        return any(_has_aggregate(block.clauses.get("HAVING", [])) for block in self._blocks.all)

    @cached_property
    def distinct(self) -> bool:
        return _has_distinct(self._pieces)

    @cached_property
    def sorts(self) -> bool:
        return any("ORDER" in block.clauses for block in self._blocks.all)

    @cached_property
    def joins(self) -> bool:
        return any(len(block.sources) > 1 for block in self._blocks.all)

    @cached_property
    def has_windows(self) -> bool:
        """Whether a function has an OVER clause that asks for an order or a partitioning."""
        return "OVER" in self._text.upper() and re.search(_WINDOW, code_only(self._text)) is not None

    @cached_property
    def has_parameters(self) -> bool:
        """Host variables and named markers. A bare ? does not count, since it may be a masked literal."""
        return _has_named_parameter(self._pieces)

    @cached_property
    def _lead(self) -> str:
        return next((token[0].upper() for token in tokens(self._text) if token[0] != "("), "")

    @cached_property
    def _pieces(self) -> Pieces:
        pieces = nest(self._text)
        pieces = pieces[: find(pieces, (";",))]
        while len(pieces) == 1 and pieces[0].inside:
            pieces = pieces[0].inside
        if word_at(pieces, 0) == "DECLARE" and (cursor := find(pieces, ("CURSOR",))) < len(pieces):
            return pieces[find(pieces, ("FOR",), cursor) + 1 :]
        return pieces

    @cached_property
    def _blocks(self) -> "SqlBlocks":
        from explainer.sql.blocks import SqlBlocks

        return SqlBlocks(self._pieces)

    @cached_property
    def _resolver(self) -> "Resolver":
        from explainer.sql.resolution import Resolver

        return Resolver(self._blocks)

    @cached_property
    def _block_aliases(self) -> frozenset[str]:
        aliases = (source.alias for block in self._blocks.all for source in block.sources if source.block)
        return frozenset([*aliases, *self._blocks.common])

    def _verb_after_with(self) -> str:
        """What follows the common table expressions: a word, or the bracket of a query."""
        pieces = self._pieces
        if word_at(pieces, 0) != "WITH":
            return word_at(pieces, 0)
        after_bodies = (word_at(pieces, i + 2) for i in range(len(pieces) - 1) if pieces[i].text == "AS")
        return next((word for word in after_bodies if word != ","), "")

    def _may_go_on(self, item: Pieces) -> bool:
        """Whether the cut may have taken a part of the last item of ORDER BY."""
        if not item or item[-1].text in ("ASC", "DESC"):
            return False
        return next(tokens(self._text[item[-1].end :]), None) is None

    def _order_item(self, item: Pieces) -> OrderItem:
        pieces, descending = _without_direction(item)
        text, expression, block = folded_text(pieces), expression_of(pieces), self._blocks.outermost
        match expression:
            case Literal(number) if re.fullmatch(_POSITION, number):
                selected = self._resolver.result(block, int(number) - 1)
            case Column(name, ()) if self._resolver.names_item(block, name):
                selected = self._resolver.result(block, name)
            case _:
                selected = self.resolve(expression)
        return OrderItem(text, selected or Opaque(text), descending)


def _without_direction(pieces: Pieces) -> tuple[Pieces, bool]:
    """An item of ORDER BY without its direction, and whether that is descending."""
    if word_at(pieces, len(pieces) - 2) == "NULLS":
        pieces = pieces[:-2]
    direction = word_at(pieces, len(pieces) - 1)
    if len(pieces) > 1 and direction in ("ASC", "ASCENDING", "DESC", "DESCENDING"):
        return pieces[:-1], direction.startswith("DESC")
    return pieces, False


def _has_aggregate(statement: Pieces) -> bool:
    return any(
        pieces[i].text in AGGREGATES and word_at(pieces, i + 1) == "(" and word_at(pieces, i + 2) != "OVER"
        for pieces, i in _positions(statement)
    )


def _has_distinct(statement: Pieces) -> bool:
    return any(pieces[i].text == "DISTINCT" and word_at(pieces, i + 1) != "FROM" for pieces, i in _positions(statement))


def _has_named_parameter(statement: Pieces) -> bool:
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


def _rows_wanted(block: "SqlBlock") -> int | None:
    clauses = block.clauses
    limit = clauses.get("FETCH") or clauses.get("LIMIT") or clauses.get("FIRST", [])
    counts = [piece.text for piece in (*limit, *clauses.get("OFFSET", [])) if piece.text not in _LIMIT_WORDS]
    if not all(re.fullmatch(_COUNT, count) for count in counts):
        return None
    return sum(map(int, counts)) + (word_at(limit, 1) in ("ROW", "ROWS")) or None


@lru_cache(maxsize=128)
def read_statement(text: str | None) -> Statement:
    return Statement(text or "")
