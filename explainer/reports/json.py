"""Findings for programs."""

import json
from collections.abc import Sequence

from explainer.findings import Finding
from explainer.reports.report import Problem, Report

Json = dict[str, object]


def document(content: Json, problems: Sequence[Problem]) -> str:
    """The envelope that all JSON output shares."""
    errors = [problem._asdict() for problem in problems]
    return json.dumps({"version": 1, **content, "errors": errors}, indent=2) + "\n"


def finding_json(file: str | None, finding: Finding) -> Json:
    return {
        "file": file,
        "line": finding.line,
        "rule": finding.rule,
        "level": finding.level,
        "operator": finding.operator,
        "message": finding.message,
        "help": finding.help,
        "path": [step._asdict() for step in finding.path],
        "unverified": finding.unverified,
    }


def write(report: Report, colour: bool) -> str:
    names = ["plans", "unverified", *(("compared", "changed", "new") if report.revision else ())]
    content: Json = {
        "findings": [finding_json(file, finding) for file, finding in report.findings],
        "summary": {name: report.counts[name] for name in names},
    }
    return document(content, report.problems)
