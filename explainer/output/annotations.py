"""Findings for a code host to show beside a repository's files: GitHub's annotations, and SARIF 2.1.0."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from explainer import __version__
from explainer.ascii import printable
from explainer.findings import Finding, Level
from explainer.output.json import Json
from explainer.output.style import Style
from explainer.rules import RULES
from explainer.rules.regression import plan_regression
from explainer.wording.text import shortened
from explainer.workload.outcome import Outcome


def gravest_first(outcome: Outcome) -> list[tuple[str, Finding]]:
    """GitHub shows only ten annotations of a level for a step."""

    def rank(item: tuple[str, Finding]) -> tuple[float, ...]:
        finding = item[1]
        is_advice = finding.rule in RULES and not RULES[finding.rule].can_fail
        is_change = finding.rule == plan_regression.name
        return finding.level.rank, finding.unverified, not is_change, is_advice, -(finding.cost_share or 0)

    return sorted(outcome.findings, key=rank)


def with_repository_paths(outcome: Outcome, standard_input: str) -> Outcome:
    @cache
    def path_of(file: str) -> str:
        return file if file == standard_input else _from_the_root(file)

    return replace(
        outcome,
        findings=[(path_of(file), finding) for file, finding in outcome.findings],
        problems=[problem._replace(file=path_of(problem.file)) for problem in outcome.problems],
    )


def _from_the_root(file: str) -> str:
    """The working directory's repository goes first, so that a submodule's folder stays in the path."""
    path = Path(os.path.realpath(file))
    for start in (Path.cwd(), path):
        root = next((folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")), None)
        if root and path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return Path(file).as_posix()


_COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write_github(outcome: Outcome, style: Style) -> str:
    lines = [_annotation(Level.ERROR, *problem, title="unreadable plan") for problem in outcome.problems]
    lines += [
        _annotation(finding.level, file, finding.line, f"{finding.message}\nhelp: {finding.help}", finding.rule)
        for file, finding in gravest_first(outcome)
    ]
    return "".join(lines)


def _annotation(level: Level, file: str, line: int | None, message: str, title: str) -> str:
    properties = {"file": file, "line": str(line or 1), "title": title}
    text = ",".join(f"{name}={printable(value.translate(_IN_PROPERTY))}" for name, value in properties.items())
    return f"::{_COMMANDS[level]} {text}::{message.translate(_IN_MESSAGE)}\n"


_MAX_DESCRIPTION_LENGTH = 1000  # Code scanning takes 1,024 characters.

# In a SARIF message, square brackets make a link and braces a placeholder.
_PLAIN = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def write_sarif(outcome: Outcome, style: Style) -> str:
    rules = [
        {
            "id": rule.name,
            "name": rule.name.title().replace("-", ""),
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": shortened(" ".join(rule.manual.split()), _MAX_DESCRIPTION_LENGTH)},
            "help": {"text": rule.manual, "markdown": rule.manual},
            "defaultConfiguration": {"level": "error" if rule.can_fail else "note"},
        }
        for rule in (*RULES.values(), *outcome.house_rules)
    ]
    invocation = {
        "executionSuccessful": not outcome.problems,
        "toolExecutionNotifications": [_located("error", *problem) for problem in outcome.problems],
    }
    run = {
        "tool": {"driver": {"name": "explainer", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": list(_results(outcome)),
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _results(outcome: Outcome) -> Iterator[Json]:
    seen: Counter[str] = Counter()
    names = [*RULES, *(rule.name for rule in outcome.house_rules)]
    for file, finding in gravest_first(outcome):
        # Without the line and the message, which drift, so that an alert outlives the next explain.
        identity = sha256(ascii((file, finding.rule, finding.operator)).encode()).hexdigest()[:16]
        seen[identity] += 1
        yield {
            "ruleId": finding.rule,
            "ruleIndex": names.index(finding.rule),
            **_located(finding.level, file, finding.line, f"{finding.message}\nhelp: {finding.help}"),
            "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{seen[identity]}"},
        }


def _located(level: str, file: str, line: int | None, message: str) -> Json:
    path = Path(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    # Code scanning requires all four. A finding has no columns, so it marks the start of its line.
    region = {"startLine": line or 1, "startColumn": 1, "endLine": line or 1, "endColumn": 2}
    place = {"artifactLocation": {"uri": uri}, "region": region}
    return {
        "level": level,
        "message": {"text": message.translate(_PLAIN)},
        "locations": [{"physicalLocation": place}],
    }
