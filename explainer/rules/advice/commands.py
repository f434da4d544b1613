"""The commands that advice ends with, filled in with a plan's own names."""

import re
from collections.abc import Iterable, Sequence

from explainer.ir import DataObject
from explainer.properties import Analysis
from explainer.sql.keywords import CONTEXTUAL, RESERVED

_ORDINARY = re.compile(r"[A-Z][A-Z0-9_]*")
_LONGEST_NAME = 128


def identifier(name: str) -> str:
    """In quotes wherever SQL needs them, so that no name can end a command or start another."""
    if _ORDINARY.fullmatch(name) and name not in RESERVED and name not in CONTEXTUAL:
        return name
    return '"' + name.replace('"', '""') + '"'


def object_name(item: DataObject) -> str:
    return ".".join(identifier(part) for part in (item.schema, item.name) if part)


def column_list(columns: Iterable[str]) -> str:
    return f"({', '.join(map(identifier, columns))})"


def runstats(table: DataObject) -> str:
    return f"RUNSTATS ON TABLE {object_name(table)} WITH DISTRIBUTION AND SAMPLED DETAILED INDEXES ALL"


def runstats_with_group(table: DataObject, columns: Sequence[str]) -> str:
    group = f"ON ALL COLUMNS AND COLUMNS ({column_list(columns)})"
    return f"RUNSTATS ON TABLE {object_name(table)} {group} WITH DISTRIBUTION AND INDEXES ALL"


def create_index(table: DataObject, columns: Sequence[str]) -> str:
    """The name follows from the columns, so that the same advice on two plans is the same command."""
    name = "_".join(re.sub(r"\W", "", part.upper()) for part in (table.name, *columns))[: _LONGEST_NAME - 3]
    index = table._replace(name=f"{name}_IX")
    return f"CREATE INDEX {object_name(index)} ON {object_name(table)} {column_list(columns)}"


def has_index_on(analysis: Analysis, table: DataObject, columns: Sequence[str]) -> bool:
    """Whether the report lists an index of the table that starts with these columns, in any sequence."""
    for entry in analysis.indexes.values():
        index = entry.index_facts
        if index and index.table and str(index.table) == str(table):
            leading = {key.column.name for key in index.columns[: len(columns)] if key.column}
            if leading == set(columns):
                return True
    return False
