"""Annotations for GitHub Actions."""

from explainer.ascii import printable
from explainer.findings import Level
from explainer.reports.annotations import gravest_first
from explainer.reports.report import Report

_COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(report: Report, colour: bool) -> str:
    lines = [_annotation(Level.ERROR, *problem, title="unreadable plan") for problem in report.problems]
    lines += [
        _annotation(finding.level, file, finding.line, f"{finding.message}\nhelp: {finding.help}", finding.rule)
        for file, finding in gravest_first(report)
    ]
    return "".join(lines)


def _annotation(level: Level, file: str, line: int | None, message: str, title: str) -> str:
    properties = {"file": file, "line": str(line or 1), "title": title}
    text = ",".join(f"{name}={printable(value.translate(_IN_PROPERTY))}" for name, value in properties.items())
    return f"::{_COMMANDS[level]} {text}::{message.translate(_IN_MESSAGE)}\n"
