"""SARIF 2.1.0, for code scanning."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from explainer import __version__
from explainer.reports.annotations import gravest_first
from explainer.reports.json import Json
from explainer.reports.report import Report
from explainer.rules import RULES
from explainer.wording.text import shortened

_LONGEST_DESCRIPTION = 1000  # Code scanning takes 1,024 characters.

# In a SARIF message, square brackets make a link and braces a placeholder.
_PLAIN = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def write(report: Report, colour: bool) -> str:
    rules = [
        {
            "id": rule.name,
            "name": rule.name.title().replace("-", ""),
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": shortened(" ".join(rule.manual.split()), _LONGEST_DESCRIPTION)},
            "help": {"text": rule.manual, "markdown": rule.manual},
            "defaultConfiguration": {"level": "error" if rule.can_fail else "note"},
        }
        for rule in RULES.values()
    ]
    invocation = {
        "executionSuccessful": not report.problems,
        "toolExecutionNotifications": [_located("error", *problem) for problem in report.problems],
    }
    run = {
        "tool": {"driver": {"name": "explainer", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": list(_results(report)),
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _results(report: Report) -> Iterator[Json]:
    seen: Counter[str] = Counter()
    for file, finding in gravest_first(report):
        # Without the line and the message, which drift, so that an alert outlives the next explain.
        identity = sha256(ascii((file, finding.rule, finding.operator)).encode()).hexdigest()[:16]
        seen[identity] += 1
        yield {
            "ruleId": finding.rule,
            "ruleIndex": list(RULES).index(finding.rule),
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
