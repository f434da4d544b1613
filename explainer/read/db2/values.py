"""The small values and names that several sections of a report print alike."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from explainer.dialects.db2 import OBJECT_KINDS
from explainer.ir import DataObject, Key, ObjectKind
from explainer.sql.expressions import Column
from explainer.sql.parser import name_parts

Labelled = dict[str, str]
PAGE_BYTES = 4096

_LABELLED = re.compile(r"^([^:\n]*[^:\s]|) *: *(.*)", re.M)
_COLUMN = re.compile(r"(?:\+(?:\d+: *)?)?(?P<text>(?:(?P<block>Q\d+)\.)?(?P<name>.*?))(?:\((?P<mark>[AD])\))?")
_EXPRESSION = re.compile(r"['()]| [-+*/|]+ |^\d")
_TIMESTAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(\d\d)\.(\d\d)\.(\d\d)(?:\.(\d{6}))?")


def labelled(text: str) -> Labelled:
    """A run of lines of the shape `label: value`, which the grammars take as one token for speed."""
    return dict(_LABELLED.findall(text))


@lru_cache(maxsize=4096)
def listed_column(printed: str) -> tuple[Key, bool]:
    """An item such as `+1: Q1.K(A)`, and whether it has an order mark. Db2 prints names without their quotes."""
    match = _COLUMN.fullmatch(printed)
    assert match, "every part of the pattern is optional"
    text, block, name, mark = match.groups()
    if not name or _EXPRESSION.search(text):
        column = None
    elif block:
        column = Column(name.strip('"'), (block,))
    else:
        *qualifier, name = (part.strip('"') for part in name_parts(name))
        column = Column(name, tuple(qualifier))
    return Key(text, column, mark == "D"), bool(mark)


def cluster_factor(statistic: float | None) -> float | None:
    """Detailed statistics give a factor up to 1, and plain ones a percentage."""
    return statistic / 100 if statistic and statistic > 1 else statistic


def timestamp(text: str | None) -> datetime | None:
    match = _TIMESTAMP.match(text or "")
    try:
        return datetime.fromisoformat("{}-{}-{}T{}:{}:{}.{}".format(*match.groups("0"))) if match else None
    except ValueError:
        return None


class ObjectName(NamedTuple):
    schema: str
    name: str


def object_name(schema: str, name: str) -> ObjectName:
    return ObjectName(schema.strip(' "'), name.strip(' "'))


def data_object(schema: str, name: str, label: str, alias: str = "") -> DataObject:
    """`label` is the object's kind as the graph prints it."""
    kind = OBJECT_KINDS.get(label, ObjectKind.OTHER)
    return DataObject(*object_name(schema, name), kind, label, alias, range_partitioned=label.startswith("DP-"))
