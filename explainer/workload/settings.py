"""Settings from explainer.toml or pyproject.toml, under the options of the command line."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from explainer import sql
from explainer.errors import UsageError, require_known
from explainer.findings import Level
from explainer.ir import Plan
from explainer.rules import RULES
from explainer.rules.house import requirement, strings
from explainer.workload.policy import EXPECTATIONS, Policy

TomlTable = Mapping[str, Any]

_NONE: TomlTable = {}
_POLICY_KEYS = ("select", "ignore", "fail-on", "expect", "floors", "max-cost-ratio")
_TOP_KEYS = (*_POLICY_KEYS, "include", "encoding", "accept", "overrides", "require")
_OVERRIDE_KEYS = (*_POLICY_KEYS, "path", "statement")
# db2caem numbers its reports: NAME.exfmt.1
_ENDING = re.compile(r"(\.exfmt)\.[0-9]+$|(\.\w+)$", re.IGNORECASE)


def _rules(table: TomlTable, key: str, names: Mapping[str, str]) -> frozenset[str]:
    return frozenset(names[require_known("rule", name, names)] for name in strings(table, key))


def _tables(table: TomlTable, key: str) -> list[TomlTable]:
    items = table.get(key, [])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UsageError(f"{key!r} must be an array of tables: write [[{key}]]")
    return items


def _under(policy: Policy, table: TomlTable, names: Mapping[str, str]) -> Policy:
    """`ignore` and `floors` add to what is there; the other keys replace it."""
    if table.get("select") == []:
        raise UsageError("'select' selects no rule, so nothing would be checked")
    return Policy(
        _rules(table, "select", names) if "select" in table else policy.select,
        policy.ignore | _rules(table, "ignore", names),
        Level(require_known("level", str(table.get("fail-on", policy.fail_on)), list(Level))),
        require_known("expectation", str(table.get("expect", policy.expect)), EXPECTATIONS),
        {**policy.floors, **_floors(table.get("floors", {}))},
        _ratio(table.get("max-cost-ratio", policy.max_cost_ratio)),
    )


class Settings:
    def __init__(self, table: TomlTable = _NONE, folder: Path = Path(), hides_names: bool = False) -> None:
        """With `hides_names`, each house rule runs under a stand-in, so that no output can have its name."""
        for key in table:
            require_known("setting", key, _TOP_KEYS)
        house = [*map(requirement, _tables(table, "require"))]
        self._names = {name: name for name in RULES}  # From a rule's name in settings and options to that in output.
        for number, item in enumerate(house, 1):
            if item.name in self._names:
                raise UsageError(f"the house rule {item.name} has the name of another rule")
            self._names[item.name] = f"house-rule-{number}" if hides_names else item.name
        self.requirements = tuple(item._replace(name=self._names[item.name]) for item in house)
        self.include = strings(table, "include") or ["*.exfmt", "*.explain", "*.expln"]
        self.includes_exports = not strings(table, "include")
        is_private = hides_names and "include" in table
        self.include_in_words = "the setting 'include'" if is_private else ", ".join(self.include)
        self.accept = frozenset(strings(table, "accept"))
        self.encoding = _encoding(table)
        self._folder = folder
        self._options = _NONE
        self._policy = _under(Policy(frozenset(self._names.values())), table, self._names)
        self._overrides = _tables(table, "overrides")
        for override in self._overrides:
            for key in override:
                require_known("key in an override", key, _OVERRIDE_KEYS)
            if not [*strings(override, "path"), *strings(override, "statement")]:
                raise UsageError("an override needs a 'path' or a 'statement'")
            _under(self._policy, override, self._names)

    def under(self, options: TomlTable) -> "Settings":
        """With the options of the command line, or of a call."""
        _under(self._policy, options, self._names)
        settings = copy(self)
        settings._options, settings.encoding = options, _encoding(options) or self.encoding
        return settings

    def policy(self, file: str | None, plan: Plan | None) -> Policy:
        policy = self._policy
        for override in self._overrides:
            paths, statements = strings(override, "path"), strings(override, "statement")
            if paths and not (file and self._matches(file, paths)):
                continue
            if not statements or any(sql.contains((plan and plan.statement) or "", text) for text in statements):
                policy = _under(policy, override, self._names)
        applying = (item for item in self.requirements if not item.files or (file and self._matches(file, item.files)))
        return _under(policy, self._options, self._names)._replace(requirements=tuple(applying))

    def includes(self, file: str) -> bool:
        """Whether a folder argument takes this file. Its ending may be in any case."""
        plain = _ENDING.sub(lambda ending: (ending[1] or ending[2]).lower(), file)
        return any(self._matches(name, self.include) for name in {file, plain})

    def _matches(self, file: str, patterns: Sequence[str]) -> bool:
        """Patterns go from the settings file's folder. One without a slash fits a file's name anywhere."""
        folder, name = os.path.split(file)
        # A file that is reached through a link goes by the link's path as well as by its own.
        spellings = {os.path.abspath(file), os.path.join(os.path.realpath(folder), name), os.path.realpath(file)}
        return any(
            fnmatch(path.as_posix(), pattern) or path.is_relative_to(pattern) or fnmatch(path.name, pattern)
            for path in map(self._from_folder, spellings)
            for pattern in (pattern.removeprefix("./").replace("**/", "*") for pattern in patterns)
        )

    def _from_folder(self, path: str) -> Path:
        try:
            return Path(os.path.relpath(path, self._folder))
        except ValueError:  # On Windows, no relative path leads to another drive.
            return Path(path)


def _encoding(table: TomlTable) -> str | None:
    if "encoding" not in table:
        return None
    return known_encoding(str(table["encoding"]))


def known_encoding(name: str) -> str:
    """Return `name`, or raise a UsageError unless it is an encoding of text."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"unknown text encoding {name!r}; give a name like utf-8, cp1252 or gbk") from None
    return name


def _ratio(value: Any) -> float:
    if type(value) not in (int, float) or not value >= 1:
        raise UsageError("'max-cost-ratio' must be a number, 1 or more")
    return float(value)


def _floors(table: object) -> dict[str, float]:
    if not isinstance(table, dict) or not all(type(value) in (int, float) and value >= 0 for value in table.values()):
        raise UsageError("'floors' must be a table of rule names and numbers")
    for name in table:
        require_known("rule with a floor", name, [rule.name for rule in RULES.values() if rule.floor is not None])
    return table


def load_settings(config: str | None, arguments: TomlTable) -> Settings:
    """From that file, or else the nearest."""
    given = {key: arguments.get(key.replace("-", "_")) for key in (*_POLICY_KEYS, "encoding")}
    options = {key: value for key, value in given.items() if value is not None}
    hides_names = bool(arguments.get("anonymize"))
    with _reason_hidden(hides_names, "the settings file cannot be used"):
        settings = _from_file(config, hides_names)
    # A misspelt rule is quoted, beside the names that it may stand for.
    with _reason_hidden(hides_names and bool(settings.requirements), "an option has a wrong value"):
        return settings.under(options)


@contextmanager
def _reason_hidden(hides: bool, failure: str) -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError):
        if hides:
            raise UsageError(f"{failure}; run without --anonymize to see why") from None
        raise


def _from_file(config: str | None, hides_names: bool) -> Settings:
    here = Path.cwd()
    nearby = (folder / name for folder in (here, *here.parents) for name in ("explainer.toml", "pyproject.toml"))
    for path in [Path(config)] if config else filter(Path.is_file, nearby):
        try:
            if (table := _table_in(path)) is not None:
                return Settings(table, path.resolve().parent, hides_names)
        except ValueError as error:
            raise UsageError(f"{path}: {error}") from None
    return Settings()


def _table_in(path: Path) -> TomlTable | None:
    data = path.read_bytes()
    is_shared = path.name == "pyproject.toml"
    if is_shared and b"explainer" not in data:
        return None
    import tomllib

    document = tomllib.loads(data.decode("utf-8-sig"))
    table = document.get("tool", {}).get("explainer") if is_shared else document
    if not isinstance(table, dict | None):
        raise UsageError("'tool.explainer' must be a table")
    return table
