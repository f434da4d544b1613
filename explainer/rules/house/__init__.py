"""A team's own rules, from `[[require]]` in the settings."""

import re
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from explainer.ascii import printable
from explainer.errors import UsageError, require_known
from explainer.findings import Level
from explainer.properties import Analysis
from explainer.rules.rule import Rule

FORBIDDABLE = ("table-scan", "whole-index-scan", "sort", "spill", "broadcast", "repartition", "cross-product")
_CHECKS = ("no", "index", "max-rows-read", "max-cost", "parallel")
_KEYS = ("name", "files", "table", *_CHECKS, "level", "why")


class Requirement(NamedTuple):
    name: str
    files: tuple[str, ...] = ()
    table: str | None = None
    no: tuple[str, ...] = ()
    index_name: str | None = None
    max_rows_read: float | None = None
    max_cost: float | None = None
    parallel: bool = False
    level: Level = Level.ERROR
    why: str | None = None

    def rule(self, real: Analysis | None = None, hides_names: bool = False) -> Rule:
        """If the plan that is checked is masked, patterns are matched against `real`, the unmasked plan."""
        why = None if hides_names else self.why
        checks = import_module(f"{__name__}.checks")
        check = partial(checks.claims, checks.Context(self, real, hides_names))
        manual = why or f"The house rule {self.name}."
        return Rule(self.name, manual, check, why or "the settings require this under [[require]]", can_fail=True)


def requirement(table: Mapping[str, Any]) -> Requirement:
    name = table.get("name")
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII):
        raise UsageError("each [[require]] needs a 'name' of letters, digits and hyphens")
    try:
        return _requirement(name, table)
    except UsageError as error:
        raise UsageError(f"in the house rule {name}: {error}") from None


def _requirement(name: str, table: Mapping[str, Any]) -> Requirement:
    for key in table:
        require_known("key", key, _KEYS)
    if not isinstance(table.get("parallel", False), bool):
        raise UsageError("'parallel' must be true or false")
    if all(table.get(key, False) is False or table.get(key) == [] for key in _CHECKS):
        raise UsageError(f"it requires nothing; give it one of {', '.join(_CHECKS)}")
    return Requirement(
        name,
        tuple(strings(table, "files")),
        _text(table, "table"),
        tuple(require_known("value", item, FORBIDDABLE) for item in strings(table, "no")),
        _text(table, "index"),
        _number(table, "max-rows-read"),
        _number(table, "max-cost"),
        table.get("parallel", False),
        Level(require_known("level", str(table.get("level", Level.ERROR)), list(Level))),
        _text(table, "why"),
    )


def strings(table: Mapping[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) and item.strip() for item in values):
        raise UsageError(f"{key!r} must be a string or a list of strings")
    return values


def _text(table: Mapping[str, Any], key: str) -> str | None:
    if key in table and not (isinstance(table[key], str) and table[key].strip()):
        raise UsageError(f"{key!r} must be a string")
    return printable(" ".join(table[key].split())) if key in table else None


def _number(table: Mapping[str, Any], key: str) -> float | None:
    if key in table and not (type(table[key]) in (int, float) and table[key] >= 0):
        raise UsageError(f"{key!r} must be a number, 0 or more")
    return table.get(key)
