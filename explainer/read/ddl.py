"""What db2look's output, or a schema's own script, says of tables, keys and indexes."""

import re

from lark import UnexpectedInput

from explainer.errors import ReadError
from explainer.ir import CatalogEntry
from explainer.read.ddl_catalog import ScriptCatalog
from explainer.read.ddl_script import CUT_OFF, statements
from explainer.read.ddl_syntax import PARSER, WANTED
from explainer.read.decoding import decode
from explainer.read.limits import require_input_size


def read_ddl(data: bytes, encoding: str | None) -> list[CatalogEntry]:
    """What exists once the script has run. Raises ReadError."""
    require_input_size(len(data))
    text, _, error = decode(data, encoding)
    if error:
        raise error
    text, catalog = re.sub(r"\r\n?", "\n", text), ScriptCatalog()
    for statement in statements(text):
        if not WANTED.match(statement.text):
            continue
        try:
            catalog.take(PARSER.parse(statement.text))
        except (UnexpectedInput, RecursionError):
            cause = "this statement cannot be read as db2look's" if statement.is_ended else CUT_OFF
            raise ReadError(cause, text.count("\n", 0, statement.start) + 1) from None
    if not (entries := catalog.entries()):
        raise ReadError("no table found: expected the SQL that db2look -e writes", 1)
    return entries
