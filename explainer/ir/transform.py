"""One walk over every string of a plan, guided by what each field declares that it holds."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from explainer.ir.values import Holds
from explainer.sql.expressions import Column

Value = TypeVar("Value")
# Given a string and what its field declares, or None if it declares nothing.
Rewrite = Callable[[str, Holds | None], str]


def transform(value: Value, rewrite: Rewrite, special: Mapping[type, Callable[[Any], Any]]) -> Value:
    """A copy with every string rewritten. A record of a `special` type is left to its function instead."""

    # The types nest only a few deep, and operators refer to each other by id, so this does not follow the plan's depth.
    def copy(item: Any, holds: Holds | None) -> Any:
        if type(item) in special:
            return special[type(item)](item)
        if isinstance(item, Enum):
            return item
        if isinstance(item, str):
            return rewrite(item, holds)
        if is_dataclass(item) or hasattr(item, "_fields"):
            record: type = type(item)
            fields = _declarations(record).items()
            return record(**{name: copy(getattr(item, name), declared) for name, declared in fields})
        if isinstance(item, tuple | list | frozenset):
            return type(item)(copy(part, holds) for part in item)
        if isinstance(item, Mapping):
            return {copy(key, holds): copy(part, holds) for key, part in item.items()}
        return item

    result: Value = copy(value, None)
    return result


@cache
def _declarations(record: type) -> dict[str, Holds | None]:
    if record is Column:
        return {"name": Holds.NAME, "qualifier": Holds.NAME}
    return {name: _declared(hint) for name, hint in get_type_hints(record, include_extras=True).items()}


def _declared(hint: object) -> Holds | None:
    if get_origin(hint) is Annotated:
        return next((mark for mark in get_args(hint) if isinstance(mark, Holds)), None)
    parts = get_args(hint) if get_origin(hint) in (Union, UnionType, tuple) else ()
    return None if str in parts else next(filter(None, map(_declared, parts)), None)
