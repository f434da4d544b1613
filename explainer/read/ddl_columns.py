"""A column's type, under whichever of its names."""

import re
from collections.abc import Mapping

from explainer.ir.objects import ColumnDefinition
from explainer.read.ddl_syntax import Item, after, plain, word, words

# The first that fits counts. With each, the length that it has if none is given.
_TYPES = (
    ("LONG VAR(CHAR|GRAPHIC)", "LONG VARCHAR", None),
    ("CLOB|CHAR(ACTER)? LARGE", "CLOB", None),
    ("BLOB|BINARY LARGE", "BLOB", None),
    ("DBCLOB|NCLOB|(NCHAR|NATIONAL CHARACTER) LARGE", "DBCLOB", None),
    ("VARCHAR2?|CHAR(ACTER)? VARYING", "VARCHAR", None),
    ("CHAR(ACTER)?", "CHAR", 1),
    ("VARGRAPHIC|NVARCHAR2?|(NCHAR|NATIONAL CHAR(ACTER)?) VARYING", "VARGRAPHIC", None),
    ("GRAPHIC|NCHAR|NATIONAL CHAR(ACTER)?", "GRAPHIC", 1),
    ("VARBINARY|BINARY VARYING", "VARBINARY", None),
    ("BINARY", "BINARY", 1),
    ("SMALLINT|INT2", "SMALLINT", None),
    ("INT(EGER|4)?", "INTEGER", None),
    ("BIGINT|INT8", "BIGINT", None),
    ("DEC(IMAL)?|NUM(ERIC|BER)?", "DECIMAL", 5),
    ("DOUBLE|FLOAT8?", "DOUBLE", None),
    ("TIMESTAMP", "TIMESTAMP", 6),
    ("DECFLOAT", "DECFLOAT", 34),
    *((name, name, None) for name in ("REAL", "DATE", "TIME", "BOOLEAN", "XML", "VECTOR")),
)
_TYPE = re.compile("|".join(f" (?P<t{at}>{spelling}) " for at, (spelling, _, _) in enumerate(_TYPES)))


def column_of(name: str, pieces: Item, distinct_types: Mapping[str, Item]) -> ColumnDefinition:
    """From the pieces after its name."""
    nullable = " NOT NULL " not in words(pieces)
    pieces = _without_schema(pieces)
    if pieces and not _TYPE.match(words(pieces)):
        pieces = _without_schema(distinct_types.get(plain(pieces[0]), []))
    if not (found := _TYPE.match(words(pieces))):
        return ColumnDefinition(name, nullable=nullable)
    _, type, length = _TYPES[int(str(found.lastgroup)[1:])]
    rest = after(pieces, re.escape(found[0].strip()))
    size = rest[0][0] if rest and isinstance(rest[0], list) else []
    if size and re.fullmatch(r"[0-9]{1,10}", word(size[0])):
        length = int(size[0])
    if length and type.endswith(("CHAR", "GRAPHIC")):
        length *= 4 if " CODEUNITS32 " in words(size) else 2 if type.endswith("GRAPHIC") else 1
    return ColumnDefinition(name, type, length, nullable)


def _without_schema(type: Item) -> Item:
    return type[2:] if type[1:] and type[1] == "." else type
