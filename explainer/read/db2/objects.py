"""Name tables and indexes alike, whichever section prints them."""

from typing import NamedTuple

from explainer.dialects.db2 import OBJECT_KINDS
from explainer.ir import DataObject, ObjectKind


class ObjectName(NamedTuple):
    schema: str
    name: str


def object_name(schema: str, name: str) -> ObjectName:
    return ObjectName(schema.strip(' "'), name.strip(' "'))


def data_object(schema: str, name: str, label: str, alias: str = "") -> DataObject:
    """`label` is the object's kind as the graph prints it."""
    kind = OBJECT_KINDS.get(label, ObjectKind.OTHER)
    return DataObject(*object_name(schema, name), kind, label, alias, range_partitioned=label.startswith("DP-"))
