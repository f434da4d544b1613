"""What db2look's output, or a schema's own script, says of tables, keys and indexes."""

import re
from collections.abc import Callable

from lark import UnexpectedInput

from explainer.errors import ReadError
from explainer.ir import CatalogEntry
from explainer.read.ddl_catalog import ScriptCatalog
from explainer.read.ddl_script import CUT_OFF, error_at, statements
from explainer.read.ddl_syntax import PARSER, WANTED, QualifiedName
from explainer.read.decoding import decode
from explainer.read.limits import require_input_size

_CLOSING = re.compile(r"(?:TERMINATE|CONNECT RESET)\b", re.I)
_TWO_DATABASES = "this table is in two databases of the file; give each database a catalog of its own"
_MAY_BE_CUT = "db2look ends with CONNECT RESET and this file does not; if it was cut, indexes may be missing from it"


def read_ddl(data: bytes, encoding: str | None, notify: Callable[[str], None] | None = None) -> list[CatalogEntry]:
    """What exists once the script has run. Raises ReadError."""
    require_input_size(len(data))
    text, _, error = decode(data, encoding)
    if error:
        raise error
    # Each of several scripts in one file may start with a byte order mark.
    text, catalog = re.sub(r"\r\n?", "\n", text.replace("\ufeff", "")), ScriptCatalog()
    is_connected, database, homes = False, "", dict[QualifiedName, str]()
    for statement in statements(text):
        if connection := re.match(r'CONNECT TO "?([^ "]+)', statement.text, re.I):
            is_connected, database = True, connection[1].upper()
        elif _CLOSING.match(statement.text):
            is_connected = False
        if not WANTED.match(statement.text):
            continue
        try:
            catalog.take(parsed := PARSER.parse(statement.text))
        except (UnexpectedInput, RecursionError):
            cause = "this statement cannot be read as db2look's DDL" if statement.is_ended else CUT_OFF
            raise error_at(cause, text, statement.start) from None
        # Merged, an index of TEST would cancel the advice for PROD.
        if database and parsed.data == "table" and homes.setdefault(parsed.children[1], database) != database:
            raise error_at(_TWO_DATABASES, text, statement.start)
    if not (entries := catalog.entries()):
        raise ReadError("no table found: expected the SQL that db2look -e writes", 1)
    # A script of one's own may end anywhere.
    if notify and is_connected and re.search(r"^ *--.*DB2LOOK", text[:2000], re.M):
        notify(_MAY_BE_CUT)
    return entries
