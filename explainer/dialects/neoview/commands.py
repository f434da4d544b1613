"""The Neoview commands for each fix. There are only those that update statistics."""

from collections.abc import Iterator

from explainer.ir.actions import CollectStatistics, Command, Fix
from explainer.sql.keywords import column_list, identifier
from explainer.sql.parser import name_parts


def spell(fix: Fix) -> Iterator[Command]:
    if isinstance(fix, CollectStatistics):
        # The schema has its catalog before it.
        parts = (*(name_parts(fix.table.schema) if fix.table.schema else ()), fix.table.name)
        table = ".".join(identifier(part.strip('"')) for part in parts)
        groups = [column_list(group) for group in fix.groups if group[1:] or not fix.every_column]
        columns = ["EVERY COLUMN", *groups] if fix.every_column else groups
        yield Command(f"UPDATE STATISTICS FOR TABLE {table} ON {', '.join(columns)} SAMPLE")
