"""A statement as query blocks: selects, set operations and changes, with the tables and blocks that each reads."""

from collections import deque
from dataclasses import dataclass, field

from explainer.sql.building import column_named
from explainer.sql.clauses import SelectItem, from_parts, select_items, split_clauses
from explainer.sql.nesting import (
    CHANGE_WORDS,
    QUERY_WORDS,
    SET_OPERATORS,
    Piece,
    Pieces,
    find,
    split,
    subqueries,
    word_at,
)

_BEFORE_TARGET = frozenset({"INTO", "FROM", "TABLE"})
_BEFORE_TABLE = frozenset({"TABLE", "LATERAL", "ONLY", "FINAL", "NEW", "OLD"})
_NO_ALIAS = frozenset({"FOR", "SET", "TABLESAMPLE", "SAMPLE", "WITH", "WHEN", "USING", "WHERE"})


@dataclass(slots=True, eq=False, repr=False)
class Source:
    """One entry of a FROM clause: a table, a block, or neither, as for a table function."""

    alias: str
    table: tuple[str, ...] = ()
    block: "SqlBlock | None" = None
    column_names: tuple[str, ...] = ()
    null_supplied: bool = False


@dataclass(slots=True, eq=False, repr=False)
class SqlBlock:
    items: list[SelectItem] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    legs: "list[SqlBlock]" = field(default_factory=list)
    clauses: dict[str, Pieces] = field(default_factory=dict)
    inner_ons: list[Pieces] = field(default_factory=list)
    outer_ons: list[Pieces] = field(default_factory=list)
    first_n: bool = False

    @property
    def conditions(self) -> list[Pieces]:
        return [*self.inner_ons, *self.outer_ons, self.clauses.get("WHERE", []), self.clauses.get("HAVING", [])]

    @property
    def has_totals(self) -> bool:
        """Whether it groups by ROLLUP, CUBE or GROUPING SETS."""
        words = ["", *(piece.text for piece in self.clauses.get("GROUP", ())), ""]
        return any(
            word in ("ROLLUP", "CUBE", "SETS") and (after == "(" or before == "WITH")
            for before, word, after in zip(words, words[1:], words[2:], strict=False)
        )


class SqlBlocks:
    """Reads from the outside in, so that no nesting makes it recurse."""

    def __init__(self, pieces: Pieces) -> None:
        self.all: list[SqlBlock] = []
        self.targets: list[Source] = []
        self.common: dict[str, Source] = {}
        self._pending: deque[tuple[SqlBlock, Pieces]] = deque()
        self.outermost = self._new(pieces)
        while self._pending:
            self._read(*self._pending.popleft())

    def _new(self, pieces: Pieces) -> SqlBlock:
        self.all.append(block := SqlBlock())
        self._pending.append((block, pieces))
        return block

    def _read(self, block: SqlBlock, pieces: Pieces) -> None:
        lead = word_at(pieces, 0)
        if lead == "WITH":
            pieces = self._read_common(pieces)
            lead = word_at(pieces, 0)
        if lead in CHANGE_WORDS:
            self._read_change(block, pieces)
        elif lead in QUERY_WORDS or lead == "(":
            self._read_query(block, pieces)
        elif (start := find(pieces, ("SELECT", "WITH"))) < len(pieces) and start:
            self._read_query(block, pieces[find(pieces, ("SELECT",)) :])

    def _read_common(self, pieces: Pieces) -> Pieces:
        """Takes `WITH name (columns) AS (query), ...`, and gives what follows."""
        start = 1 + (word_at(pieces, 1) == "RECURSIVE")
        while (body := find(pieces, ("AS",), start) + 1) < len(pieces) and pieces[body].inside is not None:
            source = _aliased(pieces[start : body - 1])
            source.block = self._new(pieces[body].inside or [])
            self.common[source.alias] = source
            start = body + 2
            if word_at(pieces, body + 1) != ",":
                return pieces[body + 1 :]
        return []

    def _read_query(self, block: SqlBlock, pieces: Pieces) -> None:
        *legs, last = split(pieces, SET_OPERATORS)
        if legs:
            legs = [leg[word_at(leg, 0) in ("ALL", "DISTINCT") :] for leg in [*legs, last]]
            # What follows the last leg's own clauses belongs to the whole.
            ending = {
                word: clause
                for word, clause in split_clauses(last).items()
                if word in ("ORDER", "FETCH", "LIMIT", "OFFSET")
            }
            self._keep_clauses(block, ending)
            legs[-1] = legs[-1][: find(legs[-1], ending)]
            block.legs = [self._new(leg) for leg in legs]
            return
        clauses = split_clauses(pieces)
        head, tables = clauses.pop(""), clauses.pop("FROM", [])
        self._keep_clauses(block, clauses)
        lead = word_at(head, 0)
        if lead == "(":
            self._pending.append((block, head[0].inside or []))
        elif lead == "TABLE":
            block.items = [SelectItem(None, [Piece("*", 0, 0)])]
            self._read_from(block, head[1:])
        else:
            if lead != "VALUES":
                if (word_at(head, 1), word_at(head, 2)) == ("[", "FIRST"):
                    block.first_n, block.clauses["FIRST"] = True, head[3:4]
                block.items = select_items(head[1:])
            self._read_subqueries(head)
            self._read_from(block, tables)

    def _keep_clauses(self, block: SqlBlock, clauses: dict[str, Pieces]) -> None:
        """A clause outside a query's brackets comes first, and overrides the one inside."""
        block.clauses = clauses | block.clauses
        block.first_n |= "FETCH" in clauses or "LIMIT" in clauses
        for clause in clauses.values():
            self._read_subqueries(clause)

    def _read_change(self, block: SqlBlock, pieces: Pieces) -> None:
        lead = pieces[0].text
        start = 1 if lead == "UPDATE" else find(pieces, _BEFORE_TARGET) + 1
        if start > len(pieces) or word_at(pieces, start) == "TABLE":
            start = start + 1 if start < len(pieces) else 1
        if word_at(pieces, start) == "WITH":  # UPDATE WITH NO ROLLBACK
            start += 3
        rest = pieces[start:]
        if lead in ("UPDATE", "DELETE", "MERGE"):
            end = find(rest, ("SET", "WHEN"))
            clauses = split_clauses(rest[:end])
            self._read_from(block, [Piece(",", 0, 0) if p.text == "USING" else p for p in clauses.pop("")])
            # Db2 rewrites the new values as a select without brackets.
            select = find(rest, ("SELECT",), end)
            changes = split_clauses(rest[end:select])
            self._read_from(block, changes.pop("FROM", []))
            self._keep_clauses(block, clauses | changes)
            if rest[select:]:
                self._new(rest[select:])
        elif rest:
            starts = (
                i for i, piece in enumerate(rest) if i and (piece.is_query or piece.text in ("WITH", *QUERY_WORDS))
            )
            query = next(starts, len(rest))
            self.targets.append(self._source(rest[:query]))
            self._pending.append((block, rest[query:]))

    def _read_from(self, block: SqlBlock, pieces: Pieces) -> None:
        for part in from_parts(pieces):
            if part.is_condition:
                (block.outer_ons if part.is_optional else block.inner_ons).append(part.pieces)
                self._read_subqueries(part.pieces)
            else:
                block.sources.append(source := self._source(part.pieces))
                source.null_supplied = part.is_optional

    def _source(self, pieces: Pieces) -> Source:
        start = 0
        while pieces[start].text in _BEFORE_TABLE and word_at(pieces, start + 1) in ("TABLE", "("):
            start += 1
        first, source = pieces[start], _aliased(pieces[start + 1 :])
        if first.is_query:
            source.block = self._new(first.inside or [])
            return source
        if (inside := first.inside) and inside[-1].is_name and len(inside) <= 2:  # ONLY (T), TABLE (INDEX_TABLE I)
            first = inside[-1]
        if not first.is_name:
            self._read_subqueries([first])
            return source
        name = column_named(first.text)
        source.alias = source.alias or name.name
        if common := None if name.qualifier else self.common.get(name.name):
            source.block, source.column_names = common.block, source.column_names or common.column_names
        else:
            source.table = (*name.qualifier, name.name)
        return source

    def _read_subqueries(self, pieces: Pieces) -> None:
        for subquery in subqueries(pieces):
            self._new(subquery.inside or [])


def _aliased(pieces: Pieces) -> Source:
    """`AS alias (columns)`, any of which may be absent."""
    pieces = pieces[word_at(pieces, 0) == "AS" :]
    if not pieces or not pieces[0].is_name or pieces[0].text in _NO_ALIAS:
        return Source("")
    listed = (pieces[1].inside or []) if pieces[1:] else []
    names = tuple(column_named(piece.text).name for piece in listed if piece.is_name)
    return Source(column_named(pieces[0].text).name, column_names=names)
