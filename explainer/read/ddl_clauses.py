"""The clauses of CREATE and ALTER: a column's type, a table's distribution, and an index's options."""

import re
from collections.abc import Mapping

from explainer.ir.objects import ColumnDefinition, IndexOptions, TableDistribution
from explainer.read.ddl_syntax import Item, QualifiedName, after, leading_name, plain, word, words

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


def distribution_of(options: Item) -> TableDistribution | None:
    """From the options of CREATE or ALTER TABLE."""
    text = words(options)
    if re.search(" (REPLICATED|DISTRIBUTE BY REPLICATION) ", text):
        return TableDistribution(is_replicated=True)
    for listed in after(options, r"(DISTRIBUTE BY( HASH)?|(PARTITIONING|DISTRIBUTION) KEY)(?= \()")[:1]:
        return TableDistribution(tuple(plain(item[0]) for item in listed if item))
    return TableDistribution() if " DISTRIBUTE BY RANDOM " in text else None


def copied_table(options: Item) -> QualifiedName | None:
    """The first table in the query of a materialized query table."""
    for query in after(options, r"AS(?= \()")[:1]:
        if source := next(filter(None, (after(item, "FROM") for item in query)), None):
            return leading_name(source)
    return None


def partition_count(options: Item) -> int | None:
    """Of `ON DBPARTITIONNUMS (0, 2 TO 5)`."""
    listed = next((piece for piece in options if isinstance(piece, list)), [])
    ranges = [[int(piece[:6]) for piece in map(word, item) if piece.isascii() and piece.isdigit()] for item in listed]
    return sum(ends[-1] - ends[0] + 1 for ends in ranges if ends) or None


_OPTION = re.compile(
    r""" (?:(?P<kept>(?:NOT\ )?(?:PARTITIONED|CLUSTER) | (?:LEVEL2\ )?PCTFREE\ [0-9]{1,2} | MINPCTUSED\ [0-9]{1,2}
        | (?:DIS)?ALLOW\ REVERSE\ SCANS | PAGE\ SPLIT\ (?:SYMMETRIC|HIGH|LOW) | COMPRESS\ (?:YES|NO)
        | COLLECT\ (?:(?:UN)?SAMPLED\ )?(?:DETAILED\ )?STATISTICS | (?:IN|EX)CLUDE\ NULL\ KEYS)
      | IN\ \S+ | INCLUDE\ \( )\ """,
    re.X,
)


def options_of(options: Item) -> IndexOptions | None:
    """None if any is not known, since the index could then not be made again as it is."""
    text = words(options).removesuffix("GO ").lstrip()  # Some tools end a statement with GO.
    if _OPTION.sub("", text):
        return None
    clauses = tuple(found["kept"] for found in _OPTION.finditer(text) if found["kept"])
    return IndexOptions(clauses, next(map(plain, after(options, "IN")), None))
