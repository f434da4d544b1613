"""SARIF 2.1.0, for code scanning."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from explainer import __version__
from explainer.reports.json import Json
from explainer.reports.report import Report
from explainer.rules import RULES

# In a SARIF message, square brackets make a link and braces a placeholder.
_PLAIN = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def write(report: Report, colour: bool) -> str:
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.manual, "markdown": rule.manual},
            "defaultConfiguration": {"level": "error" if rule.can_fail else "note"},
        }
        for rule in RULES.values()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": list(RULES).index(finding.rule),
            **_located(finding.level, file, finding.line, f"{finding.message}\nhelp: {finding.help}"),
        }
        for file, finding in report.findings
    ]
    invocation = {
        "executionSuccessful": not report.problems,
        "toolExecutionNotifications": [_located("error", *problem) for problem in report.problems],
    }
    run = {
        "tool": {"driver": {"name": "explainer", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _located(level: str, file: str, line: int | None, message: str) -> Json:
    path = Path(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
    return {
        "level": level,
        "message": {"text": message.translate(_PLAIN)},
        "locations": [{"physicalLocation": place}],
    }
