"""Which statistics would correct an estimate. All rules use this module, so that they give the same commands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from explainer.ir import DataObject, ObjectKind, Operator, Predicate, Role
from explainer.ir.actions import CollectStatistics, Fix
from explainer.properties import Analysis
from explainer.properties.sources import ColumnTerm
from explainer.properties.work import TableUse
from explainer.sql.expressions import Column, Expression, Parameter, conjuncts, equality, is_constant, subexpressions

REOPT_ALWAYS = (
    "have Db2 optimize each execution for its parameter values, "
    "by ending the statement with /* <OPTGUIDELINES><REOPT VALUE='ALWAYS'/></OPTGUIDELINES> */"
)
_MAX_OPERATORS = 64
_MAX_TABLES = 3
_FEW_ROWS = 1000
_MEASURED = (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE, ObjectKind.NICKNAME)
Group = tuple[DataObject, tuple[str, ...]]


def has_parameter_marker(predicate: Predicate) -> bool:
    parameters = (part for part in subexpressions(predicate.expression) if isinstance(part, Parameter))
    return not predicate.masks_literals and any(part.text[0] in "?:" for part in parameters)


def nearest_below(analysis: Analysis, top: Operator, *, until_counted: bool = False) -> list[Operator]:
    """The operator and those under it, the nearest first. Limited in number, since every note calls this."""
    found = {top.id: top}
    pending = [top]
    for operator in pending:
        for below in analysis.inputs(operator):
            is_counted = until_counted and below.actual_rows.value is not None
            if below.id not in found and not is_counted and len(found) < _MAX_OPERATORS:
                found[below.id] = below
                pending.append(below)
    return pending


def tables_of(analysis: Analysis, operators: Iterable[Operator]) -> list[DataObject]:
    accesses = (analysis.accesses.get(operator.id) for operator in operators)
    return list({str(access.table): access.table for access in accesses if access and access.table}.values())


def large_tables(analysis: Analysis, operators: Iterable[Operator]) -> list[DataObject]:
    """Without those that are too small for their statistics to matter."""
    uses = [analysis.use_at[operator.id] for operator in operators if operator.id in analysis.use_at]
    return tables_of(analysis, (use.top for use in uses if not 0 < use.size < _FEW_ROWS))


def is_volatile_and_indexed(analysis: Analysis, item: DataObject) -> bool:
    """Whether this table, or this index's table, is VOLATILE and read only through indexes, as VOLATILE intends."""
    uses = analysis.table_uses
    names = {use.name for use in uses if str(item) in (use.name, *(str(scan.object) for scan in use.scans))}
    entry = analysis.catalog.entry(item) if item.is_index else None
    if entry and entry.index_facts and entry.index_facts.table:
        names.add(str(entry.index_facts.table))
    own = [use for use in uses if use.name in names]
    return bool(own) and all(
        _is_volatile(analysis, use) and all(scan.object.is_index for scan in use.scans) for use in own
    )


def _is_volatile(analysis: Analysis, use: TableUse) -> bool:
    is_marked = any(access.operator.scan and access.operator.scan.volatile for access in use.accesses)
    return is_marked or bool(use.table and analysis.catalog.table(use.table).volatile)


def equated_columns(analysis: Analysis, operators: Iterable[Operator]) -> dict[tuple[int, int | None], set[str]]:
    """The columns in equality predicates, by table reference and the one it is joined to (None for constants)."""
    found: dict[tuple[int, int | None], set[str]] = defaultdict(set)
    for operator in operators:
        conditions = (item.expression for item in operator.predicates if item.role is not Role.ALTERNATIVE)
        for pair in filter(None, (equality(part) for condition in conditions for part in conjuncts(condition))):
            for one, other in (pair, pair[::-1]):
                own, partner = (_traced(analysis, operator, side) for side in (one, other))
                if own and (is_constant(other) or (partner and partner[0] != own[0])):
                    found[own[0], partner[0] if partner else None].add(own[1])
    return found


def _traced(analysis: Analysis, operator: Operator, side: Expression) -> tuple[int, str] | None:
    term = analysis.columns.term(side, operator.id) if isinstance(side, Column) else None
    return (term.source, term.name) if isinstance(term, ColumnTerm) and term.source is not None else None


def column_groups(analysis: Analysis, operators: Iterable[Operator]) -> list[Group]:
    """Columns whose filter factors were multiplied as if they were independent."""
    groups: dict[str, Group] = {}
    for (source, _), columns in equated_columns(analysis, operators).items():
        readers = (analysis.plan.operators[id] for id in analysis.columns.sources.all[source].readers)
        for table in tables_of(analysis, readers) if len(columns) > 1 else ():
            # A second RUNSTATS on a table would drop the group of the first.
            groups.setdefault(str(table), (table, tuple(sorted(columns))))
    return list(groups.values())


def collect(*tables: DataObject, groups: Sequence[Group] = ()) -> tuple[Fix, ...]:
    """Actions that collect statistics on the column groups, or else on the tables. Table functions are skipped."""
    if groups:
        return tuple(
            CollectStatistics(table.bare, (columns,))
            for table, columns in groups[:_MAX_TABLES]
            if table.kind in _MEASURED
        )
    return tuple(CollectStatistics(table.bare) for table in tables if table.kind in _MEASURED)
