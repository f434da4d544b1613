"""The objects and columns that a warning about statistics names. The wording varies, so only the names count."""

import re

from explainer.ir import DataObject, ObjectKind, Unmeasured

_QUOTED = r'"(?:[^"]|"")+"'
_PART = rf"{_QUOTED}|[\w$#@]+"
_PATH = rf"(?:{_PART})(?:\.(?:{_PART})){{1,2}}"
_NAMED = rf"""(?ix)
        \b(?P<kind>table|index|nickname)\ (?:named\ )?(?P<path>{_PATH}|{_QUOTED})
      | \bcolumn\ (?P<qualified>(?:{_PART})(?:\.(?:{_PART})){{2,3}})
      | \bcolumns?\ (?P<columns>\((?:{_QUOTED}|[^()"])+\)|{_QUOTED}(?!\.))"""


def unmeasured_in(message: str) -> tuple[Unmeasured, ...]:
    matches = list(re.finditer(_NAMED, message))
    objects = list(dict.fromkeys(_object(match["kind"].lower(), match["path"]) for match in matches if match["path"]))
    columns = tuple(name for match in matches if match["columns"] for name in _names(match["columns"]))
    found = [Unmeasured(item, columns if len(objects) == 1 else ()) for item in objects]
    # Older releases name a column with its table.
    for *schema, table, column in (_names(match["qualified"]) for match in matches if match["qualified"]):
        found.append(Unmeasured(DataObject(".".join(schema), table), (column,)))
    return tuple(found)


def _names(text: str) -> list[str]:
    # Db2 pads a schema with blanks.
    return [part[1:-1].replace('""', '"').rstrip() if part[0] == '"' else part for part in re.findall(_PART, text)]


def _object(kind: str, path: str) -> DataObject:
    *schema, name = _names(path)
    return DataObject(".".join(schema), name, ObjectKind(kind), kind.upper())
