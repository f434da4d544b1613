"""Findings for programs."""

import json
from collections.abc import Sequence

from explainer.findings import Finding
from explainer.output.style import Style
from explainer.workload.outcome import FileNotice, Outcome, Problem

Json = dict[str, object]


def document(content: Json, messages: Sequence[Problem]) -> str:
    """The envelope that all JSON output shares."""
    errors = [item._asdict() for item in messages if not isinstance(item, FileNotice)]
    notices = [item._asdict() for item in messages if isinstance(item, FileNotice)]
    return json.dumps({"version": 1, **content, "errors": errors, "notices": notices}, indent=2) + "\n"


def finding_json(file: str | None, finding: Finding) -> Json:
    return {
        "file": file,
        "line": finding.line,
        "rule": finding.rule,
        "level": finding.level,
        "operator": finding.operator,
        "message": finding.message,
        "help": finding.help,
        "commands": finding.commands,
        "cost_share": finding.cost_share,
        "path": [step._asdict() for step in finding.path],
        "unverified": finding.unverified,
    }


def write_json(outcome: Outcome, style: Style) -> str:
    names = ["plans", "unverified", "failed_explains", "passed_over"]
    names += ["compared", "changed", "new"] if outcome.revision else []
    content: Json = {
        "findings": [finding_json(file, finding) for file, finding in outcome.findings],
        "summary": {name: outcome.counts[name] for name in names},
    }
    return document(content, outcome.problems_and_notices)
