"""Db2's explain tables, from an export's files or over a connection.

This module only recognizes them, by the files' names and headings, so that other input does not load the reader.
"""

import os
import re
from collections.abc import Iterable

from explainer.errors import ReadError

OPERATOR, STREAM, STATEMENT = "EXPLAIN_OPERATOR", "EXPLAIN_STREAM", "EXPLAIN_STATEMENT"
ARGUMENT, PREDICATE, OBJECT = "EXPLAIN_ARGUMENT", "EXPLAIN_PREDICATE", "EXPLAIN_OBJECT"
INSTANCE, ACTUALS = "EXPLAIN_INSTANCE", "EXPLAIN_ACTUALS"
TABLES = (OPERATOR, STREAM, STATEMENT, ARGUMENT, PREDICATE, OBJECT, INSTANCE, ACTUALS)
OTHER_PRODUCT = (
    "this is a PLAN_TABLE of Db2 for z/OS, which is another product; "
    "explainer reads the plans of Db2 for Linux, UNIX and Windows"
)

_NOT_READ = ("EXPLAIN_DIAGNOSTIC", "EXPLAIN_DIAGNOSTIC_DATA")
# SQL clients put the schema before the table's name, and a time or a number after it.
_FILE = rf"(?:[\w.-]*[._-])?({'|'.join((*TABLES, *_NOT_READ))})(?:[-_ .]*\(?\d[-\d_ .T]*\)?)?\.(?:[CT]SV|DEL|TXT)"
_PLAIN_FILE = r"(?:\w+\.)?EXPLAIN_[A-Z_]+\.[CT]SV"
_Z_OS_COLUMNS = r"(?i)\b(?:QBLOCKNO|PLANNO|ACCESSTYPE|MATCHCOLS|ACCESSNAME|INDEXONLY|TSLOCKMODE|SORT[NC]_[A-Z]+)\b"
_HEADING = r"(?im)^(?=.*\b(?:EXPLAIN_REQUESTER|EXPLAIN_TIME|OPERATOR_ID|STREAM_ID)\b)[\w\"' ]*(?:[,;\t|][\w\"' ]*){2,}$"


def table_of(path: str) -> str | None:
    """The explain table that a file of this name holds, if it is part of an export."""
    name = os.path.basename(path).upper()
    match = re.fullmatch(_FILE, name) if "EXPLAIN_" in name else None
    return match[1] if match else None


def is_lob_file(path: str) -> bool:
    return path.lower().endswith(".lob")


def export_among(paths: Iterable[str]) -> list[str]:
    """Those of one folder's files that make up an export. A report, too, may be called explain_statement.txt."""
    tables = {path: table for path in paths if (table := table_of(path)) or is_lob_file(path)}
    if not any(table in (OPERATOR, STREAM) and path.lower().endswith(".txt") for path, table in tables.items()):
        tables = {path: table for path, table in tables.items() if not path.lower().endswith(".txt")}
    named = set(filter(None, tables.values()))
    if named & {OPERATOR, STREAM} and len(named) > 1:
        return list(tables)
    return [path for path in tables if re.fullmatch(_PLAIN_FILE, os.path.basename(path).upper())]


def is_plan_table(text: str) -> bool:
    columns = {column.upper() for column in re.findall(_Z_OS_COLUMNS, text)}
    return len(columns) > 1 or bool(columns and "PLAN_TABLE" in text.upper())


def refusal(text: str) -> ReadError | None:
    """Why a text that holds no plan, but a table, is not read."""
    if is_plan_table(text):
        return ReadError(OTHER_PRODUCT, 1)
    if re.search(_HEADING, text[:4000]):
        return ReadError(
            "this is one of Db2's explain tables, and a plan takes several; name the folder that holds "
            f"{OPERATOR}.csv, {STREAM}.csv and the others",
            1,
        )
    return None
