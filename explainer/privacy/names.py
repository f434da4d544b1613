"""The words that a plan shows to be names, and not data."""

from collections.abc import Iterator
from enum import StrEnum, auto

from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import Dialect
from explainer.ir import DataObject, Keys, Operator, Plan
from explainer.privacy.pieces import Nature, pieces_of
from explainer.sql.parser import name_parts
from explainer.sql.statement import read_statement


class NameKind(StrEnum):
    SCHEMA = auto()
    TABLE = auto()
    INDEX = auto()
    COLUMN = auto()
    ALIAS = auto()
    SERVER = auto()
    FILE = auto()
    NAME = auto()  # Any other, or one whose kind the text does not show.


def parts_of(name: str) -> list[str]:
    return [part.strip('"').removeprefix("\\") for part in name_parts(name)] if name else []


def statement_texts(plan: Plan) -> list[str]:
    # Where a printer broke the lines anew, it is not known where a -- comment ends.
    original = plan.statement.replace("\n", " ") if plan.statement and plan.statement_rewrapped else plan.statement
    return [original or "", plan.rewritten_statement or ""]


def operator_texts(operator: Operator, dialect: Dialect) -> Iterator[str]:
    yield from (predicate.text for predicate in operator.predicates)
    yield from (value for name, value in operator.fields if name in dialect.sql_fields)
    if operator.ship and operator.ship.statement:
        yield operator.ship.statement


def is_sound(operator: Operator, dialect: Dialect) -> bool:
    """Whether its keys were cut from text that has lost no quote."""
    texts = (value for name, value in operator.fields if name in dialect.sql_fields | dialect.key_fields)
    return all(
        pieces_of(text, dialect).is_sound for text in texts if not text.replace(" ", "").isalnum() and _may_quote(text)
    )


def _may_quote(text: str) -> bool:
    return any(not character.isascii() or character in "'`&\\%?" for character in text)


def known_names(plan: Plan) -> dict[str, NameKind]:
    """Those of its objects and keys, and those that sound SQL has where no value can stand."""
    dialect = DIALECTS[plan.dialect]
    names: dict[str, NameKind] = {}
    sound = [operator for operator in plan.operators.values() if is_sound(operator, dialect)]
    found = [*_object_names(plan), *(name for keys in _key_lists(plan, sound) for name in _key_names(keys))]
    for entry in plan.catalog:
        found += [
            (name, NameKind.COLUMN) for name in (*(column.name for column in entry.columns), *entry.large_columns)
        ]
    texts = [*statement_texts(plan), *(text for op in plan.operators.values() for text in operator_texts(op, dialect))]
    for text in filter(None, texts):
        pieces, is_trusted = pieces_of(text, dialect)
        if is_trusted:
            found += _table_names(text)
            found += [
                (piece.name.removesuffix(dialect.index_copy_mark), NameKind.NAME)
                for piece in pieces
                if piece.nature is Nature.NAME
            ]
    for name, kind in found:
        if names.get(name, NameKind.NAME) is NameKind.NAME:
            names[name] = kind
    return names


def _object_names(plan: Plan) -> Iterator[tuple[str, NameKind]]:
    objects: list[DataObject] = [item for operator in plan.operators.values() for item in operator.objects]
    for entry in plan.catalog:
        objects += filter(None, [entry.object, entry.index_facts and entry.index_facts.table])
    for item in objects:
        *schema, name = [*parts_of(item.schema), *parts_of(item.name)] or [""]
        yield name, NameKind.INDEX if item.is_index else NameKind.TABLE
        yield from ((part, NameKind.SCHEMA) for part in schema)
        yield from ((alias, NameKind.ALIAS) for alias in parts_of(item.alias))
    yield from ((op.ship.server, NameKind.SERVER) for op in plan.operators.values() if op.ship and op.ship.server)


def _table_names(text: str) -> Iterator[tuple[str, NameKind]]:
    for table in read_statement(text).tables:
        yield from ((part, NameKind.SCHEMA) for part in table.name[:-1])
        yield from ((table.name[-1], NameKind.TABLE), (table.alias, NameKind.ALIAS))


def _key_lists(plan: Plan, operators: list[Operator]) -> Iterator[Keys]:
    yield from (entry.index_facts.columns for entry in plan.catalog if entry.index_facts)
    for operator in operators:
        yield from (stream.columns for stream in operator.inputs)
        yield from (stream.partitioning.keys for stream in operator.inputs if stream.partitioning)
        yield from (facts.keys for facts in (operator.sort, operator.group) if facts)
        yield from (facts.merge_keys for facts in (operator.exchange, operator.union) if facts)
        yield from operator.window or ()
        yield from operator.join.merge_keys if operator.join else ()
        yield operator.scan.key_columns if operator.scan else ()
        yield (plan.order_by or ()) if operator.id == plan.root else ()
        if exchange := operator.exchange:
            yield from (side.partitioning.keys for side in (exchange.producers, exchange.consumers))


def _key_names(keys: Keys) -> Iterator[tuple[str, NameKind]]:
    for column in (key.column for key in keys if key.column):
        yield column.name, NameKind.COLUMN
        yield from ((part.removeprefix("\\"), NameKind.NAME) for part in column.qualifier)
