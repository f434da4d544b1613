"""Tell the files of an export by their names, and tables that cannot be read by their headings."""

import os
import re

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
_FILE = re.compile(r"(?:\w+\.)?(EXPLAIN_\w+)\.[CT]SV")
_Z_OS_COLUMNS = r"(?i)\b(?:QBLOCKNO|PLANNO|ACCESSTYPE|MATCHCOLS|ACCESSNAME|INDEXONLY|TSLOCKMODE|SORT[NC]_[A-Z]+)\b"
_HEADING = r"(?im)^(?=.*\b(?:EXPLAIN_REQUESTER|EXPLAIN_TIME|OPERATOR_ID|STREAM_ID)\b)[\w\"' ]*(?:[,;\t|][\w\"' ]*){2,}$"


def table_of(path: str) -> str | None:
    """The explain table that a file of this name holds."""
    match = _FILE.fullmatch(os.path.basename(path).upper())
    return match[1] if match and match[1] in (*TABLES, *_NOT_READ) else None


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
