"""What db2look's output, or a schema's own script, says of tables, keys and indexes."""

import re
from collections.abc import Callable

from lark import UnexpectedInput

from explainer.errors import ReadError
from explainer.ir import CatalogEntry
from explainer.read.ddl_catalog import ScriptCatalog
from explainer.read.ddl_script import CUT_OFF, statements
from explainer.read.ddl_syntax import PARSER, WANTED
from explainer.read.decoding import decode
from explainer.read.limits import require_input_size

_CLOSING = re.compile(r"(?:COMMIT|TERMINATE|CONNECT RESET)\b", re.I)
_MAY_BE_CUT = "db2look ends with COMMIT WORK and this file does not; if it was cut off, indexes may be missing from it"


def read_ddl(data: bytes, encoding: str | None, notify: Callable[[str], None] | None = None) -> list[CatalogEntry]:
    """What exists once the script has run. Raises ReadError."""
    require_input_size(len(data))
    text, _, error = decode(data, encoding)
    if error:
        raise error
    text, catalog = re.sub(r"\r\n?", "\n", text), ScriptCatalog()
    is_connected = False
    for statement in statements(text):
        if statement.text.upper().startswith("CONNECT TO"):
            is_connected = True
        elif _CLOSING.match(statement.text):
            is_connected = False
        if not WANTED.match(statement.text):
            continue
        try:
            catalog.take(PARSER.parse(statement.text))
        except (UnexpectedInput, RecursionError):
            cause = "this statement cannot be read as db2look's" if statement.is_ended else CUT_OFF
            raise ReadError(cause, text.count("\n", 0, statement.start) + 1) from None
    if not (entries := catalog.entries()):
        raise ReadError("no table found: expected the SQL that db2look -e writes", 1)
    # A script of one's own may end anywhere.
    if notify and is_connected and re.match(r"\s*--.*DB2LOOK", text):
        notify(_MAY_BE_CUT)
    return entries
