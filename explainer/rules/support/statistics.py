"""Which statistics would mend an estimate. Every rule asks here, so that the same advice is the same command."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import DataObject, ObjectKind, Operator, Role
from explainer.properties import Analysis
from explainer.properties.sources import ColumnTerm
from explainer.rules.advice.commands import column_list, identifier, refresh_statistics, runstats, runstats_with_group
from explainer.sql.expressions import Column, Expression, conjuncts, equality, is_constant

_MOST_OPERATORS = 64
_MOST_TABLES = 3
_LOCAL_TABLES = (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE)
Group = tuple[DataObject, tuple[str, ...]]


def nearest_below(analysis: Analysis, top: Operator, *, until_counted: bool = False) -> list[Operator]:
    """The operator and those under it, the nearest first. Bounded, since each note asks."""
    found = {top.id: top}
    pending = [top]
    for operator in pending:
        for below in analysis.inputs(operator):
            is_counted = until_counted and below.actual_rows.value is not None
            if below.id not in found and not is_counted and len(found) < _MOST_OPERATORS:
                found[below.id] = below
                pending.append(below)
    return pending


def tables_of(analysis: Analysis, operators: Iterable[Operator]) -> list[DataObject]:
    accesses = (analysis.accesses.get(operator.id) for operator in operators)
    return list({str(access.table): access.table for access in accesses if access and access.table}.values())


def equated_columns(analysis: Analysis, operators: Iterable[Operator]) -> dict[tuple[int, int | None], set[str]]:
    """By a use of a table, and the other that it is joined to or None for constants."""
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
    """Columns whose filter factors were multiplied as if they had nothing to do with each other."""
    groups: dict[str, Group] = {}
    for (source, _), columns in equated_columns(analysis, operators).items():
        readers = (analysis.plan.operators[id] for id in analysis.columns.sources.all[source].readers)
        for table in tables_of(analysis, readers) if len(columns) > 1 else ():
            # A second RUNSTATS on a table would drop the group of the first.
            groups.setdefault(str(table), (table, tuple(sorted(columns))))
    return list(groups.values())


def collect(analysis: Analysis, table: DataObject, columns: Sequence[str] = ()) -> Iterator[str]:
    """The command for a table, or for a group of its columns. A nickname has no groups, and a function no command."""
    entry = analysis.catalog_entry(table)
    kind = (entry.object if entry else table).kind
    if kind is ObjectKind.NICKNAME and (command := refresh_statistics(analysis, table._replace(kind=kind))):
        yield command
    if kind not in _LOCAL_TABLES:
        return
    if analysis.dialect is DB2:
        yield runstats_with_group(table, columns) if columns[1:] else runstats(table)
    elif analysis.dialect is NEOVIEW:
        yield update_statistics(table, [columns] if columns else [])


def update_statistics(table: DataObject, groups: Sequence[Sequence[str]]) -> str:
    name = ".".join(identifier(part.strip('"')) for part in (*table.schema.split("."), table.name) if part)
    return f"UPDATE STATISTICS FOR TABLE {name} ON {', '.join(map(column_list, groups)) or 'EVERY COLUMN'}"


def mending_commands(analysis: Analysis, groups: Sequence[Group], tables: Sequence[DataObject]) -> tuple[str, ...]:
    wanted = groups or [(table, ()) for table in tables]
    return tuple(command for group in wanted[:_MOST_TABLES] for command in collect(analysis, *group))
