"""What the formats that a code host lays over a repository's files have in common."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from explainer.findings import Finding
from explainer.reports.report import Report
from explainer.rules import RULES
from explainer.rules.verify.plan_regression import plan_regression


def gravest_first(report: Report) -> list[tuple[str, Finding]]:
    """GitHub shows only ten annotations of a level for a step."""

    def rank(item: tuple[str, Finding]) -> tuple[float, ...]:
        finding = item[1]
        is_advice = not RULES[finding.rule].can_fail
        is_change = finding.rule == plan_regression.name
        return finding.level.rank, finding.unverified, not is_change, is_advice, -(finding.cost_share or 0)

    return sorted(report.findings, key=rank)


def with_repository_paths(report: Report, standard_input: str) -> Report:
    @cache
    def path_of(file: str) -> str:
        return file if file == standard_input else _from_the_root(file)

    return replace(
        report,
        findings=[(path_of(file), finding) for file, finding in report.findings],
        problems=[problem._replace(file=path_of(problem.file)) for problem in report.problems],
    )


def _from_the_root(file: str) -> str:
    """The working directory's repository goes first, so that a submodule's folder stays in the path."""
    path = Path(os.path.realpath(file))
    for start in (Path.cwd(), path):
        root = next((folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")), None)
        if root and path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return Path(file).as_posix()
