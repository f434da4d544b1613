"""What a shape holds of an operator beside its name and objects, and how each fact is written."""

from collections.abc import Callable
from typing import Any, NamedTuple

from explainer.ir import Location


class ExchangeEnd(NamedTuple):
    """One side of an exchange."""

    many: bool
    function: str = ""  # Empty where the text does not show it.

    def __str__(self) -> str:
        return f"many {self.function}".rstrip() if self.many else "one"


class Facts(NamedTuple):
    """None stands for what the text does not show."""

    runs_on: Location | None = None
    producers: ExchangeEnd | None = None
    producer_keys: str | None = None
    consumers: ExchangeEnd | None = None
    consumer_keys: str | None = None
    merges: bool | None = None
    merge_keys: str | None = None
    protection: str | None = None
    server: str | None = None
    remote: str | None = None
    remote_order: str | None = None  # The remote ORDER BY where it has positions, which are no literals.
    index_on: str | None = None  # What a generated name stands for.
    keyed_columns: tuple[str, ...] | None = None
    eliminates_partitions: bool | None = None
    has_join_predicate: bool | None = None
    shared: int | None = None
    same_as: int | None = None

    def printed(self) -> dict[str, str]:
        return {SPELLINGS[field].name: fact_text(value) for field, value in self._asdict().items() if value is not None}


def fact_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if type(value) is tuple:
        return ", ".join(value) or "none"
    return "none" if value is None else str(value)


def _spread(text: str) -> ExchangeEnd:
    count, _, function = text.partition(" ")
    return ExchangeEnd(bool(("one", "many").index(count)), function)


def _flag(text: str) -> bool:
    return bool(("no", "yes").index(text))


def _names(text: str) -> tuple[str, ...]:
    return () if text == "none" else tuple(text.split(", "))


class Spelling(NamedTuple):
    name: str
    read: Callable[[str], Any] = str  # Raises ValueError.
    since: int = 1  # The format version.


SPELLINGS = {
    "runs_on": Spelling("runs on", Location),
    "producers": Spelling("from", _spread),
    "producer_keys": Spelling("from keys"),
    "consumers": Spelling("to", _spread),
    "consumer_keys": Spelling("to keys"),
    "merges": Spelling("merge", _flag),
    "merge_keys": Spelling("merge keys"),
    "protection": Spelling("protection"),
    "server": Spelling("server"),
    "remote": Spelling("remote"),
    "remote_order": Spelling("remote order", since=2),
    "index_on": Spelling("index on", since=2),
    "keyed_columns": Spelling("keys", _names, 2),
    "eliminates_partitions": Spelling("eliminates partitions", _flag, 3),
    "has_join_predicate": Spelling("join predicate", _flag, 2),
    "shared": Spelling("shared", int),
    "same_as": Spelling("same as", int),
}
