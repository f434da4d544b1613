"""How many bytes the key of an index takes, and how many it may."""

from collections.abc import Iterable

from explainer.ir.objects import CatalogEntry, ColumnDefinition
from explainer.sql.expressions import Call, Expression, Literal
from explainer.sql.parser import parse_expression

PAGE_SIZES = (4096, 8192, 16384, 32768)
KEYS_IN_A_PAGE = 4  # A key may take a quarter of one.
LOB_TYPES = ("BLOB", "CLOB", "DBCLOB", "LONG VARCHAR", "XML", "VECTOR")

_BYTES = {"BOOLEAN": 1, "SMALLINT": 2, "TIME": 3, "INTEGER": 4, "REAL": 4, "DATE": 4, "BIGINT": 8, "DOUBLE": 8}
_KEEP_LENGTH = ("COALESCE", "LCASE", "LOWER", "LTRIM", "RTRIM", "TRIM", "UCASE", "UPPER", "VARCHAR")
_LENGTH_ARGUMENT = {"CHAR": 1, "VARCHAR": 1, "LEFT": 1, "RIGHT": 1, "SUBSTR": 2, "SUBSTRING": 2}


def is_large(column: ColumnDefinition) -> bool:
    """No index can hold it, on any page."""
    return column.type in LOB_TYPES or _data_bytes(column) > PAGE_SIZES[-1] // KEYS_IN_A_PAGE


def key_bytes(table: CatalogEntry, keys: Iterable[tuple[str, str]]) -> int:
    """Of columns, each with the expression over it or "". What is not known counts as nothing."""
    columns, total = {column.name: column for column in table.definitions}, 0
    for name, expression in keys:
        if column := columns.get(name):
            size = _data_bytes(column)
            size = _result_bytes(parse_expression(expression), size) if expression else size
            total += size + (2 if column.type.startswith("VAR") else 0) + (1 if column.nullable else 0)
    return total


def _data_bytes(column: ColumnDefinition) -> int:
    length = column.length or 0
    match column.type:
        case "DECIMAL":
            return length // 2 + 1
        case "DECFLOAT":
            return 8 if length == 16 else 16
        case "TIMESTAMP":
            return 7 + (length + 1) // 2
    return _BYTES.get(column.type, length)


def _result_bytes(expression: Expression, column_bytes: int) -> int:
    if isinstance(expression, Literal):
        return len(expression.text.strip("'"))
    if not isinstance(expression, Call):
        return column_bytes
    sizes = [_result_bytes(argument, column_bytes) for argument in expression.arguments]
    if expression.name in _LENGTH_ARGUMENT:
        for length in expression.arguments[_LENGTH_ARGUMENT[expression.name] :][:1]:
            if isinstance(length, Literal) and length.text.isdecimal():
                return int(length.text)
    if expression.name == "||":
        return sum(sizes)
    return max(sizes, default=0) if expression.name in (*_KEEP_LENGTH, *_LENGTH_ARGUMENT) else 0
