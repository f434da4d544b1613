"""The commands that advice ends with, filled in with a plan's own names."""

import re
from collections.abc import Iterable, Sequence

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import DataObject, ObjectKind
from explainer.properties import Analysis
from explainer.sql.keywords import CONTEXTUAL, RESERVED
from explainer.sql.parser import name_parts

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
    return f"CREATE INDEX {_index_name(table, columns)} ON {object_name(table)} {column_list(columns)}"


def create_expression_index(
    table: DataObject, column: str, expression: str, before: Sequence[str] = (), after: Sequence[str] = ()
) -> str:
    keys = ", ".join((*map(identifier, before), expression, *map(identifier, after)))
    return f"CREATE INDEX {_index_name(table, (*before, column, 'EXPR', *after))} ON {object_name(table)} ({keys})"


def _index_name(table: DataObject, columns: Sequence[str]) -> str:
    """It follows from the columns, so that the same advice on two plans is the same command."""
    name = "_".join(re.sub(r"\W", "", part.upper()) for part in (table.name, *columns))[: _LONGEST_NAME - 3]
    return object_name(table._replace(name=f"{name}_IX"))


def _string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'" if text else "NULL"


def refresh_statistics(analysis: Analysis, table: DataObject) -> str | None:
    """In the way of the plan's database, for a table or a nickname. None where that way is not known."""
    if analysis.dialect not in (DB2, NEOVIEW):
        return None
    if table.kind is ObjectKind.NICKNAME:
        return f"CALL SYSPROC.NNSTAT(NULL, {_string(table.schema)}, {_string(table.name)}, NULL, NULL, 0, NULL, ?)"
    if analysis.dialect is DB2:
        return runstats(table)
    parts = (*(name_parts(table.schema) if table.schema else ()), table.name)  # The schema has its catalog before it.
    return f"UPDATE STATISTICS FOR TABLE {'.'.join(map(identifier, parts))} ON EVERY COLUMN SAMPLE"


def find_wrapper(server: str | None, nickname: DataObject | None) -> str | None:
    """No plan names a wrapper, but the catalog does."""
    query = "SELECT WRAPNAME FROM SYSCAT.SERVERS WHERE SERVERNAME"
    if server:
        return f"{query} = {_string(server)}"
    if not nickname or not nickname.schema:
        return None
    names = f"TABSCHEMA = {_string(nickname.schema)} AND TABNAME = {_string(nickname.name)}"
    return f"{query} IN (SELECT SERVERNAME FROM SYSCAT.NICKNAMES WHERE {names})"


def copy_table(table: DataObject, hashed_on: Sequence[str] = ()) -> tuple[str, str]:
    """A materialized query table that is distributed on these columns, or else replicated."""
    copy = object_name(table._replace(name=f"{table.name[: _LONGEST_NAME - 5]}_{'DIST' if hashed_on else 'REPL'}"))
    distribution = f"HASH {column_list(hashed_on)}" if hashed_on else "REPLICATION"
    query = f"(SELECT * FROM {object_name(table)}) DATA INITIALLY DEFERRED REFRESH IMMEDIATE"
    return f"CREATE TABLE {copy} AS {query} DISTRIBUTE BY {distribution}", f"REFRESH TABLE {copy}"
