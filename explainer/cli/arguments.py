"""The commands and their options."""

import math
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter

from explainer import __version__, output
from explainer.errors import require_known

_OVERVIEW = """\
Explain, check and compare query plans: of IBM Db2 (db2exfmt, db2expln, exported
explain tables), and of HP Neoview, Trafodion and NonStop SQL/MX (EXPLAIN).

commands:
  show     draw each plan, with where its cost goes and what to try (the default)
  capture  print a shell script that saves the plans of Db2's top statements
  tune     merge the advice on many plans into one ranked list, or a script
  check    verify each plan against the rules; exit 1 on an error or a warning
  diff     say how the plans of two files or folders differ
  rules    list the rules, or print one rule's page

explainer help COMMAND lists a command's options."""

_EXAMPLES = {
    "show": [
        "db2exfmt -d MYDB -1 -t | explainer",
        "explainer show --list session.log",
        "explainer show --plan 3 --format html --redact session.log > plan.html",
    ],
    "capture": ["explainer capture MYDB --top 30 --to plans > capture.sh", "explainer capture MYDB --sql plans/"],
    "tune": ["explainer tune plans/", "explainer tune --format sql plans/ > tune.sql"],
    "check": [
        "explainer check --expect parallel plans/",
        "explainer check --against origin/main --format github plans/",
    ],
    "diff": ["explainer diff before.exfmt after.exfmt", "explainer diff plans-11.5/ plans-12.1/"],
    "rules": ["explainer rules missing-merge"],
}
_OPERANDS = {"capture": "DATABASE", "diff": "OLD NEW", "rules": "[RULE]"}
_EXIT = {
    "show": "exit status: 0 if all plans were read; 2 if an input is missing, is incomplete\nor holds no plan",
    "tune": "exit status: 0 if all plans were read; 2 if an input is missing, is incomplete\nor holds no plan",
    "check": "exit status: 0 passed, 1 findings at or above --fail-on, 2 an input could not be read",
    "diff": "exit status: 0 same shape, 1 another shape or a worse plan, 2 an input could not be read",
}
# The options that take no value.
_SWITCHES = (
    "--all",
    "--anonymize",
    "--details",
    "--focus",
    "--help",
    "--list",
    "--redact",
    "--unverified",
    "--version",
    "-h",
)


def parse_arguments(argv: list[str]) -> tuple[str, Namespace]:
    if argv[:1] == ["help"]:
        asked = argv[1:2] if argv[1:] and argv[1] not in ("help", "-h", "--help") else []
        argv = [*(require_known("command", name, _OPTIONS) for name in asked), "--help"]
    if argv[:1] in (["-h"], ["--help"], ["--version"]) or (not argv and sys.stdin and sys.stdin.isatty()):
        examples = [example for some in _EXAMPLES.values() for example in some]
        overview = _parser("explainer", _OVERVIEW, examples)
        overview.usage = "explainer [show|capture|tune|check|diff|rules] [OPTION...] [FILE...]"
        overview.parse_args(argv[:1] or ["--help"])
    command, rest = _split_command(argv)
    add_options = _OPTIONS[command]
    parser = _parser(f"explainer {command}", add_options.__doc__, _EXAMPLES[command], _EXIT.get(command, ""))
    parser.usage = f"explainer {command} [OPTION...] {_OPERANDS.get(command, '[FILE...]')}"
    add_options(parser)
    arguments = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    if sys.platform == "win32":
        _expand_wildcards(arguments)
    return command, arguments


def _split_command(argv: list[str]) -> tuple[str, list[str]]:
    """The command is the first word that is neither an option nor an option's value."""
    index = 0
    while index < len(argv) and (word := argv[index]).startswith("-") and word not in ("-", "--"):
        index += 1 if "=" in word or any(switch.startswith(word) for switch in _SWITCHES) else 2
    if index < len(argv) and argv[index] in _OPTIONS:
        return argv[index], argv[:index] + argv[index + 1 :]
    return "show", argv


def _expand_wildcards(arguments: Namespace) -> None:
    """cmd and PowerShell leave * and ? to the program. Square brackets are no wildcards there."""
    from glob import glob

    def expanded(word: str) -> list[str]:
        return [word] if os.path.lexists(word) else sorted(glob(word.replace("[", "[[]"))) or [word]

    if "files" in arguments:
        arguments.files = [file for word in arguments.files for file in expanded(word)]
    for side in ("old", "new"):
        if side in arguments and len(files := expanded(getattr(arguments, side))) == 1:
            setattr(arguments, side, files[0])


def _parser(name: str, description: str | None, examples: list[str], more: str = "") -> ArgumentParser:
    epilog = "\n  ".join(["examples:", *examples]) + f"\n\n{more}"
    parser = ArgumentParser(name, description=description, epilog=epilog, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=f"explainer {__version__}")
    return parser


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _shared(parser: ArgumentParser) -> None:
    from explainer.workload.policy import EXPECTATIONS  # Imported late, since it loads every rule.

    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="files or folders; none, or -, is standard input")
    add(
        "--expect",
        choices=EXPECTATIONS,
        help="with parallel, it is an error if a plan, or a fetch from a nickname, is serial",
    )
    add(
        "--select",
        type=_names,
        action="extend",
        metavar="RULES",
        help="run only these rules, separated by commas",
    )
    add("--ignore", type=_names, action="extend", metavar="RULES", help="do not run these rules")
    add("--catalog", metavar="FILE", help="db2look's output (default: catalog.ddl beside the plans)")
    add("--metrics", metavar="FILE", help="package cache metrics (default: workload.csv beside the plans)")
    _reading_and_privacy(parser)


def _reading_and_privacy(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--encoding", metavar="NAME", help="the encoding of the input, such as gbk or cp1252")
    add(
        "--config",
        metavar="FILE",
        help="settings file (default: the nearest explainer.toml or pyproject.toml)",
    )
    add("--redact", action="store_true", help="mask the literals of statements and predicates")
    add("--anonymize", action="store_true", help="redact, and replace every name with a stand-in, such as TABLE_1")
    add(
        "--key",
        metavar="FILE",
        help="with --anonymize, save and reuse the name mapping in this private file",
    )


def _show(parser: ArgumentParser) -> None:
    """Draw each plan, with where its cost goes and what to try."""
    add = parser.add_argument
    add(
        "--format",
        choices=output.ALL_FORMATS,
        default="tree",
        help="default: tree; html is a web page; pin writes the guideline or shape that forces this plan",
    )
    add("--details", action="store_true", help="add arguments, streams and the whole statement to the tree")
    add("--focus", action="store_true", help="draw only the costly operators and those with findings; count the rest")
    add("--list", action="store_true", help="print one line for each plan, and the advice that recurs")
    add(
        "--sort",
        choices=("cost", "time", "findings", "estimate"),
        help="put the plans that are worst by this measure first",
    )
    add("--plan", type=int, metavar="N", help="only the plan with this number in --list")
    add("--match", metavar="TEXT", help="only plans with this text in their statement, objects or operators")
    _shared(parser)


def _capture(parser: ArgumentParser) -> None:
    """Print a shell script that captures plans on a Db2 server. It needs no Python there, and runs no statement."""
    add = parser.add_argument
    add("database", metavar="DATABASE")
    add("--top", type=int, metavar="N", help="how many statements of the package cache (default: 30)")
    add("--by", choices=("time", "cpu", "rows"), help="what to rank them by (default: time)")
    add("--sql", metavar="FOLDER", help="explain each .sql file in this folder instead")
    add("--schema", metavar="NAME", help="with --sql, the schema of unqualified table names (default: the user's)")
    add("--to", metavar="FOLDER", help="where the script writes (default: plans, or the folder of --sql)")


def _size(text: str) -> float:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KMGT])(?:I?B)?|B)|0", text.strip().upper())):
        raise ArgumentTypeError("give a number with its unit, such as 500MB or 20GB")
    return float(match[1] or 0) * (1 << 10 * " KMGT".index(match[2] or " "))


def _tune(parser: ArgumentParser) -> None:
    """Merge the advice on many plans into one list of actions, ranked by what they would save."""
    parser.add_argument(
        "--budget",
        metavar="SIZE",
        type=_size,
        default=math.inf,
        help="the most disk space that new indexes may take, such as 20GB",
    )
    parser.add_argument(
        "--format",
        choices=("text", "sql", "json"),
        default="text",
        help="default: text; sql is a script with the commands in the order to run them",
    )
    _shared(parser)


def _check(parser: ArgumentParser) -> None:
    """Run the rules on each plan, and exit 1 on an error or a warning."""
    from explainer.findings import Level

    add = parser.add_argument
    add("--format", choices=output.FINDING_FORMATS, default="text", help="default: text")
    add("--against", metavar="REV", help="also fail on a plan that is worse than at this git revision")
    add(
        "--fail-on",
        choices=[str(level) for level in Level],
        help="the lowest level that fails (default: warning)",
    )
    add("--unverified", action="store_true", help="list every check that could not be made")
    _shared(parser)


def _diff(parser: ArgumentParser) -> None:
    """Say how the plans of two files, or of two folders, differ. The worst changes come first."""
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument(
        "--format", choices=("text", "json", "html"), default="text", help="default: text; html is side by side"
    )
    _reading_and_privacy(parser)


def _rules(parser: ArgumentParser) -> None:
    """List the rules, or print one rule's page."""
    parser.add_argument("rule", nargs="?", metavar="RULE")
    parser.add_argument("--all", action="store_true", help="print every page, as Markdown")


_OPTIONS = {"show": _show, "capture": _capture, "tune": _tune, "check": _check, "diff": _diff, "rules": _rules}
