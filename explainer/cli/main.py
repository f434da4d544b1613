"""The entry point."""

import gc
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from explainer.errors import UsageError

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    # Plans are many small objects without cycles, which the collector would only walk again and again.
    gc.set_threshold(200_000)
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        if argv is None:
            gc.freeze()  # The process ends here, and its shutdown would walk every object several times.


def _run(argv: list[str]) -> int:
    from explainer.cli import console
    from explainer.cli.arguments import parse_arguments

    console.set_up()
    arguments = None
    try:
        with console.relayed():
            command, arguments = parse_arguments(argv)
        return int(import_module(f"explainer.cli.{command}").run(arguments))
    except (UsageError, OSError) as error:
        message = str(error)
    except Exception as error:
        # Python's own exit status would be 1, which here means "findings".
        masks = getattr(arguments, "redact", False) or getattr(arguments, "anonymize", False)
        cause = type(error).__name__ if masks else repr(error)
        message = f"internal error, nothing was verified; please report it: {cause}"
    with suppress(OSError):  # Standard error may be on the same full disk.
        console.say(f"explainer: {message}")
    return 2
