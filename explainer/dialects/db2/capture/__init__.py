"""A shell script that captures plans on the database server, with IBM's own tools alone."""

import re
import shlex
from importlib.resources import files

from explainer import __version__
from explainer.errors import UsageError

RANKINGS = {"time": "COORD_STMT_EXEC_TIME", "cpu": "TOTAL_CPU_TIME", "rows": "ROWS_READ"}


def script(database: str, top: int, by: str, sql_folder: str | None, folder: str | None, schema: str | None) -> str:
    if not re.fullmatch(r"[A-Za-z@#$][\w@#$]{0,7}", database, re.ASCII):
        raise UsageError("a database's name has at most 8 letters, digits, _, @, # or $")
    if top < 1:
        raise UsageError("--top must be 1 or more")
    if sql_folder is None:
        parts, values = ["activity", "cache"], {"to": _path(folder or "plans"), "top": str(top), "by": RANKINGS[by]}
        purpose = "explains the top statements of the package cache"
    else:
        parts, values = ["files"], {"from": _path(sql_folder), "to": _path(folder or sql_folder)}
        values["default_schema"] = "" if schema is None else _identifier(schema)
        purpose = "explains the statement in each .sql file"
    lines = [
        "#!/bin/sh",
        f"# Written by explainer {__version__}. It {purpose}, and runs none of them.",
        "# Run it where db2, db2exfmt and db2look work. It deletes only the explain rows that it makes.",
        "# Exit status: 0 all captured, 1 some were skipped or left rows behind, 2 it could not go on.",
        *(f"{name}={shlex.quote(value)}" for name, value in {"database": database, **values}.items()),
    ]
    return "\n".join(
        [*lines, "", *((files(__name__) / f"{name}.sh").read_text("utf-8") for name in ("common", *parts))]
    )


def _identifier(name: str) -> str:
    """As SQL reads a name: in upper case, unless it is in double quotes."""
    if re.fullmatch(r"[\w@#$]+", name):
        return f'"{name.upper()}"'
    if re.fullmatch(r'"([^"]|"")+"', name) and name.isprintable():
        return name
    raise UsageError("a schema's name has only letters, digits, _, @, # or $, or else is in double quotes")


def _path(name: str) -> str:
    if not name or not name.isprintable():
        raise UsageError("a folder's name must be printable text")
    # Without a start, a name such as -x or ! would be taken for an option.
    return name.rstrip("/") or "/." if name.startswith(("/", "./", "../")) else f"./{name.rstrip('/')}"
