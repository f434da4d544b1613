"""explainer capture."""

from argparse import Namespace

from explainer.cli import console
from explainer.dialects.db2.capture import script
from explainer.errors import UsageError


def run(arguments: Namespace) -> int:
    if arguments.sql is not None and (arguments.top is not None or arguments.by):
        raise UsageError("--top and --by choose from the package cache, which --sql does not read")
    if arguments.sql is None and arguments.schema is not None:
        raise UsageError("--schema needs --sql: a statement in the package cache already has its schema")
    top = 30 if arguments.top is None else arguments.top
    console.write(
        script(arguments.database, top, arguments.by or "time", arguments.sql, arguments.to, arguments.schema)
    )
    return 0
