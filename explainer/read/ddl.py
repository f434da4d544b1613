"""What db2look's output says of tables, keys and indexes. Every other statement is passed over."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from explainer.ascii import printable
from explainer.errors import ReadError
from explainer.ir import CatalogEntry, DataObject, Index, Key, Keys, ObjectKind
from explainer.parsers import Builder, Parser
from explainer.read.decoding import decode
from explainer.read.limits import require_input_size
from explainer.sql.expressions import Column
from explainer.sql.keywords import identifier

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"\n]*"|(?P<end>;|@(?=[ \t]*$))"""
    r"|(?P<inner>END\s+(?:IF|WHILE|LOOP|REPEAT|FOR)\b)|(?P<word>END\s+CASE\b|[\w.$#]+)",
    re.S | re.M | re.I,
)
_ROUTINE = re.compile(r"(?i)(?:CREATE\s+(?:OR\s+REPLACE\s+)?(?:PROCEDURE|FUNCTION|TRIGGER)|ALTER\s+MODULE|BEGIN)\b")
_NESTING = {"BEGIN": 1, "CASE": 1, "END": -1}
_LONGEST_KEY = 8192  # A quarter of the largest page.
_WANTED = re.compile(
    r"(?i)CREATE\s+(?:TABLE|(?:UNIQUE\s+|VECTOR\s+)?INDEX(?!\s+EXTENSION))\s|ALTER\s+TABLE\s|SET\s+(?:CURRENT\s+)?SCHEMA\b"
)
_LARGE_TYPES = ("BLOB", "CLOB", "DBCLOB", "NCLOB", "XML", "LONG", "VECTOR")

Item = list[Any]  # Tokens, and lists of items for brackets.


class _Name(NamedTuple):
    schema: str
    name: str


class _Statements(Builder):
    def name(self, parts: list[Token]) -> _Name:
        return _Name(_plain(parts[0]).rstrip() if parts[1:] else "", _plain(parts[-1]))

    def item(self, pieces: Item) -> Item:
        return pieces

    brackets = options = item


_PARSER = Parser("db2_ddl", _Statements(), "start")


def read_ddl(data: bytes, encoding: str | None) -> list[CatalogEntry]:
    """Raises ReadError."""
    require_input_size(len(data))
    text, _, error = decode(data, encoding)
    if error:
        raise error
    text, catalog = re.sub(r"\r\n?", "\n", text), _Catalog()
    for start, statement in _statements(text):
        try:
            catalog.take(_PARSER.parse(statement))
        except (UnexpectedInput, RecursionError):
            raise ReadError("this statement cannot be read as db2look's", text.count("\n", 0, start) + 1) from None
    if not catalog.tables:
        raise ReadError("no table found: expected the SQL that db2look -e writes", 1)
    return [*catalog.tables.values(), *catalog.indexes]


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Those that are wanted, each with its offset. A routine's body may hold any of them, and is passed over whole."""
    start, depth, is_routine, is_connected = None, 0, False, False
    for match in _TOKEN.finditer(text):
        if word := (match["word"] or "").upper():
            if start is None:
                start, is_routine = match.start(), bool(_ROUTINE.match(text, match.start()))
            depth += _NESTING.get(word.split()[0], 0) * is_routine
        elif match["end"] and start is not None and (depth <= 0 or match["end"] == "@"):
            if _WANTED.match(text, start):
                yield start, text[start : match.start()]
            elif connection := re.match(r"CONNECT\s+(TO|RESET)\b", text[start : start + 20]):
                is_connected = connection[1] == "TO"
            start, depth = None, 0
    if start is not None and (depth > 0 or _WANTED.match(text, start)):
        raise ReadError("the file is cut off in this statement", text.count("\n", 0, start) + 1)
    if is_connected:
        raise ReadError("the file is cut off: db2look ends it with CONNECT RESET", text.rstrip().count("\n") + 1)


class _Catalog:
    def __init__(self) -> None:
        self.tables: dict[_Name, CatalogEntry] = {}
        self.indexes: list[CatalogEntry] = []
        self._schema = ""

    def take(self, statement: Any) -> None:
        match statement.data, statement.children:
            case "schema", [name]:
                self._schema = (name[1:-1] if name.type == "STRING" else _plain(name)).rstrip()
            case "table", [name, options]:
                self._create(self._qualified(name), options)
            case "alteration", [name, options]:
                self._alter(self._qualified(name), options)
            case "index", [kind, name, table, keys, options]:
                self._index((kind or "").upper(), self._qualified(name), self._qualified(table), keys, options)

    def _qualified(self, name: _Name) -> _Name:
        return name._replace(schema=name.schema or self._schema)

    def _create(self, name: _Name, options: Item) -> None:
        words = _words(options)
        by_column = " ORGANIZE BY COLUMN " in words
        ranged = " PARTITION BY " in words
        label = "CO-TABLE" if by_column else "DP-TABLE" if ranged else "TABLE"
        table = DataObject(*name, ObjectKind.COLUMN_TABLE if by_column else ObjectKind.TABLE, label, "", ranged)
        elements = [item for item in options[0] if item[1:]] if options and isinstance(options[0], list) else []
        self.tables[name] = CatalogEntry(
            table,
            clustered_by_blocks=bool(re.search(r" ORGANIZE BY (ROW USING|DIMENSIONS|INSERT TIME|\()", words)),
            large_columns=tuple(_plain(item[0]) for item in elements if _is_large(item[1:])),
            lists_indexes=True,
        )
        for item in elements:
            self._add_key(name, item)
        if re.search(r" ORGANIZE BY (ROW USING |DIMENSIONS )*\(", words):
            after = options[[str(piece).upper() for piece in options].index("ORGANIZE") :]
            for dimension in filter(None, next(piece for piece in after if isinstance(piece, list))):
                columns = dimension[0] if isinstance(dimension[0], list) else [dimension]
                self._add_unwritten(name, Index(DataObject(*name), _keys(columns), unique=False, is_key=True))

    def _alter(self, name: _Name, options: Item) -> None:
        words, entry = _words(options), self.tables.get(name) or CatalogEntry(DataObject(*name))
        self.tables[name] = entry._replace(
            volatile=(entry.volatile or " VOLATILE " in words) and " NOT VOLATILE " not in words,
            appends=(entry.appends or " APPEND ON " in words) and " APPEND OFF " not in words,
        )
        self._add_key(name, options)

    def _add_key(self, table: _Name, pieces: Item) -> None:
        """A key has an index, which db2look does not write."""
        words = _words(pieces)
        if not re.search(r" (PRIMARY KEY|UNIQUE) ", words) or " NOT ENFORCED " in words or " DROP " in words:
            return
        listed = re.search(r" (PRIMARY KEY|UNIQUE) \(", words)
        column = pieces[1 + (words.startswith(" ADD COLUMN "))] if words.startswith(" ADD ") else pieces[0]
        keys = _keys(next(piece for piece in pieces if isinstance(piece, list)) if listed else [[column]])
        self._add_unwritten(table, Index(DataObject(*table), keys, unique=True, is_key=True))

    def _add_unwritten(self, table: _Name, facts: Index) -> None:
        name = f"{table.name}_KEY{len(self.indexes)}"
        self.indexes.append(CatalogEntry(DataObject(table.schema, name, ObjectKind.INDEX, "INDEX"), index_facts=facts))

    def _index(self, kind: str, name: _Name, table: _Name, listed: list[Item], options: Item) -> None:
        words = _words(options)
        if " SPECIFICATION ONLY " in words:
            return
        self.tables.setdefault(table, CatalogEntry(DataObject(*table)))
        keys = _keys(listed)
        if kind == "VECTOR" or " XMLPATTERN " in words or " EXTEND USING " in words:
            keys = tuple(Key(key.text) for key in keys)  # No comparison can use these.
        for word, following in pairwise(options):
            if str(word).upper() == "INCLUDE" and isinstance(following, list):
                keys += tuple(key._replace(descending=None) for key in _keys(following))
        facts = Index(DataObject(*table), keys, kind == "UNIQUE", is_clustering=" CLUSTER " in words)
        is_random = any(str(item[-1]).upper() == "RANDOM" for item in listed if item[1:])
        facts = facts._replace(forward_only=" DISALLOW REVERSE " in words, is_random=is_random)
        self.indexes.append(CatalogEntry(DataObject(*name, ObjectKind.INDEX, "INDEX"), index_facts=facts))


def _is_large(type: Item) -> bool:
    length = type[1][0][0] if type[1:] and isinstance(type[1], list) and type[1][0] else ""
    is_long = str(type[0]).upper().startswith("VAR") and str(length).isdecimal() and float(length) > _LONGEST_KEY
    return is_long or str(type[0]).upper() in _LARGE_TYPES


def _plain(token: str) -> str:
    return printable(token[1:-1].replace('""', '"') if token.startswith('"') else token.upper())


def _words(pieces: Item) -> str:
    """Between blanks, with ( for a pair of brackets and " for a name or a text."""
    words = ("(" if isinstance(piece, list) else '"' if piece[0] in "\"'" else piece.upper() for piece in pieces)
    return f" {' '.join(words)} "


def _keys(items: list[Item]) -> Keys:
    keys = []
    for item in filter(None, items):
        direction = str(item[-1]).upper() if item[1:] else ""
        pieces = item[:-1] if direction in ("ASC", "DESC", "RANDOM") else item
        descending = direction == "DESC"
        name = _plain(pieces[0]) if len(pieces) == 1 and not isinstance(pieces[0], list) else None
        keys.append(Key(identifier(name), Column(name), descending) if name else Key(_text(pieces), None, descending))
    return tuple(keys)


def _text(pieces: Item) -> str:
    parts = (f"({', '.join(map(_text, piece))})" if isinstance(piece, list) else piece for piece in pieces)
    return printable(re.sub(r"(?<=\w) \(", "(", " ".join(parts)))
