"""Trace each column that the text names to its source: one use of a table, or a query block."""

from bisect import bisect_left
from functools import cached_property
from itertools import count

from explainer.dialects.vocabulary import Dialect
from explainer.ir import Kind, Plan
from explainer.properties.sources import ColumnTerm, Computed, Naming, Path, Sources, Term, UnionTerm, Value, columns_in
from explainer.properties.structure import Structure
from explainer.sql.expressions import (
    Call,
    Column,
    Comparison,
    Expression,
    Literal,
    Opaque,
    Parameter,
    UnionColumn,
    columns_of,
    operands,
    varies_by_itself,
)
from explainer.sql.statement import Statement, read_statement

_UNNAMED_PARAMETERS = frozenset({"?", ":?", "%(?)"})


class Columns:
    def __init__(self, plan: Plan, structure: Structure, dialect: Dialect, statement: Statement) -> None:
        self.sources = Sources(plan, structure, dialect)
        self._plan = plan
        self._structure = structure
        self._dialect = dialect
        self._statement = statement
        self._candidates: dict[Path, list[int]] = {}
        self._serial = count(1)

    def term(self, expression: Expression, at: int | None) -> Term:
        """What the expression means where operator `at` prints it, or in the statement if that is None."""
        match expression:
            case Column():
                return self._column(expression, at)
            case Literal(text) | Parameter(text):
                return Value(text, next(self._serial) if text in _UNNAMED_PARAMETERS else 0)
            case UnionColumn(legs):
                scopes = self._legs_under(at, len(legs))
                return UnionTerm(tuple(self.term(leg, scope) for leg, scope in zip(legs, scopes, strict=True)))
            case Opaque(text, columns):
                return Computed("".join(text.split()), tuple(self._column(column, at) for column in columns), False)
        terms = tuple(self.term(operand, at) for operand in operands(expression))
        if isinstance(expression, Call):
            return Computed(expression.name, terms, not varies_by_itself(expression))
        return Computed(
            expression.operator if isinstance(expression, Comparison) else type(expression).__name__, terms, True
        )

    def may_be_same(self, one: ColumnTerm, other: ColumnTerm) -> bool:
        """By their names and sources alone."""
        if one.name != other.name:
            return False
        if one == other or Naming.BLOCK in (one.naming, other.naming):
            return True
        if one.source is not None and other.source is not None:
            return self.sources.may_be_one_use(one.source, other.source)
        if one.naming is other.naming is Naming.ALIAS and one.qualifier and other.qualifier:
            return self._is_numbered(one.qualifier) != self._is_numbered(other.qualifier)
        return not set(self.possible_sources(one)).isdisjoint(self.possible_sources(other))

    def is_never_equated(self, column: ColumnTerm) -> bool:
        """Whether the statement shows that no predicate sets this alias's column equal to anything."""
        if (
            column.naming is not Naming.ALIAS
            or not column.qualifier
            or column.qualifier[-1] not in self._tables_by_alias
        ):
            return False
        mentions = {(column.name, column.qualifier[-1:]), (column.name, ())}
        return self._has_no_views and not self._statement.cut and mentions.isdisjoint(self._columns_in_conditions)

    @cached_property
    def _columns_in_conditions(self) -> set[tuple[str, Path]]:
        columns = (column for condition in self._statement.leg_conditions for column in columns_of(condition))
        return {(column.name, column.qualifier[-1:]) for column in columns}

    def possible_sources(self, column: ColumnTerm) -> list[int]:
        return self._fitting(column.qualifier) if column.source is None else [column.source]

    def is_foreign(self, column: ColumnTerm, at: int) -> bool:
        """Whether its table is known to be read elsewhere than under this operator."""
        readers = () if column.source is None else self.sources.all[column.source].readers
        return bool(readers) and not any(self._structure.is_under(reader, at) for reader in readers)

    def _is_numbered(self, qualifier: Path) -> bool:
        pattern = self._dialect.numbered_alias
        return bool(pattern and len(qualifier) == 1 and pattern.fullmatch(qualifier[0]))

    def _column(self, column: Column, at: int | None) -> Term:
        name, qualifier = column.name.removesuffix(self._dialect.index_copy_mark), column.qualifier
        if self._is_numbered(qualifier):
            return self._numbered(column, at)
        if not qualifier and at in self.sources.read_by:
            return ColumnTerm(name, Naming.SOURCE, self.sources.read_by[at])
        if self._is_view_or_block(qualifier) if at is not None else not self._names_a_table(qualifier):
            return ColumnTerm(name, Naming.BLOCK, None, qualifier)
        fitting = self._fitting(qualifier)
        is_alias = len(qualifier) == 1 and not self.sources.named(qualifier)
        if not qualifier and len(fitting) > 1:
            fitting = self._readers_of.get(name, fitting)
        # Operators print an alias of another branch too, as a correlation or for an equal column.
        if len(fitting) > 1 and at is not None and (not is_alias or qualifier[0] in self.sources.by_alias):
            fitting = self._first_two_under(fitting, at) or fitting
        if len(fitting) == 1:
            return ColumnTerm(name, Naming.SOURCE, fitting[0])
        is_one_use = at is None or (is_alias and qualifier[0] not in self.sources.by_alias)
        return ColumnTerm(name, Naming.ALIAS if is_one_use else Naming.SHARED, None, qualifier)

    def _numbered(self, column: Column, at: int | None) -> Term:
        alias = column.qualifier[0]
        block = ColumnTerm(column.name, Naming.BLOCK, None, column.qualifier)
        if not (self._dialect.computed_column and self._dialect.computed_column.fullmatch(column.name)):
            if sources := self.sources.by_alias.get(alias):
                return ColumnTerm(column.name, Naming.SOURCE, sources[0])
            if alias in self._tables_by_alias:
                return block._replace(naming=Naming.ALIAS)
        # The statement's own expressions have been traced as far as its select lists go.
        if at is None:
            return block
        meaning = self._statement.result_column(column.name) if alias in self._result_blocks else None
        meaning = meaning or self._statement.resolve(column)
        term = self.term(meaning, None)
        # Two readers of one temporary table would be taken for one source.
        return block if self._structure.shared and self._is_shared(term) else term

    def _is_shared(self, term: Term) -> bool:
        readers = (
            self.sources.all[column.source].readers[0] for column in columns_in(term) if column.source is not None
        )
        return any(self._structure.is_under(reader, top) for reader in readers for top in self._structure.shared)

    @cached_property
    def _result_blocks(self) -> set[str]:
        """The outermost select has a number in the streams, and none in the statement."""
        streams = self._structure.root.inputs[:1]
        aliases = {key.column.qualifier[0] for s in streams for key in s.columns if key.column and key.column.qualifier}
        pattern = self._dialect.numbered_alias
        if pattern and self._plan.rewritten_statement and not self._statement.cut:
            highest = max(map(int, pattern.findall(self._plan.rewritten_statement)), default=0)
            aliases.add(pattern.pattern[0] + str(highest + 1))
        known = self.sources.by_alias.keys() | self._tables_by_alias.keys()
        return {alias for alias in aliases - known if not self._statement.is_block(alias)}

    @cached_property
    def _tables_by_alias(self) -> dict[str, list[Path]]:
        tables: dict[str, list[Path]] = {}
        for table in self._statement.tables:
            tables.setdefault(table.alias or table.name[-1], []).append(table.name)
        return tables

    @cached_property
    def _readers_of(self) -> dict[str, list[int]]:
        """The sources that are known to have each column."""
        readers: dict[str, list[int]] = {}
        for number, source in enumerate(self.sources.all):
            for name in source.columns:
                readers.setdefault(name, []).append(number)
        return readers

    def _names_a_table(self, qualifier: Path) -> bool:
        """Whether a statement's qualifier stands for tables of the plan, and not for a view."""
        if not qualifier:
            return self._has_no_views
        if qualifier[-1] in self._renaming_aliases:
            return False
        return all(map(self.sources.named, self._tables_by_alias.get(qualifier[-1], [qualifier])))

    def _is_view_or_block(self, qualifier: Path) -> bool:
        """Whether an operator's qualifier names a view or query block of the statement, and so no scanned table."""
        if not qualifier or qualifier[-1] in self.sources.by_alias or self.sources.named(qualifier):
            return False
        name = qualifier[-1]
        return self._statement.is_block(name) or (name in self._tables_by_alias and not self._names_a_table(qualifier))

    @cached_property
    def _renaming_aliases(self) -> set[str]:
        return {table.alias for table in self._statement.tables if table.renames_columns}

    @cached_property
    def _has_no_views(self) -> bool:
        return not self._renaming_aliases and all(self.sources.named(table.name) for table in self._statement.tables)

    def _fitting(self, qualifier: Path) -> list[int]:
        if qualifier not in self._candidates:
            self._candidates[qualifier] = self._find_fitting(qualifier)
        return self._candidates[qualifier]

    def _find_fitting(self, qualifier: Path) -> list[int]:
        sources = self.sources
        everything = list(range(len(sources.all)))
        if not qualifier:
            return everything
        if len(qualifier) == 1 and qualifier[0] in sources.by_alias:
            return sources.by_alias[qualifier[0]]
        tables = self._tables_by_alias.get(qualifier[0], []) if len(qualifier) == 1 else []
        named = sorted({number for path in tables or [qualifier] for number in sources.named(path)}) or everything
        # A source with an alias is referred to by that alias, unless the optimizer generated it.
        return named if self._dialect.numbered_alias else [n for n in named if not sources.all[n].alias] or named

    def _first_two_under(self, fitting: list[int], at: int) -> list[int]:
        span = self._structure.span(at)

        def position(number: int) -> int:
            return self._structure.span(self.sources.all[number].readers[0]).start

        first = bisect_left(fitting, span.start, key=position)
        return [number for number in fitting[first : first + 2] if position(number) in span]

    def _legs_under(self, at: int | None, number: int) -> list[int | None]:
        """Where each leg of a union's column is named: legs over one table print the same name."""
        union = None if at is None else self._structure.leaves[at]
        if union and union.kind is Kind.UNION and len(union.input_ids) == number:
            return list(union.input_ids)
        return [at] * number


def statement_of(plan: Plan) -> Statement:
    """The rewritten statement, whose names the plan uses, unless it is cut off."""
    rewritten = read_statement(plan.rewritten_statement)
    is_whole = plan.rewritten_statement and (rewritten.order is not None and not rewritten.cut)
    return rewritten if is_whole or not plan.statement else read_statement(plan.statement)
